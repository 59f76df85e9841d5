"""From continuous grey values to a few levels, and from levels back to displayed greys."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def quantise(values: ArrayLike, bits: int) -> NDArray[np.uint8]:
    """Stretch values to full range and cut them into L = 2^bits equal bins.

    level = min(floor(L·(v − min)/(max − min)), L − 1), in an array of the same shape. A value
    within a billionth of a level below a bin's edge counts as on it, so that rounding in earlier
    steps does not decide the level. Flat and non-finite input is refused.
    """
    check_bits(bits)
    values = np.asarray(values, np.float64)
    if not np.isfinite(values).all():
        raise ValueError("the picture has non-finite values (NaN or infinity)")
    low, high = values.min(), values.max()
    if high - low <= 1e-12 * max(abs(low), abs(high)):
        raise ValueError("the picture is flat: every pixel has the same grey")
    return cut((values - low) / (high - low), bits)


def cut(fractions: NDArray[np.floating], bits: int) -> NDArray[np.uint8]:
    """Cut the range from 0 (black) to 1 (white) into 2^bits equal bins, stretching nothing."""
    return np.asarray(np.floor(2**bits * fractions + 1e-9).clip(0, 2**bits - 1), np.uint8)


def stretched(values: NDArray[np.floating]) -> NDArray[np.uint16]:
    """Values stretched to run from 0 to 65535."""
    low, high = float(values.min()), float(values.max())
    return np.asarray(np.rint((values.astype(float) - low) * (65535 / (high - low))), np.uint16)


def greys(levels: ArrayLike, bits: int) -> NDArray[np.uint8]:
    """The 8-bit sRGB grey in which each level k is shown: round(255·k/(L − 1))."""
    check_bits(bits)
    return np.asarray(np.rint(255.0 * np.asarray(levels) / (2**bits - 1)), np.uint8)


def check_bits(bits: int) -> None:
    if bits not in range(1, 9):
        raise ValueError(f"bits must be a whole number from 1 to 8, not {bits!r}")
