"""Histograms on a logarithmic axis: across scales, and before and after normalisation."""

from collections.abc import Mapping, Sequence

import numpy as np

from pixelguess.figures.analysis.encoding import by_ring
from pixelguess.figures.analysis.panels import PAPER, law, log_log, scene_figure, title, view
from pixelguess.figures.style import GUIDE, Axes
from pixelguess.picture_stats.analysis_results import PictureSetAnalysis, shown
from pixelguess.picture_stats.findings import PAPER_NU
from pixelguess.science.entropy import Floats
from pixelguess.science.scenes import distributions
from pixelguess.science.scenes.distributions import GRADIENT_EDGES, VALUE_EDGES, Gradients, Values
from pixelguess.science.scenes.pooling import PowerLaw
from pixelguess.science.scenes.statistics import SceneStatistics

_WINDOWS = "windows of 5, then 11"


@scene_figure(2, "means of N×N blocks; 80 bins; kurtosis in brackets")
def scaling(row: Sequence[Axes], s: SceneStatistics, result: PictureSetAnalysis) -> None:
    """Block averages across scales. If the scenes are scale-invariant, averaging blocks changes
    only the width of the histogram, as N to the power −ν. White noise has ν = 1.
    """
    shapes, widths = row
    _values(shapes, {f"N = {scale.block}": scale.values for scale in s.scales})
    shapes.set_title("Paper: one shape, with nearly exponential tails")
    blocks = [scale.block for scale in s.scales]
    rms = [scale.values.rms if scale.values else 0 for scale in s.scales]
    log_log(widths, blocks, rms, label="ours")
    law(widths, blocks, PowerLaw(-PAPER_NU, rms[0]), **PAPER, label="paper’s slope")
    widths.set(xlabel="N", ylabel="rms of φ", xticks=blocks)
    title(widths, "ν", s.nu, f"about {PAPER_NU}")


@scene_figure(2, "gradients of the means of N×N blocks; standard deviation in brackets")
def gradients(row: Sequence[Axes], s: SceneStatistics, result: PictureSetAnalysis) -> None:
    """Gradients across scales. The same histograms on a logarithmic and a linear axis. A Gaussian
    field would follow the Rayleigh curve.
    """
    tail, small = row
    _gradients(tail, {f"N = {scale.block}": scale.gradients for scale in s.scales})
    tail.set_title("Paper: one shape, with an exponential tail")
    for line in tail.lines:
        small.plot(*line.get_data(), marker="", color=line.get_color(), linewidth=0.8)
    small.set(xlim=(0, 3), ylim=(0, None), xlabel="gradient / mean", ylabel="density")
    small.set_title("Paper: more small gradients than Rayleigh")


@scene_figure(1, "the filter [[1, −1], [−1, 1]] / 2; kurtosis in brackets")
def band_pass(row: Sequence[Axes], s: SceneStatistics, result: PictureSetAnalysis) -> None:
    """Band-pass histogram. The output of a 2×2 filter, beside a Gaussian and an exponential density
    of the same variance.
    """
    (axes,) = row
    _values(axes, {"band-pass": s.band_pass})
    axes.plot(VALUE_EDGES, distributions.laplace(VALUE_EDGES), **PAPER, label="exponential (6)")
    title(axes, "Kurtosis", s.band_pass.kurtosis if s.band_pass else None, "exponential tails")


@scene_figure(5, f"the first picture; {_WINDOWS}; black to white is six standard deviations", 1.9)
def normalised_pictures(
    row: Sequence[Axes], s: SceneStatistics, result: PictureSetAnalysis
) -> None:
    """Variance normalisation. Each stage splits a picture in two: one with the local mean and
    variance taken out, and the logarithm of that variance.
    """
    labels = {
        "phi": "φ, log-contrast",
        "psi": "ψ, φ normalised",
        "xi": "ξ, variance of φ",
        "zeta": "ζ, ξ normalised",
        "z": "z, variance of ξ",
    }
    for axes, (name, label) in zip(row, labels.items(), strict=True):
        view(axes, result.views[name], label)


@scene_figure(3, f"{_WINDOWS}; kurtosis or standard deviation in brackets")
def normalisation(row: Sequence[Axes], s: SceneStatistics, result: PictureSetAnalysis) -> None:
    """After normalisation. Histograms and gradients of ψ and ζ. Short tails are partly automatic:
    white Gaussian noise gives a kurtosis of 2.77 with a window of 5.
    """
    shapes, slopes, windows = row
    stages = {"ψ": s.normalisation.first, "ζ": s.normalisation.second}
    _values(shapes, {name: stage.normalised for name, stage in stages.items()})
    _gradients(slopes, {name: stage.normalised_gradients for name, stage in stages.items()})
    for name, stage in stages.items():
        windows.plot(list(stage.kurtosis), np.array([*stage.kurtosis.values()], float), label=name)
    windows.axhline(3, **GUIDE)
    shapes.set_title("Paper: nearly Gaussian")
    slopes.set_title("Paper: Rayleigh")
    windows.set(xlabel="window", ylabel="kurtosis", xticks=[3, 5, 7, 11, 15, 21])
    windows.set_title("Paper: nearest 3 at 5 and 11")


@scene_figure(3, f"{_WINDOWS}, tiling the picture; kurtosis or standard deviation in brackets")
def variance(row: Sequence[Axes], s: SceneStatistics, result: PictureSetAnalysis) -> None:
    """The variance pictures. Histograms and gradients of ξ and z beside those of φ, and the
    spectrum of ξ.
    """
    shapes, slopes, rings = row
    first, second, phi = s.normalisation.first, s.normalisation.second, s.scales[0]
    _values(shapes, {"ξ": first.variance, "z": second.variance, "φ": phi.values})
    _gradients(
        slopes, {"ξ": first.variance_gradients, "z": second.variance_gradients, "φ": phi.gradients}
    )
    by_ring(rings, s.normalisation.spectrum, s.side - first.window + 1, result, "ξ")
    shapes.set_title("Paper: all alike")
    slopes.set_title("Paper: all alike")
    title(rings, "η", s.normalisation.spectrum.eta, "like φ’s")


def _values(axes: Axes, shapes: Mapping[str, Values | None]) -> None:
    for name, shape in shapes.items():
        if shape:
            _density(axes, VALUE_EDGES, shape.density, f"{name} ({shown(shape.kurtosis, 1)})")
    axes.plot(VALUE_EDGES, distributions.gaussian(VALUE_EDGES), **GUIDE, label="Gaussian (3)")
    axes.set(yscale="log", ylim=(1e-5, 30), xlabel="value / rms", ylabel="density")


def _gradients(axes: Axes, shapes: Mapping[str, Gradients | None]) -> None:
    for name, shape in shapes.items():
        if shape:
            _density(axes, GRADIENT_EDGES, shape.density, f"{name} ({shown(shape.std, 2)})")
    above_0 = GRADIENT_EDGES[1:]
    axes.plot(above_0, distributions.rayleigh(above_0), **GUIDE, label="Rayleigh (0.52)")
    axes.set(yscale="log", ylim=(1e-5, 30), xlabel="gradient / mean", ylabel="density")


def _density(axes: Axes, edges: Floats, density: list[float], label: str) -> None:
    """An empty bin breaks the line."""
    heights = np.where(density, density, np.nan)
    axes.plot((edges[1:] + edges[:-1]) / 2, heights, markersize=1.6, linewidth=0.7, label=label)
