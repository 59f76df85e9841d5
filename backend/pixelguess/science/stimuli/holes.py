"""Masks that hide a square round each target.

A hole that merely moved from one target to the next would show, on early trials, the pixels that
it hides on later ones, and a player might remember them. So all of a block's holes are there from
its start, and each is filled in when its target is solved.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pixelguess.science.stimuli.masks import Levels, Mask, Places, Region, possible_targets

# The fewest pixels between two holes. It makes their spacing odd, and so out of step with the
# 8×8 blocks of a compressed or scrambled picture.
GAP = 2


def spacing(radius: int) -> int:
    return 2 * radius + 1 + GAP


def most_holes(size: int, radius: int, region: Region | None = None) -> int:
    """How many a block can have: the fewest possible targets on any lattice that has some."""
    step = spacing(radius)
    if region is None:
        return max((size - 2) // step, 1) ** 2
    y, x = np.divmod(possible_targets(size, region), size)
    on_each = np.bincount(y % step * step + x % step)
    return int(on_each[on_each > 0].min()) if on_each.size else 0


class HoleMask(Mask):
    """The targets lie on a square lattice, so that no two holes touch. Such masks do not nest.

    The lattice passes through a possible target drawn uniformly, and the block's targets are drawn
    uniformly from those on it. So on every trial, each possible target is as likely as any other.
    Outside the holes, each pixel is deleted with a chance of `viewing.deleted`.
    """

    def __post_init__(self) -> None:
        """The draw checks the trials instead: `most_holes` takes longer than a tile."""

    @cached_property
    def _drawn(self) -> Places:
        possible, [word] = (
            possible_targets(self.size, self.region),
            self._stream(b"lattice", 1, "<u8"),
        )
        through = divmod(possible.item(int(word) % len(possible)), self.size)
        step = spacing(self.viewing.hole)
        rows, columns = (np.arange(1 + (at - 1) % step, self.size - 1, step) for at in through)
        sites = np.add.outer(rows * self.size, columns).ravel()
        sites = sites if self.region is None else sites[self.region.take(sites)]
        if len(sites) < self.trials:
            raise ValueError(f"{self.trials} trials need more than the {len(sites)} holes that fit")
        return self._some_of(sites, self.trials)

    @cached_property
    def _holes(self) -> list[tuple[slice, ...]]:
        radius = self.viewing.hole
        return [
            (slice(max(y - radius, 0), y + radius + 1), slice(max(x - radius, 0), x + radius + 1))
            for y, x in (divmod(target, self.size) for target in self.targets.tolist())
        ]

    @cached_property
    def _restored_after(self) -> NDArray[np.int32]:
        draws = self._stream(b"others", self.size**2, "<u2").reshape(self.size, self.size)
        last = np.full(draws.shape, -1, np.int32)
        last[draws < round(self.viewing.deleted * 2**16)] = self.trials
        for trial, hole in enumerate(self._holes):
            last[hole] = trial
        return last

    @cached_property
    def _filling(self) -> Levels:
        filling = super()._filling
        for hole in self._holes:
            filling[hole] = 2**self.bits // 2
        return filling
