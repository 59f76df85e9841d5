"""Bounds on a set of pictures, from each picture's histogram of guess numbers.

A mean of the pictures' own bounds is too low wherever they have few trials: one trial always gives
0 bits. So trials are pooled first. Each function gives every picture's part in the pooled figure,
whose mean, weighted by trials, is that figure, and whose spread gives its standard error.
"""

import numpy as np
from numpy.typing import ArrayLike

from pixelguess.science.bounds.shannon import corrected_entropy, lower_sum
from pixelguess.science.entropy import Counts, Floats, entropy, shares

FEWEST_EFFECTIVE_PICTURES = 1.5


def weighted_mean(values: ArrayLike, trials: ArrayLike) -> tuple[float, float | None]:
    """With its standard error over pictures, unless one picture holds nearly all the trials."""
    weights = shares(np.asarray(trials))
    mean, evenness = float(weights @ np.asarray(values, float)), float(weights @ weights)
    if 1 / evenness < FEWEST_EFFECTIVE_PICTURES:
        return mean, None
    return mean, float(np.linalg.norm(weights * np.subtract(values, mean)) / (1 - evenness) ** 0.5)


def upper_parts(histograms: Counts, trials_on_a_pixel: float = 1) -> Floats:
    """What each picture's trials cost in the pooled code, corrected for small samples.

    In panels the sample is only as large as its number of pixels, so the correction is larger.
    """
    pooled = histograms.sum(axis=0)
    correction = (corrected_entropy(pooled) - entropy(pooled)) * trials_on_a_pixel
    return np.asarray(correction - shares(histograms) @ np.log2(shares(pooled) + (pooled == 0)))


def lower_parts(histograms: Counts) -> Floats:
    """Each picture's lower sum, with guess numbers in the order of their pooled shares."""
    return lower_sum(histograms[:, np.argsort(-histograms.sum(axis=0), kind="stable")])
