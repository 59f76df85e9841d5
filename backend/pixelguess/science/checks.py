"""Taking pictures in any form, and refusing input that would give a wrong number."""

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pixelguess.science.stimuli.levels import check_bits, greys
from pixelguess.science.stimuli.masks import Levels

if TYPE_CHECKING:
    from pixelguess.pictures.decoding.sources import Source as Source
else:
    Source = Any

MOST_BITS = 8
_PREPARE = "pixelguess.prepare turns any picture into levels"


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


def planes_of(picture: Source) -> list[NDArray[Any]]:
    """A picture's values as they are given, upright: one plane of grey, or red, green and blue."""
    if type(picture) is np.ndarray and _is_plain(picture):
        return [picture]
    # Imported here, so that work on plain arrays loads no decoder.
    from pixelguess.pictures.decoding import sources

    if not isinstance(picture, str | os.PathLike):
        return sources.read(picture).planes()
    with sources.naming_errors(picture):
        return sources.read(picture).planes()


def _is_plain(array: NDArray[Any]) -> bool:
    kind = array.dtype.kind
    numbers = kind in "biu" or (kind == "f" and bool(np.isfinite(array).all()))
    return numbers and array.ndim == 2 and array.size > 0


def each_picture(pictures: Source | Iterable[Source]) -> Iterator[Source]:
    """The members of a set, or the one picture that was given in place of a set."""
    shape = _shape(pictures)
    if len(shape) == 3 and shape[0] in (3, 4) and shape[2] > 4 and hasattr(pictures, "shape"):
        raise ValueError(
            f"an array of shape {shape} may have its channels first or be a stack: "
            "use np.moveaxis(array, 0, -1) for channels, or list(array) for a set"
        )
    file = isinstance(pictures, str | bytes | bytearray | memoryview) or hasattr(pictures, "read")
    array = len(shape) in (1, 2) or (len(shape) == 3 and shape[2] <= 4)
    if file or array or not np.iterable(pictures):
        return iter([pictures])  # type: ignore[list-item]
    return iter(pictures)


def _shape(values: object) -> tuple[int, ...]:
    """Of an array, or of nested lists by their first members. Anything else has none."""
    if not isinstance(values, list | tuple) or not values:
        return tuple(getattr(values, "shape", ()))
    inner = _shape(values[0])
    return (len(values), *inner) if inner or isinstance(values[0], int | float | np.number) else ()


def checked_levels(levels: Source, bits: int = MOST_BITS, least: int = 3) -> Levels:
    """Whole numbers as given, in any form. A saved picture's greys give its levels back."""
    try:
        picture, *colours = planes_of(levels)
    except ValueError as error:
        raise ValueError(f"levels must be a grey picture: {error}") from None
    if colours:
        raise ValueError(f"levels must be grey, but the picture has colour; {_PREPARE}")
    if min(picture.shape) < least:
        raise ValueError(
            f"levels must be a 2-D array of at least {least}×{least}, not of shape {picture.shape}"
        )
    count = level_count(bits)
    if picture.dtype == np.uint8 and bits == MOST_BITS:
        return picture
    if not _shape(levels) and picture.max() >= count:
        shown = greys(np.arange(count), bits)
        picture = np.searchsorted(shown, picture) if np.isin(picture, shown).all() else picture
    name = "levels" if bits == MOST_BITS else f"levels of {bits} bits"
    try:
        return whole_numbers(picture, name, 0, count - 1).astype(np.uint8)
    except ValueError as error:
        raise ValueError(f"{error}; {_PREPARE}") from None


def checked_guess_numbers(guess_numbers: ArrayLike, bits: int) -> NDArray[np.int64]:
    return whole_numbers(guess_numbers, "guess numbers", 1, level_count(bits))
