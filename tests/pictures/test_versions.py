import io
import json
import uuid

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from typer.testing import CliRunner

import pixelguess as pg
from pixelguess.cli import app
from pixelguess.database.tables import Analysis
from pixelguess.pictures.decoding.colour import srgb_encode
from pixelguess.pictures.decoding.sources import as_file
from pixelguess.science.entropy import first_order_entropy
from pixelguess.science.spatial.ise import spatial_entropy
from tests.support.jobs import work
from tests.support.lab import checked, photograph, png

DIM = np.random.default_rng(0).integers(40, 60, (32, 32), np.uint8)


def version(lab, picture, transform=None, **recipe):
    return lab.post(f"/pictures/{picture}/versions", {"transform": transform, **recipe})


def shown(lab, path, **params):
    return np.asarray(Image.open(io.BytesIO(lab.request("GET", path, params=params).content)))


def region(lab, picture):
    return shown(lab, f"/pictures/{picture}/region") > 0


def paint(lab, picture, where):
    checked(lab.request("PUT", f"/pictures/{picture}/region", content=png(255 * where)))


def test_a_version_is_the_picture_as_it_is_with_its_tags_and_is_made_once(lab):
    source = lab.upload(name="cat", size=50, bits=3, crop="9,7,200", tags='{"Kind": "face"}')
    inverted = version(lab, source, "inverted")
    assert_array_equal(lab.levels(inverted["id"]), np.rot90(lab.levels(source), 2))
    assert (inverted["name"], inverted["bits"]) == ("cat, inverted", 3)
    assert inverted["tags"] == {"version": "inverted", "kind": "face"}
    assert lab.get(f"/pictures/{source}")["tags"] == {"version": "original", "kind": "face"}
    assert version(lab, source, "inverted") == inverted
    both = version(lab, inverted["id"], "negative")
    assert both["tags"]["version"] == "inverted+negative"
    assert_array_equal(lab.levels(both["id"]), 7 - lab.levels(inverted["id"]))


def test_another_crop_of_a_version_is_that_version_of_the_crop(lab):
    source, recipe = lab.upload(), {"size": 40, "bits": 2, "crop": "5,5,99"}
    scrambled = version(lab, source, "block_scrambled")["id"]
    again = version(lab, scrambled, **recipe)
    expected = lab.levels(
        version(lab, version(lab, source, **recipe)["id"], "block_scrambled")["id"]
    )
    assert again["tags"] == {"version": "block_scrambled"}
    assert_array_equal(lab.levels(again["id"]), expected)
    assert_array_equal(
        lab.levels(version(lab, source, "block_scrambled", **recipe)["id"]), expected
    )
    assert_array_equal(shown(lab, f"/pictures/{scrambled}/preview.png", **recipe), 85 * expected)


def test_a_region_follows_its_pixels(lab):
    source = lab.upload(photograph(7), size=44, bits=2)
    paint(lab, source, bright := lab.levels(source) >= 2)
    for transform in ("inverted", "mirrored", "block_scrambled"):
        made = version(lab, source, transform)
        assert made["has_region"]
        assert_array_equal(region(lab, made["id"]), lab.levels(made["id"]) >= 2)
    for transform in ("negative", "phase_scrambled"):
        assert_array_equal(region(lab, version(lab, source, transform)["id"]), bright)


def test_a_region_keeps_to_its_part_of_the_original_in_another_crop(lab):
    source, patch = lab.upload(size=64), np.zeros((64, 64), bool)
    patch[10:20, 30:35] = True  # rows 40 to 80 and columns 120 to 140 of the original
    paint(lab, source, patch)
    mirrored, expected = version(lab, source, "mirrored")["id"], np.zeros((50, 50), bool)
    expected[10:30, 10:20] = True
    closer = version(lab, mirrored, size=50, crop="100,20,100")["id"]
    assert_array_equal(region(lab, closer), np.fliplr(expected))
    assert not version(lab, mirrored, size=50, crop="0,150,100")["has_region"]


