"""Adding a model to a study, and the ranked table."""

import base64
import hashlib
import zipfile
from html import escape

import numpy as np
import pytest
from sqlmodel import func, select

import pixelguess as pg
from pixelguess.database.engine import transaction
from pixelguess.database.tables import ModelPlay, UploadedModel
from pixelguess.exports.differences import RETRAINED, ranking_differences
from pixelguess.exports.recompute import recompute
from pixelguess.models import uploads
from pixelguess.replay import adding
from pixelguess.results import fresh
from pixelguess.science.predictors import MODEL
from pixelguess.science.predictors.view import view_of
from tests.models.played import archive_of, client_of, even, left, play
from tests.support.lab import checked

NAME = '<b>=left/"größer"'


def ranked(lab, slug):
    lab.work()
    return {row["name"]: row for row in client_of(lab).ranking(slug)}


def stored(lab, table, **where):
    with transaction(lab.engine) as session:
        return session.scalar(select(func.count()).select_from(table).filter_by(**where))


def test_a_models_life(lab, monkeypatch, tmp_path):
    monkeypatch.setattr(adding, "BYTES_IN_A_PART", 600)
    monkeypatch.setattr(uploads, "BYTES_IN_A_STEP", 3000)
    slug, client, calls = lab.study(blocks_per_participant=2), client_of(lab), []

    def counting(*trial):
        calls.append(trial)
        return left(*trial)

    gone, stopped = play(lab, slug), play(lab, slug, trials=6)
    first = client.add_model(slug, NAME, counting)
    assert first == len(calls) == ranked(lab, slug)["people"]["trials"]
    [before] = pg.benchmark(archive_of(lab, slug), left)

    stopped.finish()
    play(lab, slug)
    row = ranked(lab, slug)[NAME]
    assert (row["trials"], row["unplayed_trials"]) == (first, 30 - first)
    assert row["cross_entropy"] == before["cross_entropy"]
    page = lab.page(f"/studies/{slug}/models")
    assert f"{30 - first} trials not played" in page
    assert escape(NAME[:6]) in page
    assert NAME[:3] not in page

    assert client.add_model(slug, NAME, counting) == 30 - first
    assert len(calls) == 30 + adding.TRIALS_PLAYED_AGAIN
    assert client.add_model(slug, NAME, left) == 0
    [whole], row = pg.benchmark(archive_of(lab, slug), left), ranked(lab, slug)[NAME]
    assert {name: row.get(name) for name in whole} == whole | {"people": None}
    assert "not played" not in lab.page(f"/studies/{slug}/models")

    with pytest.raises(ValueError, match="ZeroDivisionError"):
        client.add_model(slug, NAME, lambda *_: 1 / 0, replace=True)
    assert ranked(lab, slug)[NAME] == row
    assert client.add_model(slug, NAME, even) == client.add_model(slug, NAME, even, True) == 30
    row = ranked(lab, slug)[NAME]
    assert row["cross_entropy"]["estimate"] == pytest.approx(4)

    checked(lab.request("DELETE", f"/studies/{slug}/participants/{gone.id}"))
    assert stored(lab, ModelPlay, participant_id=gone.id) == 0
    assert ranked(lab, slug)[NAME]["trials"] == 20
    client.download(slug, "archive.zip", path := tmp_path / "archive.zip")
    assert recompute(path).differences == {"person": [], "simulated": []}

    client.delete_model(slug, NAME)
    assert NAME not in ranked(lab, slug)
    assert stored(lab, ModelPlay, model_id=row["model"]) == 0
    with pytest.raises(pg.ApiError, match="no model called"):
        client.delete_model(slug, NAME)

    client.add_model(slug, NAME, left)
    id = ranked(lab, slug)[NAME]["model"]
    lab.post(f"/studies/{slug}/close")
    checked(lab.request("DELETE", f"/studies/{slug}"))
    assert stored(lab, ModelPlay, model_id=id) == stored(lab, UploadedModel, id=id) == 0


