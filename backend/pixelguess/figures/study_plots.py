"""A report's figures. Importing this module imports matplotlib."""

import math
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pixelguess.figures import study_series
from pixelguess.figures.bases import Comparison
from pixelguess.figures.study_series import MACHINE, BoundsChart, Point, TilePanel
from pixelguess.figures.style import (
    COLOURS,
    ONE_COLUMN,
    TWO_COLUMNS,
    Format,
    add_legend,
    legible,
    new_figure,
    save,
)
from pixelguess.science.bounds.shannon import Interval
from pixelguess.science.entropy import Counts, shares
from pixelguess.wording import counted

MOST_ACROSS, INSET_RADIUS = 5, 4
LONGEST_LABEL, LETTERS_IN_AN_INCH = 26, 14
WIDE, TALLEST, ROW_INCHES, LINE_INCHES = 5, 7.7, 0.3, 0.13
ENTROPY, SHARE, GUESS = "Entropy (bits per pixel)", "Share of trials", "Guess number"
BARS: dict[str, Any] = {"elinewidth": 0.7, "clip_on": False}
UNJOINED: dict[str, Any] = {"linestyle": ""}
SERIES: dict[str, dict[str, Any]] = {
    "upper": {"label": "upper bound", "color": COLOURS[0], "marker": "o", "linestyle": "-"},
    "lower": {
        "label": "lower bound (provisional)",
        "color": COLOURS[0],
        "marker": "o",
        "markerfacecolor": "white",
        "linestyle": "--",
    },
    "machine": {
        "label": f"{MACHINE} predictor",
        "color": COLOURS[1],
        "marker": "^",
        "linestyle": ":",
    },
}
REDUNDANCY = "Redundancy (%)"
REDUNDANCIES = {
    "redundancy_lower": SERIES["upper"] | {"label": "at least"},
    "redundancy_upper": SERIES["lower"] | {"label": "at most (provisional)"},
}


def tiles(shown: Sequence[TilePanel], simulated: bool, format: Format) -> bytes:
    rows, columns = _grid(len(shown))
    side = TWO_COLUMNS / max(columns, 4)
    titles = [_title(tile.title, side) for tile in shown]
    height = rows * (side + 0.05 + LINE_INCHES * _lines(titles)) + 0.2 * simulated
    with new_figure(side * columns, height) as figure:
        for place, (title, tile) in enumerate(zip(titles, shown, strict=True), 1):
            axes = figure.add_subplot(rows, columns, place, anchor="S")
            axes.set_title(title, pad=3)
            _show(axes, tile)
        return _finish(figure, simulated, format)


def _show(axes: Axes, tile: TilePanel) -> None:
    grey: dict[str, Any] = {"cmap": "gray", "vmin": 0, "vmax": 255, "interpolation": "none"}
    axes.imshow(tile.greys, **grey)
    axes.set(xticks=[], yticks=[], frame_on=False)
    if tile.target:
        near = tuple(slice(max(at - INSET_RADIUS, 0), at + INSET_RADIUS + 1) for at in tile.target)
        inset = axes.inset_axes((0.66, 0.02, 0.32, 0.32), xticks=[], yticks=[])
        inset.imshow(tile.greys[near], **grey)
        inset.spines[:].set(visible=True, color="white", linewidth=1)


def guesses(histograms: dict[str, list[int]], simulated: bool, format: Format) -> bytes:
    """A bar chart for each condition, or a map with a row for each if they are too many."""
    if not histograms:
        return _empty(GUESS, SHARE, simulated, format)
    counts = np.zeros((len(histograms), max(map(len, histograms.values()))), int)
    for row, histogram in zip(counts, histograms.values(), strict=True):
        row[: len(histogram)] = histogram
    draw = _share_map if len(counts) > study_series.MOST_PANELS else _share_bars
    return draw(list(histograms), counts, simulated, format)


