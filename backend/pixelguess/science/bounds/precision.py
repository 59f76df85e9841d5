"""How precise a cell's bound is, and how many people it takes to reach a wanted margin.

Planning and stopping both go by the estimate that leads the results, `upper_assisted`, and by the
distance from it to the further end of its 95 % interval, `Interval.margin`. Where there are bets,
they go by the less precise of that and the bets' cross-entropy.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from pixelguess.science.bounds.jackknife import (
    FEWEST_GROUPS,
    QUANTILE,
    Jackknife,
    Sampling,
    effective_groups,
)
from pixelguess.science.bounds.shannon import Interval, curvature

# A handful of people can agree by chance, and stopping on that would spoil the coverage.
FEWEST_GROUPS_TO_STOP = 8
FEWEST_PIXELS_TO_STOP = 200
MOST_GROUPS = 10**7


@dataclass(frozen=True)
class Variance:
    """Where the uncertainty of a cell's leading bound comes from, in squared bits.

    With g groups (participants, or panels) who each play n pixels, the estimate's variance is
    (per_pixel / n + between_groups) / g. `groups` counts unequal ones as fewer. `between_groups` is
    a difference of two noisy figures, so it can come out negative.
    """

    pixels: int
    groups: float
    per_pixel: float
    between_groups: float

    @classmethod
    def of(cls, estimate: Jackknife, sampling: Sampling) -> "Variance":
        pixels, groups = estimate.pixels, effective_groups(sampling.group_sizes)
        excess = estimate.variance_over_groups - estimate.variance_over_pixels
        # One group that holds nearly all the trials says nothing about the others.
        between = excess / (1 / groups - 1 / pixels) if 1.5 < groups < 0.9 * pixels else 0.0
        per_pixel = pixels * estimate.variance_over_pixels - between
        return cls(pixels, groups, max(per_pixel, 0), between)


def least_precise(assisted: Jackknife, costs: ArrayLike, sampling: Sampling) -> Jackknife:
    """The estimate that decides how many people a cell needs. `costs` is empty without bets."""
    bets = [sampling.mean(np.asarray(costs, float))] if np.size(costs) else []
    return max([assisted, *bets], key=lambda estimate: estimate.variance_over_pixels)


def is_precise(upper: Interval, variance: Variance, margin: float) -> bool:
    """Whether a cell may stop."""
    enough = round(variance.groups) >= FEWEST_GROUPS_TO_STOP
    return enough and variance.pixels >= FEWEST_PIXELS_TO_STOP and upper.margin <= margin


def pooled_between_groups(cells: Sequence[Variance]) -> float | None:
    """The variance between groups over several cells, once it has the worth of ten groups."""
    weights = [cell.groups - 1 if cell.between_groups else 0 for cell in cells]
    if round(sum(weights)) < 9:
        return None
    return max(float(np.average([cell.between_groups for cell in cells], weights=weights)), 0)


def expected_margin(groups: int, pixels_each: float, per_pixel: float, between: float) -> float:
    error = np.sqrt((per_pixel / pixels_each + between) / groups)
    return float(stdtrit(groups - 1, QUANTILE) * error + curvature(groups * pixels_each))


def groups_needed(margin: float, pixels_each: float, per_pixel: float, between: float) -> int:
    """The fewest that are expected to give the margin, and to speak for a population."""

    def enough(groups: int) -> bool:
        return expected_margin(groups, pixels_each, per_pixel, between) <= margin

    return bisect_left(range(MOST_GROUPS), True, lo=FEWEST_GROUPS, key=enough)
