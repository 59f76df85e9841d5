"""Bounds on groups of pictures, and their differences, for people and pictures in general.

Who played and which scenes were shown are two sources of chance, and they are crossed: each person
meets several scenes, and each scene several people. So the variance is a two-way jackknife (after
Cameron, Gelbach and Miller, J. Bus. Econ. Stat. 29(2), 2011).

Everything is worked out from a few sums for each *block*, which here means all of one participant's
trials in one cell.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from pixelguess.science.bounds.jackknife import FEWEST_EFFECTIVE_GROUPS, FEWEST_GROUPS, QUANTILE, Z
from pixelguess.science.bounds.pooling import bits_per_log_guess
from pixelguess.science.bounds.shannon import (
    Interval,
    corrected_entropy,
    curvature,
    variance_of_a_trial,
)
from pixelguess.science.entropy import Counts, Floats, entropy, shares

# The columns of a block's sums. Bets have a `COST`. Guesses have a `HISTOGRAM`, and the `LUCK` that
# the assisted estimate takes out of their `log_guesses`.
TRIALS, PIXELS, NOISE, COST, LUCK, HISTOGRAM = 0, 1, 2, 3, 4, slice(5, None)
# A plain mean has no luck. In its place is how much too low it may be, besides chance.
SHORTFALL = LUCK
# In bits: about the most that people save or lose on a trial, where no trial has yet shown more.
SWING = 1


@dataclass(frozen=True)
class Pool:
    """Blocks whose trials are pooled into one bound, which enters an estimate with a `weight`.

    `PIXELS` is less than `TRIALS` where a panel shares them. `NOISE` is the trials' part in the
    variance: for bets in squared bits, and for guesses in units of one plain trial's.
    """

    participant: Counts
    scene: Counts
    cell: Counts
    sums: Floats
    weight: float = 1

    @cached_property
    def total(self) -> Floats:
        return np.asarray(self.sums.sum(axis=0))

    @cached_property
    def bound(self) -> float:
        return float(self.statistic(self.total))

    @cached_property
    def variance_over_pixels(self) -> float:
        counts = self.total[HISTOGRAM]
        unit = variance_of_a_trial(counts) if counts.any() else 1
        return float(self.weight**2 * unit * self.total[NOISE] / self.total[TRIALS] ** 2)

    @property
    def surprise(self) -> float:
        """About the most that one more pixel could move the estimate."""
        pixels = self.total[PIXELS]
        return float(abs(self.weight) * np.log2(np.e * (pixels + 1)) / pixels)

    def unassisted(self) -> "Pool":
        if not self.total[HISTOGRAM].any():
            return self
        sums = self.sums.copy()
        sums[:, LUCK], sums[:, NOISE] = 0, sums[:, TRIALS] ** 2 / sums[:, PIXELS]
        return replace(self, sums=sums)

    def change_without(self, taken: Floats) -> Floats:
        """Of the estimate, for each row of sums that is taken out."""
        return self.weight * (self.statistic(self.total - taken) - self.bound)

    def statistic(self, sums: Floats) -> Floats:
        return _bound(sums)


@dataclass(frozen=True)
class Means(Pool):
    """For a plain mean of `COST`, which may be negative. `swing` is as `SWING`."""

    swing: float = SWING

    @property
    def surprise(self) -> float:
        return float(abs(self.weight) * self.swing / self.total[PIXELS])

    def statistic(self, sums: Floats) -> Floats:
        return np.asarray(sums[..., COST] / sums[..., TRIALS])


@dataclass(frozen=True)
class Uncertainty:
    """Where an estimate's variance comes from, in squared bits.

    `over_blocks` is the part that the variances over participants and over scenes both hold. A
    `freedom` is 0 where there are too few to speak for a population.
    """

    over_participants: float
    over_scenes: float
    over_blocks: float
    over_pixels: float
    participants_freedom: float
    scenes_freedom: float

    @property
    def margin(self) -> float:
        """Half the width of the 95 % interval, which is never narrower than that over pixels."""
        people, scenes = self.over_participants, self.over_scenes
        variance = max(people + scenes - self.over_blocks, people, scenes)
        freedom = min(filter(None, (self.participants_freedom, self.scenes_freedom)), default=0)
        sampled = stdtrit(freedom, QUANTILE) * variance**0.5 if freedom else 0
        return float(max(sampled, Z * self.over_pixels**0.5))

    def around(self, estimate: float, most: float = np.inf) -> Interval:
        """`most` is how far from zero the true value can be."""
        low, high = estimate - self.margin, estimate + self.margin
        return Interval(estimate, float(max(low, -most)), float(min(high, most)))


def bound_interval(pools: Sequence[Pool], bits: int) -> tuple[Interval, Uncertainty]:
    """Of the pools' weighted mean. Entropy is flat at its peak, so the low end reaches further."""
    found, guesses = uncertainty(pools), [p for p in pools if p.total[HISTOGRAM].any()]
    flat = sum(p.weight * curvature(p.total[PIXELS]) for p in guesses)
    ends = bound(pools, bits) + np.array([0, -found.margin - flat, found.margin])
    return Interval(*ends.clip(0, highest(pools, bits)).tolist()), found


