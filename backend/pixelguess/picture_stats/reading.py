"""What the two methods measure in a decoded picture: linear light, and grey levels."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from pixelguess.errors import Invalid
from pixelguess.pictures.decoding import DecodedPicture, decode
from pixelguess.pictures.decoding.colour import Curves, Samples, srgb_decode
from pixelguess.pictures.decoding.limits import Unreadable
from pixelguess.pictures.preparing import Source, contents_of, naming_errors
from pixelguess.science.entropy import Floats
from pixelguess.science.scenes.contrast import (
    FLOOR,
    block_average,
    central,
    darkest_trusted,
    log_contrast,
    luminance,
    square_side,
)
from pixelguess.science.stimuli.masks import Levels

LARGEST_SIDE = 2048
_STRIP_ROWS = 32
_MID_GREY = float(srgb_decode(np.array(0.5)))


@dataclass(frozen=True)
class Linear:
    """A file whose values are proportional to light, among others that may not be."""

    source: Source


Named = tuple[str, Source | Linear]


def opened(
    source: Source | Linear, linear: bool = False, name: str | None = None, least: int = 1
) -> DecodedPicture:
    """`Invalid` gives the name and the cause, as for a picture under `least` pixels a side."""
    if isinstance(source, Linear):
        source, linear = source.source, True
    try:
        with naming_errors(source, name):
            picture = decode(contents_of(source), linear)
            height, width = picture.upright.shape[:2]
            if min(width, height) < least:
                raise Unreadable(f"{width}×{height} pixels is too small: it takes {least}×{least}")
    except ValueError as error:
        if isinstance(error.__cause__, Unreadable | OSError):
            raise Invalid(str(error)) from error
        raise
    return picture


@dataclass(frozen=True)
class Scene:
    """Log-contrast, and the shares of it that were `saturated` or raised to the floor."""

    phi: Floats
    saturated: float
    floored: float


def scene_of(picture: DecodedPicture, reduce: int, side: int | None, floor: float = FLOOR) -> Scene:
    """From the central square. Light is averaged before the logarithm is taken."""
    with _as_refusal():
        length = reduce * square_side(picture.upright.shape, reduce, side)
    square = central(picture.upright, length, length)
    strips = np.split(square, range(_STRIP_ROWS * reduce, length, _STRIP_ROWS * reduce))
    light = np.vstack([block_average(_light(picture, strip), reduce) for strip in strips])
    white = None if picture.unbounded else 1
    top = picture.samples[..., : picture.channels].max() if picture.unbounded else picture.white
    saturated = np.mean((square[..., : picture.channels] >= top).any(axis=2))
    floored = np.mean(light < darkest_trusted(light, floor, white))
    with _as_refusal():
        return Scene(log_contrast(light, floor, white), float(saturated), float(floored))


@contextmanager
def _as_refusal() -> Iterator[None]:
    """Around a function whose ValueError says that the picture is too small, or flat."""
    try:
        yield
    except ValueError as error:
        raise Invalid(str(error)) from error


def _light(picture: DecodedPicture, strip: Samples) -> Floats:
    if not picture.transparent:
        return _opaque_light(picture, strip[..., : picture.channels])
    colours, opacity = picture.colours_and_opacity(strip)
    return np.asarray(opacity * _opaque_light(picture, colours) + (1 - opacity) * _MID_GREY)


def _opaque_light(picture: DecodedPicture, colours: Samples) -> Floats:
    space = picture.space or Curves((srgb_decode,) * 3)
    if isinstance(space, Curves):
        return luminance(space.light(colours, picture.white)).clip(min=0)
    return luminance([srgb_decode(space.grey(colours, picture.white))])


def grey_of(picture: DecodedPicture, reduce: int) -> Floats:
    """Displayed grey from 0 to 1, in blocks of `reduce` pixels, up to the central 2048×2048."""
    height, width = picture.upright.shape[:2]
    rows, columns = (min(length // reduce, LARGEST_SIDE) for length in (height, width))
    top, left = (height - rows * reduce) // 2, (width - columns * reduce) // 2
    box = left, top, left + columns * reduce, top + rows * reduce
    return np.asarray(picture.average(box, columns, rows), np.float64)


def gain_for(grey: Floats) -> int:
    """1, or the power of 2 that fills the scale if under a quarter is used, as by 12 bits of 16."""
    brightest = float(grey.max())
    return 2 ** math.floor(-math.log2(brightest)) if 1e-9 < brightest < 0.25 else 1


def levels_of(grey: Floats, bits: int = 8) -> Levels:
    """The top bits of the 8-bit grey. Nothing is stretched, so exposures keep their difference."""
    return np.asarray((255 * grey + 0.5 + 1e-6).clip(0, 255).astype(np.uint8) >> (8 - bits))
