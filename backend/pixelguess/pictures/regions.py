"""A picture's region: the pixels to which a condition can keep its targets."""

import numpy as np
from numpy.typing import NDArray

from pixelguess.database.tables import Picture

Region = NDArray[np.bool_]


def packed(region: Region) -> bytes:
    return np.packbits(region).tobytes()


def unpacked(stored: bytes | None, size: int) -> Region | None:
    if stored is None:
        return None
    bits = np.unpackbits(np.frombuffer(stored, np.uint8), count=size**2)
    return bits.reshape(size, size).astype(bool)


def region_of(picture: Picture) -> Region | None:
    return unpacked(picture.region, picture.size)
