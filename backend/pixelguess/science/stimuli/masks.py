"""Which pixels are deleted, which are targets, and what a player is shown.

Everything follows from a seed through SHAKE-256. NumPy's generators would not do: their streams
may change between releases, and a stored seed has to give the same mask for ever.
"""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Levels = NDArray[np.uint8]
Places = NDArray[np.int64]
# How far down, and how far right, of a target some points lie. That pair is the first axis.
Offsets = NDArray[np.int64]
Region = NDArray[np.bool_]
Fill = Literal["noise", "black"]


def possible_targets(size: int, region: Region | None = None) -> Places:
    """Flat indices of the pixels that have all eight neighbours, and lie in the region if any."""
    interior = _interior(size)
    return interior if region is None else interior[region[1:-1, 1:-1].ravel()]


@lru_cache(maxsize=16)
def _interior(size: int) -> Places:
    return np.arange(size**2, dtype=np.int64).reshape(size, size)[1:-1, 1:-1].ravel()


@dataclass(frozen=True)
class Viewing:
    """What is hidden from the player.

    `deleted` is a fraction of all pixels. `window` hides everything further than that many pixels
    from the target along either axis. `annulus` blacks out the target's eight neighbours. A `hole`
    hides everything within that many pixels along both axes, and needs a `HoleMask`.
    """

    deleted: float = 0.01
    fill: Fill = "noise"
    window: int | None = None
    annulus: bool = False
    hole: int = 0

    @property
    def follows_target(self) -> bool:
        return self.window is not None or self.annulus or self.hole > 0

    def deleted_pixels(self, size: int) -> int:
        return int(self.deleted * size * size + 0.5)

    def most_trials(self, size: int, region: Region | None = None) -> int:
        """Targets are deleted pixels that have all eight neighbours."""
        if region is not None:
            return int(self.deleted * np.count_nonzero(region[1:-1, 1:-1]) + 0.5)
        return min(self.deleted_pixels(size), (size - 2) ** 2)


