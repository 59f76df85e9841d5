"""A stored protocol opens, and means the same, after texts and defaults have changed."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pixelguess.games.condition import Condition
from pixelguess.studies import edition, protocol, texts
from pixelguess.studies.protocol import BEFORE_THEY_EXISTED, CONDITION_BEFORE, Protocol

SAMPLES = sorted(Path(__file__).parents[1].glob("releases/*/database.db"))


def test_a_study_opens_after_one_of_its_texts_is_renamed_and_another_is_dropped(lab, monkeypatch):
    slug = lab.study(texts={"not_found": "Nicht da", "bad_link": "Kaputt"})
    later = {key: text for key, text in texts.DEFAULTS.items() if key != "bad_link"}
    later["missing"] = later.pop("not_found")
    monkeypatch.setattr(texts, "DEFAULTS", later)
    monkeypatch.setitem(protocol.RENAMED_TEXTS, "not_found", "missing")
    edition.cache.clear()
    found = lab.get(f"/studies/{slug}")["texts"]
    assert (found.keys(), found["missing"]) == ({"missing", "consent"}, "Nicht da")
    assert len(lab.join(slug).finish()) == 5
    assert lab.request("GET", f"/studies/{slug}/archive.zip").is_success
    assert lab.request("PATCH", f"/studies/{slug}", json={"title": "New"}).is_success
    refused = lab.request("PATCH", f"/studies/{slug}", json={"texts": {"bad_link": "?"}})
    assert "no text named 'bad_link'" in refused.json()["detail"]


def test_a_field_that_has_gone_is_dropped_and_a_later_one_is_as_studies_then_were(monkeypatch):
    stored = Protocol(slug="s", title="t", pictures=[1]).model_dump(mode="json")
    stored["gone"] = stored["conditions"][0]["gone"] = stored.pop("onboarding")
    monkeypatch.setitem(BEFORE_THEY_EXISTED, "onboarding", False)
    assert Protocol.stored(stored).onboarding is False
    assert Protocol.stored(stored | {"onboarding": True}).onboarding is True


@pytest.mark.parametrize("route", ["/study-files", "/studies"])
def test_a_file_from_the_first_release_gives_the_task_that_it_had(lab, route):
    slug = lab.study()
    file = lab.get(f"/studies/{slug}/protocol.json") | {"slug": f"{slug}-old"}
    assert lab.post("/study-files", file)["closeup"] is True
    loaded = lab.post(route, {key: file[key] for key in file.keys() - BEFORE_THEY_EXISTED.keys()})
    assert (loaded["closeup"], loaded["debrief"]) == (False, "score")


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.parent.name)
def test_no_released_protocol_depends_on_a_present_default(sample):
    with closing(sqlite3.connect(f"file:{sample}?immutable=1", uri=True)) as database:
        stored = [json.loads(text) for [text] in database.execute("SELECT protocol FROM edition")]
    assert stored
    for fields in stored:
        assert Protocol.model_fields.keys() - fields.keys() <= BEFORE_THEY_EXISTED.keys()
        for each in fields["conditions"]:
            assert Condition.model_fields.keys() - each.keys() <= CONDITION_BEFORE.keys()
