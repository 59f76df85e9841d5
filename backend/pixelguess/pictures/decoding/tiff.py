"""TIFF of any depth, sample type and byte order."""

import io
import math

import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from pixelguess.pictures.decoding import colour
from pixelguess.pictures.decoding.colour import Samples
from pixelguess.pictures.decoding.everyday import open_header
from pixelguess.pictures.decoding.limits import Unreadable, check_complete, check_size
from pixelguess.pictures.decoding.picture import Alpha, DecodedPicture

# tifffile knows dozens more, and each would put another decoder within reach of an upload.
_COMPRESSIONS = {
    COMPRESSION.NONE,
    COMPRESSION.CCITTRLE,
    COMPRESSION.CCITTFAX3,
    COMPRESSION.CCITTFAX4,
    COMPRESSION.LZW,
    COMPRESSION.JPEG,
    COMPRESSION.ADOBE_DEFLATE,
    COMPRESSION.DEFLATE,
    COMPRESSION.PACKBITS,
    COMPRESSION.LZMA,
    COMPRESSION.ZSTD,
}
_CHANNELS: dict[int, int] = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.CIELAB: 3,
    PHOTOMETRIC.SEPARATED: 4,
}
_ALPHAS: dict[int, Alpha] = {
    EXTRASAMPLE.ASSOCALPHA: "premultiplied",
    EXTRASAMPLE.UNASSALPHA: "straight",
}


def read_tiff(data: bytes) -> DecodedPicture:
    # tifffile's objects refer to each other, and would keep an open stream's bytes for long.
    with io.BytesIO(data) as stream, TiffFile(stream) as file:
        page = file.pages.first
        _check_kind(page)
        _check_extent(page, data)
        planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]
        samples = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, 2)
        alpha = _ALPHAS.get(page.extrasamples[0]) if page.extrasamples else None
        kept = _CHANNELS[page.photometric] + bool(alpha)
        if samples.shape[2] < kept:
            raise ValueError("channels are missing")
        samples, white = _interpret(page, samples[..., :kept])
        # A stack of grey pages may also be stored as one page's planes or slices.
        layers = page.imagedepth * (page.samplesperpixel if kept == 1 else 1)
        frames = len(file.pages) * layers
        orientation = int(page.tags.valueof("Orientation", 1))
        return DecodedPicture(samples, white, _space(page), alpha, orientation, frames)


def _check_kind(page: TiffPage) -> None:
    if page.is_reduced or page.is_dng:
        raise Unreadable("a camera raw file or a thumbnail; export the picture as a 16-bit TIFF")
    for what, code, known in [
        ("compression", page.compression, _COMPRESSIONS),
        ("colour model", page.photometric, _CHANNELS),
    ]:
        if code not in known:
            raise Unreadable(f"unsupported TIFF {what} ({getattr(code, 'name', code)})")
    if page.dtype is None or page.dtype.kind not in "buif":
        raise Unreadable("unsupported TIFF sample type")


def _check_extent(page: TiffPage, data: bytes) -> None:
    """tifffile would fill missing strips with zeros, and believe any size of tile."""
    depth = page.samplesperpixel * max(page.imagedepth, page.tiledepth)
    pixel_bytes = depth * np.dtype(page.dtype).itemsize
    check_size(page.imagewidth, page.imagelength, pixel_bytes)
    if page.is_tiled:
        check_size(page.tilewidth, page.tilelength, pixel_bytes)
    segments = list(zip(page.dataoffsets, page.databytecounts, strict=True))
    check_complete(len(segments) >= math.prod(page.chunked))
    check_complete(all(start + length <= len(data) for start, length in segments))
    if page.compression == COMPRESSION.JPEG:
        for start, length in segments:
            header = open_header(io.BytesIO(data[start : start + length]), "JPEG")
            if header.width * header.height > 4 * math.prod(page.chunks):
                raise ValueError("a strip is larger than the header says")


def _interpret(page: TiffPage, samples: Samples) -> tuple[Samples, float]:
    """Samples that rise with light, or with ink, and their full scale."""
    if samples.dtype == bool:
        samples = samples.view(np.uint8)
    white = _white(page, samples)
    match page.photometric:
        case PHOTOMETRIC.MINISWHITE:
            samples = samples if samples.dtype.kind == "u" else samples.astype(np.float64)
            np.subtract(white, samples[..., 0], out=samples[..., 0])
        case PHOTOMETRIC.PALETTE:
            return _unpalette(np.asarray(page.colormap).reshape(3, -1).T, samples, white), 65535
        case PHOTOMETRIC.CIELAB:
            samples = samples.view(f"u{samples.itemsize}")
            samples[..., 1:3] ^= 1 << (page.bitspersample - 1)  # a* and b* are signed.
            white = _white(page, samples)
        case PHOTOMETRIC.YCBCR if page.compression != COMPRESSION.JPEG or page.planarconfig == 2:
            samples = np.delete(samples, [1, 2], axis=2)  # Y is the grey that we want.
    return samples, white


def _white(page: TiffPage, samples: Samples) -> int:
    if samples.dtype.kind == "f":
        return 1
    if isinstance(page.bitspersample, tuple):  # Such as 5-6-5, which tifffile scales up.
        return int(np.iinfo(samples.dtype).max)
    return (1 << (page.bitspersample - (samples.dtype.kind == "i"))) - 1


def _unpalette(palette: Samples, samples: Samples, white: int) -> Samples:
    colours = palette[samples[..., 0]]
    if samples.shape[2] == 1:
        return np.asarray(colours)
    return np.dstack([colours, samples[..., 1].astype(np.uint16) * (65535 // white)])


def _space(page: TiffPage) -> colour.Space | None:
    if page.photometric == PHOTOMETRIC.CIELAB:
        return colour.LAB
    return colour.from_profile(page.iccprofile, inks=page.photometric == PHOTOMETRIC.SEPARATED)
