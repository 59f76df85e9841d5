"""What the two methods measure in a decoded picture: linear light, and grey levels."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pixelguess.errors import Invalid
from pixelguess.pictures.decoding import DecodedPicture
from pixelguess.pictures.decoding.colour import Curves, Samples, srgb_decode
from pixelguess.pictures.decoding.sources import Source, naming_errors, read
from pixelguess.pictures.preparing import Crop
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
class Upload:
    """A file with what was chosen for it alone."""

    contents: bytes
    linear: bool
    crop: Crop


Named = tuple[str, Source | Upload]


def opened(
    source: Source | Upload, linear: bool = False, name: str | None = None, least: int = 1
) -> DecodedPicture:
    """`Invalid` gives the name and the cause, as for a picture under `least` pixels a side."""
    crop = None
    if isinstance(source, Upload):
        linear, crop, source = linear or source.linear, source.crop, source.contents
    with naming_errors(source, name):
        picture = read(source, linear).narrowed()
        picture = picture.cropped(*crop) if crop else picture
        height, width = picture.upright.shape[:2]
        if min(width, height) < least:
            raise Invalid(f"{width}×{height} pixels is too small: it takes {least}×{least}")
    return replace(picture, space=None) if picture.signed else picture


@dataclass(frozen=True)
class Scene:
    """Log-contrast, and the shares of it that were `saturated` or raised to the floor."""

    phi: Floats
    saturated: float
    floored: float


def scene_of(picture: DecodedPicture, reduce: int, side: int | None, floor: float = FLOOR) -> Scene:
    """From the central square. Light is averaged before the logarithm is taken."""
    if picture.signed:
        raise Invalid("the picture has negative values, which cannot be amounts of light")
    length = reduce * square_side(picture.upright.shape, reduce, side)
    square = central(picture.upright, length, length)
    strips = np.split(square, range(_STRIP_ROWS * reduce, length, _STRIP_ROWS * reduce))
    light = np.vstack([block_average(_light(picture, strip), reduce) for strip in strips])
    white = None if picture.unbounded else 1
    top = picture.extremes[1] if picture.unbounded else picture.white
    saturated = np.mean((square[..., : picture.channels] >= top).any(axis=2))
    floored = np.mean(light < darkest_trusted(light, floor, white))
    return Scene(log_contrast(light, floor, white), float(saturated), float(floored))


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
    """Displayed grey from 0 to 1, in blocks of `reduce` pixels, up to the central 2048×2048.

    Signed samples have no black or white, so their extremes serve.
    """
    height, width = picture.upright.shape[:2]
    rows, columns = (min(length // reduce, LARGEST_SIDE) for length in (height, width))
    top, left = (height - rows * reduce) // 2, (width - columns * reduce) // 2
    box = left, top, left + columns * reduce, top + rows * reduce
    grey = np.asarray(picture.average(box, columns, rows), np.float64)
    if not picture.signed:
        return grey
    low, high = picture.extremes
    return (grey * picture.white - low) / (high - low or 1)


def gain_for(grey: Floats) -> int:
    """1, or the power of 2 that fills the scale if under a quarter of it is used."""
    brightest = float(grey.max())
    return 2 ** math.floor(-math.log2(brightest)) if 1e-9 < brightest < 0.25 else 1


def levels_of(grey: Floats, bits: int = 8) -> Levels:
    """The top bits of the 8-bit grey. Nothing is stretched, so exposures keep their difference."""
    return np.asarray((255 * grey + 0.5 + 1e-6).clip(0, 255).astype(np.uint8) >> (8 - bits))
