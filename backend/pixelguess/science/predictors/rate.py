"""Upper bounds on the entropy rate, which limits compression.

The entropy rate is the cost of a pixel given those before it. It is larger than the erasure
entropy, the cost of a pixel given all the others, which the game bounds when little is deleted.
"""

import math
from collections.abc import Sequence

import numpy as np

from pixelguess.science.checks import Source, checked_levels
from pixelguess.science.predictors import network, retina
from pixelguess.science.predictors.view import view_of
from pixelguess.science.stimuli.levels import check_bits
from pixelguess.science.stimuli.masks import Offsets

ROWS_AT_A_TIME = 16


def entropy_rate_bound(levels: Source, bits: int = 4) -> float:
    """The length of a lossless code for the picture, in bits per pixel.

    Every pixel, edges included, costs −log2 of the probability that the learned predictor gives
    it from the pixels before it in raster order. An arithmetic coder would come within two bits
    of the total, given the picture's shape and depth.
    """
    picture = checked_levels(levels, bits)
    points, length = retina.points(max(picture.shape), 0), 0.0
    for top in range(0, len(picture), ROWS_AT_A_TIME):
        band = slice(top, top + ROWS_AT_A_TIME), slice(None)
        view, truth = view_of(picture, bits, points, band), picture[band].ravel()
        view.visible[~earlier(points)] = False
        predicted = network.probabilities(view)
        length -= np.log2(predicted[np.arange(len(truth)), truth], dtype=float).sum()
    return float(length / picture.size)


def earlier(points: Offsets) -> retina.Visible:
    """Which points come before the target in raster order."""
    down, right = points
    return np.asarray((down < 0) | ((down == 0) & (right < 0)))


def rate_from_sweep(points: Sequence[tuple[float, float]], bits: int) -> float:
    """An upper bound on the entropy rate from a sweep's (known fraction, upper bound) points.

    rate = ∫₀¹ H(pixel | a random fraction t of the others) dt, and H falls with t. So each bound
    holds from its own fraction up to the next, and `bits` holds below the first. Bounds at one
    fraction are averaged. None is replaced by an earlier, smaller one: the least of several noisy
    estimates is too low.
    """
    check_bits(bits)
    for known, upper in points:
        if not (0 <= known <= 1 and 0 <= upper <= bits):
            raise ValueError(
                f"a point is a known fraction from 0 to 1 and a bound from 0 to {bits}, "
                f"not ({known}, {upper})"
            )
    fractions = sorted({known for known, _ in points})
    heights = [np.mean([upper for known, upper in points if known == at]) for at in fractions]
    return float(np.diff([0, *fractions, 1]) @ np.array([bits, *heights]))


def meaningful_pictures_log10(rate: float, pixels: int) -> float:
    """log10 of 2^(rate·pixels), the number of typical pictures that a source of this rate makes."""
    if not (0 <= rate < math.inf and pixels >= 1):
        raise ValueError(
            f"rate must be finite and not negative, and pixels at least 1, not {rate} and {pixels}"
        )
    return rate * pixels * math.log10(2)
