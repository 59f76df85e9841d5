"""An edit changes only what it names, and leaves a trace."""

import io
import json
import re
import zipfile

from pixelguess.database.engine import transaction
from pixelguess.studies import deleting, lifecycle
from tests.support.lab import bearer, checked


def edit(lab, slug, query="", **patch):
    return lab.request("PATCH", f"/studies/{slug}{query}", json=patch)


def amended(lab):
    """A study that 2, 1 and 3 people joined before, between and after two changes."""
    slug = lab.draft(stop_at_margin=0.3)
    edit(lab, slug, stop_at_margin=0.2)
    lab.post(f"/studies/{slug}/open")
    for patch in [
        {},
        {"published": True, "recruiter": {"exits": {"finished": {"code": "SECRET1"}}}},
        {"bonus_per_point": 0.02, "texts": {"ready": "Be quick"}},
        {"stop_at_margin": 0.1},
        {"stop_at_margin": 0.1},
        {"recruiter": {"exits": {"full": {"link": "https://example.org/SECRET2"}}}},
    ]:
        checked(edit(lab, slug, **patch))
        lab.join(slug)
    return slug


def test_each_edit_is_logged_and_archived_without_codes_or_links(lab):
    slug = amended(lab)
    log = lab.get(f"/studies/{slug}/events")["items"]
    edits = [event["subject"] for event in reversed(log) if event["action"] == "edited"]
    assert len(edits) == 5
    assert "edition 4: the bonus per point from 0 to 0.02 and the “ready” text" in edits[2]
    archive = zipfile.ZipFile(
        io.BytesIO(lab.request("GET", f"/studies/{slug}/archive.zip").content)
    )
    editions = json.loads(archive.read("editions.json"))
    assert [each["participants"] for each in editions] == [0, 1, 1, 1, 2, 1]
    assert [each["after_opening"] for each in editions] == [False] * 2 + [True] * 4
    assert [each["protocol"]["bonus_per_point"] for each in editions] == [0] * 3 + [0.02] * 3
    assert "SECRET" not in str(log) + str([archive.read(name) for name in archive.namelist()])


def test_changes_after_opening_are_told_apart_from_the_plan(lab):
    slug = amended(lab)
    text = lab.get(f"/studies/{slug}/report")["methods"]
    assert "lay within ±0.2 bit" in text
    assert "A bonus was offered" not in text
    assert re.findall(r"(\d) participants? joined", text) == ["2", "1", "3"]
    assert "(edition 5) we changed the stopping rule’s margin in bits from 0.2 to 0.1;" in text
    unchanged = lab.study()
    edit(lab, unchanged, published=True)
    assert "changed" not in lab.get(f"/studies/{unchanged}/report")["methods"]


def test_opening_pausing_closing_and_cloning_are_logged_once(lab):
    slug = lab.study()
    for step in ("open", "pause", "pause", "open", "close"):
        lab.post(f"/studies/{slug}/{step}")
    lab.post(f"/studies/{slug}/clone", {"slug": f"{slug}-2"})
    log = [event["action"] for event in lab.get(f"/studies/{slug}/events")["items"]]
    assert log[::-1] == ["opened", "paused", "opened", "closed", "cloned"]


def test_a_patch_is_merged_and_null_restores_a_default(lab):
    texts = {"consent": "Approved", "ready": "Los"}
    slug = lab.study(recruiter={"kind": "prolific"}, texts=texts, max_participants=5)
    expected = lab.get(f"/studies/{slug}")
    expected["recruiter"]["exits"]["full"]["code"] = "FULL"
    expected |= {"texts": {"consent": "Approved", "continue": "Weiter"}, "max_participants": None}
    patch = {
        "texts": {"continue": "Weiter", "ready": None},
        "recruiter": {"exits": {"full": {"code": "FULL"}}},
        "max_participants": None,
    }
    headers = {"Content-Type": "application/merge-patch+json"}
    reply = lab.request("PATCH", f"/studies/{slug}", content=json.dumps(patch), headers=headers)
    assert reply.json() == expected | {"edition": 2}


def test_an_edit_from_an_older_edition_is_refused_only_where_it_clashes(lab):
    slug = lab.study()
    edit(lab, slug, texts={"consent": "Approved"}, max_participants=5)
    assert edit(lab, slug, "?edition=1", title="New", max_participants=5).is_success
    clash = edit(lab, slug, "?edition=1", language="de", max_participants=6)
    assert (clash.status_code, list(clash.json()["fields"])) == (412, ["max_participants"])
    study = lab.get(f"/studies/{slug}")
    assert (study["texts"]["consent"], study["title"], study["language"]) == (
        "Approved",
        "New",
        "en",
    )


def test_a_bonus_on_an_open_link_is_refused_in_the_editor_unless_it_was_there_already(lab):
    refused = edit(lab, lab.study(), "?strict=true", bonus_per_point=0.01)
    assert "could not be paid" in refused.json()["fields"]["bonus_per_point"]
    slug = lab.study(bonus_per_point=0.01)
    assert edit(lab, slug, "?strict=true", max_participants=3).is_success
    protocol = lab.post("/study-files", lab.get(f"/studies/{slug}/protocol.json"))
    assert lab.post(f"/design-checks?strict=true&replacing={slug}", protocol)
    stranger = lab.colleague().request("POST", f"/design-checks?replacing={slug}", json=protocol)
    assert stranger.status_code == 404


def test_refusals_have_plain_words_for_each_field_as_well_as_a_detail(lab):
    protocol = {"slug": "A b", "pictures": [1], "conditions": [{}, {"deleted": 0, "panel": 1.5}]}
    refusal = lab.request("POST", "/studies", json=protocol).json()
    assert "conditions.1.deleted: should be greater than 0" in refusal["detail"]
    assert refusal["fields"] == {
        "slug": "must be up to 63 of a-z, 0-9, - and _",
        "title": "must be filled in",
        "conditions.1.deleted": "must be more than 0",
        "conditions.1.panel": "must be a whole number",
    }


def test_a_study_that_is_deleted_while_its_page_is_made_is_not_found(lab, monkeypatch):
    slug, find = lab.draft(), lifecycle.find

    def found_and_then_deleted(session, slug):
        monkeypatch.undo()
        study = find(session, slug)
        with transaction(lab.engine) as other:
            lifecycle.remove(other, study)
        deleting.wipe(lab.engine, study.id)
        return study

    monkeypatch.setattr(lifecycle, "find", found_and_then_deleted)
    assert lab.http.get(f"/studies/{slug}", headers=bearer(lab.token)).status_code == 404
