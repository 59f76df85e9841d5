"""The power spectrum, and what follows from it for an eye."""

from collections.abc import Sequence

from pixelguess.figures.analysis.panels import PAPER, law, log_log, scene_figure, title, view
from pixelguess.figures.style import Axes
from pixelguess.picture_stats.analysis_results import PictureSetAnalysis
from pixelguess.picture_stats.findings import PAPER_AMPLITUDE, PAPER_ETA
from pixelguess.picture_stats.thumbnails import VIEWED_SNR
from pixelguess.science.scenes.pooling import PowerLaw
from pixelguess.science.scenes.spectrum import Spectrum
from pixelguess.science.scenes.statistics import SceneStatistics


@scene_figure(2, "Bartlett window, four rings to the octave")
def spectrum(row: Sequence[Axes], s: SceneStatistics, result: PictureSetAnalysis) -> None:
    """Power spectrum. The power of log-contrast φ, in two dimensions and averaged over orientation.
    A scale-invariant scene gives a straight line of slope η − 2. The fit range is ours; the paper
    gives none.
    """
    plane, rings = row
    contours = plane.contourf(s.plane, 12, extent=(-0.5, 0.5, 0.5, -0.5), origin="lower")
    plane.figure.colorbar(contours)
    plane.set(aspect=1, title="log₁₀ of the power")
    plane.set(xlabel="horizontal cycles per pixel", ylabel="vertical cycles per pixel")
    ends = by_ring(rings, s.spectrum, s.side, result, "φ")
    if result.settings.degrees_per_pixel:
        law(rings, ends, PowerLaw(PAPER_ETA - 2, PAPER_AMPLITUDE), **PAPER, label="paper")
    elif fit := s.spectrum.law:
        meeting = PowerLaw(PAPER_ETA - 2, fit.amplitude * ends[0] ** (fit.exponent + 2 - PAPER_ETA))
        law(rings, ends, meeting, **PAPER, label="paper’s slope")
    title(rings, "η", s.eta, PAPER_ETA)


def by_ring(
    axes: Axes, rings: Spectrum, side: int, result: PictureSetAnalysis, name: str
) -> list[float]:
    """Returns the frequencies at the ends of the fit."""
    degrees, (low, high) = result.settings.degrees_per_pixel, rings.fit_range
    ends = [
        end / (side * (degrees * result.settings.reduce if degrees else 1)) for end in (low, high)
    ]
    log_log(axes, rings.frequency, rings.power, linestyle="", markersize=2.5, label=name)
    law(axes, ends, rings.law, color="black", label=f"fit, {low} to {high} cycles per picture")
    axes.set(xlabel=f"cycles per {'degree' if degrees else 'pixel'}", ylabel="power")
    return ends


@scene_figure(4, "white noise, no blur; the pictures are of the first, with its own spectrum", 2.2)
def wiener(row: Sequence[Axes], s: SceneStatistics, result: PictureSetAnalysis) -> None:
    """The best estimate from a noisy encoding. The paper’s formula is the limit of Wiener’s in
    overwhelming noise. Where its error exceeds 1, guessing zero would be better.
    """
    labels = {"phi": "φ", "noisy": f"with noise, SNR {VIEWED_SNR}", "wiener": "Wiener estimate"}
    for axes, (name, label) in zip(row, labels.items(), strict=False):
        view(axes, result.views[name], label)
    errors, snr = row[-1], [each.snr for each in s.decodings]
    errors.semilogx(snr, [each.wiener for each in s.decodings], marker="", label="Wiener")
    errors.semilogx(snr, [each.low_snr for each in s.decodings], **PAPER, label="paper’s limit")
    errors.set(
        ylim=(0, 1.6), xticks=[1e-4, 0.1, 100], xlabel="SNR", ylabel="squared error / variance"
    )


@scene_figure(2, "Gaussian scenes, a hexagonal lattice, white noise")
def receptors(row: Sequence[Axes], s: SceneStatistics, result: PictureSetAnalysis) -> None:
    """Information per receptor. An upper bound for an eye whose receptors just sample what its
    optics pass, and how many times more they would carry if they were independent.
    """
    assert result.receptors
    (bits, ratio), found = row, result.receptors
    curves = {f"paper’s η = {PAPER_ETA}": found.at_paper_eta}
    if found.at_fitted_eta:
        curves[f"fitted η = {s.eta:.2f}"] = found.at_fitted_eta
    for label, curve in curves.items():
        bits.semilogx(found.snr, curve, label=label)
        ratio.semilogx(found.snr, [a / b for a, b in zip(found.independent, curve, strict=True)])
    bits.semilogx(found.snr, found.independent, **PAPER, label="independent receptors")
    bits.set(xlabel="SNR", ylabel="bits per receptor, at most")
    bits.set_title("" if found.at_fitted_eta else "The fitted η is not above 0, so it has no curve")
    ratio.set(xlabel="SNR", ylabel="independent / actual", ylim=(0, None))
    ratio.set_title("Redundancy factor  (paper: always above 2)")
