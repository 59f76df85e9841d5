"""The machine-assisted estimate of people's upper bound. It is ours.

People and machines find the same pixels hard, and a machine can play every pixel. So it can tell
whether the pixels that people happened to draw were harder or easier than the picture as a whole,
and that luck is taken out: a regression estimator, with the machine's scores as control variates.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pixelguess.science.bounds.jackknife import Jackknife, Sampling
from pixelguess.science.checks import checked_levels
from pixelguess.science.entropy import Floats
from pixelguess.science.predictors import linear, median
from pixelguess.science.predictors.view import DIAGONAL, NEAREST, View, interior_patches
from pixelguess.science.stimuli.masks import Region

Scores = NDArray[np.float32]

FEWEST_PIXELS = 10
# Shrinks the slopes as 16 pixels that showed no effect would, so a useless machine costs little.
RIDGE = 16


def pixel_scores(
    levels: ArrayLike, bits: int, hole: int = 0, region: Region | None = None
) -> Scores:
    """How hard machines find each pixel of the intact picture, with shape (pixels, scores).

    Four scores grow with the truth's distance from an estimate: the linear one, the mean of the 8
    neighbours, the median of the nearest 4, and the mean of the more alike opposite pair. The
    fifth is −log2 of the share of the median predictor's guess number. Round a `hole`, the
    neighbours are taken from its rim. Over the possible targets, which are the interior or its part
    in the `region`, each score has mean 0 and, unless it is constant, variance 1.
    """
    picture = checked_levels(levels, bits)
    possible = np.zeros(picture.shape, bool)
    possible[1:-1, 1:-1] = True if region is None else region[1:-1, 1:-1]
    patches = interior_patches(picture, 1, hole).compress(possible[1:-1, 1:-1].ravel(), 2)
    view = View(patches, np.ones(patches.shape, bool), bits, b"")
    truth = picture[possible].astype(np.int16)
    by_median = median.play(view, truth).guess_numbers
    scores = np.array(
        [
            *(np.log1p(4 * (truth - estimate) ** 2) for estimate in _estimates(view)),
            -np.log2(np.bincount(by_median)[by_median] / len(truth)),
        ]
    )
    scores = (scores - scores.mean(axis=1, keepdims=True)) / (scores.std(axis=1)[:, None] + 1e-6)
    planes = np.zeros((*picture.shape, len(scores)), np.float32)
    planes[possible] = scores.T
    return planes.reshape(picture.size, -1)


def assisted(upper: Jackknife, sampling: Sampling, scores: Scores) -> Jackknife:
    """`upper` without the luck of the draw. `scores` has each trial's row of `pixel_scores`.

    Each pixel's effect on `upper` is regressed on its scores, whose mean over the possible targets
    is zero. A pixel is then corrected with the slopes fitted to all the other pixels. So the
    corrections average zero whether or not the fit is any good, and the residuals are not
    flattered by it.
    """
    if upper.pixels < FEWEST_PIXELS:
        return upper
    effect = (upper.pixels - 1) * (upper.without_pixel.mean() - upper.without_pixel)
    one_trial = np.empty(upper.pixels, np.int64)
    one_trial[sampling.pixel] = np.arange(len(scores))
    weight = sampling.pixel_sizes / sampling.pixel_sizes.mean()
    design = np.vstack([np.ones(upper.pixels), scores.take(one_trial, axis=0).T]) * weight
    return upper - sampling.mean(
        (_predicted_by_the_others(design, effect) / weight)[sampling.pixel]
    )


def _predicted_by_the_others(design: Floats, effect: Floats) -> Floats:
    """The slopes' part of each leave-one-out ridge prediction. Row 0 is the intercept."""
    penalty = RIDGE * np.diag(np.arange(len(design)) > 0)
    pull = np.linalg.inv(design @ design.T + penalty) @ design
    fit = pull @ effect
    leverage = np.einsum("sp,sp->p", design[1:], pull[1:])
    left_out_error = (effect - fit @ design) / (1 - leverage - design[0] * pull[0])
    return np.asarray(fit[1:] @ design[1:] - leverage * left_out_error)


def _estimates(view: View) -> list[Floats]:
    nearest = view.at(*NEAREST)
    north, south, west, east = nearest
    trust_down = (1 + np.sign(abs(west - east) - abs(north - south))) / 2
    return [
        linear.estimate(view),
        view.at(*NEAREST, *DIAGONAL).mean(axis=0),
        (nearest.sum(axis=0) - nearest.max(axis=0) - nearest.min(axis=0)) / 2,
        (trust_down * (north + south) + (1 - trust_down) * (west + east)) / 2,
    ]
