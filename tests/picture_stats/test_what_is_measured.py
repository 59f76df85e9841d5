"""Depths, signs, crops and reductions, and results from earlier methods."""

import io
import json
import re

import numpy as np
import pytest
import tifffile
from PIL import Image
from sqlmodel import update

from pixelguess.database.engine import transaction
from pixelguess.database.tables import Analysis, Picture
from pixelguess.figures.analysis import FIGURES
from pixelguess.picture_stats import stored_analyses
from pixelguess.picture_stats.options import PairSettings
from pixelguess.picture_stats.pairs import analyse_pair
from pixelguess.picture_stats.plain_text import as_text
from pixelguess.picture_stats.sets import analyse_pictures
from pixelguess.science.spatial.ise import spatial_entropy
from tests.figures.plotted import drawn
from tests.picture_stats.files import encoded, grey, named
from tests.picture_stats.test_routes import finished, refusal
from tests.support.jobs import work


def measured(values):
    tifffile.imwrite(file := io.BytesIO(), values)
    return analyse_pictures([("picture", file.getvalue())]).pictures[0]


def cropped(lab, picture, crop):
    return lab.post(f"/pictures/{picture}/versions", {"size": 32, "crop": crop})["id"]


@pytest.fixture(scope="module")
def clean():
    return measured(grey())


@pytest.mark.parametrize(
    ("bits", "kind"),
    [(8, "u2"), (10, "u2"), (11, "u2"), (12, "i2"), (14, "u2"), (16, "i4"), (12, "f4")],
)
def test_fewer_bits_than_the_file_holds_give_the_same_figures(clean, bits, kind):
    found = measured(np.rint(grey() / 255 * (2**bits - 1)).astype(kind))
    assert (found.eta, found.nu) == pytest.approx((clean.eta, clean.nu), abs=0.005)
    assert found.spatial.ise == pytest.approx(clean.spatial.ise)


def test_a_dark_picture_stays_dark_when_it_is_widened():
    dark = grey() // 5
    for wide in (dark * np.uint16(257), dark / 255):
        assert measured(wide).eta == pytest.approx(measured(dark).eta, abs=1e-4)


def test_negative_samples_keep_their_entropy_and_give_no_spectrum(clean):
    for values in (grey().astype(np.int16) - 128, (grey() - grey().mean()) / grey().std()):
        found = measured(values)
        assert (found.eta, found.spatial.ise) == (None, pytest.approx(clean.spatial.ise))
        assert "negative values" in found.notes[-1]
    noisy = measured(grey() / 255 - 0.001)
    assert noisy.eta == pytest.approx(clean.eta, abs=0.02)
    assert "Values just below 0 were taken as black." in noisy.notes


def test_two_exposures_in_sixteen_bit_files_share_their_white():
    bright = np.rint(grey() / 255 * 4095).astype(np.uint16)
    found = analyse_pair(*named(dark=bright // 4, bright=bright)).fusion
    expected = spatial_entropy(grey() >> 6), spatial_entropy(grey() >> 4)
    assert (found.first, found.second) == pytest.approx(expected, abs=0.03)


def test_shifts_are_in_the_originals_pixels():
    a, b = grey(144)[8:136, 8:136], grey(144)[12:140, 2:130]
    result = analyse_pair(*named(a=a, b=b), PairSettings(reduce=2))
    assert (result.search.right, result.search.down, result.vertical.shifts[0]) == (6, -4, -10)
    assert re.search(r"up to 16 in steps of 2.*right, pixels +6\n", as_text(result), re.DOTALL)
    assert list(drawn(FIGURES["search"], result).axes[0].images[0].get_extent()) == [
        -17,
        17,
        17,
        -17,
    ]


def test_an_analysis_measures_the_crops(lab):
    scene = grey(96)
    (exif := Image.Exif())[274] = 6
    whole = lab.upload(encoded(np.rot90(scene), exif=exif), size=32)
    a, same, b = (cropped(lab, whole, crop) for crop in ("9,5,64", "9,5,64", "3,7,64"))
    search = finished(lab, "/analyses/pairs", {"first": a, "second": b})["result"]["search"]
    assert (search["right"], search["down"]) == (6, -2)
    assert "96×96" in refusal(lab, "/analyses/pairs", {"first": a, "second": whole})[1]
    found = finished(lab, "/analyses", {"pictures": [a, same, b]})
    assert (found["pictures"], found["missing"]) == ([a, b], None)
    assert found["result"]["pictures"][0]["eta"] == measured(scene[5:69, 9:73]).eta


def test_measuring_little_or_nothing_is_not_shown_as_done(lab):
    small = lab.upload(encoded(grey(32)), size=32)
    found = finished(lab, "/analyses", {"pictures": [small]})
    assert found["missing"].startswith("No picture gave scene statistics")
    for path in ("/analyses", f"/analyses/{found['id']}"):
        assert '<span class="badge warning">partly done' in lab.page(path)
    faint = lab.upload(encoded(128 + grey(32) // 64), size=32)
    for path, body in [("", {"pictures": [faint]}), ("/pairs", {"first": faint, "second": faint})]:
        found = finished(lab, f"/analyses{path}", body)
        assert (found["status"], found["error"][:25]) == ("failed", "Nothing could be measured")


def test_results_of_earlier_methods_are_redone_and_never_lost(lab, monkeypatch):
    a, b = (lab.upload(encoded(grey(seed=seed)), size=32) for seed in range(2))
    fresh = [finished(lab, "/analyses/pairs", {"first": a, "second": x}) for x in (a, b)]
    ids = [each["id"] for each in fresh]
    with transaction(lab.engine) as session:
        for each in fresh:
            old = {k: v for k, v in each["result"].items() if k not in ("version", "missing")}
            session.exec(update(Analysis).filter_by(id=each["id"]).values(result=json.dumps(old)))
        picture = session.get_one(Picture, b)
        picture.preparation = picture.preparation | {"crop": [0, 0, 40]}
    monkeypatch.setattr(stored_analyses, "_up_to_date", set())  # as in a new worker
    with transaction(lab.engine) as session:
        assert stored_analyses.due(session) == ids
    work(lab.engine, Analysis, ids)
    redone, kept = (lab.get(f"/analyses/{id}") for id in ids)
    assert redone == fresh[0]
    assert (kept["status"], kept["outdated"], kept["result"]["version"]) == ("failed", True, 1)
    assert "could not be measured again" in lab.page(f"/analyses/{ids[1]}")
    with transaction(lab.engine) as session:
        assert stored_analyses.due(session) == []
