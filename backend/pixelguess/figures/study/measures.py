"""A study's measures side by side."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from pixelguess.figures.declaring import declare
from pixelguess.figures.study.error_bars import BARS, MACHINE, SOLID, UNJOINED
from pixelguess.figures.style import (
    COLOURS,
    GUIDE,
    ONE_COLUMN,
    TWO_COLUMNS,
    Axes,
    Figure,
    few_ticks,
    legible,
)
from pixelguess.games import BOARDS
from pixelguess.games.board import Quantity
from pixelguess.picture_stats.analysis_results import shown
from pixelguess.picture_stats.overview import ERASURE, RATE, Measure, Overview, Scatter, scatters
from pixelguess.wording import counted

ROW_INCHES, GROUP_INCHES = 0.145, 0.4
LONGEST_LABEL = 29
MARKS: dict[str, dict[str, Any]] = {
    "participants": SOLID,
    "machine": MACHINE,
    "both": {"color": COLOURS[2], "marker": "s"},
    "calculated": {"color": COLOURS[3], "marker": "D", "markersize": 3},
}
_BARS = BARS | UNJOINED
_HOLLOW: dict[str, Any] = {"markerfacecolor": "white"}
MOST_ACROSS = 4


@declare()
def measures(figure: Figure, of: tuple[Overview, bool]) -> None:
    """A panel for each quantity, with a row for each measure and its value on the right."""
    picture, simulated = of
    groups = {
        quantity: rows
        for quantity in dict.fromkeys(board.quantity for board in BOARDS.values())
        if (rows := [each for each in picture.measures if each.quantity == quantity])
    }
    if not groups:
        _nothing(figure, "No measures yet")
        return
    height = 0.6 + GROUP_INCHES * len(groups) + ROW_INCHES * len(picture.measures)
    figure.set_size_inches(ONE_COLUMN, height + 0.35 * (RATE in groups) + 0.15 * simulated)
    ratios = list(map(len, groups.values()))
    column = figure.subplots(len(groups), height_ratios=ratios, squeeze=False)[:, 0]
    most = max(picture.bits, *(each.high or each.value for each in picture.measures))
    for axes, (quantity, rows) in zip(column, groups.items(), strict=True):
        _rows(axes, rows)
        unit = "coefficient" if quantity not in (ERASURE, RATE) else "pixel"
        axes.set_xlim(0, most)
        axes.set_xlabel(f"{quantity.capitalize()} (bits per {unit})", labelpad=2)
        few_ticks(axes.xaxis, 6, integer=True)
        if quantity == RATE:
            _count_axis(axes, picture.possible_pictures_log10 / picture.bits)
    title = _cut(picture.name, 44) + "\nwith simulated participants" * simulated
    figure.suptitle(title, fontweight="bold")


def _rows(axes: Axes, rows: Sequence[Measure]) -> None:
    for place, each in enumerate(rows):
        style = MARKS[each.source] | _BARS | (_HOLLOW if each.reads_low else {})
        axes.errorbar(each.value, place, xerr=_arms([each]), **style)
    places = range(len(rows))
    axes.set_yticks(places, [_cut(each.label, LONGEST_LABEL) for each in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.grid(axis="y", color="0.92", linewidth=0.5)
    values = axes.secondary_yaxis("right")
    values.set_ticks(places, [shown(each.value, 2) for each in rows])
    values.spines["right"].set_visible(False)
    for side in (axes, values):
        side.tick_params(axis="y", length=0)


def _count_axis(axes: Axes, digits_a_bit: float) -> None:
    both_ways = (lambda bits: bits * digits_a_bit, lambda digits: digits / digits_a_bit)
    counts = axes.secondary_xaxis("top", functions=both_ways)
    counts.set_xlabel("Meaningful pictures (log₁₀)", fontsize=7, color="0.35")
    few_ticks(counts.xaxis, 4)
    counts.xaxis.set_major_formatter("{x:,.0f}")
    counts.tick_params(colors="0.35")


@declare(lambda of: (list(scatters(of.pictures, of.condition, of.bits)), of.bits))
def machines(figure: Figure, of: tuple[Sequence[Scatter], int]) -> None:
    """Where both bound one quantity, the participants' is the tighter below the diagonal."""
    panels, bits = of
    if not panels:
        _nothing(figure, "No picture has both kinds of measure yet")
        return
    first = panels[0].participants[0]
    # Each quantity starts a row of its own.
    counts = Counter(scatter.quantity for scatter in panels).values()
    lengths = [len(row) for n in counts for row in np.array_split(range(n), -(-n // MOST_ACROSS))]
    figure.set_size_inches(TWO_COLUMNS, 0.5 + 1.7 * len(lengths))
    grid = figure.subplots(len(lengths), MOST_ACROSS, sharex=True, sharey=True, squeeze=False)
    places = [axes for row, length in zip(grid, lengths, strict=True) for axes in row[:length]]
    everything = (each for s in panels for each in (*s.machine, *s.participants))
    most = 1.05 * max(0.1, *(each.high or each.value for each in everything))
    for axes, scatter in zip(places, panels, strict=True):
        _scatter(axes, scatter, first.quantity)
        axes.set(xlim=(0, most), ylim=(0, most))
    for axes in set(grid.flat) - set(places):
        axes.remove()
    label = _cut(first.label, 56)
    figure.supylabel(f"{label[0].upper()}{label[1:]}: {first.quantity} (bits)")
    figure.supxlabel(f"Machine (bits per pixel), on pictures of {counted(bits, 'bit')}")


def _scatter(axes: Axes, scatter: Scatter, theirs: Quantity) -> None:
    for low in (False, True):
        pairs = zip(scatter.machine, scatter.participants, strict=True)
        if kept := [(x, y) for x, y in pairs if x.reads_low == low]:
            x, y = ([each.value for each in side] for side in zip(*kept, strict=True))
            style = MARKS["participants"] | _BARS | (_HOLLOW if low else {})
            axes.errorbar(x, y, yerr=_arms([bound for _, bound in kept]), **style)
    if scatter.quantity == theirs:
        axes.axline((0, 0), slope=1, **GUIDE)
    r = "" if scatter.correlation is None else f", r = {shown(scatter.correlation, 2)}"
    axes.set_title(f"{scatter.label}\n{scatter.quantity}{r}", fontsize=7)
    axes.tick_params(labelbottom=True)


def _arms(measures: Sequence[Measure]) -> list[list[float]]:
    return [
        [0 if m.low is None else max(m.value - m.low, 0) for m in measures],
        [0 if m.high is None else max(m.high - m.value, 0) for m in measures],
    ]


def _nothing(figure: Figure, why: str) -> None:
    figure.set_size_inches(ONE_COLUMN, 1)
    figure.text(0.5, 0.5, why, ha="center", va="center", color="0.35")


def _cut(name: str, width: int) -> str:
    """A long name loses its middle, since names often differ at the end."""
    text = legible(name)
    return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"
