"""From light to log-contrast."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pixelguess.errors import Invalid
from pixelguess.science.checks import Source, planes_of
from pixelguess.science.entropy import Floats
from pixelguess.science.spatial.pairs import Array

FLOOR = 1e-3
SIDES = (256, 128, 64)  # The paper's, and two for smaller pictures.
NEGLIGIBLE = 1e-9  # Log-contrast below this is rounding error.


def luminance(planes: Sequence[ArrayLike]) -> Floats:
    """0.2126 R + 0.7152 G + 0.0722 B of three planes of linear sRGB, or the one plane of a grey."""
    weights = (0.2126, 0.7152, 0.0722) if len(planes) == 3 else (1.0,)
    parts = zip(weights, planes, strict=True)
    return np.asarray(sum(weight * np.asarray(plane, np.float64) for weight, plane in parts))


def square_side(shape: Sequence[int], reduce: int, side: int | None) -> int:
    """The side to measure after reduction: the one asked for, or the first of `SIDES` that fits."""
    if reduce < 1 or (side is not None and side < SIDES[-1]):
        raise ValueError(f"reduce must be at least 1, and side at least {SIDES[-1]}")
    rows, columns = shape[:2]
    choices = (side,) if side else SIDES
    for choice in choices:
        if choice * reduce <= min(rows, columns):
            return choice
    least = choices[-1] * reduce
    raise Invalid(f"{columns}×{rows} pixels is too small: scene statistics need {least}×{least}")


def central(picture: Array, rows: int, columns: int) -> Array:
    """The middle of the picture, or as much as there is."""
    top, left = max(len(picture) - rows, 0) // 2, max(picture.shape[1] - columns, 0) // 2
    return picture[top : top + rows, left : left + columns]  # type: ignore[return-value]


def block_average(picture: Floats, n: int) -> Floats:
    """The mean of each complete n×n block."""
    rows, columns = len(picture) // n, picture.shape[1] // n
    bands = picture[: rows * n, : columns * n].reshape(rows, n, -1).sum(axis=1)
    return np.asarray(bands.reshape(rows, columns, n) @ np.full(n, 1 / n**2))


def darkest_trusted(light: Floats, floor: float = FLOOR, white: float | None = None) -> float:
    """`floor` times full scale. Without a `white`, the 99th percentile of the lit pixels serves.

    The brightest pixel would not do: one view of the sun would put the whole scene under the floor.
    """
    if not 0 < floor < 1 or not (white is None or 0 < white < np.inf):
        raise ValueError("floor must lie between 0 and 1, and white must be above 0")
    lit = light[light > 0]
    return floor * (white or (float(np.percentile(lit, 99)) if lit.size else 1.0))


def log_contrast(light: Source, floor: float = FLOOR, white: float | None = None) -> Floats:
    """φ = ln I − its mean over the picture, which no change of exposure alters.

    I is proportional to light. It is first raised to `darkest_trusted`, so zeros are allowed.
    """
    light = checked_light(light)
    logarithm = np.log(np.maximum(light, darkest_trusted(light, floor, white)))
    if np.ptp(logarithm) < NEGLIGIBLE:
        raise Invalid("the measured square is flat: it has no contrast")
    return np.asarray(logarithm - logarithm.mean())


def checked_light(light: Source) -> Floats:
    planes = planes_of(light)
    if min(plane.min() for plane in planes) < 0:
        raise ValueError("light cannot be negative: give intensities, not their logarithms")
    return _one_plane(planes)


def as_field(phi: Source) -> Floats:
    """Values as they are given, in floating point, where squares and differences cannot wrap."""
    return _one_plane(planes_of(phi))


def _one_plane(planes: Sequence[ArrayLike]) -> Floats:
    return luminance(planes) if len(planes) == 3 else np.asarray(planes[0], np.float64)
