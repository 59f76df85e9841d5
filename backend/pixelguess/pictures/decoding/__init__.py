"""From a file's bytes to its samples at full depth. The format is told by content alone."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pixelguess.pictures.decoding import colour, everyday, heif, tiff, uncompressed
from pixelguess.pictures.decoding.limits import (
    MAX_FILE_BYTES,
    MAX_PIXELS,
    Unreadable,
    check_bytes,
    check_finite,
)
from pixelguess.pictures.decoding.picture import DecodedPicture

__all__ = ["MAX_FILE_BYTES", "MAX_PIXELS", "DecodedPicture", "as_linear", "decode"]

_READERS: list[tuple[str, bytes, Callable[[bytes], DecodedPicture]]] = [
    ("JPEG", rb"\xff\xd8\xff", everyday.read_jpeg),
    ("PNG", rb"\x89PNG", everyday.read_png),
    ("TIFF", rb"II[*+]\0|MM\0[*+]", tiff.read_tiff),
    ("GIF", rb"GIF8[79]a", everyday.read_gif),
    ("BMP", rb"BM.{12}.\0\0\0", everyday.read_bmp),
    ("WebP", rb"RIFF....WEBP", everyday.read_webp),
    ("AVIF", rb"....ftyp(avi[fs]|m[is]f1(....){1,8}avi[fs])", heif.read_avif),
    ("HEIC", rb"....ftyp(he[iv][cxms]|m[is]f1)", heif.read_heic),
    ("PBM", rb"P[14]\s", everyday.read_pbm),
    ("PGM or PPM", rb"(\xef\xbb\xbf)?P[2356][\s#]", uncompressed.read_netpbm),
    ("PFM", rb"P[fF]\s", uncompressed.read_pfm),
]

# Without a handler, their remarks on a file's harmless oddities would be printed.
for _library in ("tifffile", "imagecodecs"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def decode(data: bytes, linear: bool = False) -> DecodedPicture:
    """Read the first frame of a file, or raise a ValueError that gives the cause.

    `linear` declares the samples proportional to light, whatever the file says of them.
    """
    check_bytes(len(data))
    with np.errstate(all="ignore"):  # NaN and infinity are refused, not warned of.
        picture = _read(data)
        if picture.samples.dtype.kind == "f":
            picture = _scaled_floats(picture)
    return as_linear(picture) if linear else picture


def as_linear(picture: DecodedPicture) -> DecodedPicture:
    if picture.channels == 4 or picture.space is colour.LAB:
        raise Unreadable("a CMYK or Lab picture cannot be linear in light")
    return replace(picture, space=colour.LINEAR)


def _read(data: bytes) -> DecodedPicture:
    for kind, signature, reader in _READERS:
        if re.match(signature, data, re.DOTALL):
            try:
                return reader(data)
            except Unreadable:
                raise
            except Exception as error:  # On damaged input, decoders raise errors of every type.
                raise Unreadable(f"the {kind} file is truncated or damaged") from error
    if picture := uncompressed.read_van_hateren(data):
        return picture
    kinds = ", ".join(kind for kind, _, _ in _READERS)
    raise Unreadable(f"not a picture in a supported format ({kinds}, or a whole van Hateren file)")


def _scaled_floats(picture: DecodedPicture) -> DecodedPicture:
    """White is 1, unless the samples go beyond it."""
    check_finite(picture.samples)
    extremes = np.abs([picture.samples.min(), picture.samples.max()])
    return replace(picture, white=max(1.0, float(extremes.max())))
