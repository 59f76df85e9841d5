import csv
import io
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image

from pixelguess.pictures.preparing import (
    overview_png,
    picture_files,
    prepare,
    prepare_picture,
    to_png,
)
from pixelguess.science.stimuli.levels import greys, quantise
from tests.pictures.files import GREY, RGB, exif, png, saved, scene


def noise(height, width, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


def exact_levels(rgb, size, bits):
    """The method in whole numbers: split each pixel into size × size parts and add them up."""
    grey = rgb.astype(np.int64) @ [299, 587, 114]
    for _ in range(2):
        grey = np.repeat(grey, size, axis=0).reshape(size, len(grey), -1).sum(axis=1).T
    return np.minimum(2**bits * (grey - grey.min()) // np.ptp(grey), 2**bits - 1)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(size=st.integers(32, 50), extra=st.tuples(*[st.integers(0, 90)] * 2), bits=st.integers(1, 8))
def test_levels_are_exactly_those_of_the_method(size, extra, bits):
    height, width = size + extra[0], size + extra[1]
    rgb, side = noise(height, width), min(height, width)
    left, top = (width - side) // 2, (height - side) // 2
    prepared = prepare_picture(png(rgb), size, bits)
    assert (prepared.width, prepared.height, prepared.crop) == (width, height, (left, top, side))
    assert prepared.levels.dtype == np.uint8
    square = rgb[top : top + side, left : left + side]
    assert_array_equal(prepared.levels, exact_levels(square, size, bits))


def test_a_crop_takes_that_square():
    rgb = noise(90, 70)
    for crop in [(30, 3, 40), np.array([30, 3, 40])]:
        assert_array_equal(prepare(png(rgb), 32, crop=crop), exact_levels(rgb[3:43, 30:], 32, 4))


def test_stripes_of_one_pixel_average_to_a_flat_picture():
    stripes = Image.fromarray(np.tile(np.uint8([0, 255]), (64, 32))).convert("P")
    with pytest.raises(ValueError, match="flat"):
        prepare(saved(stripes), 32)


@pytest.mark.parametrize("bits", range(1, 9))
def test_preparing_a_prepared_picture_changes_nothing(bits):
    levels = (np.arange(32 * 32).reshape(32, 32) % 2**bits).astype(np.uint8)
    assert_array_equal(prepare(to_png(levels, bits), 32, bits), levels)


def test_levels_and_their_greys():
    assert quantise([-1, -0.51, -0.5, 0, 0.99, 1], 2).tolist() == [0, 0, 1, 2, 3, 3]
    assert greys(np.arange(8, dtype=np.uint8), 3).tolist() == [0, 36, 73, 109, 146, 182, 219, 255]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"size": 31}, "size must be"),
        ({"size": 513}, "size must be"),
        ({"size": 32.0}, "size must be"),
        ({"bits": 0}, "bits must be"),
        ({"bits": 9}, "bits must be"),
        ({"crop": (0, 0)}, "three whole numbers"),
        ({"crop": (0, 0, 40.5)}, "three whole numbers"),
        ({"crop": (-1, 0, 40)}, "outside the 64×48 picture"),
        ({"crop": (25, 0, 40)}, "outside the 64×48 picture"),
        ({"crop": (0, 9, 40)}, "outside the 64×48 picture"),
        ({"crop": (0, 0, 31)}, "crop of 31×31 pixels is too small"),
    ],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        prepare(png(RGB), **{"size": 32} | options)


@pytest.mark.parametrize("name", ["scene.png", "scene.jpg", "scene.iml", "scène"])
def test_the_name_does_not_matter(tmp_path, name):
    (tmp_path / name).write_bytes(png(RGB))
    assert_array_equal(prepare(tmp_path / name, 32), prepare(png(RGB), 32))


def test_files_that_cannot_be_read_are_named(tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "folder.png").mkdir()
    with (tmp_path / "huge.png").open("wb") as file:
        file.truncate(100_000_001)
    causes = {"gone": "missing", "empty": "empty", "folder": "cannot be read", "huge": "100 MB"}
    for stem, cause in causes.items():
        with pytest.raises(ValueError, match=rf"{stem}\.png: .*{cause}"):
            prepare(str(tmp_path / f"{stem}.png"))


@pytest.mark.parametrize("bits", [1, 4, 8])
def test_a_large_sky_is_noted_at_any_number_of_bits(bits):
    rgb = noise(64, 64)
    assert prepare_picture(png(rgb), 64, bits).notes == []
    rgb[:34] = 208 + rgb[:34] // 64
    rgb[-1, :2] = [[0], [250]]
    prepared = prepare_picture(png(rgb), 64, bits)
    assert prepared.uniform_share == 0.5
    assert "50% of the picture is uniform" in prepared.notes[0]


def test_the_overview_is_small_upright_and_without_metadata():
    tags = Image.Exif()
    tags.load(exif(6))
    tags.get_ifd(0x8825)[2] = (48.0, 51.0, 29.0)  # Latitude
    rgb = scene(300, 400)
    overview = Image.open(io.BytesIO(overview_png(saved(rgb, "JPEG", exif=tags), longest=200)))
    assert (overview.size, overview.mode, overview.info) == ((150, 200), "L", {})
    assert not overview.getexif()
    upright = np.asarray(Image.fromarray(np.rot90(rgb, -1)).convert("L").reduce(2))
    assert np.corrcoef(np.ravel(overview), upright.ravel())[0, 1] > 0.999


def test_the_overview_is_never_enlarged():
    assert_array_equal(Image.open(io.BytesIO(overview_png(png(GREY)))), GREY)


def test_folders_are_expanded_in_order_without_what_is_plainly_no_picture(tmp_path):
    folder = tmp_path / ".cache"
    kept = ["a.JPG", "b/c.iml", "b/no-suffix", "d.png"]
    for name in [*reversed(kept), "notes.TXT", "b/._c.iml", ".git/e.png", "LICENSE", "Thumbs.db"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    named = [folder / "notes.TXT", folder / "gone.png"]
    assert list(picture_files([folder, *named])) == [folder / name for name in kept] + named


def test_each_demo_picture_has_its_credit_and_can_be_prepared():
    folder = files("pixelguess.pictures") / "demo"
    lines = (folder / "CREDITS.tsv").read_text("utf-8").splitlines()
    credits = list(csv.DictReader(lines, delimiter="\t"))
    assert [row["file"] for row in credits] == [file.name for file in picture_files([folder])]
    assert len(credits) == 8
    for row in credits:
        assert all(row.values())
        assert prepare_picture(folder / row["file"]).notes == []
