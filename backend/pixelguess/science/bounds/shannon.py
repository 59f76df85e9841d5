"""Shannon's bounds on entropy from the number of guesses, with 95 % intervals.

With q_i the share of trials solved on guess i, in bits per pixel:

    upper = −Σ q_i·log2 q_i                  true of any guesser
    lower =  Σ i·(q_i − q_(i+1))·log2 i      provisional: true only of an ideal guesser

The formulas are Shannon's (1951), as Kersten (1987) applied them to pictures. The correction for
small samples, the sorting of the shares and the intervals are ours.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from pixelguess.science.bounds.jackknife import (
    FEWEST_GROUPS,
    Jackknife,
    Sampling,
    Z,
    degrees_of_freedom,
)
from pixelguess.science.checks import checked_guess_numbers, level_count, whole_numbers
from pixelguess.science.entropy import Counts, Floats, entropy, histogram, shares

FEWEST_PARTICIPANTS = FEWEST_GROUPS
MOST_TRIALS = 10**9
# Sums of these tell apart the histograms of a panel's pixels, most of which are alike.
_FINGERPRINTS = np.random.default_rng(0).random(256)

Statistic = Callable[[Counts], Floats]


@dataclass(frozen=True)
class Interval:
    """An estimate and its 95 % confidence interval."""

    estimate: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """How far the further end lies from the estimate."""
        return max(self.high - self.estimate, self.estimate - self.low)


@dataclass(frozen=True)
class Bounds:
    """Entropy bounds in bits per pixel, and the redundancy bounds, from 0 to 1, that they imply.

    `upper` is corrected for small samples. `upper_plugin` is the formula on the raw shares, which
    is too low, and is what the paper reports. An interval over "participants" speaks for the
    population that they came from; one over "trials" speaks for these observers only.
    """

    trials: int
    histogram: list[int]
    upper: Interval
    upper_plugin: float
    lower: Interval
    redundancy_lower: Interval
    redundancy_upper: Interval
    mean_guesses: float
    interval_over: Literal["participants", "trials"]


@dataclass(frozen=True)
class Histograms:
    """One guesser's trials, as a histogram by guess number for each group and each kind of pixel.

    Pixels are listed by their `kind`, a row of `kinds`, and each entry stands for `repeats` pixels.
    """

    groups: Counts
    kinds: Counts
    kind: Counts
    repeats: Floats
    bits: int

    @classmethod
    def of(cls, guess_numbers: ArrayLike, sampling: Sampling, bits: int) -> "Histograms":
        guess, levels = checked_guess_numbers(guess_numbers, bits) - 1, level_count(bits)
        if guess.shape != sampling.group.shape:
            raise ValueError("guess numbers and their labels must describe the same trials")
        groups = histogram(sampling.group, guess, shape=(len(sampling.group_sizes), levels))
        if not sampling.shares_pixels:
            return cls(groups, np.eye(levels, dtype=np.int64), guess, sampling.repeats, bits)
        kind = np.unique(np.bincount(sampling.pixel, _FINGERPRINTS[guess]), return_inverse=True)[1]
        alike = np.bincount(kind)
        kinds = histogram(kind[sampling.pixel], guess, shape=(len(alike), levels)) // alike[:, None]
        return cls(groups, kinds, kind, sampling.repeats, bits)

    @cached_property
    def pooled(self) -> Counts:
        return np.asarray(self.groups.sum(axis=0))

    @cached_property
    def upper(self) -> Jackknife:
        """Where trials share pixels, the correction for bias leaves out whole pixels too."""
        upper = self._jackknife(corrected_entropy)
        if upper.pixels == self.pooled.sum():
            return upper
        left_out = entropy(self.pooled - self.kinds)[self.kind].mean()
        return replace(upper, value=left_out + upper.pixels * (entropy(self.pooled) - left_out))

    def upper_interval(self, upper: Jackknife) -> Interval:
        """Entropy is flat at its peak, where a standard error vanishes but uncertainty does not.

        So the low end also takes the second-order term, `curvature`. An estimate more precise than
        the plain one takes it in proportion to the variance that it has left.
        """
        plain = self.upper.variance_over_pixels
        left = upper.variance_over_pixels / plain if upper.variance_over_pixels < plain else 1
        estimate = np.clip(upper.value, 0, self.bits)
        margin = upper.margin(np.abs(self._upper_surprises).max())
        ends = estimate + np.array([0, -margin - left * curvature(upper.pixels), margin])
        return Interval(*ends.clip(0, self.bits).tolist())

    def bounds(self) -> Bounds:
        upper = self.upper_interval(self.upper)
        lower = self._lower_interval(ceiling=upper.high)
        return Bounds(
            trials=int(self.pooled.sum()),
            histogram=self.pooled.tolist(),
            upper=upper,
            upper_plugin=float(entropy(self.pooled)),
            lower=lower,
            redundancy_lower=redundancy(upper, self.bits),
            redundancy_upper=redundancy(lower, self.bits),
            mean_guesses=self.mean_guesses(),
            interval_over="participants" if self.upper.freedom else "trials",
        )

    def mean_guesses(self) -> float:
        return float(shares(self.pooled) @ np.arange(1, len(self.pooled) + 1))

    def minus(self, other: "Histograms") -> Interval:
        """This guesser's upper bound minus another's on the same trials.

        A pixel or a group is left out of both at once, so the luck of the draw cancels.
        """
        ours, theirs = self._upper_surprises, other._upper_surprises
        surprise = np.abs([ours - theirs[0], ours[0] - theirs]).max()
        margin = (self.upper - other.upper).margin(surprise)
        a, b = np.clip([self.upper.value, other.upper.value], 0, self.bits)
        ends = a - b + np.array([0, -margin, margin])
        return Interval(*ends.clip(-self.bits, self.bits).tolist())

    def _lower_interval(self, ceiling: float) -> Interval:
        """The lower bound from shares sorted in decreasing order, as an ideal guesser's would be.

        Sorting mistakes chance for skill where shares are nearly equal, and so is too low. The
        unsorted sum never does, so the interval reaches up from that one.
        """
        unsorted = self._jackknife(lower_sum)
        margin = unsorted.margin(np.abs(self._surprises(lower_sum)).max())
        estimate = float(lower_sum(np.sort(self.pooled)[::-1]))
        ends = [estimate, estimate - margin, unsorted.value + margin]
        return Interval(*np.clip(ends, 0, ceiling).tolist())

    def _jackknife(self, statistic: Statistic) -> Jackknife:
        return Jackknife(
            value=float(statistic(self.pooled)),
            without_pixel=statistic((self.pooled - self.kinds).clip(0))[self.kind],
            repeats=self.repeats,
            without_group=statistic(self.pooled - self.groups),
            freedom=degrees_of_freedom(self.groups.sum(axis=1)),
        )

    def _surprises(self, statistic: Statistic) -> Floats:
        """How one more pixel would move the statistic, for each guess number that it could take."""
        players = round(self.pooled.sum() / self.upper.pixels)
        extra = players * np.eye(len(self.pooled), dtype=np.int64)
        return statistic(self.pooled + extra) - statistic(self.pooled)

    @cached_property
    def _upper_surprises(self) -> Floats:
        return self._surprises(corrected_entropy)


def bounds(counts: ArrayLike, bits: int = 4) -> Bounds:
    """The bounds from a histogram by guess number, or from one such row for each participant.

    `counts[0]` is the number of trials solved on the first guess, and trailing zeros may be left
    out. Trials are pooled before anything is estimated.
    """
    rows = _histograms(counts, bits)
    pooled = rows.sum(axis=0)
    kinds, seen = np.eye(len(pooled), dtype=np.int64), np.flatnonzero(pooled)
    return Histograms(rows, kinds, seen, pooled[seen].astype(float), bits).bounds()


def difference(a: ArrayLike, b: ArrayLike, participant: ArrayLike, bits: int) -> Interval:
    """Guesser a's upper bound minus guesser b's, from their guess numbers on the same trials.

    `participant` labels each trial with who played it.
    """
    sampling = Sampling(participant)
    return Histograms.of(a, sampling, bits).minus(Histograms.of(b, sampling, bits))


def cross_entropy(costs: ArrayLike, sampling: Sampling, bits: int) -> Interval:
    """The mean over trials of −log2 of the probability that a predictor gave to the truth.

    Costs are skewed, so a sample with few hard pixels understates both mean and spread. The
    interval therefore takes in one more pixel, at the cost of a blind guess and an average one.
    """
    mean = sampling.mean(np.asarray(costs, float))
    surprise = (bits + mean.value) / (mean.pixels + 1)
    margin = min(mean.margin(surprise), bits)
    return Interval(float(mean.value), max(mean.value - margin, 0), mean.value + margin + surprise)


def curvature(pixels: float) -> float:
    """z² / (2·n·ln 2), the second-order term of an entropy's interval."""
    return float(Z**2 / (2 * pixels * np.log(2)))