def mean_interval(pools: Sequence[Pool]) -> tuple[Interval, Uncertainty]:
    """Weights may be negative, for a difference."""
    found, estimate = uncertainty(pools), sum(p.weight * p.bound for p in pools)
    short = np.array([p.weight * p.total[SHORTFALL] / p.total[TRIALS] for p in pools])
    down, up = found.margin - short[short < 0].sum(), found.margin + short[short > 0].sum()
    return Interval(estimate, float(estimate - down), float(estimate + up)), found


def bound(pools: Sequence[Pool], bits: int) -> float:
    return sum(p.weight * float(np.clip(p.bound, 0, highest([p], bits))) for p in pools)


def uncertainty(pools: Sequence[Pool]) -> Uncertainty:
    """Of the sum of the pools' bounds, each times its weight."""
    people, scenes = [p.participant for p in pools], [p.scene for p in pools]
    freedoms = _freedom(pools, people), _freedom(pools, scenes)
    over_people = over_scenes = over_blocks = 0.0
    if freedoms[1]:
        over_scenes = _jackknife(pools, scenes)
    if all(freedoms):
        over_people, over_blocks = _within_cells(pools)
    elif freedoms[0]:
        # A panel's members share their pixels, which only leaving out a scene takes care of.
        shared = (p.variance_over_pixels * (1 - p.total[PIXELS] / p.total[TRIALS]) for p in pools)
        over_people = _jackknife(pools, people) + sum(shared)
    over_pixels = sum(p.variance_over_pixels for p in pools)
    floor = max(over_pixels, max(p.surprise for p in pools) ** 2)
    return Uncertainty(over_people, over_scenes, over_blocks, floor, *freedoms)


def effective_number(weights: Floats) -> float:
    """How many of equal weight these are worth to an estimate of variance (Satterthwaite)."""
    return float((weights**2).sum() ** 2 / (weights**4).sum())


def speaks_for_all(weights: Floats) -> bool:
    """Whether participants or scenes with these weights are enough to stand for a population."""
    return len(weights) >= FEWEST_GROUPS and effective_number(weights) >= FEWEST_EFFECTIVE_GROUPS


def _freedom(pools: Sequence[Pool], labels: Sequence[Counts]) -> float:
    weights = [abs(p.weight) * shares(p.sums[:, TRIALS]) for p in pools]
    each = _summed(np.concatenate(labels), np.concatenate(weights))
    enough = speaks_for_all(each) and all(np.ptp(own) for own in labels)
    return effective_number(each) - 1 if enough else 0


def _jackknife(pools: Sequence[Pool], labels: Sequence[Counts]) -> float:
    """Leaving out all the blocks with one label, from every pool at once."""
    changes = [p.change_without(_summed(own, p.sums)) for p, own in zip(pools, labels, strict=True)]
    each = _summed(np.concatenate([np.unique(own) for own in labels]), np.concatenate(changes))
    return float((len(each) - 1) * each.var())


def _within_cells(pools: Sequence[Pool]) -> tuple[float, float]:
    """The variances over participants, and over each participant's meeting with a scene.

    The cell's other blocks fill the place of one that is left out. Otherwise the difficulty of the
    scenes that someone happened to get would count as chance, though assignment balances it.
    """
    change, share = map(np.concatenate, zip(*map(_replaced, pools), strict=True))
    person = np.concatenate([p.participant for p in pools])
    scene = np.concatenate([p.scene for p in pools])
    meeting, scenes = (person << 32) + scene, len(np.unique(scene))
    by_person, by_meeting = _summed(person, change), _summed(meeting, change)
    # This factor makes it exact for a mean, where everyone meets every scene.
    factor = (1 - 1 / len(by_person)) / (1 - 1 / scenes)
    together = factor * (by_person @ by_person - by_meeting @ by_meeting)
    alone = np.square(_summed(meeting, change * np.sqrt(1 - share))).sum()
    return max(float(alone + together), 0), float(alone)


def _replaced(pool: Pool) -> tuple[Floats, Floats]:
    """The change when each block is replaced, and its share of the trials that it is held against.

    One that is alone in its cell is simply left out.
    """
    trials, cell = pool.sums[:, TRIALS], np.unique(pool.cell, return_inverse=True)[1]
    others = _summed(cell, pool.sums)[cell] - pool.sums
    stand_in = others * (trials / np.maximum(others[:, TRIALS], 1))[:, None]
    among = np.where(others[:, TRIALS], trials + others[:, TRIALS], pool.total[TRIALS])
    return pool.change_without(pool.sums - stand_in), trials / among


def _summed(labels: Counts, values: Floats) -> Floats:
    """The rows with each label added up, in the labels' order."""
    order = np.argsort(labels, kind="stable")
    return np.add.reduceat(values[order], np.unique(labels[order], return_index=True)[1])


def _bound(sums: Floats) -> Floats:
    """In panels the sample is only as large as its number of pixels, so the correction grows."""
    counts, trials = sums[..., HISTOGRAM].clip(0), sums[..., TRIALS]
    plain = entropy(counts)
    correction = (corrected_entropy(counts) - plain) * trials / sums[..., PIXELS]
    luck = bits_per_log_guess(counts) * sums[..., LUCK]
    return np.asarray(plain + correction + (sums[..., COST] - luck) / trials)


def highest(pools: Sequence[Pool], bits: int) -> float:
    """Bad bets can cost more than the picture's depth."""
    return bits if all(p.total[HISTOGRAM].any() for p in pools) else np.inf
