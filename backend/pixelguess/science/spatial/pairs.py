"""Histograms of pixel pairs. A pair counts only if both its pixels lie inside the picture."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pixelguess.science.checks import Source, checked_levels
from pixelguess.science.entropy import Counts, entropy, histogram
from pixelguess.science.stimuli.masks import Levels

Offset = tuple[int, int]
Array = TypeVar("Array", bound=NDArray[Any])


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


def neighbour_histograms(x: Levels) -> list[Counts]:
    """The pairs along rows, along columns, and along the rising and the falling diagonal."""
    count = span(x)
    a, b, c, d = x[:-1, :-1], x[:-1, 1:], x[1:, :-1], x[1:, 1:]
    if count**3 > x.size:
        pairs = (x[:, :-1], x[:, 1:]), (x[:-1], x[1:]), (b, c), (a, d)
        return [joint_histogram(count, *pair) for pair in pairs]
    along, down, rising, falling = _within_cells(count, a, b, c, d)
    along += joint_histogram(count, x[-1, :-1], x[-1, 1:])
    down += joint_histogram(count, x[:-1, -1], x[1:, -1])
    return [along, down, rising, falling]


def _within_cells(count: int, a: Levels, b: Levels, c: Levels, d: Levels) -> list[Counts]:
    """ab, ac, bc and ad of the cells [[a, b], [c, d]]. With few levels, one pass counts several."""
    if count**4 <= a.size:
        abcd = joint_histogram(count, a, b, c, d)
        abc, ad = marginal(abcd, 0, 1, 2), marginal(abcd, 0, 3)
    else:
        abc, ad = joint_histogram(count, a, b, c), joint_histogram(count, a, d)
    return [marginal(abc, 0, 1), marginal(abc, 0, 2), marginal(abc, 1, 2), ad]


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
