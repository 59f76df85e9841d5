"""What the figures share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from pixelguess.figures.style import TWO_COLUMNS, new_figure
from pixelguess.picture_stats.analysis_results import PictureSetAnalysis, shown
from pixelguess.picture_stats.findings import scene_settings
from pixelguess.picture_stats.thumbnails import unpacked
from pixelguess.science.scenes.contrast import NEGLIGIBLE
from pixelguess.science.scenes.pooling import PowerLaw
from pixelguess.science.scenes.statistics import SceneStatistics

GUIDE: dict[str, Any] = {"color": "0.45", "marker": "", "linewidth": 0.8}
PAPER: dict[str, Any] = GUIDE | {"linestyle": "--"}

SceneDrawing = Callable[[Sequence[Axes], SceneStatistics, PictureSetAnalysis], None]


@contextmanager
def panels(count: int, settings: str, height: float = 2.9) -> Iterator[tuple[Figure, list[Axes]]]:
    """A row of axes, with the settings written under them and a legend on each that needs one."""
    with new_figure(TWO_COLUMNS, height) as figure:
        row = list(figure.subplots(1, count, squeeze=False)[0])
        yield figure, row
        for axes in row:
            _number_short_log_axis(axes)
            if axes.get_legend_handles_labels()[1]:
                axes.legend(fontsize=6, labelspacing=0.25)
        figure.supxlabel(settings, fontsize=6.5, color="0.35")


def _number_short_log_axis(axes: Axes) -> None:
    """Powers of ten alone would leave it with one number, or none."""
    low, high = axes.get_ylim()
    if axes.get_yscale() == "log" and high < 100 * low:
        axes.yaxis.set_major_locator(
            MaxNLocator(5) if high < 10 * low else LogLocator(subs=(1, 2, 5))
        )
        axes.yaxis.set_minor_locator(NullLocator())


def scene_figure(
    count: int, settings: str, height: float = 2.9
) -> Callable[[SceneDrawing], Callable[[PictureSetAnalysis], Figure]]:
    """Turn a function that draws on `count` axes into one from a result to its figure."""

    def decorate(draw: SceneDrawing) -> Callable[[PictureSetAnalysis], Figure]:
        @wraps(draw)
        def figure_of(result: PictureSetAnalysis) -> Figure:
            if result.scenes is None:
                raise ValueError("these pictures have no scene statistics to draw")
            pooling = scene_settings(result.scenes, result.settings, result.calibrated)
            with panels(count, f"{pooling}\n{settings}", height) as (figure, row):
                draw(row, result.scenes, result)
            return figure

        return figure_of

    return decorate


def title(axes: Axes, name: str, ours: float | None, paper: object) -> None:
    axes.set_title(f"{name} = {shown(ours, 2)}  (paper: {paper})".replace("-0", "−0"))


def log_log(axes: Axes, x: Sequence[float], y: Sequence[float], **style: Any) -> None:
    """Leaves out what a logarithm cannot show."""
    kept = np.asarray(y) > NEGLIGIBLE**2
    axes.set(xscale="log", yscale="log")
    if kept.any():
        axes.plot(np.asarray(x)[kept], np.asarray(y)[kept], **style)


def law(axes: Axes, x: Sequence[float], fit: PowerLaw | None, **style: Any) -> None:
    if fit:
        ends = np.array([x[0], x[-1]], float)
        axes.plot(ends, fit.amplitude * ends**fit.exponent, **GUIDE | style)


def view(axes: Axes, packed: str, label: str) -> None:
    axes.imshow(unpacked(packed), cmap="gray", vmin=0, vmax=255, interpolation="none")
    axes.set_title(label)
    axes.set_axis_off()
