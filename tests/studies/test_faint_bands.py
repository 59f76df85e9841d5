"""Bands whose choices look the same, judged on the demo's photographs."""

import base64
from importlib.resources import files

import numpy as np
import pytest

from pixelguess.studies.presets import TEMPLATES
from tests.support.lab import png


@pytest.fixture(scope="module")
def pictures(lab):
    folder = files("pixelguess.pictures") / "demo"
    names = "astronaut", "blossom", "city", "workers"
    return [lab.upload((folder / f"{name}.png").read_bytes(), size=128) for name in names]


def saved_in_the_editor(lab, pictures, conditions):
    slug = lab.draft(pictures=pictures)
    return lab.request("PATCH", f"/studies/{slug}?strict=true", json={"conditions": conditions})


def usual_step(lab, picture, condition):
    """Between neighbouring choices, in the screen greys that a participant is sent."""
    slug = lab.study(pictures=[picture], conditions=[condition], trials_per_block=1)
    sent = base64.b64decode(lab.join(slug).state["tile"]["candidates"]["greys"])
    choices = np.frombuffer(sent, np.uint8).astype(int).reshape(16, -1)
    return np.median(abs(np.diff(choices, axis=0)).max(axis=1))


def test_the_defaults_and_the_template_can_be_told_apart(lab, pictures):
    defaults = [{"name": basis, "basis": basis} for basis in ("haar", "dct")]
    for conditions in (defaults, TEMPLATES["bases"].design["conditions"]):
        assert saved_in_the_editor(lab, pictures, conditions).is_success
    assert usual_step(lab, pictures[0], defaults[1]) >= 3


def test_the_template_suits_a_photograph_with_little_local_contrast(lab):
    y, x = np.mgrid[:128, :128]
    smooth = lab.upload(png(128 + 120 * np.sin(x / 40) * np.cos(y / 50)), size=128)
    assert saved_in_the_editor(lab, [smooth], [{"basis": "dct"}]).status_code == 422
    assert saved_in_the_editor(lab, [smooth], TEMPLATES["bases"].design["conditions"]).is_success


@pytest.mark.parametrize("band", [{"basis": "haar", "band": "h2"}, {"basis": "dct", "band": "7,7"}])
def test_the_editor_refuses_a_faint_band_but_a_study_that_has_one_goes_on(lab, pictures, band):
    refused = saved_in_the_editor(lab, pictures, [{"name": "pixels"}, band])
    assert refused.status_code == 422
    assert "could not tell them apart" in refused.json()["fields"]["conditions.1.band"]
    assert usual_step(lab, pictures[1], band) <= 2
    slug = lab.study(pictures=pictures, conditions=[band])
    assert lab.request("PATCH", f"/studies/{slug}?strict=true", json={"title": "New"}).is_success
