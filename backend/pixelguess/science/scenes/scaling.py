"""Scale invariance: averaging blocks of a natural scene narrows its histograms, and no more."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from pixelguess.science.entropy import Floats
from pixelguess.science.scenes.contrast import NEGLIGIBLE, as_field, block_average
from pixelguess.science.scenes.distributions import Gradients, Values, gradients, values
from pixelguess.science.scenes.pooling import Pictures, as_set, moments, power_law

BLOCKS = (1, 2, 4, 8, 16, 32)


@dataclass(frozen=True)
class Scale:
    """φ averaged over blocks of `block` × `block` pixels."""

    block: int
    values: Values | None
    gradients: Gradients | None


def scales(pictures: Pictures) -> list[Scale]:
    pictures = as_set(pictures)
    averages = {n: partial(block_average, n=n) for n in BLOCKS}
    return [Scale(n, values(pictures, f), gradients(pictures, f)) for n, f in averages.items()]


def nu(pictures: Pictures) -> float | None:
    """ν in rms ∝ N^(−ν), over N×N blocks. White noise has ν = 1.

    Do not expect ν = η/2. Removing a picture's mean removes variance at the lowest frequencies,
    so a Gaussian field of 256×256 with η = 0.19 has ν = 0.225.
    """
    pictures = as_set(pictures)
    rms = [moments(block_average(phi, n) for phi in pictures).rms for n in BLOCKS]
    law = power_law(BLOCKS, rms, above=NEGLIGIBLE)
    return -law.exponent if law else None


def band_pass(phi: Floats) -> Floats:
    """The filter [[1, −1], [−1, 1]] / 2. The paper says only that its own is 2×2 and sums to 0."""
    return np.asarray(np.diff(np.diff(as_field(phi), axis=0), axis=1) / 2)
