"""The figure of each condition's upper bound, among those of its pictures."""

from dataclasses import dataclass

import numpy as np

from pixelguess.figures.study import error_bars, layout
from pixelguess.figures.study.subject import Subject, report_figure
from pixelguess.figures.style import GUIDE, Figure, few_ticks
from pixelguess.games.descriptions import labels
from pixelguess.results.quoted import condition_groups
from pixelguess.science.bounds.shannon import Interval
from pixelguess.wording import guessers, listed


@dataclass(frozen=True)
class Row:
    label: str
    quantity: str
    unit: str
    bits: int
    bound: Interval | None
    pictures: list[float]


def rows_of(of: Subject) -> list[Row]:
    results, named = of.results, labels(of.study.protocol.conditions)
    pictures: dict[tuple[str, int | None], list[float]] = {}
    for cell in results.cells:
        if cell.leading:
            pictures.setdefault((cell.condition, cell.bits), []).append(cell.leading.estimate)
    return [
        Row(
            results.with_depth(named[group.value], group.bits),
            group.quantity,
            of.unit_of(group.value),
            group.bits,
            group.leading,
            pictures[key],
        )
        for key, group in condition_groups(results).items()
        if key in pictures
    ]


def _caption(of: Subject) -> str:
    names = [condition.name for condition in of.study.protocol.conditions]
    return (
        f"The upper bound from {guessers(of.results.simulated)}"
        f"{' for each condition' * (len(names) > 1)}, from the pooled trials of its pictures. A "
        "grey dot is one picture. The dotted line is the bit depth, where nothing is redundant. "
        f"Bars are {error_bars.INTERVALS}.{of.cautions(names)}"
    )


@report_figure(rows_of, caption=_caption, applies=lambda of: not of.results.contrasts)
def conditions(figure: Figure, rows: list[Row]) -> None:
    if not rows:
        layout.no_trials(figure, "Upper bound", "Condition")
        return
    quantities = list(dict.fromkeys(row.quantity for row in rows))
    names = [row.label + f": {row.quantity}" * (len(quantities) > 1) for row in rows]
    figure.set_size_inches(*error_bars.size_of_rows(names))
    axes, places = figure.add_subplot(), np.arange(len(rows))
    dots = [(place, bound) for place, row in enumerate(rows) for bound in row.pictures]
    heights, bounds = np.transpose(dots)
    spread = error_bars.jitter(len(dots), 0.3)
    axes.plot(bounds, heights + spread, **error_bars.faint(len(dots)), ls="", label="pictures")
    error_bars.in_rows(axes, rows, names, {"bound": error_bars.QUOTED | {"label": "conditions"}})
    depths = [row.bits for row in rows]
    axes.vlines(depths, places - 0.5, places + 0.5, GUIDE["color"], ":", linewidth=0.8)
    what = quantities[0] if len(quantities) == 1 else "entropy"
    units = listed(dict.fromkeys(row.unit for row in rows), "or")
    axes.set_xlabel(f"Upper bound on the {what} (bits per {units})")
    axes.set_xlim(0, 1.02 * max(*depths, *bounds))
    few_ticks(axes.xaxis, 6, integer=True)
