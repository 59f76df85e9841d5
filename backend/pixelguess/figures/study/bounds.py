"""The figure of the entropy bounds, beside those of the reference predictor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pixelguess.figures.study import error_bars, layout
from pixelguess.figures.study.error_bars import HOLLOW, INTERVALS, POOLED, REFUTED, SOLID, bar
from pixelguess.figures.study.subject import Subject, papers_figure
from pixelguess.figures.style import ONE_COLUMN, TWO_COLUMNS, Axes, Figure, few_ticks
from pixelguess.games.condition import Condition
from pixelguess.games.descriptions import by_manner, labels, manner
from pixelguess.results.quoted import condition_groups
from pixelguess.results.result_schema import (
    CellResult,
    GroupResult,
    MachineResult,
    Mean,
    PooledResult,
)
from pixelguess.science.bounds.shannon import Interval
from pixelguess.science.predictors import REFERENCE
from pixelguess.studies.protocol import Protocol
from pixelguess.wording import guessers

MOST_SWEEPS, MOST_PICTURE_ROWS = 3, 30
ENTROPY, MACHINE = "Entropy (bits per pixel)", f"{REFERENCE.name} predictor"
ERRORS = POOLED.format("upper bound")
Series = dict[str, dict[str, Any]]
SERIES: Series = {
    "upper": SOLID | {"label": "upper bound"},
    "lower": HOLLOW | {"label": "lower bound (provisional)"},
    "refuted": REFUTED | {"label": "lower bound, refuted"},
    "machine": error_bars.MACHINE | {"label": MACHINE, "linestyle": ":"},
}


@dataclass(frozen=True)
class Point:
    label: str
    known: float | None
    upper: Interval | None
    lower: Interval | None
    refuted: Interval | None
    machine: Interval | None


@dataclass(frozen=True)
class BoundsChart:
    """Sweeps are a panel each, against known pixels. Anything else is one panel of rows."""

    panels: dict[str, list[Point]]
    swept: bool
    bars: str

    @property
    def series(self) -> Series:
        """The legend lists only the kinds of lower bound that there are."""
        points = [point for panel in self.panels.values() for point in panel]
        absent = [n for n in ("lower", "refuted") if not any(getattr(p, n) for p in points)]
        return {name: style for name, style in SERIES.items() if name not in absent}


def chart_of(of: Subject) -> BoundsChart:
    design, results = of.classic, of.results
    if _by_picture(design):
        played = [c for c in results.cells if c.trials and c.condition == design.conditions[0].name]
        points = [
            _point(results.with_depth(results.picture_names[cell.picture], cell.bits), cell, cell)
            for cell in sorted(played, key=lambda cell: cell.bits)
        ]
        return BoundsChart({"": points}, False, _bars(design))
    if not _swept(of):
        points = [point for bits in _depths(of) for point in _points(of, design.conditions, bits)]
        return BoundsChart({"": points}, False, _bars(design))
    panels = {
        results.with_depth(", ".join(manner(group[0])), bits): _points(of, group, bits)
        for bits in _depths(of)
        for group in by_manner(design.conditions)
    }
    return BoundsChart(panels, True, _bars(design))


def _depths(of: Subject) -> list[int]:
    return sorted({cell.bits for cell in of.results.cells})


def _points(of: Subject, conditions: Sequence[Condition], bits: int) -> list[Point]:
    named, quoted = labels(of.study.protocol.conditions), condition_groups(of.results)
    return [
        _point(
            of.results.with_depth(named[condition.name], bits), result, quoted[condition.name, bits]
        )
        for condition in conditions
        for result in of.results.of_condition(condition.name)
        if result.bits == bits
    ]


def _by_picture(design: Protocol) -> bool:
    return len(design.conditions) == 1 and len(design.pictures) <= MOST_PICTURE_ROWS


def _bars(design: Protocol) -> str:
    return INTERVALS if _by_picture(design) or len(design.pictures) == 1 else ERRORS


def _swept(of: Subject) -> bool:
    """Whether lines can join the conditions, because only the fraction deleted differs."""
    groups = by_manner(of.classic.conditions)
    rising = all(len({each.deleted for each in group}) == len(group) > 1 for group in groups)
    return rising and len(groups) * len(_depths(of)) <= MOST_SWEEPS


def _point(
    label: str, result: CellResult | PooledResult, quoted: CellResult | GroupResult
) -> Point:
    known, machine = result.known_pixels, result.predictors.get(REFERENCE.name)
    return Point(
        label,
        known.mean if isinstance(known, Mean) else known,
        quoted.leading,
        None if result.lower_refuted else bar(result.lower),
        bar(result.lower) if result.lower_refuted else None,
        bar(machine.upper if isinstance(machine, MachineResult) else machine),
    )


def _caption(of: Subject) -> str:
    who, chart = guessers(of.results.simulated), chart_of(of)
    rows = "picture" if _by_picture(of.classic) else "condition"
    across = f"for each {rows}, with its mean number of known pixels"
    if chart.swept:
        across = "against the number of known pixels"
    crosses = "A cross is a lower bound that some upper bound, shown here or not, refutes. "
    alike = " of one bit depth" * of.results.mixes_depths
    pooled = f"Each point is from the pooled trials of all pictures{alike}. "
    return (
        f"Entropy bounds from {who} {across}, and the {MACHINE}’s upper bound on the same trials. "
        "Their upper bound is the assisted one, the predictor’s is plain, and the lower bound is "
        "provisional. "
        f"{crosses * ('refuted' in chart.series)}{pooled * (chart.bars == ERRORS)}"
        f"Bars are {chart.bars}.{of.cautions([each.name for each in of.classic.conditions])}"
    )


@papers_figure(chart_of, _caption)
def bounds(figure: Figure, chart: BoundsChart) -> None:
    if not any(chart.panels.values()):
        layout.no_trials(figure, "Known pixels", ENTROPY)
        return
    panels = len(chart.panels)
    if chart.swept:
        size = (ONE_COLUMN if panels == 1 else TWO_COLUMNS, 3.1)
    else:
        size = error_bars.size_of_rows([point.label for point in chart.panels[""]])
    figure.set_size_inches(*size)
    row = figure.subplots(ncols=panels, sharey=True, squeeze=False)[0]
    for axes, (title, points) in zip(row, chart.panels.items(), strict=True):
        (_sweep if chart.swept else _rows)(axes, points, chart.series)
        axes.set_title(title if panels > 1 else "")
    if chart.swept:
        row[0].set(ylabel=ENTROPY, ylim=(0, None))
    error_bars.add_legend(figure, chart.bars, columns=2 if size[0] == ONE_COLUMN else 3)


def _sweep(axes: Axes, points: Sequence[Point], series: Series) -> None:
    for name, style in series.items():
        known, values, errors = error_bars.series_of([(p.known, getattr(p, name)) for p in points])
        axes.errorbar(known, values, yerr=errors, **style | error_bars.BARS)
    axes.update_datalim([(0, 0)])
    axes.set_xlabel("Known pixels")
    few_ticks(axes.xaxis, 5, integer=True)
    axes.xaxis.set_major_formatter("{x:,.0f}")


def _rows(axes: Axes, points: Sequence[Point], series: Series) -> None:
    error_bars.in_rows(axes, points, [point.label for point in points], series)
    axes.set(xlabel=ENTROPY, xlim=(0, None))
    known = axes.secondary_yaxis("right")
    known.set_ylabel("Known pixels", labelpad=8)
    counts = ["" if point.known is None else f"{point.known:,.0f}" for point in points]
    known.set_ticks(range(len(points)), counts)
    known.tick_params(axis="y", length=0)
