"""The Gaussian fractal: a control picture whose entropy can be calculated."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pixelguess.science.checks import level_count
from pixelguess.science.stimuli.levels import quantise, stretched
from pixelguess.science.stimuli.masks import Levels

SIZES = range(32, 513)
QUANTISATION_NOISE = 1 / 12


@dataclass(frozen=True)
class Fractal:
    """A picture, its calculated entropies in bits per pixel, and its rms contrast.

    The erasure entropy is that of a pixel given all the others, which is what the game bounds when
    few are deleted. The entropy rate is that of a pixel given the earlier ones.
    """

    levels: Levels
    entropy_rate: float
    erasure_entropy: float
    contrast: float
    greys: NDArray[np.uint16]


def fractal(size: int = 128, bits: int = 4, dimension: float = 2.5, seed: int = 0) -> Fractal:
    """Gaussian noise with a power spectrum ∝ f^−(8 − 2·dimension), prepared like any picture.

    With P(f) the spectrum in squared levels, plus 1/12 for quantisation:

        entropy rate    ≈ mean over f of ½·log2(2πe·P)
        erasure entropy ≈ ½·log2(2πe / mean over f of 1/P)

    Treating quantisation as added noise holds while a pixel is uncertain by about a level or more.
    For a coarser or smoother picture both figures read high: they cannot fall under 0.25 bit.
    """
    if size not in SIZES:
        raise ValueError(f"size must be from {SIZES[0]} to {SIZES[-1]}, not {size}")
    if not 2 <= dimension <= 3:
        raise ValueError(f"a surface has a fractal dimension from 2 to 3, not {dimension}")
    along = np.fft.fftfreq(size)
    frequency = np.hypot(along[:, None], along)
    frequency[0, 0] = np.inf
    spectrum = frequency ** -(8 - 2 * dimension)
    white = np.random.default_rng(seed).standard_normal((size, size))
    field = np.fft.ifft2(np.fft.fft2(white) * np.sqrt(spectrum)).real
    power = spectrum * (level_count(bits) / np.ptp(field)) ** 2 + QUANTISATION_NOISE
    levels = quantise(field, bits)
    return Fractal(
        levels=levels,
        entropy_rate=float(np.mean(np.log2(2 * np.pi * np.e * power)) / 2),
        erasure_entropy=float(np.log2(2 * np.pi * np.e / np.mean(1 / power)) / 2),
        contrast=float(levels.std() / levels.mean()),
        greys=stretched(field),
    )
