"""From a picture to the square grid of grey levels that the game is played on."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from numbers import Integral
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pixelguess.pictures.decoding import MAX_FILE_BYTES, MAX_PIXELS, DecodedPicture
from pixelguess.pictures.decoding.colour import Floats
from pixelguess.pictures.decoding.sources import Source, naming_errors, read
from pixelguess.science.stimuli.levels import check_bits, cut, greys, quantise, stretched

__all__ = [
    "MAX_FILE_BYTES",
    "MAX_PIXELS",
    "Prepared",
    "check_settings",
    "overview_png",
    "picture_files",
    "prepare",
    "prepare_picture",
    "to_png",
    "uniform_share",
    "with_uniform_note",
]

Crop = tuple[int, int, int]

SIZES = range(32, 513)
MUCH_UNIFORM = 1 / 3
_UNIFORM = "of the picture is uniform, which makes it easy to guess. Consider another crop."

# Skipping by a list of what is no picture, rather than of what is, loses none for its name.
_NO_PICTURE = re.compile(
    r".*\.(txt|md|rst|[ct]sv|json|xml|ya?ml|toml|ini|log|html|pdf|docx?|xlsx?|py|ipynb|m|r|mat"
    r"|np[yz]|zip|gz|tar|db|xmp|aae|mov|mp4)|licen[cs]e|readme|copying|credits",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Prepared:
    """A prepared picture and where it came from.

    `width`, `height` and `crop` (left, top, side) are in pixels of the upright source.
    `uniform_share` is the share of its 5×5 patches that hold one grey when cut into 16 levels.
    `greys` is the picture before it was cut into levels.
    """

    levels: NDArray[np.uint8]
    bits: int
    width: int
    height: int
    crop: Crop
    uniform_share: float
    notes: list[str]
    greys: NDArray[np.uint16]


def prepare(
    source: Source,
    size: int = 128,
    bits: int = 4,
    crop: Crop | None = None,
    linear: bool = False,
    stretch: bool = True,
) -> NDArray[np.uint8]:
    """Turn a picture into size × size grey levels.

    It may be a path, an open file or its bytes, a Pillow image, an array or nested lists.
    The first frame is decoded at full depth, turned upright, converted to sRGB and laid on
    mid-grey. Its grey, 0.299 R + 0.587 G + 0.114 B, is cropped to the largest centred square or to
    `crop` (left, top, side), reduced by area averaging, stretched to full range and cut into
    2^bits levels, as in Kersten (1987) for the defaults. `linear` marks samples that are
    proportional to light; they are scaled so that the brightest is white, and sRGB-encoded.
    With `stretch=False` nothing is stretched or scaled: the levels divide black to white.

    `size` is 32 to 512 and `bits` 1 to 8. A ValueError names the file and the cause of a refusal.
    """
    check_settings(size, bits, crop)
    with naming_errors(source):
        _, _, grey = _reduced(source, size, crop, linear, stretch)
        return _levels(grey, bits, stretch)


def prepare_picture(
    source: Source,
    size: int = 128,
    bits: int = 4,
    crop: Crop | None = None,
    linear: bool = False,
    name: str | None = None,
    stretch: bool = True,
) -> Prepared:
    """Like `prepare`, with what a researcher should know. `name` appears only in errors."""
    check_settings(size, bits, crop)
    with naming_errors(source, name):
        picture, square, grey = _reduced(source, size, crop, linear, stretch)
        levels = _levels(grey, bits, stretch)
    height, width = picture.upright.shape[:2]
    uniform = uniform_share(quantise(grey, 4) if stretch else cut(grey, 4))
    notes = with_uniform_note(_notes(picture), uniform)
    fine = stretched(grey) if stretch else np.rint(65535 * grey.clip(0, 1)).astype(np.uint16)
    return Prepared(levels, bits, width, height, square, uniform, notes, fine)


def _reduced(
    source: Source, size: int, crop: Crop | None, linear: bool, stretch: bool
) -> tuple[DecodedPicture, Crop, Floats]:
    picture = read(source, linear) if stretch else read(source, linear).unscaled()
    if picture.signed and picture.space:
        raise ValueError("the picture has negative values, which cannot be amounts of light")
    height, width = picture.upright.shape[:2]
    left, top, side = square = _square(width, height, size, crop)
    return picture, square, picture.average((left, top, left + side, top + side), size, size)


def _levels(grey: Floats, bits: int, stretch: bool) -> NDArray[np.uint8]:
    levels = quantise(grey, bits) if stretch else cut(grey, bits)
    if levels.min() == levels.max():
        raise ValueError("the picture is flat: unstretched, every pixel has the same level")
    return levels


def check_settings(size: int, bits: int, crop: Crop | None) -> None:
    check_bits(bits)
    if not isinstance(size, Integral) or size not in SIZES:
        raise ValueError(f"size must be a whole number from 32 to 512, not {size!r}")
    if crop is not None and not _three_whole_numbers(crop):
        raise ValueError(f"crop must be three whole numbers (left, top, side), not {crop!r}")


def _three_whole_numbers(crop: Crop) -> bool:
    return np.iterable(crop) and [isinstance(number, Integral) for number in crop] == [True] * 3


def to_png(levels: NDArray[np.uint8], bits: int) -> bytes:
    """An 8-bit grey PNG with no metadata. Preparing it again gives the same levels."""
    Image.fromarray(greys(levels, bits)).save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def overview_png(source: bytes, linear: bool = False, longest: int = 640) -> bytes:
    """The whole upright picture, in grey and with no metadata, for choosing a crop."""
    with naming_errors(source):
        picture = read(source, linear)
        height, width = picture.upright.shape[:2]
        scale = min(1, longest / max(width, height))
        columns, rows = (max(1, round(length * scale)) for length in (width, height))
        return to_png(quantise(picture.average((0, 0, width, height), columns, rows), 8), 8)


def picture_files(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Path]:
    """Each path, with a folder replaced by the files below it that may be pictures, sorted."""
    for path in map(Path, paths):
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
            found = (file for file in path.rglob("*") if _may_be_picture(file.relative_to(path)))
            yield from sorted(filter(os.path.isfile, found))
        else:
            yield path


def _may_be_picture(path: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.parts)
    return not hidden and not _NO_PICTURE.fullmatch(path.name)


def _square(width: int, height: int, size: int, crop: Crop | None) -> Crop:
    side = min(width, height)
    centred = (width - side) // 2, (height - side) // 2, side
    left, top, side = centred if crop is None else map(int, crop)
    if min(left, top) < 0 or left + side > width or top + side > height:
        raise ValueError(f"the crop {left},{top},{side} is outside the {width}×{height} picture")
    if side < size:
        what = f"the picture of {width}×{height}" if crop is None else f"the crop of {side}×{side}"
        raise ValueError(f"{what} pixels is too small for size {size}, and is never enlarged")
    return left, top, side


def uniform_share(levels: NDArray[np.integer]) -> float:
    """A patch is uniform if all its rows are, and its first column is."""
    across, down = levels[:, 1:] == levels[:, :-1], levels[1:, :-4] == levels[:-1, :-4]
    return float((_all_of(5, _all_of(4, across.T).T) & _all_of(4, down)).mean())


def _all_of(count: int, holds: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Where it holds in `count` rows running."""
    return reduce(np.logical_and, (holds[n : len(holds) + n + 1 - count] for n in range(count)))


def with_uniform_note(notes: list[str], share: float) -> list[str]:
    others = [note for note in notes if not note.endswith(_UNIFORM)]
    return [f"About {share:.0%} {_UNIFORM}", *others] if share >= MUCH_UNIFORM else others


def _notes(picture: DecodedPicture) -> list[str]:
    notes = []
    if picture.frames > 1:
        notes.append(f"The first of {picture.frames} frames was used.")
    if picture.transparent:
        notes.append("Transparency was laid on mid-grey.")
    if picture.space and picture.samples.dtype.kind != "u" and picture.extremes[0] < 0:
        notes.append("Values just below 0 were taken as black.")
    if picture.unbounded:
        notes.append(
            "The picture is linear in light or HDR: its brightest value was taken as white, "
            "and it was sRGB-encoded."
        )
    return notes
