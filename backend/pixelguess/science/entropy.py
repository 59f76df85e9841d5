"""The histogram and the entropy that everything else rests on, in bits."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pixelguess.science.checks import checked_levels

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]

_CACHED_CELLS = 2**16  # Counted so many at a time, they stay in the processor's cache.


def histogram(*coordinates: ArrayLike, shape: tuple[int, ...]) -> Counts:
    """How often each cell of an array of `shape` is named; one coordinate array for each axis."""
    cells = _cell_numbers([np.asarray(axis) for axis in coordinates], shape).ravel()
    counts = np.zeros(math.prod(shape), np.int64)
    for start in range(0, len(cells), _CACHED_CELLS):
        np.add.at(counts, cells[start : start + _CACHED_CELLS].astype(np.intp), 1)
    return counts.reshape(shape)


def _cell_numbers(axes: list[NDArray[Any]], shape: tuple[int, ...]) -> NDArray[Any]:
    """NumPy's numbering refuses what is out of range, but takes as long as the counting."""
    numbered = len(axes) == len(shape) == 1 and axes[0].dtype.kind == "u"
    if numbered and axes[0].max(initial=0) < shape[0]:
        return axes[0]
    return np.asarray(np.ravel_multi_index(axes, shape))


def shares(counts: Counts | Floats) -> Floats:
    """Counts as fractions of their sum along the last axis. An empty histogram gives zeros."""
    return np.asarray(counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1))


def entropy(counts: Counts | Floats) -> Floats:
    """−Σ q·log2 q of the shares q, along the last axis."""
    q = shares(counts)
    return np.asarray(0.0 - np.vecdot(q, np.log2(q + (q == 0))))


def first_order_entropy(levels: ArrayLike) -> float:
    """The entropy of the picture's grey-level histogram, in bits per pixel."""
    return _joint_entropy(checked_levels(levels))


def serial_entropy(levels: ArrayLike) -> float:
    """Third-order serial entropy, H(i,j,k) − H(i,j), over three adjacent pixels of a row.

    It is the entropy of a pixel given the two on its left. There are 2^(3·bits) cells to fill, so
    it is too low on small or deep pictures.
    """
    rows = checked_levels(levels)
    i, j, k = rows[:, :-2], rows[:, 1:-1], rows[:, 2:]
    return max(_joint_entropy(i, j, k) - _joint_entropy(i, j), 0.0)


def _joint_entropy(*pixels: NDArray[np.uint8]) -> float:
    shape = tuple(int(axis.max()) + 1 for axis in pixels)
    counts = histogram(*pixels, shape=shape)
    return float(entropy(counts[counts > 0]))