def _share_bars(names: Sequence[str], counts: Counts, simulated: bool, format: Format) -> bytes:
    rows, columns = _grid(len(counts))
    width = ONE_COLUMN if columns <= 2 else TWO_COLUMNS
    titles = [_title(name, (width - 0.5) / columns) for name in names]
    panel = 1.8 if columns == 1 else 1.2
    with new_figure(width, 0.5 + rows * (panel + LINE_INCHES * _lines(titles))) as figure:
        for place, (title, row) in enumerate(zip(titles, counts, strict=True)):
            axes = figure.add_subplot(rows, columns, place + 1, **_guess_axis(len(row)))
            axes.bar(np.arange(len(row)) + 1, shares(row), color=COLOURS[0])
            axes.set(title=title, ylim=(0, 1.05 * shares(counts).max()))
            axes.tick_params(labelleft=place % columns == 0)
            trials = counted(int(row.sum()), "trial")
            axes.text(1, 0.95, trials, size=7, ha="right", va="top", transform=axes.transAxes)
        figure.supxlabel(GUESS)
        figure.supylabel(SHARE)
        return _finish(figure, simulated, format)


def _share_map(names: Sequence[str], counts: Counts, simulated: bool, format: Format) -> bytes:
    labels, (rows, last) = [_fit(name.replace("\n", ", ")) for name in names], counts.shape
    with new_figure(WIDE, 1 + rows * LINE_INCHES * _lines(labels)) as figure:
        axes = figure.add_subplot(xlabel=GUESS, **_guess_axis(last))
        image = axes.imshow(
            shares(counts),
            cmap="Blues",
            norm=PowerNorm(0.5, 0, 1),
            aspect="auto",
            interpolation="none",
            extent=(0.5, last + 0.5, rows - 0.5, -0.5),
        )
        axes.set_yticks(range(rows), labels)
        figure.colorbar(image, label=SHARE, ticks=[0, 0.01, 0.05, 0.1, 0.25, 0.5, 1], aspect=40)
        return _finish(figure, simulated, format)


