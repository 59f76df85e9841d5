"""Upper bounds on the entropy rate, which limits compression.

The entropy rate is the cost of a pixel given those before it. It is larger than the erasure
entropy, the cost of a pixel given all the others, which the game bounds when little is deleted.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pixelguess.science.checks import Source, checked_levels
from pixelguess.science.predictors import network
from pixelguess.science.stimuli.levels import check_bits

_EARLIER = np.arange(network.SIDE**2).reshape(network.SIDE, network.SIDE, 1) < network.SIDE**2 // 2


def entropy_rate_bound(levels: Source, bits: int = 4) -> float:
    """The length of a lossless code for the picture, in bits per pixel.

    Every pixel, edges included, costs −log2 of the probability that the learned predictor gives
    it from the pixels before it in raster order. An arithmetic coder would come within two bits
    of the total, given the picture's shape and depth.
    """
    picture = checked_levels(levels, bits)
    patches, inside = (
        sliding_window_view(np.pad(plane, network.RADIUS), _EARLIER.shape[:2]).transpose(0, 2, 3, 1)
        for plane in (picture, np.ones(picture.shape, bool))
    )
    length = 0.0
    for truth, row_patches, row_inside in zip(picture, patches, inside, strict=True):
        predicted = network.probabilities(row_patches, row_inside & _EARLIER, bits)
        length -= np.log2(predicted[np.arange(len(truth)), truth], dtype=float).sum()
    return float(length / picture.size)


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
