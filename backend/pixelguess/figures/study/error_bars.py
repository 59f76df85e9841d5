"""Estimates with their bars, along an axis or in rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pixelguess.figures.study import layout
from pixelguess.figures.style import COLOURS, Axes, Figure
from pixelguess.results.result_schema import Mean
from pixelguess.science.bounds.shannon import Interval

TALLEST, ROW_INCHES = 7.7, 0.3
INTERVALS = "95 % intervals"
POOLED = "95 % intervals for the {}, otherwise ±1 standard error over pictures"
BARS: dict[str, Any] = {"elinewidth": 0.7, "clip_on": False}
UNJOINED: dict[str, Any] = {"linestyle": ""}
SOLID: dict[str, Any] = {"color": COLOURS[0], "marker": "o", "linestyle": "-"}
HOLLOW: dict[str, Any] = SOLID | {"markerfacecolor": "white", "linestyle": "--"}
REFUTED: dict[str, Any] = {"color": "0.55", "marker": "x", "linestyle": ""}
MACHINE: dict[str, Any] = {"color": COLOURS[1], "marker": "^"}
QUOTED: dict[str, Any] = SOLID | UNJOINED | {"markersize": 5.5, "elinewidth": 1.6, "zorder": 3}


def faint(count: int) -> dict[str, Any]:
    """The style of single pictures behind their group, the fainter the more they are."""
    alpha = float(np.clip(6 / np.sqrt(count + 1), 0.15, 0.7))
    return {"color": "0.55", "alpha": alpha, "marker": "o", "markersize": 2.8, "mew": 0}


def jitter(count: int, reach: float) -> Any:
    """Even steps of the golden ratio keep neighbours apart, and are the same every time."""
    return reach * (2 * ((0.5 + 0.618034 * np.arange(count)) % 1) - 1)


def bar(value: Mean | Interval | None) -> Interval | None:
    """A mean's bar is a standard error either way."""
    if not isinstance(value, Mean):
        return value
    error = value.standard_error or 0
    return Interval(value.mean, value.mean - error, value.mean + error)


def series_of(bars: Sequence[tuple[float | None, Interval | None]]) -> tuple[Any, Any, Any]:
    """Places, estimates and the two arms of their bars, leaving out what is not computed yet."""
    rows = [(at, bar.estimate, bar.low, bar.high) for at, bar in bars if bar and at is not None]
    places, estimates, low, high = np.reshape(rows, (-1, 4)).T
    return places, estimates, np.maximum([estimates - low, high - estimates], 0)


def add_legend(figure: Figure, bars: str, columns: int = 2) -> None:
    """Every panel has the same series, so only those of the first are listed."""
    series = figure.axes[0].containers
    title = f"Bars: {bars}".replace(", ", ",\n")
    figure.legend(handles=series, loc="outside lower center", ncols=columns, title=title)


def size_of_rows(labels: Sequence[str]) -> tuple[float, float]:
    tallest_label = layout.height_of(map(layout.fit, labels))
    pitch = max(min(ROW_INCHES, TALLEST / len(labels)), tallest_label)
    return layout.WIDE, 1.3 + len(labels) * pitch


def in_rows(
    axes: Axes, rows: Sequence[object], labels: Sequence[str], series: dict[str, dict[str, Any]]
) -> None:
    """`series` gives a style for each attribute of the rows that is drawn."""
    for number, (name, style) in enumerate(series.items()):
        shift = (number - (len(series) - 1) / 2) / 4
        at, values, errors = series_of([(n + shift, getattr(r, name)) for n, r in enumerate(rows)])
        axes.errorbar(values, at, xerr=errors, **BARS | style | UNJOINED)
    places = np.arange(len(rows))
    axes.hlines(places[1:] - 0.5, 0, 1, "0.88", lw=0.5, transform=axes.get_yaxis_transform())
    axes.set_yticks(places, [layout.fit(label) for label in labels])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
