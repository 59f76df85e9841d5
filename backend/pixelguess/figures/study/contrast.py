"""The figure of a contrast: both groups with their pictures, and the difference."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from pixelguess.figures.study import error_bars, layout, naming
from pixelguess.figures.study.subject import Subject, report_figure
from pixelguess.figures.style import COLOURS, GUIDE, Axes, Figure, few_ticks
from pixelguess.results.result_schema import ContrastResult
from pixelguess.science.bounds.shannon import Interval
from pixelguess.studies.contrast import CONDITION, PEOPLE_ADD
from pixelguess.studies.groups import value_of
from pixelguess.wording import guessers

# The pictures lie between the two groups' bounds.
PICTURES_AT = (0.2, 0.8)
DIFFERENCE: dict[str, Any] = error_bars.QUOTED | {"color": COLOURS[1]}


@dataclass(frozen=True)
class ContrastChart:
    """`pairs` are the bounds of scenes that have one cell on each side, and `singles` the rest."""

    by: str
    labels: list[str]
    planned: bool
    measure: str
    unit: str
    bounds: list[Interval]
    difference: Interval
    pairs: list[tuple[float, float]]
    singles: list[tuple[int, float]]


def chart_of(of: Subject) -> ContrastChart | None:
    found = of.contrast
    if not (found and found.a and found.b and found.difference):
        return None
    pairs, singles = [], []
    for a, b in [] if found.between_people else _by_scene(of, found):
        if len(a) == len(b) == 1:
            pairs.append((a[0], b[0]))
        else:
            singles += [(side, bound) for side, bounds in enumerate((a, b)) for bound in bounds]
    return ContrastChart(
        found.by + f", in {found.within}" * bool(found.within),
        [naming.label(found.by, value) for value in (found.a_value, found.b_value)],
        found.planned,
        "Added to the model" if found.measure == PEOPLE_ADD else "Upper bound",
        of.unit_of(found.conditions[0]),
        [found.a, found.b],
        found.difference,
        pairs,
        singles,
    )


def _by_scene(of: Subject, found: ContrastResult) -> list[tuple[list[float], list[float]]]:
    """The cells' bounds on each side, for each scene and condition, or else for each picture."""
    field = PEOPLE_ADD if found.measure == PEOPLE_ADD else "leading"
    bounds = {(cell.picture, cell.condition): getattr(cell, field) for cell in of.results.cells}
    sides = {found.a_value: 0, found.b_value: 1}
    alike: dict[object, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for cell in of.study.cells.values():
        name, value = cell.condition.name, value_of(cell, found.by)
        if value in sides and name in found.conditions and (bound := bounds[cell.picture.id, name]):
            key = cell.picture if found.by == CONDITION else (of.study.scenes[cell.picture], name)
            alike[key][sides[value]].append(bound.estimate)
    return list(alike.values())


def _caption(of: Subject) -> str:
    found, chart = of.contrast, chart_of(of)
    assert found
    a, b = naming.sides(found)
    lines = ", and a line joins those of one scene" * bool(chart and chart.pairs)
    dots = f"A grey dot is one picture in one condition{lines}. " * (not found.between_people)
    who, added = guessers(of.results.simulated), found.measure == PEOPLE_ADD
    what = f"what {who} added to the model" if added else f"the upper bound from {who}"
    return (
        f"{'Explored, not planned. ' * (not found.planned)}Left: {what} "
        f"for {a} and for {b}, each from its pooled trials. "
        f"{dots}Right: the difference. Bars are "
        f"{error_bars.INTERVALS}.{of.cautions(found.conditions)}"
    )


@report_figure(chart_of, caption=_caption, applies=lambda of: of.contrast)
def contrast(figure: Figure, chart: ContrastChart | None) -> None:
    if not chart:
        layout.no_trials(figure, "Group", "Upper bound")
        return
    figure.set_size_inches(layout.WIDE, 2.8)
    groups, difference = figure.subplots(ncols=2, width_ratios=(5, 2))
    _groups(groups, chart)
    _difference(difference, chart)
    if not chart.planned:
        groups.set_title("Explored, not planned", loc="left", fontweight="bold")


def _groups(axes: Axes, chart: ContrastChart) -> None:
    faint = error_bars.faint(2 * len(chart.pairs) + len(chart.singles))
    if chart.pairs:
        # One line with gaps, since hundreds of lines are slow to draw.
        heights = np.column_stack([chart.pairs, np.full(len(chart.pairs), np.nan)]).ravel()
        places = np.resize([*PICTURES_AT, np.nan], len(heights))
        axes.plot(places, heights, **faint, linewidth=0.5, label="scenes")
    if chart.singles:
        sides, heights = np.transpose(chart.singles)
        places = np.take(PICTURES_AT, sides.astype(int)) + error_bars.jitter(len(sides), 0.08)
        axes.plot(places, heights, **faint, linestyle="", label="pictures")
    at, values, errors = error_bars.series_of(list(enumerate(chart.bounds)))
    axes.errorbar(at, values, yerr=errors, label="groups", **error_bars.QUOTED)
    axes.set_xticks((0, 1), [layout.fit(label, 18) for label in chart.labels])
    axes.set(xlim=(-0.3, 1.3), ylabel=f"{chart.measure} (bits per {chart.unit})")
    axes.set_xlabel(layout.fit(chart.by, 44), color="0.35")
    few_ticks(axes.yaxis, 5)


def _difference(axes: Axes, chart: ContrastChart) -> None:
    axes.axhline(0, linestyle=":", **GUIDE)
    at, values, errors = error_bars.series_of([(0, chart.difference)])
    axes.errorbar(at, values, yerr=errors, label="difference", **DIFFERENCE)
    a, b = (layout.fit(label, 16) for label in chart.labels)
    axes.set_xticks([0], [f"{b}\n− {a}"])
    axes.set(xlim=(-1, 1), ylabel=f"Difference (bits per {chart.unit})")
    axes.margins(y=0.2)
    few_ticks(axes.yaxis, 5)
