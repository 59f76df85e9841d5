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


def log_guesses(guess_numbers: ArrayLike) -> Floats:
    """A fixed measure of how hard a trial was, in which a picture's luck can be pooled.

    A cell's own correction leans on its own histogram. That makes it a little too high where cells
    have few trials, by an amount that does not average out over them.
    """
    return np.asarray(np.log2(guess_numbers, dtype=float))


def bits_per_log_guess(counts: Counts | Floats) -> Floats:
    """The slope of a trial's cost in the pooled code on its `log_guesses`. Along the last axis."""
    q, logs = shares(counts), log_guesses(np.arange(1, counts.shape[-1] + 1))
    centred = logs - (q @ logs)[..., None]
    covariance = -np.vecdot(q * centred, np.log2(q + (q == 0)))
    return np.asarray(covariance / (np.vecdot(q, centred**2) + 1e-12))


def lower_parts(histograms: Counts) -> Floats:
    """Each picture's lower sum, with guess numbers in the order of their pooled shares."""
    return lower_sum(histograms[:, np.argsort(-histograms.sum(axis=0), kind="stable")])
