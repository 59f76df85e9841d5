"""What pixels tell of one another."""

from collections.abc import Sequence

import numpy as np

from pixelguess.figures.analysis.panels import PAPER, law, log_log, scene_figure, title
from pixelguess.figures.style import Axes
from pixelguess.picture_stats.analysis_results import PictureSetAnalysis, shown
from pixelguess.picture_stats.findings import PAPER_FIDELITY, PAPER_SLOPE
from pixelguess.science.scenes.pairs import ANGLES, DISTANCES
from pixelguess.science.scenes.pooling import PowerLaw
from pixelguess.science.scenes.statistics import SceneStatistics

_BINS = "64 bins over ±4 rms"


@scene_figure(2, f"{_BINS}; α is fitted above three times the floor")
def information(row: Sequence[Axes], s: SceneStatistics, result: PictureSetAnalysis) -> None:
    """Mutual information of two pixels. It falls as distance to the power −α. Redundancy is the
    share of a binned pixel’s entropy that its vertical neighbour tells, and depends on the bins,
    which are ours.
    """
    decay, angles = row
    for line in map(s.information.at, (0, 45, 90, 135)):
        log_log(decay, line.distance, line.bits, label=f"{line.angle}°")
    line = s.information.at(0)
    decay.plot(line.distance, line.floor, **PAPER, label="floor: independent pixels")
    decay.set(xlabel="distance, pixels", ylabel="mutual information, bits", xticks=DISTANCES)
    title(decay, "Redundancy", s.information.redundancy, "about 0.1")
    angles.plot(ANGLES, np.array([line.alpha for line in s.information.directions], float))
    angles.set(xlabel="angle, degrees from horizontal", ylabel="α", xticks=range(0, 181, 45))
    title(angles, "α at 90°", s.information.at(90).alpha, "the smallest")


@scene_figure(2, "vertical pairs")
def correlation(row: Sequence[Axes], s: SceneStatistics, result: PictureSetAnalysis) -> None:
    """Correlation. Removing each picture’s mean bends the curve down at long range."""
    signed, logarithmic = row
    r = [each.correlation for each in s.estimator.estimates]
    signed.plot(DISTANCES, r)
    signed.set_ylim(min(0, *r) - 0.02, 1.02)
    log_log(logarithmic, DISTANCES, r)
    logarithmic.set(xticks=DISTANCES, title="Paper: a power law, out to about 20 pixels")
    signed.set_title(f"r = {shown(r[0], 2)} at 1 pixel")
    for axes in row:
        axes.set(xlabel="distance, pixels", ylabel="correlation")


@scene_figure(3, f"vertical pairs; {_BINS}")
def estimator(row: Sequence[Axes], s: SceneStatistics, result: PictureSetAnalysis) -> None:
    """The best estimate from one pixel. The mean of one pixel given another, the slope of that
    curve, and the share of variance that it explains. The error is the rms error at one pixel, as a
    share of the rms of φ.
    """
    (curves, slope, fidelity), found = row, s.estimator
    for each in found.estimates[::2]:
        curves.plot(each.given, each.estimate, markersize=1.6, label=f"d = {each.distance}")
    curves.set(xlabel="φ of one pixel", ylabel="mean φ of the other")
    title(curves, "Error", found.error, "nearly 0.7")
    slopes, fidelities = [e.slope for e in found.estimates], [e.fidelity for e in found.estimates]
    _decay(slope, "slope", slopes, found.slope_law, PAPER_SLOPE)
    _decay(fidelity, "fidelity", fidelities, found.fidelity_law, PAPER_FIDELITY)


def _decay(axes: Axes, name: str, values: list[float], fit: PowerLaw | None, paper: float) -> None:
    log_log(axes, DISTANCES, values, linestyle="")
    if fit:
        law(axes, DISTANCES, fit, color="black", label="fit")
        law(axes, DISTANCES, PowerLaw(paper, fit.amplitude), **PAPER, label="paper’s slope")
    axes.set(xlabel="distance d, pixels", ylabel=name, xticks=DISTANCES)
    title(axes, "Exponent", fit.exponent if fit else None, paper)


@scene_figure(
    2, "the paper’s 8 weights are about 0.3 on the axes and just below 0 on the diagonals"
)
def predictor(row: Sequence[Axes], s: SceneStatistics, result: PictureSetAnalysis) -> None:
    """The optimal linear predictor. The weight that each neighbour gets in predicting the middle
    pixel. The error is a share of the rms of φ.
    """
    for axes, (neighbours, paper) in zip(row, {8: 0.5, 24: 0.45}.items(), strict=True):
        weights = np.array(s.predictors[neighbours].weights)
        limit = max(1.6 * np.abs(weights).max(), 0.5)
        axes.imshow(weights, cmap="RdBu_r", vmin=-limit, vmax=limit, interpolation="none")
        for (down, right), weight in np.ndenumerate(weights):
            text = "?" if down == right == len(weights) // 2 else shown(weight, 2)
            axes.text(right, down, text, ha="center", va="center")
        axes.set_axis_off()
        title(axes, f"Error from {neighbours} neighbours", s.predictors[neighbours].error, paper)
