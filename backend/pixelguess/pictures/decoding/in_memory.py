"""Pictures that a program already holds: arrays, nested lists and Pillow images."""

from dataclasses import replace

import numpy as np
from PIL import Image
from PIL.TiffImagePlugin import PHOTOMETRIC_INTERPRETATION, TiffImageFile

from pixelguess.pictures.decoding import colour, everyday
from pixelguess.pictures.decoding.colour import Samples
from pixelguess.pictures.decoding.limits import Unreadable, check_finite
from pixelguess.pictures.decoding.picture import DecodedPicture, full_scale

_CONVERTED = {"La": "LA", "RGBa": "RGBA", "RGBX": "RGB", "YCbCr": "RGB", "HSV": "RGB"}


def from_array(values: object) -> DecodedPicture:
    """An array states no white, so its brightest value decides: see `full_scale`."""
    samples = _channels_last(_numbers(values))
    check_finite(samples)
    white = 1 if samples.dtype == bool else max(full_scale(samples), 1)
    samples = samples.astype(_plain_type(samples), copy=False)
    if samples.shape[2] in (1, 3):
        return DecodedPicture(samples, white, guessed_white=True)
    if samples.dtype.kind == "f" and samples[..., -1].max() > 1:
        samples = np.dstack([samples[..., :-1], samples[..., -1] / white])
    return DecodedPicture(samples, white, alpha="straight", guessed_white=True)


def from_pillow(image: Image.Image) -> DecodedPicture:
    """The current frame by its colours, with the profile and orientation that the image carries."""
    try:
        image.load()
    except Exception as error:  # On damaged input, decoders raise errors of every type.
        raise Unreadable("the Pillow image is closed, or its file is damaged") from error
    if not image.width * image.height:
        raise Unreadable("the picture is empty: it has no pixels")
    space = colour.from_profile(image.info.get("icc_profile"), inks=image.mode == "CMYK")
    if image.mode == "LAB":
        space = colour.LAB
    elif not image.info.keys() & {"icc_profile", "srgb"} and image.mode != "CMYK":
        space = colour.from_gamma(image.info.get("gamma"), image.info.get("chromaticity"))
    return replace(_samples(image), space=space, orientation=everyday.orientation_of(image))


def _samples(image: Image.Image) -> DecodedPicture:
    if image.mode in ("CMYK", "LAB"):
        return DecodedPicture(np.dstack([np.asarray(band) for band in image.split()]), 255)
    if image.mode == "F" or image.mode.startswith("I"):
        return from_array(_deep_grey(image))
    if image.mode == "1" and not image.has_transparency_data:
        return from_array(np.asarray(image))
    converted = image.convert(_CONVERTED[image.mode]) if image.mode in _CONVERTED else image
    return from_array(everyday.pixels(converted))


def _deep_grey(image: Image.Image) -> Samples:
    """Beyond 8 bits, Pillow applies neither a TIFF's inversion nor a PNG's transparent grey."""
    if isinstance(image, TiffImageFile) and image.tag_v2.get(PHOTOMETRIC_INTERPRETATION) == 0:
        raise Unreadable("Pillow has loaded this TIFF with black and white swapped: give its path")
    grey = np.asarray(image)
    if not image.has_transparency_data:
        return grey
    return np.dstack([grey, (grey != image.info["transparency"]) * np.uint16(65535)])


def _numbers(values: object) -> Samples:
    try:
        array: Samples = np.ma.asarray(values)
    except (ValueError, TypeError) as error:
        raise Unreadable("the rows differ in length, or do not hold numbers") from error
    if array.dtype.kind not in "biuf":
        what = f"an array of {array.dtype}" if array.ndim else type(values).__name__
        raise Unreadable(
            f"a picture is a path, a file or its bytes, a Pillow image or real numbers, not {what}"
        )
    if np.ma.is_masked(array):
        raise Unreadable("the picture has masked pixels: fill them in, or crop them away")
    return np.asarray(array)


def _channels_last(array: Samples) -> Samples:
    shape = array.shape
    if not array.size:
        raise Unreadable("the picture is empty: it has no pixels")
    if array.ndim == 2 or (array.ndim == 3 and shape[2] <= 4):
        return np.atleast_3d(array)
    if array.ndim > 2 and shape[0] == 1:
        return _channels_last(array[0])
    if array.ndim == 3 and shape[0] <= 4:
        raise Unreadable(
            f"an array of shape {shape} may have its channels first or be a stack: "
            "use np.moveaxis(array, 0, -1) for channels, or give the pictures one by one"
        )
    raise Unreadable(
        f"an array of shape {shape} is {'a stack, ' * (array.ndim > 2)}not one picture, "
        "which is 2-D or has 1 to 4 channels last"
    )


def _plain_type(samples: Samples) -> np.dtype:
    """A type in the machine's byte order that holds these values."""
    if samples.dtype.kind == "f":
        return np.dtype(np.float32 if samples.itemsize <= 4 else np.float64)
    if samples.min() < 0:
        return samples.dtype.newbyteorder("=")
    return np.min_scalar_type(int(samples.max()))
