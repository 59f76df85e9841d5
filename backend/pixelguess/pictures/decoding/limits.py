"""What is too much to decode. Readers check a file's header before they touch its pixels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelguess.errors import Invalid

MAX_FILE_BYTES = 100_000_000
MAX_PIXELS = 120_000_000
MAX_SIDE = 65_535
MAX_DECODED_BYTES = 1_000_000_000

TOO_MANY_PIXELS = f"past the limit of {MAX_PIXELS // 10**6} megapixels"


class Unreadable(Invalid):
    """A cause in words meant for the researcher, unlike a decoder's own errors."""


def check_bytes(count: int) -> None:
    if count == 0:
        raise Unreadable("the file is empty")
    if count > MAX_FILE_BYTES:
        raise Unreadable(f"the file is too large: past the limit of {MAX_FILE_BYTES // 10**6} MB")


def check_size(width: int, height: int, bytes_per_pixel: int = 1) -> None:
    too_large = f"the picture is too large: {width}×{height} pixels is"
    if min(width, height) < 1:
        raise Unreadable("the picture is empty: it has no pixels")
    if width * height > MAX_PIXELS:
        raise Unreadable(f"{too_large} {TOO_MANY_PIXELS}")
    if max(width, height) > MAX_SIDE:
        raise Unreadable(f"{too_large} past the limit of {MAX_SIDE} pixels a side")
    if width * height * bytes_per_pixel > MAX_DECODED_BYTES:
        raise Unreadable(f"{too_large} past the limit of {MAX_DECODED_BYTES // 10**9} GB decoded")


def check_finite(samples: NDArray[Any]) -> None:
    if not np.isfinite([samples.min(), samples.max()]).all():
        raise Unreadable("the picture has non-finite values (NaN or infinity)")


def check_complete(complete: bool) -> None:
    if not complete:
        raise Unreadable("the file is truncated: it ends before the picture does")
