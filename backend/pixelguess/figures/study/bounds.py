"""The figure of the entropy bounds, beside those of the reference predictor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pixelguess.figures.study import error_bars, layout
from pixelguess.figures.study.error_bars import ERRORS, HOLLOW, INTERVALS, SOLID, bar
from pixelguess.figures.study.subject import Subject, papers_figure
from pixelguess.figures.style import ONE_COLUMN, TWO_COLUMNS, Axes, Figure, few_ticks
from pixelguess.games.descriptions import by_manner, manner
from pixelguess.results.result_schema import CellResult, ConditionResult
from pixelguess.science.bounds.shannon import Interval
from pixelguess.science.predictors import REFERENCE
from pixelguess.studies.protocol import Protocol
from pixelguess.wording import guessers

MOST_SWEEPS, MOST_PICTURE_ROWS = 3, 30
ENTROPY, MACHINE = "Entropy (bits per pixel)", f"{REFERENCE.name} predictor"
SERIES: dict[str, dict[str, Any]] = {
    "upper": SOLID | {"label": "upper bound"},
    "lower": HOLLOW | {"label": "lower bound (provisional)"},
    "machine": error_bars.MACHINE | {"label": MACHINE, "linestyle": ":"},
}


@dataclass(frozen=True)
class Point:
    label: str
    known: float | None
    upper: Interval | None
    lower: Interval | None
    machine: Interval | None


@dataclass(frozen=True)
class BoundsChart:
    """Sweeps are a panel each, against known pixels. Anything else is one panel of rows."""

    panels: dict[str, list[Point]]
    swept: bool
    bars: str


def chart_of(of: Subject) -> BoundsChart:
    design, results, names = of.classic, of.results, {each.id: each.name for each in of.pictures}
    ours = {condition.name for condition in design.conditions}
    cells = [cell for cell in results.cells if cell.trials and cell.condition in ours]
    if _by_picture(design):
        points = [_of_cell(names[cell.picture], cell) for cell in cells]
        return BoundsChart({"": points}, False, _bars(design))
    if len(design.pictures) == 1:
        played = {c.condition: _of_cell(c.condition, c) for c in cells}
    else:
        played = {c.condition: _of_means(c) for c in results.conditions if c.trials}
    sweeps = {", ".join(manner(each[0])): each for each in by_manner(design.conditions)}
    groups = sweeps if _swept(design) else {"": design.conditions}
    panels = {
        title: [played[condition.name] for condition in group if condition.name in played]
        for title, group in groups.items()
    }
    return BoundsChart(panels, _swept(design), _bars(design))


def _by_picture(design: Protocol) -> bool:
    return len(design.conditions) == 1 and len(design.pictures) <= MOST_PICTURE_ROWS


def _bars(design: Protocol) -> str:
    return INTERVALS if _by_picture(design) or len(design.pictures) == 1 else ERRORS


def _swept(design: Protocol) -> bool:
    """Whether lines can join the conditions, because only the fraction deleted differs."""
    groups = by_manner(design.conditions)
    rising = all(len({each.deleted for each in group}) == len(group) > 1 for group in groups)
    return rising and len(groups) <= MOST_SWEEPS


def _of_cell(label: str, cell: CellResult) -> Point:
    machine = cell.predictors[REFERENCE.name].upper if cell.predictors else None
    return Point(label, cell.known_pixels, cell.upper, cell.lower, machine)


def _of_means(means: ConditionResult) -> Point:
    known = means.known_pixels.mean if means.known_pixels else None
    series = (means.upper, means.lower, means.predictors.get(REFERENCE.name))
    return Point(means.condition, known, *map(bar, series))


def _caption(of: Subject) -> str:
    who, bars = guessers(of.results.simulated), _bars(of.classic)
    rows = "picture" if _by_picture(of.classic) else "condition"
    across = f"for each {rows}, with its mean number of known pixels"
    if _swept(of.classic):
        across = "against the number of known pixels"
    means = "Points are means over the pictures that have trials. " * (bars == ERRORS)
    return (
        f"Entropy bounds from {who} {across}, and the {MACHINE}’s upper bound on the same trials. "
        "Upper bounds are plain, and corrected for small samples; the lower bound is provisional. "
        f"{means}Bars are {bars}."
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
        (_sweep if chart.swept else _rows)(axes, points)
        axes.set_title(title if panels > 1 else "")
    if chart.swept:
        row[0].set(ylabel=ENTROPY, ylim=(0, None))
    error_bars.add_legend(figure, chart.bars, columns=2 if size[0] == ONE_COLUMN else 3)


def _sweep(axes: Axes, points: Sequence[Point]) -> None:
    for name, style in SERIES.items():
        known, values, errors = error_bars.series_of([(p.known, getattr(p, name)) for p in points])
        axes.errorbar(known, values, yerr=errors, **style | error_bars.BARS)
    axes.update_datalim([(0, 0)])
    axes.set_xlabel("Known pixels")
    few_ticks(axes.xaxis, 5, integer=True)
    axes.xaxis.set_major_formatter("{x:,.0f}")


def _rows(axes: Axes, points: Sequence[Point]) -> None:
    error_bars.in_rows(axes, points, [point.label for point in points], SERIES)
    axes.set(xlabel=ENTROPY, xlim=(0, None))
    known = axes.secondary_yaxis("right")
    known.set_ylabel("Known pixels", labelpad=8)
    counts = ["" if point.known is None else f"{point.known:,.0f}" for point in points]
    known.set_ticks(range(len(points)), counts)
    known.tick_params(axis="y", length=0)