def test_a_model_that_has_played_one_person_speaks_for_no_others(sqlite_lab):
    lab, client = sqlite_lab, client_of(sqlite_lab)
    slug = lab.study(conditions=[{"deleted": 0.2}], trials_per_block=40)
    play(lab, slug)
    client.add_model(slug, "early", left)
    for _ in range(9):
        play(lab, slug)
    client.add_model(slug, "late", left)
    rows = ranked(lab, slug)
    assert rows["early"]["speaks_for"] == "these observers and these pictures only"
    assert rows["late"]["speaks_for"] == "people in general, on these pictures only"
    assert rows["late"]["speaks_for"] == pg.benchmark(archive_of(lab, slug), left)[0]["speaks_for"]
    page = lab.page(f"/studies/{slug}/models")
    assert page.count("these observers and these pictures only") == 1
    assert "“early” (on only 40 trials)" in page
    assert "“late” (" not in page
    with pytest.raises(pg.ApiError, match="already has a model called “late”"):
        client.add_model(slug, "LATE", left)


def test_people_are_played_before_simulated_participants(sqlite_lab):
    lab, client = sqlite_lab, client_of(sqlite_lab)
    slug = lab.study(trials_per_block=5)
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 2})
    lab.work()
    play(lab, slug)
    calls = iter(range(8))
    with pytest.raises(ValueError, match="StopIteration"):
        client.add_model(slug, "tired", pg.batched(lambda *_: [np.ones(16) + next(calls)], 1))
    assert ranked(lab, slug)["tired"]["trials"] == 5


def test_a_model_that_changed_in_the_last_condition_only_is_a_new_model(sqlite_lab, caplog):
    lab, client = sqlite_lab, client_of(sqlite_lab)
    conditions = [{"name": "few", "deleted": 0.01}, {"name": "most", "deleted": 0.9}]
    slug = lab.study(conditions=conditions, trials_per_block=5)
    for condition in ["few"] * adding.TRIALS_PLAYED_AGAIN + ["most"]:
        lab.join(slug, invitation=client.invite(slug, condition=condition)["key"]).finish()

    def changed(tile, visible, *rest):
        return (left if visible.mean() > 0.5 else even)(tile, visible, *rest)

    assert client.add_model(slug, "mine", left) == client.add_model(slug, "mine", changed) == 20
    assert "takes the place of “mine”" in caplog.text


def test_a_refused_name_is_told_after_one_block(sqlite_lab):
    slug, calls = sqlite_lab.study(trials_per_block=20), []
    for _ in range(4):
        play(sqlite_lab, slug)
    with pytest.raises(pg.ApiError, match="people"):
        client_of(sqlite_lab).add_model(slug, "people", lambda *it: calls.append(it) or even(*it))
    assert len(calls) < 40


def test_a_built_in_predictor_is_benchmarked_as_the_ranking_has_it(sqlite_lab):
    slug = sqlite_lab.study(trials_per_block=20)
    for _ in range(2):
        play(sqlite_lab, slug)
    rows, archive = ranked(sqlite_lab, slug), archive_of(sqlite_lab, slug)
    for name in ("median", "learned"):
        [found] = pg.benchmark(archive, name)
        assert found == {key: rows[name].get(key) for key in found} | {
            "people": rows["people"]["upper"]
        }
    assert found["people_add"] is not None
    with pytest.raises(ValueError, match="median"):
        pg.benchmark(archive, "medain")
    with pytest.raises(ValueError, match="model of your own"):
        pg.benchmark(archive, "learned", fresh=100)


def test_recompute_notices_other_probabilities(sqlite_lab, tmp_path):
    slug = sqlite_lab.study()
    play(sqlite_lab, slug)
    for name, model in {"left": left, "even": even}.items():
        client_of(sqlite_lab).add_model(slug, name, model)
    with zipfile.ZipFile(archive_of(sqlite_lab, slug)) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if name != "SHA256SUMS"}
    one, other = (name for name in files if name.endswith(".jsonl"))
    files[one] = files[other]
    with zipfile.ZipFile(path := tmp_path / "altered.zip", "w") as altered:
        for name, content in files.items():
            altered.writestr(name, content)
        sums = (f"{hashlib.sha256(it).hexdigest()}  {name}\n" for name, it in files.items())
        altered.writestr("SHA256SUMS", "".join(sums))
    found = recompute(path)
    assert not found.agrees
    assert {each.figure.split(".")[0] for each in found.differences["person"]} == {"left"}


