"""Formats that are little more than an array: PGM, PPM, PFM and van Hateren's.

Pillow rounds a PPM to 8 bits, and reads most depths of PGM one pixel at a time.
"""

import math
import re

import numpy as np

from pixelguess.pictures.decoding import colour
from pixelguess.pictures.decoding.colour import Samples
from pixelguess.pictures.decoding.limits import Unreadable, check_complete, check_size
from pixelguess.pictures.decoding.picture import DecodedPicture

_COMMENT = rb"#[^\r\n]*+"
_FIELD = rb"(?:\s|%s)++([-+.\deE]{1,32}+)" % _COMMENT
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?P(.)%s(?:%s)?\s" % (3 * _FIELD, _COMMENT))
_VAN_HATEREN_SHAPE = (1024, 1536, 1)


def read_netpbm(data: bytes) -> DecodedPicture:
    kind, shape, white, start = _header(data)
    if white not in range(1, 65536):
        raise ValueError("no such maximum")
    dtype = np.dtype("u1" if white < 256 else ">u2")
    if kind in b"23":
        samples = _numbers(data[start:], shape)
    else:
        # A header written as text on Windows ends in two bytes, where the format has one.
        spare = len(data) - start > math.prod(shape) * dtype.itemsize
        start += bool(spare and data[2:4] == data[start - 1 : start + 1] == b"\r\n")
        samples = _array(data, start, dtype, shape)
    if samples.min() < 0 or samples.max() > white:
        raise Unreadable(f"the file is damaged: it has values outside its stated 0 to {white:.0f}")
    return DecodedPicture(samples.astype(dtype, copy=False), white)


def read_pfm(data: bytes) -> DecodedPicture:
    _, shape, scale, start = _header(data)
    samples = _array(data, start, np.dtype("<f4" if scale < 0 else ">f4"), shape)
    return DecodedPicture(samples[::-1].astype(np.float32, copy=False), white=1)


def read_van_hateren(data: bytes) -> DecodedPicture | None:
    """An .iml or .imc file: 1536×1024 16-bit values, linear in light, with no header.

    It is known by its length, and by neighbours that differ little in one of the two byte orders.
    """
    if len(data) != 2 * math.prod(_VAN_HATEREN_SHAPE):
        return None
    orders = [_array(data, 0, np.dtype(order), _VAN_HATEREN_SHAPE) for order in (">u2", "<u2")]
    samples, swapped = sorted(orders, key=_roughness)
    if 2 * _roughness(samples) > max(_roughness(swapped), samples[::16].std()):
        return None
    return DecodedPicture(samples, 65535, colour.LINEAR)


def _roughness(samples: Samples) -> float:
    return float(np.abs(np.diff(samples[::16].astype(np.int32), axis=1)).mean())


def _header(data: bytes) -> tuple[bytes, tuple[int, int, int], float, int]:
    """The kind, the shape, the last field and where the samples start."""
    header = _HEADER.match(data)
    if header is None:
        raise ValueError("no header")
    kind, width, height, last = header.groups()
    check_size(int(width), int(height))
    return kind, (int(height), int(width), 3 if kind in b"36F" else 1), float(last), header.end()


def _numbers(text: bytes, shape: tuple[int, int, int]) -> Samples:
    numbers = np.fromstring(re.sub(_COMMENT, b"", text).strip(), np.int64, sep=" ")
    check_complete(len(numbers) >= math.prod(shape))
    return numbers.reshape(shape)


def _array(data: bytes, start: int, dtype: np.dtype, shape: tuple[int, int, int]) -> Samples:
    count = math.prod(shape)
    check_complete(len(data) - start >= count * dtype.itemsize)
    return np.frombuffer(data, dtype, count, start).reshape(shape)
