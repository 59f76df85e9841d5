"""Reading a region from a black and white picture."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelguess.errors import Invalid
from pixelguess.pictures.decoding.sources import read

# Transparency is read as mid-grey, and must not count as white.
_WHITE_FROM = 0.501
_MOST_GREY = 0.25
# Segmentation programs mark a region with 1, which in an 8-bit file looks black.
_LABEL = 1.001 / 255


def read_region(
    content: bytes, size: int, preparation: Mapping[str, Any]
) -> tuple[NDArray[np.bool_], bool]:
    """The region, and whether it was drawn on the original file, which is then cropped alike."""
    try:
        drawing = read(content)
    except ValueError as error:
        raise Invalid(f"The region cannot be read: {error}.") from error
    height, width = drawing.upright.shape[:2]
    left, top, side = _square(width, height, size, preparation)
    grey = drawing.average((left, top, left + side, top + side), size, size)
    if 0 < grey.max() <= _LABEL:
        grey = grey / grey.max()
    if not drawing.transparent and np.mean(np.abs(grey - 0.5) < 0.35) > _MOST_GREY:
        raise Invalid("A region is a black and white picture, and much of this one is grey.")
    if not (region := grey >= _WHITE_FROM).any():
        raise Invalid("The region has no white pixel in the picture's square, so it has no target.")
    return region, (width, height) != (size, size)


def _square(width: int, height: int, size: int, made: Mapping[str, Any]) -> tuple[int, int, int]:
    if (width, height) == (size, size):
        return 0, 0, size
    if (width, height) == (made["width"], made["height"]):
        left, top, side = made["crop"]
        return left, top, side
    original = f", or {made['width']}×{made['height']} like its original" if made["width"] else ""
    wanted = f"{size}×{size} like the picture{original}"
    raise Invalid(f"The region is {width}×{height} pixels. It must be {wanted}.")
