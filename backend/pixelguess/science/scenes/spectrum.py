"""The power spectrum. That of a scale-invariant scene is S = A / f^(2 − η)."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import fft

from pixelguess.errors import Invalid
from pixelguess.science.entropy import Floats, histogram
from pixelguess.science.scenes.contrast import NEGLIGIBLE
from pixelguess.science.scenes.pooling import PowerLaw, each_field, power_law

FitRange = tuple[int, int]


def power_spectrum(pictures: Iterable[Floats]) -> Floats:
    """The mean of |FFT(W·φ)|² / ΣW², in the FFT's order, for a pixel spacing of 1.

    W is a Bartlett window, and φ's mean under it is first removed. On this scale the mean over
    all bins is the variance.
    """
    total, count = np.zeros(()), 0
    for phi in each_field(pictures):
        window = np.outer(*map(np.bartlett, phi.shape))
        transform = fft.fft2(window * (phi - np.average(phi, weights=window)))
        total = total + (transform.real**2 + transform.imag**2) / np.square(window).sum()
        count += 1
    return total / count


@dataclass(frozen=True)
class Spectrum:
    """The mean `power` at each ring's `frequency`, and the law fitted within `fit_range`.

    `fit_range` is in cycles per picture, its upper end excluded. The rest is in the unit of the
    pixel spacing, and `law.amplitude` is A.
    """

    frequency: list[float]
    power: list[float]
    fit_range: FitRange
    law: PowerLaw | None
    eta: float | None


def ring_spectrum(power: Floats, fit_range: FitRange | None = None, spacing: float = 1) -> Spectrum:
    """Average over orientation, then fit. The range is ours: 4 to a quarter of the side.

    Fitting single bins instead of rings would let the highest frequencies decide.
    """
    side = len(power)
    if power.shape != (side, side):
        raise ValueError(f"the pictures must be square, not of shape {power.shape}")
    low, high = fit_range or (4, side // 4)
    if not (low >= 1 and 2 * low <= high <= side // 2):
        raise Invalid(
            f"the fit range must span an octave between 1 and {side // 2} cycles per picture, "
            f"not {low} to {high}"
        )
    if not 0 < spacing < np.inf:
        raise ValueError(f"the pixel spacing must be above 0, not {spacing}")
    unit, area = 1 / (side * spacing), spacing**2
    radius, mean = _rings(power, low, high)
    law = power_law(radius * unit, mean * area, above=NEGLIGIBLE**2 * area)
    radius, mean = _rings(power, 1, side // 2)
    eta = 2 + law.exponent if law else None
    return Spectrum((radius * unit).tolist(), (mean * area).tolist(), (low, high), law, eta)


def _rings(power: Floats, low: int, high: int) -> tuple[Floats, Floats]:
    """About four rings to the octave: each one's geometric mean radius, and its mean power."""
    bins = np.minimum(np.arange(len(power)), np.arange(len(power), 0, -1))
    squared = np.add.outer(bins**2, bins**2)
    inside = (low**2 <= squared) & (squared < high**2)
    squared = squared[inside]
    octaves = np.log2(high / low)
    ring = (round(4 * octaves) / octaves * np.log2(squared / low**2) / 2).astype(int)
    counts = histogram(ring, shape=(ring.max() + 1,))
    log_radius, mean = (
        np.bincount(ring, values)[counts > 0] / counts[counts > 0]
        for values in (np.log(squared) / 2, power[inside])
    )
    return np.exp(log_radius), mean
