"""The uncertainty of a statistic, from leaving out pixels and the groups who played them.

A *group* is a participant, or a panel whose members share their targets. A *pixel* is a target
with all the trials that its group played on it: outside a panel, just one.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from pixelguess.science.entropy import Counts, Floats, shares

FEWEST_GROUPS = 5
FEWEST_EFFECTIVE_GROUPS = 3
QUANTILE = 0.975
Z = float(ndtri(QUANTILE))


@dataclass(frozen=True)
class Jackknife:
    """A statistic, and what it becomes without each pixel and without each group.

    An entry of `without_pixel` stands for `repeats` pixels that are alike.
    """

    value: float
    without_pixel: Floats
    repeats: Floats
    without_group: Floats
    freedom: float

    def __sub__(self, other: "Jackknife") -> "Jackknife":
        """For two statistics of the same trials."""
        return replace(
            self,
            value=self.value - other.value,
            without_pixel=self.without_pixel - other.without_pixel,
            without_group=self.without_group - other.without_group,
        )

    @cached_property
    def pixels(self) -> int:
        return int(self.repeats.sum())

    @cached_property
    def variance_over_pixels(self) -> float:
        return _variance(self.without_pixel, self.repeats)

    @cached_property
    def variance_over_groups(self) -> float:
        return _variance(self.without_group, np.ones(len(self.without_group)))

    def margin(self, surprise: float) -> float:
        """Half the width of a 95 % interval: the widest of three.

        - Leaving out one pixel at a time.
        - Leaving out one group at a time, with Student's t, once there are enough groups.
        - `surprise`, the most that one more pixel could move the statistic, taken as a standard
          error. A jackknife knows only what came up, and is sure of an all-first-try histogram.
        """
        if self.pixels == 1:
            return np.inf
        margin = Z * max(self.variance_over_pixels**0.5, surprise)
        if self.freedom:
            margin = max(margin, stdtrit(self.freedom, QUANTILE) * self.variance_over_groups**0.5)
        return float(margin)


class Sampling:
    """Which trials hang together. Each trial is labelled with its group, and in panels its pixel.

    Labels of pixels must differ between groups.
    """

    def __init__(self, groups: ArrayLike, pixels: ArrayLike | None = None) -> None:
        self.group = _numbered(groups)
        self.pixel = np.arange(len(self.group)) if pixels is None else _numbered(pixels)
        if not self.group.size or self.group.shape != self.pixel.shape:
            raise ValueError("groups and pixels must describe the same trials, at least one")
        self.group_sizes, self.pixel_sizes = np.bincount(self.group), np.bincount(self.pixel)
        self.shares_pixels = pixels is not None
        self.repeats = np.ones(len(self.pixel_sizes))
        self.freedom = degrees_of_freedom(self.group_sizes)

    def mean(self, values: Floats) -> Jackknife:
        """Of one value for each trial."""
        total, trials = values.sum(), len(values)
        without_pixel, without_group = (
            (total - np.bincount(label, values)) / np.maximum(trials - sizes, 1)
            for label, sizes in ((self.pixel, self.pixel_sizes), (self.group, self.group_sizes))
        )
        return Jackknife(total / trials, without_pixel, self.repeats, without_group, self.freedom)

    def values(self, mean: Jackknife) -> Floats:
        """The reverse of `mean`, for values that are the same on all of a pixel's trials."""
        trials, sizes = len(self.pixel), self.pixel_sizes
        return ((trials * mean.value - (trials - sizes) * mean.without_pixel) / sizes)[self.pixel]


def effective_groups(sizes: Counts) -> float:
    """Groups that played unequal numbers of trials count as fewer: (Σ n)² / Σ n² (Kish)."""
    weights = shares(sizes)
    return 1 / float(weights @ weights)


def degrees_of_freedom(sizes: Counts) -> float:
    """For Student's t over groups; 0 where they are too few to speak for a population."""
    effective = effective_groups(sizes)
    enough = len(sizes) >= FEWEST_GROUPS and effective >= FEWEST_EFFECTIVE_GROUPS
    return effective - 1 if enough else 0


def _numbered(labels: ArrayLike) -> Counts:
    """From 0, in the labels' order. Trials come in long runs, so only their heads are sorted."""
    given = np.ravel(labels)
    heads = np.flatnonzero(np.append(given.size > 0, given[1:] != given[:-1]))
    numbers = np.unique(given[heads], return_inverse=True)[1]
    return np.repeat(numbers, np.diff(heads, append=given.size))


def _variance(left_out: Floats, repeats: Floats) -> float:
    n = repeats.sum()
    spread = left_out - repeats @ left_out / n
    return float((n - 1) / n * (repeats @ spread**2))
