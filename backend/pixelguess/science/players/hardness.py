"""How far a pixel lies from everything that its intact surroundings suggest."""

import threading

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from pixelguess.science.checks import MOST_BITS
from pixelguess.science.entropy import Floats, histogram, shares
from pixelguess.science.predictors.view import Numbers, interior_patches
from pixelguess.science.stimuli.masks import Levels

LIKENESS_RADIUS = 2
MOST_COMPARED_AT_ONCE = 2**22
SAMPLE = 1000
PIXELS_REMEMBERED = 2**23
CLOSE_CALL = 0.5


class Hardness:
    """Four estimates of each interior pixel. A place is an index among those pixels.

    Three interpolate: across, down, and by the quadratic surface through all eight neighbours.
    The fourth copies from the other place whose 5×5 surroundings are most alike, which solves what
    people solve and interpolation does not: lettering, thin lines and repeating patterns.

    A pixel is *hard* if all four miss it. Short of that it is a *close call* if the copy misses,
    and neither the mean across nor the mean down is exact.
    """

    def __init__(self, picture: Levels) -> None:
        self.truth = picture[1:-1, 1:-1].ravel().astype(np.int16)
        self._patches = interior_patches(picture, LIKENESS_RADIUS).reshape(-1, len(self.truth))
        self._miss = _interpolation_miss(picture, self.truth)
        # The copy is costly to find, so it is sought only when a place is first asked about.
        self._copy_untried = self._miss > 0
        candidates = np.flatnonzero(self._miss)
        sample = candidates[:: len(candidates) // SAMPLE + 1]
        self._level_shares = shares(
            histogram(_kind(self.miss(sample)), self.truth[sample], shape=(3, 2**MOST_BITS))
        )

    @staticmethod
    def of(picture: Levels) -> "Hardness":
        """Shared between the many blocks that are played on one picture."""
        return _remembered(picture.tobytes(), picture.shape)

    def miss(self, places: NDArray[np.int64]) -> Floats:
        """By how many levels the best estimate misses each place; a half for a close call."""
        if (new := places[self._copy_untried[places]]).size:
            copy_miss = np.abs(self.truth[self._most_alike(new)] - self.truth[new])
            self._miss[new] = np.minimum(self._miss[new], copy_miss)
            self._copy_untried[new] = False
        return self._miss[places]

    def level_share(self, places: NDArray[np.int64], miss: Floats) -> Floats:
        """Among the picture's pixels of the same kind as each place, the share with its level."""
        return self._level_shares[_kind(miss), self.truth[places]]

    def _most_alike(self, places: NDArray[np.int64]) -> NDArray[np.int64]:
        # Whole numbers under 2^24 throughout, so float32 is exact and every machine agrees.
        patches = self._patches.astype(np.float32)
        squares = np.einsum("ij,ij->j", patches, patches)
        found = []
        for batch in np.array_split(
            places, len(places) * len(squares) // MOST_COMPARED_AT_ONCE + 1
        ):
            unlikeness = (-2 * patches[:, batch].T) @ patches
            unlikeness += squares
            unlikeness[np.arange(len(batch)), batch] = np.inf
            found.append(unlikeness.argmin(axis=1))
        return np.concatenate(found)


@cached(LRUCache(PIXELS_REMEMBERED, getsizeof=lambda it: len(it.truth)), lock=threading.Lock())
def _remembered(levels: bytes, shape: tuple[int, ...]) -> Hardness:
    return Hardness(np.frombuffer(levels, np.uint8).reshape(shape))


def _kind(miss: Floats) -> NDArray[np.int64]:
    """0 for an easy pixel, 1 for a close call, 2 for a hard one."""
    return np.searchsorted([0, CLOSE_CALL], miss)


def _interpolation_miss(picture: Levels, truth: Numbers) -> Floats:
    """A half is rounded towards the truth."""
    (nw, n, ne), (w, _, e), (sw, s, se) = interior_patches(picture, 1).astype(np.int16)
    quadrupled = np.array([2 * (w + e), 2 * (n + s), 2 * (n + s + w + e) - nw - ne - sw - se])
    errors = np.abs(quadrupled - 4 * truth)
    return np.asarray(
        np.maximum((errors.min(axis=0) + 1) // 4, CLOSE_CALL * errors[:2].all(axis=0))
    )
