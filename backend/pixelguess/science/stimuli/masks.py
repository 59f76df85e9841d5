"""Which pixels are deleted, which are targets, and what a player is shown.

Everything follows from a seed through SHAKE-256. NumPy's generators would not do: their streams
may change between releases, and a stored seed has to give the same mask for ever.
"""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Levels = NDArray[np.uint8]
Fill = Literal["noise", "black"]


@dataclass(frozen=True)
class Viewing:
    """What is hidden from the player.

    `deleted` is a fraction of all pixels. `window` hides everything further than that many pixels
    from the target along either axis. `annulus` blacks out the target's eight neighbours.
    """

    deleted: float = 0.01
    fill: Fill = "noise"
    window: int | None = None
    annulus: bool = False

    @property
    def follows_target(self) -> bool:
        return self.window is not None or self.annulus

    def deleted_pixels(self, size: int) -> int:
        return int(self.deleted * size * size + 0.5)

    def most_trials(self, size: int) -> int:
        """Targets are deleted pixels that have all eight neighbours."""
        return min(self.deleted_pixels(size), (size - 2) ** 2)


@dataclass(frozen=True)
class Mask:
    """One block's deleted pixels and targets on a square picture.

    The seed puts all pixels in one secret order, with the targets first, and a block deletes a
    prefix of it. Blocks that share a picture share the seed, which nests their masks: the first
    `later` pixels are the targets of the blocks still to come, the next `trials` are this block's,
    and the next `earlier` were solved in the blocks before.
    """

    seed: bytes
    size: int
    bits: int
    viewing: Viewing
    trials: int
    earlier: int = 0
    later: int = 0

    def __post_init__(self) -> None:
        needed, available = self.later + self.trials, self.viewing.most_trials(self.size)
        if needed > available:
            raise ValueError(f"{needed} trials need more than the {available} deleted pixels")

    @cached_property
    def targets(self) -> NDArray[np.int64]:
        """Flat indices of the targets, in the order of play."""
        return self._drawn[self.later : self.later + self.trials]

    def tile(self, levels: Levels, solved: int) -> Levels:
        """What the player is shown once `solved` trials are done."""
        shown = np.where(self._restored_after >= solved, self._filling, levels)
        if self.viewing.follows_target:
            y, x = divmod(int(self.targets[solved]), self.size)
            rows, columns = np.ogrid[-y : self.size - y, -x : self.size - x]
            self._cover(shown, np.maximum(abs(rows), abs(columns)))
        return shown

    def patches(self, levels: Levels, radius: int) -> tuple[Levels, NDArray[np.bool_]]:
        """The part of each trial's tile round its target, and where that shows the truth.

        Both have shape (side, side, trials). Past the picture's edge, nothing is visible.
        """
        steps = np.arange(-radius, radius + 1)
        y, x = np.divmod(self.targets, self.size)
        rows, columns = y + steps[:, None, None], x + steps[:, None]
        inside = (np.minimum(rows, columns) >= 0) & (np.maximum(rows, columns) < self.size)
        places = rows.clip(0, self.size - 1) * self.size + columns.clip(0, self.size - 1)
        deleted = self._restored_after.take(places) >= np.arange(self.trials)
        shown = np.where(deleted, self._filling.take(places), levels.take(places))
        covered = self._cover(shown, np.maximum.outer(abs(steps), abs(steps)))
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
        """The targets of all the nested blocks: the start of a Fisher–Yates shuffle."""
        side, count = self.size - 2, self.later + self.trials + self.earlier
        moved: dict[int, int] = {}
        drawn = []
        for place, word in enumerate(self._stream(b"targets", min(count, side**2), "<u8").tolist()):
            other = place + word % (side**2 - place)
            drawn.append(moved.get(other, other))
            moved[other] = moved.get(place, place)
        y, x = np.divmod(drawn, side)
        return np.asarray((y + 1) * self.size + x + 1, np.int64)

    @cached_property
    def _restored_after(self) -> NDArray[np.int32]:
        """For each pixel, the last trial in which it is deleted, or −1 if it never is."""
        pixels, deleted = self.size**2, self.viewing.deleted_pixels(self.size)
        rank = self._stream(b"others", pixels, "<u4").astype(np.int64) * pixels + np.arange(pixels)
        rank[self._drawn] = np.arange(-len(self._drawn), 0)
        last = np.full(pixels, -1, np.int32)
        last[rank <= np.partition(rank, deleted - 1)[deleted - 1]] = self.trials
        last[self.targets] = np.arange(self.trials)
        return last.reshape(self.size, self.size)

    @cached_property
    def _filling(self) -> Levels:
        if self.viewing.fill == "black":
            return np.zeros((self.size, self.size), np.uint8)
        noise = self._stream(b"noise", self.size**2, "u1") >> (8 - self.bits)
        return np.asarray(noise, np.uint8).reshape(self.size, self.size)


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
