"""One picture in every form that a program may hold it, through every function that takes one."""

import io
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from PIL import Image

import pixelguess as pg
from pixelguess.pictures.decoding.sources import as_file
from pixelguess.pictures.preparing import to_png
from pixelguess.science.scenes import distributions, linear, normalisation, pairs, scaling, spectrum
from pixelguess.science.scenes.contrast import log_contrast
from pixelguess.science.spatial.comparison import spatial_measures
from pixelguess.science.spatial.registration import best_shift
from tests.picture_stats.files import encoded, grey

GREY = grey()
RGB = np.dstack([GREY] * 3)
COLOUR = np.dstack([grey(seed=seed) for seed in range(3)])
OPAQUE = np.full_like(GREY, 255)


def with_palette(values):
    """Its indices are shuffled, so that they say nothing of the greys."""
    order = np.random.default_rng(0).permutation(256).astype(np.uint8)
    image = Image.fromarray(np.argsort(order).astype(np.uint8)[values])
    image.putpalette(order.repeat(3).tobytes())
    return image


def just_written(values):
    (file := io.BytesIO()).write(encoded(values))
    return file


def turned(values):
    (exif := Image.Exif())[274] = 6
    return Image.open(io.BytesIO(encoded(np.rot90(values), exif=exif)))


def in_mode(mode):
    return lambda values: Image.fromarray(values).convert(mode)


def as_type(name):
    return lambda values: values.astype(name)


SAME_VALUES = {
    "bytes": encoded,
    "bytearray": lambda x: bytearray(encoded(x)),
    "open file": just_written,
    "opened image": lambda x: Image.open(just_written(np.dstack([x] * 3))),
    "turned image": turned,
    "palette": with_palette,
    "palette and alpha": lambda x: with_palette(x).convert("PA"),
    "premultiplied": lambda x: in_mode("LA")(x).convert("La"),
    **{mode: in_mode(mode) for mode in ("L", "LA", "RGB", "RGBA", "RGBX", "YCbCr", "HSV")},
    **{mode: in_mode(mode) for mode in ("I", "I;16", "I;16B", "F")},
    **{name: as_type(name) for name in ("u2", "u4", "u8", "i2", "i4", "i8", "f2", "f4", "f8")},
    **{name: as_type(name) for name in (">u2", ">i4", ">f4")},
    "lists": np.ndarray.tolist,
    "lists of colours": lambda x: np.dstack([x] * 3).tolist(),
    "strided": lambda x: np.asfortranarray(x.repeat(2, 1))[:, ::2],
    "nothing masked": np.ma.masked_invalid,
    "one channel": np.atleast_3d,
    "one frame": lambda x: x[None],
    "grey and alpha": lambda x: np.dstack([x, OPAQUE]),
    "wide RGBA": lambda x: np.dstack([x, x, x, OPAQUE]).astype(int),
    "float RGBA": lambda x: np.dstack([x, x, x, OPAQUE]).astype(float),
}


@pytest.mark.parametrize("form", SAME_VALUES)
def test_every_form_gives_the_clean_result(form):
    make, levels = SAME_VALUES[form], pg.prepare(encoded(GREY), 64)
    assert np.array_equal(pg.prepare(make(GREY), 64), levels)
    assert np.array_equal(pg.prepare(as_file(make(GREY))[1], 64), levels)
    assert pg.spatial_entropy(make(GREY)) == pg.spatial_entropy(GREY)
    assert pg.spatial_mutual_information(make(GREY), GREY) == pytest.approx(
        pg.spatial_entropy(GREY)
    )
    assert pg.score(make(levels), "median") == pg.score(levels, "median")
    assert scaling.nu(make(GREY)) == scaling.nu([GREY.astype(float)])
    assert np.allclose(log_contrast(make(GREY)), log_contrast(GREY), rtol=0, atol=1e-12)


def test_a_path_or_a_palette_is_taken_alone_or_in_a_set(tmp_path):
    (path := tmp_path / "grey.png").write_bytes(encoded(GREY))
    eta = pg.scene_statistics([GREY]).eta
    for pictures in (str(path), [path], with_palette(GREY), RGB, np.stack([GREY] * 2)):
        assert pg.scene_statistics(pictures).eta == pytest.approx(eta)
    assert spatial_measures(path, 8) == spatial_measures(GREY, 8)
    assert best_shift(with_palette(GREY), path) == best_shift(GREY, GREY)