def test_a_retrained_predictor_explains_only_what_rests_on_the_trials_that_it_finished():
    def ranking(value):
        rows = [{"name": n, "upper": value, "difference": value} for n in ("people", "mine")]
        return [{"condition": "main", "bits": 4, "rows": rows}]

    def explained(version, finished):
        cells = [{"condition": "main", "machine_finished_trials": finished}]
        then, now = ({"codes": [{"model_version": v}], "cells": cells} for v in (1, version))
        found = list(ranking_differences(ranking(1.0), ranking(2.0), then, now))
        assert len(found) == 4
        return {each.figure for each in found if each.why == RETRAINED}

    assert explained(1, 1) == explained(2, 0) == set()
    assert explained(2, 1) == {"people.upper", "people.difference", "mine.difference"}


@pytest.mark.parametrize("pictures", [1, 6])
def test_the_ranking_agrees_with_the_results(sqlite_lab, pictures):
    lab = sqlite_lab
    slug = lab.study(
        pictures=[lab.upload(size=48) for _ in range(pictures)],
        blocks_per_participant=pictures,
        trials_per_block=10,
    )
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 6})
    client_of(lab).add_model(slug, "even", even)
    results = lab.results(slug, simulated=True)
    assert lab.get(f"/studies/{slug}/ranking")["conditions"] == []
    [ranking] = lab.get(f"/studies/{slug}/ranking", simulated=True)["conditions"]
    rows, [condition] = {row["name"]: row for row in ranking["rows"]}, results["conditions"]
    bounds = [row["upper"]["estimate"] for row in ranking["rows"]]
    assert (bounds, list(rows)[-1]) == (sorted(bounds), "even")
    assert ranking["speaks_for"] == results["groups"][0]["speaks_for"]
    assert rows["people"]["upper"]["estimate"] == pytest.approx(condition["upper"]["mean"])
    for name, mean in condition["predictors"].items():
        assert rows[name]["upper"]["estimate"] == pytest.approx(mean["mean"])
        gap = condition["upper"]["mean"] - mean["mean"]
        assert rows[name]["difference"]["estimate"] == pytest.approx(gap)
        if pictures == 1:
            assert rows[name]["difference"] == results["cells"][0]["predictors"][name]["difference"]


def learned(tile, visible, y, x, bits):
    view = view_of(tile, bits, MODEL.looks(len(tile), 0), np.s_[y : y + 1, x : x + 1], visible)
    return MODEL.play(view, np.zeros(1, np.int16)).probabilities[0]


def test_the_learned_predictor_as_an_uploaded_model_gives_the_studys_own_figures(
    sqlite_lab, monkeypatch
):
    monkeypatch.setattr(fresh, "MOST_IN_A_CELL", 60)
    lab, client = sqlite_lab, client_of(sqlite_lab)
    conditions = [{"name": "guess", "deleted": 0.1}, {"name": "bet", "game": "betting"}]
    slug = lab.study(pictures=[lab.upload(size=48)], conditions=conditions, trials_per_block=20)
    for trials in (20, 20, 15, 15):
        play(lab, slug, trials)
    client.add_model(slug, "mine", learned)
    cells, archive = lab.results(slug)["cells"], archive_of(lab, slug)
    plain, narrowed = pg.benchmark(archive, learned), pg.benchmark(archive, learned, fresh=60)
    rows = {(row["condition"], row["name"]): row for row in client.ranking(slug)}
    own_cells = client.model_cells(slug, "mine")
    for cell, own, row, narrow in zip(cells, own_cells, plain, narrowed, strict=True):
        mine, built_in = (rows[cell["condition"], name] for name in ("mine", "learned"))
        for figure in ("people_add", "model_alone", "upper_joint"):
            assert narrow[figure] == pytest.approx(cell[figure], abs=1e-3)
            assert built_in[figure] == cell[figure]
            assert own[figure] == row[figure] == mine[figure]
        assert mine["cross_entropy"] == pytest.approx(built_in["cross_entropy"], abs=1e-3)
        assert row["upper_joint"] != narrow["upper_joint"]

    asked = slug, "condition", "guess", "bet"
    with pytest.raises(pg.ApiError, match="has to be “people_add”"):
        client.contrast(*asked, model="mine", measure="upper")
    with pytest.raises(ValueError, match="fresh must be"):
        pg.benchmark(archive, learned, fresh=-1)


