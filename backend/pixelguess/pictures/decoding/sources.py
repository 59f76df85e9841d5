"""The one way in for a picture, in any form in which a program may hold it."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import tifffile
from numpy.typing import ArrayLike
from PIL import Image, ImageFile

from pixelguess.errors import Invalid
from pixelguess.pictures.decoding import as_linear, decode
from pixelguess.pictures.decoding.colour import Samples
from pixelguess.pictures.decoding.in_memory import from_array, from_pillow
from pixelguess.pictures.decoding.limits import MAX_FILE_BYTES, Unreadable, check_bytes
from pixelguess.pictures.decoding.picture import DecodedPicture

Source = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | ArrayLike


def read(source: Source, linear: bool = False) -> DecodedPicture:
    """A path, a file or its bytes, a Pillow image, an array or nested lists.

    `linear` declares the samples proportional to light. A ValueError gives the cause of a refusal.
    """
    if (contents := _contents(source)) is not None:
        return decode(contents, linear)
    picture = from_pillow(source) if isinstance(source, Image.Image) else from_array(source)
    return as_linear(picture) if linear else picture


def as_file(source: Source, linear: bool = False) -> tuple[str, bytes]:
    """A file's name and contents. A picture in memory becomes a TIFF that is read the same."""
    with naming_errors(source):
        if (contents := _contents(source)) is None:
            profile = source.info.get("icc_profile") if isinstance(source, Image.Image) else None
            contents = _tiff(read(source, linear), profile)
    return Path(_name(source)).name, contents


@contextmanager
def naming_errors(source: Source, name: str | None = None) -> Iterator[None]:
    name = name or _name(source)
    try:
        yield
    except FileNotFoundError as error:
        raise Invalid(f"{name}: the file is missing") from error
    except OSError as error:
        raise Invalid(f"{name}: the file cannot be read ({error.strerror or error})") from error
    except ValueError as error:
        kind = Invalid if isinstance(error, Invalid) else ValueError
        raise kind(f"{name}: {error}") from error


def _name(source: object) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    name = getattr(source, "filename" if isinstance(source, Image.Image) else "name", None)
    return name if name and isinstance(name, str) else "picture"


def _contents(source: Any) -> bytes | None:
    """The bytes of a picture that is a file."""
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as file:
            length = os.fstat(file.fileno()).st_size or MAX_FILE_BYTES  # A pipe has no length.
            check_bytes(length)
            return file.read(length + 1)
    if isinstance(source, ImageFile.ImageFile) and _may_lose_depth(source):
        return _whole(source.fp)
    return _whole(source) if hasattr(source, "read") else None


def _may_lose_depth(image: ImageFile.ImageFile) -> bool:
    """Pillow cuts colour to 8 bits as it loads. Until then the image is still just its file."""
    unloaded = bool(image.tile and image.fp) and image.tell() == 0
    plain = image.mode in ("1", "L", "P") and not image.has_transparency_data
    return unloaded and image.format in ("PNG", "TIFF", "PPM", "AVIF") and not plain


def _whole(file: Any) -> bytes:
    if isinstance(file, io.TextIOBase):
        raise Unreadable('the file is open as text: open it with mode "rb"')
    if isinstance(file, io.IOBase) and file.seekable():
        file.seek(0)
    return bytes(file.read())


def _tiff(picture: DecodedPicture, profile: bytes | None) -> bytes:
    if picture.space and not (profile or picture.unbounded or picture.channels == 4):
        # Lab, or a PNG's gamma, has no profile to send along, so the displayed grey is sent.
        height, width = picture.upright.shape[:2]
        picture = from_array(picture.average((0, 0, width, height), width, height))
    samples = _stating_white(picture)
    tifffile.imwrite(
        file := io.BytesIO(),
        samples if samples.shape[2] > 1 else samples[..., 0],
        photometric={1: "minisblack", 3: "rgb", 4: "separated"}[picture.channels],
        planarconfig="contig" if samples.shape[2] > 1 else None,
        extrasamples=["unassalpha"] if picture.transparent else None,
        iccprofile=profile,
        compression="zlib",
    )
    return file.getvalue()


def _stating_white(picture: DecodedPicture) -> Samples:
    """Bytes, or else fractions wherever a reader could not tell white from the values."""
    samples = picture.upright[..., : picture.channels + picture.transparent]
    if samples.dtype == np.uint8:
        return samples * np.uint8(255 // picture.white)
    if not picture.transparent:
        return samples
    colours, opacity = picture.colours_and_opacity(samples)
    return np.dstack([colours / picture.white, opacity])