@dataclass(frozen=True)
class Mask:
    """One block's deleted pixels and targets on a square picture.

    The seed puts all pixels in one secret order, with the targets first, and a block deletes a
    prefix of it. Blocks that share a picture share the seed, which nests their masks: the first
    `later` pixels are the targets of the blocks still to come, the next `trials` are this block's,
    and the next `earlier` were solved in the blocks before.

    A `region` holds all the targets, but only its own share of the deleted pixels. So the fraction
    deleted is the same inside it and outside.
    """

    seed: bytes
    size: int
    bits: int
    viewing: Viewing
    trials: int
    earlier: int = 0
    later: int = 0
    region: Region | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        needed, available = self.later + self.trials, self._most_trials()
        if needed > available:
            raise ValueError(f"{needed} trials need more than the {available} deleted pixels")

    def _most_trials(self) -> int:
        return self.viewing.most_trials(self.size, self.region)

    @cached_property
    def targets(self) -> NDArray[np.int64]:
        """Flat indices of the targets, in the order of play."""
        return self._drawn[self.later : self.later + self.trials]

    def tile(self, levels: Levels, solved: int) -> Levels:
        """What the player is shown once `solved` trials are done."""
        return self.shown(levels, solved)[0]

    def shown(self, levels: Levels, solved: int) -> tuple[Levels, NDArray[np.bool_]]:
        """The tile, and where it shows the truth."""
        hidden = self._restored_after >= solved
        shown = np.where(hidden, self._filling, levels)
        if self.viewing.window or self.viewing.annulus:
            y, x = divmod(int(self.targets[solved]), self.size)
            rows, columns = np.ogrid[-y : self.size - y, -x : self.size - x]
            hidden |= self._cover(shown, np.maximum(abs(rows), abs(columns)))
        return shown, ~hidden

    def patches(self, levels: Levels, points: Offsets) -> tuple[Levels, NDArray[np.bool_]]:
        """Each trial's tile at some points round its target, and where that shows the truth.

        Trials run along the last axis of both. Past the picture's edge, nothing is visible.
        """
        y, x = np.divmod(self.targets, self.size)
        rows, columns = y + points[0, ..., None], x + points[1, ..., None]
        inside = (np.minimum(rows, columns) >= 0) & (np.maximum(rows, columns) < self.size)
        places = rows.clip(0, self.size - 1) * self.size + columns.clip(0, self.size - 1)
        deleted = self._restored_after.take(places) >= np.arange(self.trials)
        shown = np.where(deleted, self._filling.take(places), levels.take(places))
        covered = self._cover(shown, abs(points).max(axis=0))
        return shown, inside & ~deleted & ~covered[..., None]

    def known(self) -> NDArray[np.int64]:
        """How many pixels show their true level at each trial."""
        if (window := self.viewing.window) is None:
            whole = np.bincount(self._restored_after.ravel() + 1).cumsum()[: self.trials]
        else:
            whole = np.array([self._known_within(window, trial) for trial in range(self.trials)])
        if self.viewing.annulus:
            whole -= [self._known_within(1, trial) for trial in range(self.trials)]
        return whole

    def _known_within(self, radius: int, solved: int) -> int:
        y, x = divmod(int(self.targets[solved]), self.size)
        near = slice(max(y - radius, 0), y + radius + 1), slice(max(x - radius, 0), x + radius + 1)
        return int(np.count_nonzero(self._restored_after[near] < solved))

    def _cover(self, shown: Levels, distance: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Lay the window and the annulus over pixels at these distances from the target."""
        outside = distance > (self.viewing.window or self.size)
        ring = (distance == 1) & self.viewing.annulus
        shown[outside], shown[ring] = 2**self.bits // 2, 0
        return np.asarray(outside | ring)

    def _stream(self, purpose: bytes, count: int, dtype: str) -> NDArray[Any]:
        size = count * np.dtype(dtype).itemsize
        return np.frombuffer(hashlib.shake_256(purpose + self.seed).digest(size), dtype)

    @cached_property
    def _drawn(self) -> NDArray[np.int64]:
        """The targets of all the nested blocks."""
        count = self.later + self.trials + self.earlier
        return self._some_of(possible_targets(self.size, self.region), count)

    def _some_of(self, places: Places, count: int) -> Places:
        """The start of a Fisher–Yates shuffle."""
        moved: dict[int, int] = {}
        drawn, words = [], self._stream(b"targets", min(count, len(places)), "<u8")
        for place, word in enumerate(words.tolist()):
            other = place + word % (len(places) - place)
            drawn.append(moved.get(other, other))
            moved[other] = moved.get(place, place)
        return places.take(drawn)

    @cached_property
    def _restored_after(self) -> NDArray[np.int32]:
        """For each pixel, the last trial in which it is deleted, or −1 if it never is."""
        pixels, deleted = self.size**2, self.viewing.deleted_pixels(self.size)
        word = "<u4" if self.region is None else "<u2"  # quicker, but stored seeds need the longer
        rank = self._stream(b"others", pixels, word).astype(np.int64) * pixels + np.arange(pixels)
        rank[self._drawn] = np.arange(-len(self._drawn), 0)
        last = np.full(pixels, -1, np.int32)
        if self.region is not None:
            inside, share = possible_targets(self.size, self.region), self._most_trials()
            last[inside[_least(rank[inside], share)]] = self.trials
            rank[inside], deleted = (
                np.iinfo(np.int64).max,
                min(deleted - share, pixels - len(inside)),
            )
        last[_least(rank, deleted)] = self.trials
        last[self.targets] = np.arange(self.trials)
        return last.reshape(self.size, self.size)

    @cached_property
    def _filling(self) -> Levels:
        if self.viewing.fill == "black":
            return np.zeros((self.size, self.size), np.uint8)
        noise = self._stream(b"noise", self.size**2, "u1") >> (8 - self.bits)
        return np.asarray(noise, np.uint8).reshape(self.size, self.size)


def _least(ranks: NDArray[np.int64], count: int) -> NDArray[np.bool_]:
    if not count:
        return np.zeros(len(ranks), bool)
    return np.asarray(ranks <= np.partition(ranks, count - 1)[count - 1])


class RasterMask(Mask):
    """Targets come in raster order, and all that is shown is the pixels before the present one."""

    @cached_property
    def targets(self) -> NDArray[np.int64]:
        return np.sort(self._drawn)

    @cached_property
    def _restored_after(self) -> NDArray[np.int32]:
        passed = np.bincount(self.targets, minlength=self.size**2).cumsum()
        return np.asarray(passed.reshape(self.size, self.size) - 1, np.int32)

    @cached_property
    def _filling(self) -> Levels:
        return np.full((self.size, self.size), 2**self.bits // 2, np.uint8)
