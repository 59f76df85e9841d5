"""Histograms of pixel pairs. A pair counts only if both its pixels lie inside the picture."""

from collections.abc import Sequence
from functools import cache, lru_cache, reduce
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pixelguess.science.checks import Source, checked_levels
from pixelguess.science.entropy import Counts, Floats, entropy, histogram
from pixelguess.science.stimuli.masks import Levels

Offset = tuple[int, int]
Array = TypeVar("Array", bound=NDArray[Any])

_STRIP_PIXELS = 2**16  # Counted so many at a time, they stay in the processor's cache.


def as_levels(levels: Source) -> Levels:
    return checked_levels(levels, least=2)


def as_pair(a: Source, b: Source) -> tuple[Levels, Levels]:
    x, y = as_levels(a), as_levels(b)
    if x.shape != y.shape:
        raise ValueError(f"the pictures differ in size: shapes {x.shape} and {y.shape}")
    return x, y


def span(*pictures: Levels) -> int:
    """The number of levels from 0 to the highest that occurs."""
    return max(int(picture.max()) for picture in pictures) + 1


def overlap(x: Array, y: Array, offset: Offset) -> tuple[Array, Array]:
    """x[i, j] and y[i + down, j + right], wherever both exist."""
    here = tuple(slice(max(-step, 0), -step if step > 0 else None) for step in offset)
    there = tuple(slice(max(step, 0), step if step < 0 else None) for step in offset)
    return x[here], y[there]  # type: ignore[return-value]


def joint_histogram(count: int, *pixels: Levels) -> Counts:
    """How often each combination of `count` levels occurs, with an axis for each array."""
    size = count ** len(pixels)
    # Numbering the cells in the narrowest integers nearly halves the time.
    cells = pixels[0].astype(np.min_scalar_type(size - 1))
    for pixel in pixels[1:]:
        cells *= count
        cells += pixel
    return histogram(cells, shape=(size,)).reshape((count,) * len(pixels))


def marginal(counts: Counts, *axes: int) -> Counts:
    """The histogram of some of the axes alone."""
    return np.asarray(np.einsum(counts, range(counts.ndim), axes))


def neighbour_histograms(x: Levels) -> Counts:
    """The pairs along rows, along columns, and along the rising and the falling diagonal."""
    count = span(x)
    if 4 * count**3 < x.size:
        return _from_squares(count, x)
    # A further level stands for all that is outside the picture, so that its rows can be joined.
    framed = np.full((len(x) + 2, x.shape[1] + 1), count, np.int32)
    framed[:-2, :-1] = x
    rows = max(_STRIP_PIXELS // framed.shape[1], 1)
    strips = (_in_strip(count + 1, framed[top : top + rows + 2]) for top in range(0, len(x), rows))
    return np.asarray(reduce(np.add, strips)[:, :count, :count], np.int64)


def _in_strip(count: int, strip: NDArray[np.int32]) -> NDArray[np.int32]:
    """The four kinds of pair that begin above the last two rows."""
    pixels, width, size = strip.ravel(), strip.shape[1], strip[:-2].size
    first, cells = pixels[:size] * count, np.empty((4, size), np.int32)
    for pairs, step in zip(cells, (1, width, width - 1, width + 1), strict=True):
        np.add(first, pixels[step : step + size], out=pairs)
    # A sparse matrix adds up its repeated entries twice as fast as NumPy counts.
    entries = _ones(cells.size), cells.ravel(), np.arange(5, dtype=np.int32) * size
    return csr_array(entries, shape=(4, count**2)).toarray().reshape(4, count, count)


@lru_cache(maxsize=2)
def _ones(size: int) -> NDArray[np.int32]:
    return np.ones(size, np.int32)


def _from_squares(count: int, x: Levels) -> Counts:
    """With few levels, one pass over the squares [[a, b], [c, d]] counts several kinds of pair."""
    a, b, c, d = x[:-1, :-1], x[:-1, 1:], x[1:, :-1], x[1:, 1:]
    if count**4 <= a.size:
        abcd = joint_histogram(count, a, b, c, d)
        abc, ad = marginal(abcd, 0, 1, 2), marginal(abcd, 0, 3)
    else:
        abc, ad = joint_histogram(count, a, b, c), joint_histogram(count, a, d)
    along = marginal(abc, 0, 1) + joint_histogram(count, x[-1, :-1], x[-1, 1:])
    down = marginal(abc, 0, 2) + joint_histogram(count, x[:-1, -1], x[1:, -1])
    return np.array([along, down, marginal(abc, 1, 2), ad])


def joint_entropies(histograms: Counts, totals: Sequence[int]) -> list[float]:
    """Of each of several histograms, by H = (N·log2 N − Σ n·log2 n) / N."""
    if max(totals) >= len(table := _n_log_n()):
        return list(map(joint_entropy, histograms))
    sums = table.take(histograms.reshape(len(totals), -1)).sum(axis=1).tolist()
    return [(table.item(total) - each) / total for total, each in zip(totals, sums, strict=True)]


@cache
def _n_log_n() -> Floats:
    counts = np.arange(2**16 + 1.0)
    return np.asarray(counts * np.log2(np.maximum(counts, 1)))


def joint_entropy(counts: Counts) -> float:
    """The entropy of all a histogram's axes together, in bits."""
    return float(entropy(counts[counts > 0]))


def shared_bits(pairs: Counts) -> float:
    """The mutual information in a histogram of pairs: H(first) + H(second) − H(both)."""
    apart = entropy(np.array([marginal(pairs, 0), marginal(pairs, 1)])).sum()
    return max(float(apart) - joint_entropy(pairs), 0.0)


def correlation(pairs: Counts) -> float | None:
    """Pearson's coefficient from a histogram of pairs; None if either pixel never varies."""
    margins = marginal(pairs, 0), marginal(pairs, 1)
    if min(map(np.count_nonzero, margins)) < 2:
        return None
    levels = np.arange(len(pairs))
    first, second = (levels - np.average(levels, weights=margin) for margin in margins)
    spread = np.sqrt((margins[0] @ first**2) * (margins[1] @ second**2))
    return float(first @ pairs @ second / spread)
