"""Aligning two pictures: search with mutual information, and confirm with ISMI.

ISMI has the sharper peak, but it is flat beyond about three pixels and has a trough beside the
peak, so it would mislead a search.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from pixelguess.errors import Invalid
from pixelguess.science.checks import Source
from pixelguess.science.entropy import entropy
from pixelguess.science.spatial.mutual import spatial_mutual_information
from pixelguess.science.spatial.pairs import (
    as_pair,
    correlation,
    joint_entropy,
    joint_histogram,
    marginal,
    shared_bits,
    span,
)
from pixelguess.science.stimuli.masks import Levels

TENTHS = range(-50, 51)
MARGIN = 6  # The largest shift, and the pixel beyond it that interpolation reads.


@dataclass(frozen=True)
class Search:
    """b[i + down, j + right] matches a[i, j] best.

    `information` holds the mutual information in bits at every shift, with no shift in the middle.
    """

    down: int
    right: int
    information: list[list[float]]


def best_shift(a: Source, b: Source, radius: int = 8) -> Search:
    """Try every whole shift up to `radius` along each axis. Of equals, the shortest wins.

    All are scored on the same pixels of `a`, so that the estimate's bias favours none.
    """
    x, y = as_pair(a, b)
    if not 1 <= radius <= min(x.shape) // 4:
        raise Invalid(
            f"the radius must be from 1 to a quarter of the shorter side ({min(x.shape)} pixels), "
            f"not {radius}"
        )
    shifts = list(product(range(-radius, radius + 1), repeat=2))
    moved = [_inner(y, radius, *shift) for shift in shifts]
    scores = np.array(list(_information(span(x, y), _inner(x, radius).copy(), moved)))
    best = [shifts[place] for place in np.flatnonzero(scores >= scores.max() - 1e-12)]
    down, right = min(best, key=lambda shift: math.hypot(*shift))
    return Search(down, right, scores.reshape(2 * radius + 1, -1).tolist())


def _information(count: int, x: Levels, others: list[Levels]) -> Iterator[float]:
    """With few levels, one pass over the pixels counts the pairs of up to three shifts."""
    together = next((n for n in (3, 2) if count ** (n + 1) <= x.size), 1)
    fixed = joint_entropy(joint_histogram(count, x))
    for start in range(0, len(others), together):
        counts = joint_histogram(count, x, *others[start : start + together])
        for axis in range(1, counts.ndim):
            pairs = marginal(counts, 0, axis)
            yield max(fixed + float(entropy(marginal(pairs, 1))) - joint_entropy(pairs), 0.0)


@dataclass(frozen=True)
class Curve:
    """One measure at each shift. `robustness` is its value at 0 over its magnitude at 2.5."""

    values: list[float]
    robustness: float | None


@dataclass(frozen=True)
class Curves:
    """A pixel that never varies is given a correlation of 0."""

    shifts: list[float]
    correlation: Curve
    mutual_information: Curve
    ismi: Curve


def registration_curves(a: Source, b: Source, axis: int = 1) -> Curves:
    """Slide `b` by −5 to 5 pixels in tenths, down (`axis` 0) or right (1), and score it on `a`.

    `b` is interpolated linearly and rounded. The paper slides a picture against itself.
    """
    x, y = as_pair(a, b)
    if min(x.shape) < 2 * MARGIN + 2:
        raise ValueError(f"curves need {2 * MARGIN + 2} pixels a side, not a shape of {x.shape}")
    if axis not in (0, 1):
        raise ValueError(f"axis must be 0 or 1, not {axis!r}")
    if axis == 0:
        x, y = x.T.copy(), y.T.copy()
    fixed, count, scores = _inner(x, MARGIN), span(x, y), []
    for tenths in TENTHS:
        moved = _slid(y, tenths)
        pairs = joint_histogram(count, fixed, moved)
        ismi = spatial_mutual_information(fixed, moved)
        scores.append((correlation(pairs) or 0.0, shared_bits(pairs), ismi))
    curves = (_curve(list(values)) for values in zip(*scores, strict=True))
    return Curves([tenths / 10 for tenths in TENTHS], *curves)


def _curve(values: list[float]) -> Curve:
    peak, flank = values[TENTHS.index(0)], abs(values[TENTHS.index(25)])
    return Curve(values, peak / flank if flank > 1e-12 else None)


def _slid(y: Levels, tenths: int) -> Levels:
    whole, part = divmod(tenths, 10)
    near, far = (_inner(y, MARGIN, 0, step).astype(np.float32) for step in (whole, whole + 1))
    return np.asarray(np.rint(((10 - part) * near + part * far) / 10), np.uint8)


def _inner(picture: Levels, margin: int, down: int = 0, right: int = 0) -> Levels:
    rows, columns = picture.shape
    return picture[margin + down : rows - margin + down, margin + right : columns - margin + right]