def _guess_axis(last: int) -> dict[str, Any]:
    step = max(last // 4, 1)
    return {"xticks": sorted({1, *range(step, last + 1, step)}), "xlim": (0.3, last + 0.7)}


def bounds(chart: BoundsChart, simulated: bool, format: Format) -> bytes:
    if not any(chart.panels.values()):
        return _empty("Known pixels", ENTROPY, simulated, format)
    panels = len(chart.panels)
    if chart.swept:
        size = (ONE_COLUMN if panels == 1 else TWO_COLUMNS, 3.1)
    else:
        size = _size_of_rows([point.label for point in chart.panels[""]])
    with new_figure(*size) as figure:
        row = figure.subplots(ncols=panels, sharey=True, squeeze=False)[0]
        for axes, (title, points) in zip(row, chart.panels.items(), strict=True):
            (_sweep if chart.swept else _rows)(axes, points)
            axes.set_title(title if panels > 1 else "")
        if chart.swept:
            row[0].set(ylabel=ENTROPY, ylim=(0, None))
        add_legend(figure, columns=2 if size[0] == ONE_COLUMN else 3, title=f"Bars: {chart.bars}")
        return _finish(figure, simulated, format)


def _sweep(axes: Axes, points: Sequence[Point]) -> None:
    for name, style in SERIES.items():
        known, values, errors = _series([(p.known, getattr(p, name)) for p in points])
        axes.errorbar(known, values, yerr=errors, **style | BARS)
    axes.update_datalim([(0, 0)])
    axes.set_xlabel("Known pixels")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.xaxis.set_major_formatter("{x:,.0f}")


def bases(comparison: Comparison, simulated: bool, format: Format) -> bytes:
    if not (rows := comparison.rows):
        return _empty(REDUNDANCY, "Basis", simulated, format)
    alike = Counter(row.basis for row in rows)
    labels = [f"{r.basis}: {r.condition}" if alike[r.basis] > 1 else r.basis for r in rows]
    with new_figure(*_size_of_rows(labels)) as figure:
        axes = figure.add_subplot()
        _in_rows(axes, rows, labels, REDUNDANCIES)
        axes.set(xlabel=REDUNDANCY, xlim=(0, 1))
        axes.xaxis.set_major_formatter(PercentFormatter(1, symbol=""))
        add_legend(figure, title=f"Bars: {comparison.bars}")
        return _finish(figure, simulated, format)


def _size_of_rows(labels: Sequence[str]) -> tuple[float, float]:
    pitch = max(min(ROW_INCHES, TALLEST / len(labels)), LINE_INCHES * _lines([*map(_fit, labels)]))
    return WIDE, 1.3 + len(labels) * pitch


def _in_rows(
    axes: Axes, rows: Sequence[object], labels: Sequence[str], series: dict[str, dict[str, Any]]
) -> None:
    """`series` gives a style for each attribute of the rows that is drawn."""
    for number, (name, style) in enumerate(series.items()):
        shift = (number - (len(series) - 1) / 2) / 4
        at, values, errors = _series([(n + shift, getattr(r, name)) for n, r in enumerate(rows)])
        axes.errorbar(values, at, xerr=errors, **style | BARS | UNJOINED)
    places = np.arange(len(rows))
    axes.hlines(places[1:] - 0.5, 0, 1, "0.88", lw=0.5, transform=axes.get_yaxis_transform())
    axes.set_yticks(places, [_fit(label) for label in labels])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def _rows(axes: Axes, points: Sequence[Point]) -> None:
    _in_rows(axes, points, [point.label for point in points], SERIES)
    axes.set(xlabel=ENTROPY, xlim=(0, None))
    known = axes.secondary_yaxis("right")
    known.set_ylabel("Known pixels", labelpad=8)
    counts = ["" if point.known is None else f"{point.known:,.0f}" for point in points]
    known.set_ticks(range(len(points)), counts)
    known.tick_params(axis="y", length=0)


def _series(bars: Sequence[tuple[float | None, Interval | None]]) -> tuple[Any, Any, Any]:
    """Places, estimates and the two arms of their bars, leaving out what is not computed yet."""
    rows = [(at, bar.estimate, bar.low, bar.high) for at, bar in bars if bar and at is not None]
    places, estimates, low, high = np.reshape(rows, (-1, 4)).T
    return places, estimates, np.maximum([estimates - low, high - estimates], 0)


def _empty(across: str, up: str, simulated: bool, format: Format) -> bytes:
    with new_figure(ONE_COLUMN, 2.2) as figure:
        axes = figure.add_subplot(xlabel=across, ylabel=up, xticks=[], yticks=[])
        axes.text(0.5, 0.5, "No trials yet", ha="center", va="center", color="0.35")
        return _finish(figure, simulated, format)


def _finish(figure: Figure, simulated: bool, format: Format) -> bytes:
    if simulated:
        figure.suptitle("Study with simulated participants", fontweight="bold")
    return save(figure, format)


def _grid(panels: int) -> tuple[int, int]:
    rows = math.ceil(panels / MOST_ACROSS)
    return rows, math.ceil(panels / rows)


def _title(text: str, inches: float) -> str:
    return "\n".join(_fit(line, int(LETTERS_IN_AN_INCH * inches)) for line in text.split("\n"))


def _fit(name: str, width: int = LONGEST_LABEL) -> str:
    """At most two lines. A longer name loses its middle, since names often differ at the end."""
    text = legible(name)
    lines = textwrap.wrap(text, width)
    return "\n".join(lines) if len(lines) <= 2 else f"{text[:width]}\n…{text[1 - width :]}"


def _lines(labels: Sequence[str]) -> int:
    return max(label.count("\n") + 1 for label in labels)
