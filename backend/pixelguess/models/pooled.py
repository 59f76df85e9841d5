"""Intervals for trials that are pooled over pictures, allowing for who played and what was shown.

One picture's are those of its cell in the results.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pixelguess.results.cells import Sample
from pixelguess.results.contrasts import SPEAKS_FOR
from pixelguess.science.bounds import crossed
from pixelguess.science.bounds.crossed import COST, HISTOGRAM, NOISE, PIXELS, TRIALS, Pool
from pixelguess.science.bounds.shannon import Histograms, Interval, cross_entropy
from pixelguess.science.entropy import Counts, Floats, histogram

Numbers = NDArray[np.integer]


class Pooled(Sample):
    def upper(self, guess_numbers: Numbers) -> Interval:
        if self._one_cell:
            own = Histograms.of(guess_numbers, self.sampling, self.bits)
            return own.upper_interval(own.upper)
        sharing = self.sampling.pixel_sizes[self.sampling.pixel]
        return crossed.bound_interval([self._pool(guess_numbers, noise=sharing)], self.bits)[0]

    def people_minus(self, guess_numbers: Numbers) -> Interval:
        """Each pixel, participant or scene is left out of both at once."""
        paired = self.people.minus(Histograms.of(guess_numbers, self.sampling, self.bits))
        pools = [self._pool(self.table["guess_count"]), self._pool(guess_numbers, weight=-1)]
        return self._widened(paired, pools, -self.bits)

    def mean_cost(self, costs: NDArray[np.floating]) -> Interval:
        found = cross_entropy(costs, self.sampling, self.bits)
        return self._widened(found, [self._pool(costs=costs)], 0)

    @cached_property
    def speaks_for(self) -> str:
        if self._one_cell:
            return SPEAKS_FOR[bool(self.sampling.freedom), False]
        found = crossed.uncertainty([self._pool(self.table["guess_count"])])
        return SPEAKS_FOR[bool(found.participants_freedom), bool(found.scenes_freedom)]

    def _widened(self, own: Interval, pools: list[Pool], least: float) -> Interval:
        margin = 0 if self._one_cell else crossed.uncertainty(pools).margin
        low, high = min(own.low, own.estimate - margin), max(own.high, own.estimate + margin)
        return Interval(own.estimate, float(max(low, least)), float(high))

    @cached_property
    def _one_cell(self) -> bool:
        return not np.ptp(self.table["cell"])

    @cached_property
    def _blocks(self) -> tuple[Counts, Counts]:
        """The first trial of each participant in each cell, and each trial's place among those."""
        labels = self.table["participant"].astype(np.int64) << 32 | self.table["cell"]
        return np.unique(labels, return_index=True, return_inverse=True)[1:]

    def _pool(
        self,
        guess_numbers: Numbers | None = None,
        costs: NDArray[np.floating] | None = None,
        noise: Counts | Floats | None = None,
        weight: float = 1,
    ) -> Pool:
        (first, block), sampling = self._blocks, self.sampling
        sums = np.zeros((len(first), HISTOGRAM.start + 2**self.bits))
        sums[:, TRIALS] = np.bincount(block)
        pixels = 1 / sampling.pixel_sizes[sampling.pixel]
        for column, values in {PIXELS: pixels, COST: costs, NOISE: noise}.items():
            sums[:, column] = 0 if values is None else np.bincount(block, values)
        if guess_numbers is not None:
            shape = len(first), 2**self.bits
            sums[:, HISTOGRAM] = histogram(block, guess_numbers - 1, shape=shape)
        who = {
            name: self.table[name][first].astype(int) for name in ("participant", "scene", "cell")
        }
        return Pool(**who, sums=sums, weight=weight)