@pytest.mark.parametrize(
    "measure",
    [
        lambda x: spectrum.power_spectrum([x]).tolist(),
        lambda x: linear.linear_predictor([x]),
        lambda x: pairs.information([x]),
        lambda x: pairs.estimator([x]),
        lambda x: scaling.scales([x]),
        lambda x: normalisation.normalisation([x]),
        lambda x: scaling.band_pass(x).tolist(),
        lambda x: distributions.gradient(x).tolist(),
    ],
)
def test_measures_of_contrast_neither_wrap_nor_read_indices(measure):
    assert measure(GREY) == measure(with_palette(GREY)) == measure(GREY.astype(float))


def test_any_range_is_prepared_alike():
    signed = (GREY.astype(int) - 128).astype(np.int8)
    for values in (GREY / 255, GREY * 1e-6, GREY * 3.7 - 500, signed, in_mode("CMYK")(GREY)):
        for source in (values, as_file(values)[1]):
            assert np.array_equal(pg.prepare(source, 64), pg.prepare(encoded(GREY), 64))
    for source in (GREY > 99, Image.fromarray(GREY > 99), as_file(GREY > 99)[1]):
        assert np.array_equal(pg.prepare(source, 64), 15 * (GREY > 99))


def test_colour_and_transparency_are_read_as_in_a_file():
    rgba = np.dstack([COLOUR, grey(seed=9)])
    expected = pg.prepare(encoded(rgba), 64)
    for source in (rgba, rgba / 255, rgba * 1.0, rgba * np.uint16(257), Image.fromarray(rgba)):
        assert np.array_equal(pg.prepare(source, 64), expected)
        assert np.array_equal(pg.prepare(as_file(source)[1], 64), expected)
    luminance = COLOUR @ [0.2126, 0.7152, 0.0722]
    assert log_contrast(COLOUR) == pytest.approx(log_contrast(luminance))


def test_an_opened_image_keeps_the_depth_that_pillow_would_drop():
    tifffile.imwrite(file := io.BytesIO(), COLOUR * np.uint16(4), photometric="rgb")
    assert np.array_equal(pg.prepare(Image.open(file), 64), pg.prepare(COLOUR, 64))


def test_the_client_uploads_any_form(live, tmp_path):
    (path := tmp_path / "grey.png").write_bytes(encoded(GREY))
    with pg.Client(live.url, live.token) as client, path.open("rb") as file:
        added = [client.upload(x, size=32) for x in (path, file, GREY / 255, with_palette(GREY))]
        for each in added:
            assert client.levels(each["id"]) == pg.prepare(path, 32).tolist()
    assert [each["name"] for each in added] == ["grey.png", "grey.png", "picture", "picture"]


def test_a_prepared_file_gives_its_levels_back():
    levels = pg.prepare(GREY, 32, bits=3)
    assert pg.entropy_rate_bound(to_png(levels, 3), 3) == pg.entropy_rate_bound(levels, 3)


@pytest.mark.parametrize(
    "function",
    [
        pg.prepare,
        pg.spatial_entropy,
        pg.entropy_rate_bound,
        pg.scene_statistics,
        scaling.nu,
        as_file,
        lambda x: pg.score(x, "median"),
    ],
)
def test_what_is_no_picture_is_refused_by_its_cause(function):
    for source, cause in [
        (None, "not NoneType"),
        (GREY * 1j, "complex"),
        ([[1, 2], [3]], "differ in length"),
        (np.zeros((0, 64)), "empty"),
        (np.arange(64), "2-D"),
        (np.ma.masked_less(GREY, 50), "masked"),
        (np.where(GREY < 50, np.nan, GREY), "NaN"),
        (np.moveaxis(COLOUR, 2, 0), "channels first"),
        (io.StringIO("words"), "open as text"),
        ("no such file.png", "no such file.png: the file is missing"),
    ]:
        with pytest.raises(ValueError, match=cause):
            function(source)


def test_what_is_not_levels_or_light_is_not_misread():
    for source, cause in [
        (COLOUR, "has colour"),
        (Image.fromarray(COLOUR).quantize(16), "has colour"),
        (np.dstack([GREY >> 4, GREY]), "transparent"),
        (GREY / 255, "whole numbers; pixelguess.prepare"),
        (encoded(GREY), "between 0 and 15"),
        (np.stack([GREY] * 6), "stack"),
    ]:
        with pytest.raises(ValueError, match=cause):
            pg.score(source, "median")
    with pytest.raises(ValueError, match="negative values"):
        pg.prepare(GREY - 99.0, 64, linear=True)


def test_work_on_plain_arrays_loads_no_decoder():
    code = (
        "import sys, numpy, pixelguess as p; p.spatial_entropy(numpy.eye(4)); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"PIL", "tifffile", "imagecodecs"} & set(loaded)
