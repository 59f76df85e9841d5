"""The formats whose headers Pillow reads.

Where it can, imagecodecs decodes the pixels: it keeps 16-bit colour and makes no second copy.
"""

import io
import re
import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

import imagecodecs
import numpy as np
from PIL import ExifTags, Image
from PIL.JpegImagePlugin import JpegImageFile

from pixelguess.pictures.decoding import colour
from pixelguess.pictures.decoding.colour import Samples
from pixelguess.pictures.decoding.limits import (
    TOO_MANY_PIXELS,
    Unreadable,
    check_complete,
    check_size,
)
from pixelguess.pictures.decoding.picture import DecodedPicture

_MOST_JPEG_SCANS = 100  # Encoders write about ten, and each is a pass over the whole picture.
_SCAN_OR_END = re.compile(rb"\xff[\xda\xd9]")
_warning_filters = threading.Lock()


def read_jpeg(data: bytes) -> DecodedPicture:
    image = open_header(io.BytesIO(data), "JPEG")
    _check_scans(data)
    if image.mode == "CMYK":
        return described(image, pixels(image, "CMYK"), inks=True)
    return described(image, imagecodecs.jpeg8_decode(data))


def read_png(data: bytes) -> DecodedPicture:
    chunks = _png_chunks(data)
    image = open_header(io.BytesIO(data), "PNG")
    if b"eXIf" in chunks:  # Pillow would find one after the pixels only by decoding them.
        image.info["exif"] = bytes(chunks[b"eXIf"])
    picture = described(image, imagecodecs.png_decode(data))
    # The standard's order of precedence is cICP, iCCP, sRGB, then gAMA with cHRM.
    if b"cICP" in chunks:
        primaries, transfer, _, full_range = chunks[b"cICP"]
        return replace(picture, space=colour.from_code_points(primaries, transfer, full_range > 0))
    if chunks.keys() & {b"gAMA", b"cHRM"} and not chunks.keys() & {b"iCCP", b"sRGB"}:
        space = colour.from_gamma(image.info.get("gamma"), image.info.get("chromaticity"))
        return replace(picture, space=space)
    return picture


def read_webp(data: bytes) -> DecodedPicture:
    check_complete(len(data) >= 8 + int.from_bytes(data[4:8], "little"))
    image = open_header(io.BytesIO(data), "WEBP")
    animated = data[12:16] == b"VP8X" and data[20] & 2
    return described(image, pixels(image) if animated else imagecodecs.webp_decode(data))


def read_gif(data: bytes) -> DecodedPicture:
    return _read_with_pillow(data, "GIF")


def read_bmp(data: bytes) -> DecodedPicture:
    image = open_header(io.BytesIO(data), "BMP")
    if data[14] == 124 and data[70:74] == b"DEBM":  # A version 5 header with a profile embedded.
        offset, length = struct.unpack_from("<II", data, 126)
        image.info["icc_profile"] = data[14 + offset : 14 + offset + length]
    return described(image, pixels(image))


def read_pbm(data: bytes) -> DecodedPicture:
    return _read_with_pillow(data, "PPM")


def open_header(stream: io.BytesIO, kind: str) -> Image.Image:
    try:
        with _quiet():
            image = Image.open(stream, formats=[kind])
    except Image.DecompressionBombError as error:
        raise Unreadable(f"the picture is too large: {TOO_MANY_PIXELS}") from error
    check_size(*image.size)
    return image


def pixels(image: Image.Image, mode: str | None = None) -> Samples:
    """Pillow's 8-bit samples, copied in strips so that there is only one whole copy."""
    grey = image.mode in ("1", "L")
    mode = mode or ("RGBA" if image.has_transparency_data else "L" if grey else "RGB")
    samples = np.empty((image.height, image.width, len(mode)), np.uint8)
    for top in range(0, image.height, 256):
        strip = image.crop((0, top, image.width, min(top + 256, image.height)))
        samples[top : top + 256] = np.atleast_3d(np.asarray(strip.convert(mode)))
    return samples


def described(image: Image.Image, samples: Samples, inks: bool = False) -> DecodedPicture:
    """Samples with what the header says of them."""
    samples = np.atleast_3d(samples)
    return DecodedPicture(
        samples,
        white=np.iinfo(samples.dtype).max,
        space=colour.from_profile(image.info.get("icc_profile"), inks),
        alpha="straight" if samples.shape[2] in (2, 4) and not inks else None,
        orientation=orientation_of(image),
        frames=getattr(image, "n_frames", 1),
    )


def _read_with_pillow(data: bytes, kind: str) -> DecodedPicture:
    image = open_header(io.BytesIO(data), kind)
    return described(image, pixels(image))


def orientation_of(image: Image.Image) -> int:
    try:
        with _quiet():  # The base method, because PNG's own decodes the pixels.
            return int(Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, TypeError, ValueError, struct.error):  # Viewers show it as stored.
        return 1


@contextmanager
def _quiet() -> Iterator[None]:
    """Pillow warns of odd metadata, and of sizes within our limit. Filters are process-wide."""
    with _warning_filters, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"PIL\.")
        yield


def _check_scans(jpeg: bytes) -> None:
    """libjpeg would fill in a missing end with grey."""
    with _quiet():  # This stops at the first scan, past the end marker of any thumbnail.
        JpegImageFile(stream := io.BytesIO(jpeg))
    markers = islice(_SCAN_OR_END.finditer(jpeg, stream.tell()), _MOST_JPEG_SCANS)
    if b"\xff\xd9" not in (found := [marker[0] for marker in markers]):
        check_complete(len(found) == _MOST_JPEG_SCANS)
        raise Unreadable(f"the JPEG file is past the limit of {_MOST_JPEG_SCANS} scans")


def _png_chunks(data: bytes) -> dict[bytes, memoryview]:
    chunks: dict[bytes, memoryview] = {}
    position = 8
    while b"IEND" not in chunks:
        check_complete(position + 8 <= len(data))
        length, kind = struct.unpack_from(">I4s", data, position)
        if not kind.isalpha():
            raise ValueError("not a chunk")
        chunks.setdefault(kind, memoryview(data)[position + 8 : position + 8 + length])
        position += 12 + length
    return chunks
