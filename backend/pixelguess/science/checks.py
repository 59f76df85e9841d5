"""Refusing input that would give a wrong number."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pixelguess.science.stimuli.levels import check_bits
from pixelguess.science.stimuli.masks import Levels

MOST_BITS = 8


def level_count(bits: int) -> int:
    check_bits(bits)
    return 1 << int(bits)


def whole_numbers(values: ArrayLike, name: str, low: int, high: int) -> NDArray[np.int64]:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf" or (
        array.dtype.kind == "f" and (array != array.round()).any()
    ):
        raise ValueError(f"{name} must be whole numbers")
    if array.size and not low <= array.min() <= array.max() <= high:
        raise ValueError(
            f"{name} must lie between {low} and {high}, but run from {array.min()} to {array.max()}"
        )
    return array.astype(np.int64)


def checked_levels(levels: ArrayLike, bits: int = MOST_BITS) -> Levels:
    picture = whole_numbers(levels, f"levels of {bits} bits", 0, level_count(bits) - 1)
    if picture.ndim != 2 or min(picture.shape) < 3:
        raise ValueError(
            f"levels must be a 2-D array of at least 3×3, not of shape {picture.shape}"
        )
    return picture.astype(np.uint8)


def checked_guess_numbers(guess_numbers: ArrayLike, bits: int) -> NDArray[np.int64]:
    return whole_numbers(guess_numbers, "guess numbers", 1, level_count(bits))