def mean_and_error(values: ArrayLike) -> tuple[float, float | None]:
    """The mean over pictures and its standard error, which a single picture does not have."""
    sample = np.asarray(values, float)
    if not sample.size or not np.isfinite(sample).all():
        raise ValueError("a mean needs at least one value, and all of them finite")
    error = float(sample.std(ddof=1) / np.sqrt(sample.size)) if sample.size > 1 else None
    return float(sample.mean()), error


def _histograms(counts: ArrayLike, bits: int) -> Counts:
    """One full-length row for each participant who has played."""
    levels = level_count(bits)
    given = whole_numbers(counts, "counts", 0, MOST_TRIALS)
    if given.ndim not in (1, 2):
        raise ValueError("counts must be a histogram, or one histogram for each participant")
    if not given.any():
        raise ValueError("bounds need at least one trial")
    rows = np.atleast_2d(given)
    if rows[:, levels:].any():
        raise ValueError(f"at {bits} bits no trial can take more than {levels} guesses")
    rows = rows[rows.any(axis=1), :levels]
    return np.pad(rows, [(0, 0), (0, levels - rows.shape[1])])


def _step(k: Counts | Floats) -> Floats:
    """k·log2 k − (k−1)·log2(k−1), which both bounds are made of."""
    before = np.maximum(k - 1, 0)
    return np.asarray((xlogy(k, k) - xlogy(before, before)) / np.log(2))


