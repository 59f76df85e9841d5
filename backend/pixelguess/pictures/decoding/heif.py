"""AVIF and HEIC, which share the HEIF container."""

import io
import struct
from collections.abc import Iterator
from dataclasses import replace

import imagecodecs
import numpy as np

from pixelguess.pictures.decoding import colour
from pixelguess.pictures.decoding.everyday import described, open_header, pixels
from pixelguess.pictures.decoding.limits import Unreadable, check_size
from pixelguess.pictures.decoding.picture import Alpha, DecodedPicture

Box = tuple[bytes, bytes]


def read_avif(data: bytes) -> DecodedPicture:
    """Pillow reports neither the depth nor the colour space, so they come from the container."""
    image = open_header(io.BytesIO(data), "AVIF")
    own, every = _properties(data)
    # A picture made of tiles leaves the codec's settings to them.
    settings = next(body for kind, body in own + every if kind == b"av1C")
    depth = 12 if settings[2] & 0x20 else 10 if settings[2] & 0x40 else 8
    samples = pixels(image) if depth == 8 else _deep_still(data)
    picture = replace(described(image, samples), white=2**depth - 1)
    codes = [body for kind, body in own if kind == b"colr" and body.startswith(b"nclx")]
    if image.info.get("icc_profile") or not codes:
        return picture
    return replace(picture, space=colour.from_code_points(*struct.unpack_from(">HH", codes[0], 4)))


def read_heic(data: bytes) -> DecodedPicture:
    try:
        import pillow_heif
    except ImportError as error:
        raise Unreadable(
            "HEIC files need the `heic` extra: run `pip install pillow-heif`"
        ) from error

    file = pillow_heif.open_heif(io.BytesIO(data), convert_hdr_to_8bit=False, hdr_to_16bit=False)
    check_size(*file.size)
    space = colour.from_profile(file.info.get("icc_profile"))
    if (codes := file.info.get("nclx_profile")) and not file.info.get("icc_profile"):
        space = colour.from_code_points(codes["color_primaries"], codes["transfer_characteristics"])
    alpha: Alpha = "premultiplied" if file.premultiplied_alpha else "straight"
    return DecodedPicture(
        np.atleast_3d(np.asarray(file)),  # libheif has turned it upright.
        white=2 ** file.info["bit_depth"] - 1,
        space=space,
        alpha=alpha if file.has_alpha else None,
        frames=len(file),
    )


def _deep_still(avif: bytes) -> colour.Samples:
    """The primary picture, which in an animation is the first frame.

    Asked for one frame of several, imagecodecs writes past its buffer and crashes the process.
    With this brand, libavif shows it the primary picture alone.
    """
    still = avif[:8] + b"avif" + avif[12:]
    open_header(io.BytesIO(still), "AVIF")  # Its size need not be the animation's.
    return imagecodecs.avif_decode(still)


def _properties(data: bytes) -> tuple[list[Box], list[Box]]:
    """The properties of the primary picture, and those of all items, gain maps included."""
    meta = dict(_boxes(next(body for kind, body in _boxes(data) if kind == b"meta")[4:]))
    groups = dict(_boxes(meta[b"iprp"]))
    every = list(_boxes(groups[b"ipco"]))
    numbers = _associations(groups[b"ipma"])[int.from_bytes(meta[b"pitm"][4:])]
    return [every[number - 1] for number in numbers if number], every


def _boxes(data: bytes) -> Iterator[Box]:
    position = 0
    while position < len(data):
        length, kind = struct.unpack_from(">I4s", data, position)
        header = 16 if length == 1 else 8
        if length == 1:
            length = int.from_bytes(data[position + 8 : position + 16])
        end = position + length if length else len(data)
        yield kind, data[position + header : end]
        position = end


def _associations(ipma: bytes) -> dict[int, list[int]]:
    """Each item's property numbers, which count from 1 and carry a flag in their top bit."""
    item_bytes, number_bytes = 4 if ipma[0] else 2, 2 if ipma[3] & 1 else 1
    flag = 1 << (8 * number_bytes - 1)
    stream = io.BytesIO(ipma[8:])
    items = {}
    while item := stream.read(item_bytes):
        numbers = [stream.read(number_bytes) for _ in range(int.from_bytes(stream.read(1)))]
        items[int.from_bytes(item)] = [int.from_bytes(number) % flag for number in numbers]
    return items
