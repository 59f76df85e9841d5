"""A main study turns away its pilot's people, and a closed study can be reopened."""

import io
import json
import re
import zipfile

import pytest
from sqlalchemy import event

from tests.support.lab import API, bearer, checked

PROLIFIC = {"recruiter": {"kind": "prolific"}}


@pytest.fixture
def pictures(lab):
    return [lab.upload(size=32)]


def cause(reply):
    return reply.status_code, reply.json().get("cause")


def config(lab, slug, id):
    page = lab.http.get(f"/s/{slug}", params={"PROLIFIC_PID": id}).text
    return json.loads(re.search('id="config">(.*?)</script>', page)[1])


def withdraw(lab, guest):
    token = guest.withdrawal_link.rsplit("/", 1)[1]
    checked(lab.http.delete(f"{API}/play", headers=bearer(token)))


def test_whoever_joined_an_excluded_study_is_turned_away_and_nobody_else(lab, pictures):
    pilot, second, other = (lab.study(pictures=pictures, **PROLIFIC) for _ in range(3))
    lab.join(pilot, external_id="Finished").finish()
    lab.join(second, external_id="began")
    withdraw(lab, lab.join(second, external_id="Withdrew"))
    lab.join(other, external_id="elsewhere")
    declined = {"exit": "no_consent", "external_id": "declined"}
    checked(lab.http.post(f"{API}/studies/{second}/departures", json=declined))
    main = lab.study(pictures=pictures, exclude_studies=[pilot, second], **PROLIFIC)

    for id in ("Finished", "fINISHED", "began", "Withdrew", "withdrew"):
        assert cause(lab.apply(main, external_id=id)) == (409, "took_part")
        assert config(lab, main, id)["standing"] == "took_part"
    for id in ("elsewhere", "declined", "new"):
        assert config(lab, main, id)["standing"] is None
        lab.join(main, external_id=id)
    assert lab.get(f"/studies/{main}/progress")["consented"] == 3
    # Having joined the main study first, they keep their run.
    lab.join(pilot, external_id="new")
    assert lab.apply(main, external_id="new").status_code == 201
    methods = lab.get(f"/studies/{main}/report")["methods"]
    assert f"taken part in our study “{pilot}” or “{second}”" in methods


def test_only_a_studys_owner_can_exclude_it_and_others_learn_nothing(lab, pictures):
    pilot, colleague = lab.study(pictures=pictures), lab.colleague(name := "co-" + lab.draft())
    own = colleague.draft(pictures=[colleague.upload(size=32)])

    def refusal(slug):
        reply = colleague.request("PATCH", f"/studies/{own}", json={"exclude_studies": [slug]})
        return reply.status_code, reply.text.replace(slug, "SLUG")

    assert refusal(pilot) == refusal("no-such-study")
    lab.request("PUT", f"/studies/{pilot}/members/{name}", json={"role": "viewer"})
    assert refusal(pilot) == refusal("no-such-study")
    assert "You own no study" in refusal(pilot)[1]
    assert "its own participants" in refusal(own)[1]
    assert pilot not in colleague.page(f"/studies/{own}/edit")

    # What another owner added stays through an edit, but does not pass to a clone.
    checked(lab.request("PATCH", f"/studies/{own}", json={"exclude_studies": [pilot]}))
    edited = checked(colleague.request("PATCH", f"/studies/{own}", json={"title": "New"}))
    assert edited["exclude_studies"] == [pilot]
    assert colleague.post(f"/studies/{own}/clone", {"slug": f"{own}-2"})["exclude_studies"] == []


def test_a_clone_can_exclude_its_source_and_what_that_excludes(lab, pictures):
    pilot = lab.study(pictures=pictures)
    assert lab.post(f"/studies/{pilot}/clone", {"slug": f"{pilot}-0"})["exclude_studies"] == []
    lab.post(f"/studies/{pilot}/clone", {"slug": f"{pilot}-1", "exclude_source": True})
    third = lab.post(f"/studies/{pilot}-1/clone", {"slug": f"{pilot}-2", "exclude_source": True})
    assert third["exclude_studies"] == [pilot, f"{pilot}-1"]


def test_an_exclusion_follows_a_new_name_and_never_passes_to_the_names_next_holder(lab, pictures):
    first = lab.draft(pictures=pictures)
    main, pilot = lab.study(pictures=pictures, exclude_studies=[first]), f"{first}-renamed"
    checked(lab.request("PATCH", f"/studies/{first}", json={"slug": pilot}))
    lab.post(f"/studies/{pilot}/open")
    lab.join(pilot, external_id="a")
    assert cause(lab.apply(main, external_id="a")) == (409, "took_part")

    lab.post(f"/studies/{pilot}/close")
    assert "no longer be turned away from 1 study" in lab.page(f"/studies/{pilot}")
    checked(lab.request("DELETE", f"/studies/{pilot}"))
    lab.join(lab.study(slug=pilot, pictures=pictures), external_id="b")
    lab.join(main, external_id="b")
    latest = lab.get(f"/studies/{main}/events")["items"][0]
    assert latest["subject"] == f"edition 3: the excluded studies from {pilot} to none"


def test_an_arrival_looks_up_earlier_studies_only_by_index(sqlite_lab):
    lab, statements = sqlite_lab, []
    pilot = lab.study()
    withdraw(lab, lab.join(pilot, external_id="gone"))
    main = lab.study(exclude_studies=[pilot])

    def note(connection, cursor, statement, parameters, *_):
        if re.search(r"(?s)^SELECT.*FROM (recruit|departure|study)\b", statement):
            statements.append((statement, parameters))

    event.listen(lab.engine, "before_cursor_execute", note)
    assert cause(lab.apply(main, external_id="gone")) == (409, "took_part")
    event.remove(lab.engine, "before_cursor_execute", note)
    with lab.engine.connect() as db:
        plans = [db.exec_driver_sql(f"EXPLAIN QUERY PLAN {s}", p).all() for s, p in statements]
    steps = [step[-1] for plan in plans for step in plan]
    assert sum("folded_id=?" in step for step in steps) == 2
    assert sum("digest=?" in step for step in steps) == 2
    assert [step for step in steps if step.startswith("SCAN")] == []


def test_a_reopening_is_in_the_log_the_methods_and_the_archive(lab, pictures):
    slug = lab.study(pictures=pictures, max_participants=3)
    lab.join(slug).finish()
    lab.post(f"/studies/{slug}/close")
    assert cause(lab.apply(slug)) == (409, "closed")
    assert "reopen" not in lab.get(f"/studies/{slug}/report")["methods"]
    assert [lab.post(f"/studies/{slug}/open")["status"] for _ in range(2)] == ["open", "open"]
    for _ in range(2):
        lab.join(slug).finish()
    assert cause(lab.apply(slug)) == (409, "full")
    checked(lab.request("PATCH", f"/studies/{slug}", json={"published": True}))

    log = [event["action"] for event in lab.get(f"/studies/{slug}/events")["items"]]
    assert log[::-1] == ["opened", "closed", "reopened", "edited"]
    assert lab.results(slug)["participants"] == 3
    methods = lab.get(f"/studies/{slug}/report")["methods"]
    assert re.search(r"1 participant joined\..*we reopened the study.*; 2 participants", methods)
    assert [row["edition"] for row in lab.table(slug, "participants")] == ["1", "2", "2"]
    archive = zipfile.ZipFile(
        io.BytesIO(lab.request("GET", f"/studies/{slug}/archive.zip").content)
    )
    editions = json.loads(archive.read("editions.json"))
    assert [edition["reopened"] for edition in editions] == [False, True, False]
