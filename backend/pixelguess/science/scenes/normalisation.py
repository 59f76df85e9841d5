"""Variance normalisation: the long tails come from contrast that varies from place to place.

With the mean μ and the variance σ² of φ in the N×N window round each pixel,

    ψ = (φ − μ) / σ            is nearly Gaussian, and
    ξ = ln σ² − its mean       the variance picture, looks like a scene again.

Repeating this on ξ gives ζ, which is like ψ, and z, which is like ξ. The paper's windows, of 5 and
11 pixels, are those that brought its kurtosis nearest to 3. Short tails are partly automatic: white
Gaussian noise gives 3·(N² − 1)/(N² + 1).
"""

from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter

from pixelguess.science.entropy import Floats
from pixelguess.science.scenes.contrast import NEGLIGIBLE, as_field
from pixelguess.science.scenes.distributions import Gradients, Values, gradients, values
from pixelguess.science.scenes.pooling import Pictures, Spool, as_set, moments
from pixelguess.science.scenes.spectrum import Spectrum, power_spectrum, ring_spectrum

FIRST_WINDOW, SECOND_WINDOW = 5, 11
_FIRST_TRIED, _SECOND_TRIED = (3, 5, 7, 11), (5, 11, 15, 21)
_LOW_FREQUENCIES = (2, 16)


def normalised(phi: Floats, n: int) -> Floats:
    """ψ, for every complete window. It is 0 where the window is flat."""
    return _normalised(as_field(phi), n)[0]


def variance_picture(phi: Floats, n: int) -> Floats:
    """ξ, for every complete window. σ² is first raised to 10⁻⁴ of its median."""
    _, variance = _deviation_and_variance(as_field(phi), n)
    logarithm = np.log(np.maximum(variance, 1e-4 * max(np.median(variance), 0) + 1e-12))
    return np.asarray(logarithm - logarithm.mean())


@dataclass(frozen=True)
class Stage:
    """The shapes of ψ and ξ, or of ζ and z, and the kurtosis of ψ or ζ for other windows.

    Flat windows are left out of ψ's values. Of ξ only every N-th window is kept, so that they tile.
    """

    window: int
    kurtosis: dict[int, float | None]
    normalised: Values | None
    normalised_gradients: Gradients | None
    variance: Values | None
    variance_gradients: Gradients | None


@dataclass(frozen=True)
class Normalisation:
    """`spectrum` is that of ξ at full resolution, fitted at low frequencies."""

    first: Stage
    second: Stage
    spectrum: Spectrum


def normalisation(pictures: Pictures, spacing: float = 1) -> Normalisation:
    pictures = as_set(pictures)
    with closing(Spool()) as xi, closing(Spool()) as z:
        first = _stage(pictures, FIRST_WINDOW, _FIRST_TRIED, xi)
        second = _stage(xi, SECOND_WINDOW, _SECOND_TRIED, z)
        return Normalisation(
            first, second, ring_spectrum(power_spectrum(xi), _LOW_FREQUENCIES, spacing)
        )


def _stage(pictures: Pictures, n: int, tried: tuple[int, ...], variances: Spool) -> Stage:
    """The variance pictures are left in `variances`."""
    for phi in pictures:
        variances.append(variance_picture(phi, n))

    def tiles(xi: Floats) -> Floats:
        return np.asarray(xi[::n, ::n] - xi[::n, ::n].mean())

    return Stage(
        window=n,
        kurtosis={m: moments(_varying(phi, m) for phi in pictures).kurtosis for m in tried},
        normalised=values(pictures, partial(_varying, n=n)),
        normalised_gradients=gradients(pictures, partial(normalised, n=n)),
        variance=values(variances, tiles),
        variance_gradients=gradients(variances, tiles),
    )


def _varying(phi: Floats, n: int) -> Floats:
    psi, varies = _normalised(phi, n)
    return psi[varies]


def _normalised(phi: Floats, n: int) -> tuple[Floats, NDArray[np.bool_]]:
    deviation, variance = _deviation_and_variance(phi, n)
    varies = variance >= max(1e-8 * np.square(phi).mean(), NEGLIGIBLE**2)
    return deviation / np.sqrt(np.where(varies, variance, np.inf)), varies


def _deviation_and_variance(phi: Floats, n: int) -> tuple[Floats, Floats]:
    if n < 3 or n % 2 == 0 or n > min(phi.shape):
        raise ValueError(f"the window must be odd, from 3 to the picture's side, not {n}")
    complete = (slice(n // 2, -(n // 2)),) * 2
    mean, mean_square = (uniform_filter(field, n)[complete] for field in (phi, phi**2))
    return phi[complete] - mean, mean_square - mean**2