def test_people_add_to_a_model_that_knows_nothing_and_that_can_be_contrasted(sqlite_lab):
    lab, client = sqlite_lab, client_of(sqlite_lab)
    conditions = [{"name": "few", "deleted": 0.02}, {"name": "most", "deleted": 0.8}]
    slug = lab.study(pictures=[lab.upload(size=48)], conditions=conditions, trials_per_block=40)
    for _ in range(2):
        play(lab, slug)
    client.add_model(slug, "even", even)
    lab.work()
    few, most = client.model_cells(slug, "even")
    assert few["people_add"]["low"] > 0.5
    page = lab.page(f"/studies/{slug}/models")
    assert "People added something to “even”. People added nothing clear to “learned”." in page
    assert page.count("on the very trials") == 1
    found = client.contrast(slug, "condition", "few", "most", model="even")
    assert (found["a"], found["b"]) == (few["people_add"], most["people_add"])
    assert (found["difference"]["estimate"] < -0.5, found["planned"]) == (True, False)


def test_the_page_says_what_a_bound_with_a_hole_is_about(sqlite_lab):
    slug = sqlite_lab.study(conditions=[{"hole": 2}])
    play(sqlite_lab, slug)
    sqlite_lab.work()
    page = sqlite_lab.page(f"/studies/{slug}/models")
    assert "given only what is shown outside the 5" in page
    assert "erasure entropy" not in page


def test_bad_uploads_are_refused_and_store_nothing(lab, monkeypatch):
    slug = lab.study(blocks_per_participant=2, catch_trials=1)
    guest, outsider = play(lab, slug), play(lab, other := lab.study())
    path, id = f"/studies/{slug}/models", lab.post(f"/studies/{slug}/models", {"name": "a"})["id"]

    def sent(rows=((1,) * 16,), **fields):
        content = base64.b64encode(np.array(rows, "<f4").tobytes()).decode()
        return {"participant": guest.id, "trial": 2, "bits": 4, "probabilities": content} | fields

    for bad, words in [
        (sent(trial=1), "not scored trials of one block"),
        (sent(np.ones((2, 16)), trial=6), "not scored trials of one block"),
        (sent(trial=12), "no trial 12"),
        (sent(bits=3), "has 4 bits"),
        (sent([[1] * 15]), "16 probabilities"),
        (sent([[1] * 16, [np.nan] * 16]), f"NaN or infinity for trial 3 of participant {guest.id}"),
        (sent([[-1] * 16]), "negative"),
        (sent([[0] * 16]), "zero to every level"),
        (sent(probabilities="?"), "probabilities"),
    ]:
        reply = lab.request("POST", f"{path}/{id}/plays", json={"plays": [sent(trial=4), bad]})
        assert (reply.status_code, words in reply.text) == (422, True), reply.text
    assert stored(lab, ModelPlay, model_id=id) == 0

    plays = {"plays": [sent([[3e38] * 16]), sent(participant=outsider.id)]}
    for _ in range(2):
        assert lab.post(f"{path}/{id}/plays", plays) == {"unknown_participants": [outsider.id]}
    row = ranked(lab, slug)["a"]
    assert (row["trials"], row["cross_entropy"]["estimate"]) == (1, pytest.approx(4))
    overlapping = [sent(np.eye(16)[:3] + 1), sent(np.ones((4, 16)), trial=3)]
    lab.post(f"{path}/{id}/plays", {"plays": overlapping})
    with transaction(lab.engine) as session:
        kept = [(list(it.trials), it.rows[0, 1]) for it in uploads.plays_of(session, id)]
    assert kept == [([2], np.float32(3e38)), ([3, 4], 2), ([5, 6], 1)]
    elsewhere = f"/studies/{other}/models/{id}"
    assert lab.request("POST", f"{elsewhere}/plays", json=plays).status_code == 404
    assert lab.request("DELETE", elsewhere).status_code == 404

    monkeypatch.setattr(uploads, "MOST_MODELS", 2)
    names = ["a", "Median", "people", " ", "b", "c"]
    replies = [lab.request("POST", path, json={"name": name}) for name in names]
    assert [reply.status_code for reply in replies] == [409, 422, 422, 422, 201, 409]
    assert ranked(lab, slug)["b"]["upper"] is None
    assert "10 trials not played" in lab.page(f"/studies/{slug}/models")