def test_only_a_relabelled_fractal_keeps_its_calculated_entropy(lab):
    fractal = lab.post("/pictures/fractals", {"size": 36})
    for transform, kept in [("negative", True), ("phase_scrambled", False)]:
        made = version(lab, fractal["id"], transform)
        for key in ("calculated_entropy_rate", "calculated_erasure_entropy"):
            assert made["preparation"][key] == (fractal["preparation"][key] if kept else None)
        assert made["name"] in lab.page(f"/pictures/{made['id']}")


def test_an_analysis_measures_the_version_and_not_its_file(lab):
    source = lab.upload(size=64, bits=3)
    scrambled = version(lab, source, "block_scrambled")["id"]
    id = lab.post("/analyses", {"pictures": [source, scrambled], "settings": {"bits": 3}})["id"]
    work(lab.engine, Analysis, only=[id])
    first, second = lab.get(f"/analyses/{id}")["result"]["pictures"]
    assert (first["width"], second["width"]) == (256, 64)
    # An analysis rounds to 8 bits first, which moves a few pixels across the edge of a level.
    assert second["spatial"]["ise"] == pytest.approx(
        spatial_entropy(lab.levels(scrambled)), abs=0.03
    )


def test_the_library_is_filtered_by_every_tag_given(lab):
    name = f'é "{uuid.uuid4().hex}"'
    face, tree = (lab.upload(size=32, tags=json.dumps({name: kind})) for kind in ("Face", "a:b"))
    negative = version(lab, face, "negative")["id"]

    def found(*tags):
        return [picture["id"] for picture in lab.get("/pictures", tag=tags)["items"]]

    assert found(f"{name}: face") == [negative, face]
    assert found(f"{name}:Face", "version:original") == [face]
    assert (found(f"{name}:a:b"), found(f"{name}:a")) == ([tree], [])
    assert "kind:face" in lab.request("GET", "/pictures?tag=face").json()["detail"]
    refused = lab.request("POST", "/pictures", files={"file": png(DIM)}, data={"tags": "[1]"})
    assert (refused.status_code, refused.json()["detail"][:5]) == (422, "tags:")


def test_unstretched_greys_stay_as_they_are_in_uploads_previews_and_versions(lab):
    picture = lab.upload(png(DIM), size=32, bits=8, stretch=False)
    assert_array_equal(lab.levels(picture), DIM)
    assert_array_equal(shown(lab, f"/pictures/{picture}/preview.png", size=32, bits=8), DIM)
    assert_array_equal(lab.levels(version(lab, picture, size=32, bits=5)["id"]), DIM >> 3)
    assert lab.levels(version(lab, picture, size=32, stretch=True)["id"]).max() == 15


@pytest.mark.parametrize("dim", [DIM, DIM / 255, DIM.astype(np.uint16) * 257, DIM.tolist()])
def test_unstretched_greys_are_the_same_in_every_form(dim):
    for form in (dim, as_file(dim)[1]):
        assert_array_equal(pg.prepare(form, 32, 8, stretch=False), DIM)
        encoded = pg.prepare(form, 32, 8, linear=True, stretch=False)
        assert_array_equal(encoded, np.floor(256 * srgb_encode(DIM / 255)))


def test_what_cannot_stay_unstretched_is_refused():
    for values in (DIM - 50.0, DIM * 1.5):
        with pytest.raises(ValueError, match=r"between 0 \(black\) and 1 \(white\)"):
            pg.prepare(values, 32, stretch=False)
    with pytest.raises(ValueError, match="every pixel has the same level"):
        pg.prepare(DIM, 32, bits=2, stretch=False)


def test_the_commands_can_leave_greys_unstretched(tmp_path):
    (file := tmp_path / "dim.png").write_bytes(png(DIM))
    options = [str(file), "--size", "32", "--no-stretch"]
    CliRunner().invoke(app, ["prepare", *options, "--bits", "8", "--out", str(tmp_path / "out")])
    assert_array_equal(Image.open(tmp_path / "out/dim.png"), DIM)
    printed = CliRunner().invoke(app, ["analyze", *options, "--predictors", "median", "--json"])
    assert str(first_order_entropy(DIM >> 4))[:8] in printed.output
