"""The row of panels that every figure of an analysis has, and what is often drawn in one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any

import numpy as np

from pixelguess.figures.declaring import Declared, declare
from pixelguess.figures.style import GUIDE, TWO_COLUMNS, Axes, Figure, few_ticks
from pixelguess.picture_stats.analysis_results import PictureSetAnalysis, shown
from pixelguess.picture_stats.findings import scene_settings
from pixelguess.picture_stats.thumbnails import unpacked
from pixelguess.science.scenes.contrast import NEGLIGIBLE
from pixelguess.science.scenes.pooling import PowerLaw
from pixelguess.science.scenes.statistics import SceneStatistics

PAPER: dict[str, Any] = GUIDE | {"linestyle": "--"}

SceneDrawing = Callable[[Sequence[Axes], SceneStatistics, PictureSetAnalysis], None]


@contextmanager
def panels(figure: Figure, count: int, settings: str, height: float = 2.9) -> Iterator[list[Axes]]:
    """A row of axes, with the settings written under them and a legend on each that needs one."""
    figure.set_size_inches(TWO_COLUMNS, height)
    row = list(figure.subplots(1, count, squeeze=False)[0])
    yield row
    for axes in row:
        _number_short_log_axis(axes)
        if axes.get_legend_handles_labels()[1]:
            axes.legend(fontsize=6, labelspacing=0.25)
    figure.supxlabel(settings, fontsize=6.5, color="0.35")


def _number_short_log_axis(axes: Axes) -> None:
    """Powers of ten alone would leave it with one number, or none."""
    low, high = axes.get_ylim()
    if axes.get_yscale() == "log" and high < 100 * low:
        axes.locator_params("y", subs=(1, 2, 5))
        if high < 10 * low:
            few_ticks(axes.yaxis, 5)
        axes.yaxis.minorticks_off()


def scene_figure(
    count: int, settings: str, height: float = 2.9
) -> Callable[[SceneDrawing], Declared]:
    """`declare` a figure of scene statistics, whose function draws on `count` axes."""

    def decorate(draw: SceneDrawing) -> Declared:
        @declare(applies=lambda result: isinstance(result, PictureSetAnalysis) and result.scenes)
        @wraps(draw)
        def in_panels(figure: Figure, result: PictureSetAnalysis) -> None:
            assert result.scenes
            pooling = scene_settings(result.scenes, result.settings, result.calibrated)
            with panels(figure, count, f"{pooling}\n{settings}", height) as row:
                draw(row, result.scenes, result)

        return in_panels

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
