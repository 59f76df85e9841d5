"""What a predictor is, what it is shown, and the two usual ways in which it orders its guesses."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from pixelguess.science.entropy import Floats
from pixelguess.science.stimuli.masks import Levels, Offsets, Places

Numbers = NDArray[np.int16]
# Some pixels of a picture, by their rows and columns.
Where = tuple[slice, slice] | tuple[Places, Places]

NEAREST = ((-1, 0), (1, 0), (0, -1), (0, 1))
DIAGONAL = ((-1, -1), (1, 1), (-1, 1), (1, -1))
INTERIOR = slice(1, -1), slice(1, -1)


@dataclass(frozen=True)
class View:
    """What a predictor is shown of many trials at once.

    `patches` holds the levels at the points where the predictor `looks`, with trials along the last
    axis. `visible` marks where they show the truth; people are not told that. `seed` breaks ties.
    """

    patches: Levels
    visible: NDArray[np.bool_]
    bits: int
    seed: bytes
    hole: int = 0

    def at(self, *offsets: tuple[int, int]) -> Numbers:
        """Of a `square`, the levels (down, right) of its middle, with shape (offsets, trials)."""
        down, right = np.transpose(offsets) + len(self.patches) // 2
        return np.asarray(self.patches[down, right], np.int16)

    def luck(self) -> Floats:
        """A uniform number in [0, 1) for each trial, the same for ever."""
        stream = hashlib.shake_256(b"ties" + self.seed).digest(2 * self.patches.shape[-1])
        return np.frombuffer(stream, "<u2").astype(np.float64) / 2**16


@dataclass(frozen=True)
class Played:
    """On which guess, from 1, each trial would be solved.

    A predictor that gives `probabilities` also has `costs`: −log2 of what it gave to the truth.
    """

    guess_numbers: Numbers
    costs: Floats | None = None
    probabilities: NDArray[np.floating] | None = None

    def order(self) -> Levels:
        """For each trial, every level in the order in which it would be tried."""
        assert self.probabilities is not None
        return np.argsort(-self.probabilities, kind="stable").astype(np.uint8)


def square(size: int, hole: int, radius: int = 1) -> Offsets:
    """The target and the pixels round it. Round a hole they are spread out, to start at its rim."""
    return (hole + 1) * (np.indices((2 * radius + 1,) * 2) - radius)


@dataclass(frozen=True)
class Predictor:
    """`play(view, truth)` uses the truth only to count; the order of guesses follows from the view.

    Raise `version` whenever its play changes, and the worker will have it play every study again.
    It is shown the points `looks(size, hole)`, for a picture's side and a hole's radius. `note` is
    what a methods section must add about it. Unless it is `exact`, another processor may break its
    near ties otherwise. One that can code a whole picture gives that code's bits per pixel as
    `code_length(levels, bits)`.
    """

    name: str
    play: Callable[[View, Numbers], Played]
    version: int = 1
    looks: Callable[[int, int], Offsets] = square
    gives_probabilities: bool = False
    from_paper: bool = False
    exact: bool = True
    note: str = ""
    code_length: Callable[[ArrayLike, int], float] | None = None


def outwards(estimate: Numbers | Floats, truth: Numbers, bits: int) -> Numbers:
    """The truth's guess number, when levels are tried in order of distance from an estimate.

    A half rounds up. From a whole number the order is that level, one dimmer, one brighter, two
    dimmer and so on, as far as levels go.
    """
    top = 2**bits - 1
    start = np.clip(estimate + 0.5, 0, top).astype(np.int16)
    distance, leans_up = np.abs(truth - start), estimate > start
    dimmer = np.minimum(distance - (leans_up & (truth > start)), start)
    brighter = np.minimum(distance - (~leans_up & (truth < start)), top - start)
    return np.asarray(1 + dimmer + brighter, np.int16)


def by_probability(probabilities: NDArray[np.floating], truth: Numbers) -> Played:
    """Most probable first; of two equal levels, the dimmer. One row for each trial."""
    given = probabilities.T
    of_truth = given[truth, np.arange(len(truth))]
    dimmer = np.arange(len(given))[:, None] < truth
    ahead = np.where(dimmer, given >= of_truth, given > of_truth)
    return Played(1 + count(ahead), -np.log2(of_truth, dtype=float), probabilities)


def view_of(
    shown: Levels,
    bits: int,
    points: Offsets,
    where: Where = INTERIOR,
    visible: NDArray[np.bool_] | None = None,
    hole: int = 0,
    seed: bytes = b"",
) -> View:
    """A picture with each pixel of `where` as the target in turn, hidden with its `hole`."""
    grey = 2**bits // 2 if hole else 0
    patches = _around(shown, points, where, grey)
    seen = _around(np.ones(shown.shape, bool) if visible is None else visible, points, where, False)
    hidden = abs(points).max(axis=0) <= hole
    patches[hidden], seen[hidden] = grey, False
    return View(patches, seen, bits, seed, hole)


def interior_patches(shown: Levels, radius: int, hole: int = 0) -> Levels:
    """The `square` round every interior pixel, its middle blacked out. Edges repeat outwards."""
    extra = radius * (hole + 1) - 1
    interior = slice(extra + 1, -extra - 1)
    points = square(len(shown), hole, radius)
    patches = _around(np.pad(shown, extra, mode="edge"), points, (interior, interior), 0)
    patches[radius, radius] = 0
    return patches


def _around(plane: NDArray[Any], points: Offsets, where: Where, outside: int) -> NDArray[Any]:
    # A point further off than the plane is long is always outside, and needs no wider margin.
    reach = [min(abs(axis).max(), side) for axis, side in zip(points, plane.shape, strict=True)]
    padded = np.pad(plane, np.c_[reach, reach], constant_values=outside)
    down, right = (axis[..., None].clip(-r, r) + r for axis, r in zip(points, reach, strict=True))
    shifted = sliding_window_view(padded, plane.shape)
    return shifted[down, right, where[0], where[1]].reshape(*points.shape[1:], -1)


def count(rows: NDArray[np.bool_] | Numbers) -> Numbers:
    return np.asarray(rows.sum(axis=0, dtype=np.int16))