def corrected_entropy(counts: Counts | Floats) -> Floats:
    """The jackknife estimate of entropy, n·H − (n−1)·mean(H with one trial left out).

    Written out, the sum collapses to step(n) − Σ q_i·step(count_i).
    """
    return np.asarray(_step(counts.sum(axis=-1)) - (shares(counts) * _step(counts)).sum(axis=-1))


def variance_of_a_trial(counts: Floats) -> float:
    """n times the jackknife's variance of `corrected_entropy`, from a histogram of n trials.

    The variance of −log2 q is its limit, but is too low while rare guess numbers are missing.
    """
    n, q = counts.sum(), shares(counts)
    without = corrected_entropy((counts - np.eye(len(counts))).clip(0))
    return float(n * (n - 1) * (q @ (without - q @ without) ** 2))


def lower_sum(counts: Counts) -> Floats:
    """Shannon's lower sum, by parts: Σ q_i·step(i), a plain mean over trials."""
    return shares(counts) @ _step(np.arange(1, counts.shape[-1] + 1))


def redundancy(bound: Interval, bits: int) -> Interval:
    return Interval(*(float(1 - end / bits) for end in (bound.estimate, bound.high, bound.low)))


def refutes(upper: float, lower: float) -> bool:
    """A lower bound above an upper one shows that its guesser was not ideal."""
    return lower > upper + 1e-9
