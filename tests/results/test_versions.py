"""What is derived carries a version, and is redone when that changes."""

import io
import zipfile
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest

from pixelguess.exports.recompute import recompute
from pixelguess.play import tallies
from pixelguess.results import cells, stored
from pixelguess.science.predictors import PREDICTORS
from pixelguess.science.predictors.view import Predictor, by_probability


def even(view, truth):
    return by_probability(np.full((len(truth), 2**view.bits), 2.0**-view.bits), truth)


@pytest.fixture
def closed(new_lab):
    """A lab with one closed study, whose results are up to date."""
    with new_lab() as lab, patch.dict(PREDICTORS):
        lab.join(lab.study(slug="old", trials_per_block=20)).finish()
        lab.post("/studies/old/close")
        lab.results("old")
        yield lab


def test_a_new_predictor_joins_stored_results_and_exports_unaided(closed, monkeypatch, tmp_path):
    [before] = closed.results("old")["cells"]
    for name, predictor in PREDICTORS.items():
        monkeypatch.setitem(PREDICTORS, name, replace(predictor, play=None))  # none plays again
    monkeypatch.setitem(PREDICTORS, "even", Predictor("even", even, gives_probabilities=True))
    assert not closed.get("/studies/old/results")["up_to_date"]
    for _ in ("before the worker has been", "and after"):
        trials, [row] = closed.table("old", "trials"), closed.table("old", "results")
        assert [int(t["guesses_even"]) for t in trials] == [int(t["truth"]) + 1 for t in trials]
        assert {t["cost_even"] for t in trials} == {row["even_cross_entropy"]} == {"4.0"}
        results = closed.results("old")
    [cell] = results["cells"]
    assert cell["predictors"].pop("even")["cross_entropy"]["estimate"] == 4
    assert cell == before
    assert results["conditions"][0]["predictors_cross_entropy"]["even"]["mean"] == 4
    assert "even predictor" in closed.request("GET", "/studies/old/report").text
    archive = closed.request("GET", "/studies/old/archive.zip").content
    assert b"cost_even" in zipfile.ZipFile(io.BytesIO(archive)).read("data_dictionary.csv")
    monkeypatch.undo()
    monkeypatch.setitem(PREDICTORS, "even", Predictor("even", even, gives_probabilities=True))
    (tmp_path / "archive.zip").write_bytes(archive)
    assert recompute(tmp_path / "archive.zip").agrees


def test_a_mended_predictor_plays_again_and_a_removed_one_goes(closed):
    PREDICTORS["mode"] = Predictor("mode", even, version=2)
    del PREDICTORS["linear"]
    [cell] = closed.results("old")["cells"]
    truths = [int(trial["truth"]) for trial in closed.table("old", "trials")]
    assert cell["predictors"]["mode"]["histogram"] == np.bincount(truths, minlength=16).tolist()
    assert "linear" not in cell["predictors"]


def test_a_mended_formula_reaches_a_closed_study_and_the_old_figure_is_not_shown(
    closed, monkeypatch
):
    monkeypatch.setattr(cells, "entropy", lambda counts: 0.125)
    monkeypatch.setattr(stored, "METHODS", stored.METHODS + 1)
    waiting = closed.get("/studies/old/results")
    assert (waiting["up_to_date"], waiting["cells"][0]["predictors"]) == (False, {})
    assert closed.results("old")["cells"][0]["predictors"]["mode"]["upper_plugin"] == 0.125


def test_a_mended_tally_is_made_again_from_the_guesses(closed, monkeypatch):
    monkeypatch.setattr(tallies, "HASTY_MS", 1000)
    monkeypatch.setattr(tallies, "VERSION", tallies.VERSION + 1)
    assert closed.table("old", "participants")[0]["flags"] == "fast"
    closed.results("old")
    assert closed.get("/studies/old/participants")["items"][0]["flags"] == ["fast"]
