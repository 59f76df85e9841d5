import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text
from sqlmodel import SQLModel

from tests.support import eventually
from tests.support.disk import found_in
from tests.support.lab import API, bearer


def at_once(count, action):
    with ThreadPoolExecutor(min(count, 100)) as pool:
        return list(pool.map(action, range(count)))


def usable(lab, slug):
    return [cell["usable_blocks"] for cell in lab.get(f"/studies/{slug}/progress")["cells"]]


def consented(lab, slug):
    return lab.get(f"/studies/{slug}/progress")["consented"]


def everything_stored(lab):
    with lab.engine.connect() as connection:
        tables = [
            t for t in SQLModel.metadata.sorted_tables if t.name not in ("original", "picture")
        ]
        return {table.name: connection.execute(table.select()).all() for table in tables}


@pytest.mark.parametrize("consent", [False, "true", None])
def test_nothing_is_stored_without_consent(lab, consent):
    slug = lab.study()
    assert lab.apply(slug, consent=consent).status_code == 422
    assert consented(lab, slug) == 0


def test_a_mail_scanner_takes_no_place(lab):
    slug = lab.study(max_participants=1, recruiter={"kind": "prolific"})
    before = everything_stored(lab)
    for _ in range(50):
        assert lab.http.get(f"/s/{slug}?PROLIFIC_PID=abc123").status_code == 200
    assert everything_stored(lab) == before


def test_a_refused_arrival_leaves_the_results_up_to_date(lab):
    slug = lab.study(max_participants=1)
    lab.join(slug)
    lab.work()
    assert lab.apply(slug).status_code == 409
    assert lab.get(f"/studies/{slug}/results")["up_to_date"]


def test_someone_who_came_back_by_id_can_retry_their_last_guess(lab):
    picture = lab.upload()
    slug = lab.study(pictures=[picture], trials_per_block=1)
    back = [lab.join(slug, external_id="twice") for _ in range(2)][1]
    truth = int(lab.levels(picture)[back.trial["y"], back.trial["x"]])
    first, again = (back.send(1, 1, truth).json() for _ in range(2))
    assert first == again
    assert first["next"]["exit"]["code"]


def test_only_an_open_study_takes_newcomers_but_anyone_can_finish(lab):
    slug = lab.draft()
    assert lab.apply(slug).status_code == 409
    lab.post(f"/studies/{slug}/open")
    guest = lab.join(slug, external_id="early")
    for action in ("pause", "close"):
        lab.post(f"/studies/{slug}/{action}")
        assert lab.apply(slug).status_code == 409
    assert lab.join(slug, external_id="early").id == guest.id
    assert len(guest.finish()) == 5
    assert lab.apply("no-such-study").status_code == 404


def test_consent_is_versioned(lab):
    slug = lab.study(texts={"consent": "Old words"})
    first = lab.join(slug)
    old = lab.get(f"/studies/{slug}/participants/{first.id}")["consent_version"]
    lab.request("PATCH", f"/studies/{slug}", json={"texts": {"consent": "New words"}})
    assert lab.apply(slug, consent_version=old).status_code == 412
    second = lab.join(slug)
    assert lab.get(f"/studies/{slug}/participants/{second.id}")["consent_version"] != old
    assert len(first.finish()) == 5


def test_one_recruiter_id_starting_20_times_at_once_is_one_participant(lab):
    slug = lab.study()
    guests = at_once(20, lambda _: lab.join(slug, external_id="5f3c"))
    assert len({guest.id for guest in guests}) == consented(lab, slug) == 1
    assert sum(guest.withdrawal_link is not None for guest in guests) == 1


def test_a_join_whose_reply_was_lost_can_be_sent_again(lab):
    slug = lab.study()
    first, again = (lab.apply(slug, join_key="k" * 20).json() for _ in range(2))
    assert first == again
    assert consented(lab, slug) == 1


def test_a_guessed_id_gives_the_code_but_no_data_or_erasure(lab):
    link = "https://lab.sona-systems.com/webstudy_credit.aspx?experiment_id=1&survey_code=XXXX"
    slug = lab.study(recruiter={"kind": "sona", "exits": {"finished": {"link": link}}})
    owner = lab.join(slug, external_id="0042")
    owner.finish()
    stranger = lab.join(slug, external_id="0042")
    assert stranger.state == owner.state | {"debrief": None}
    assert owner.state["debrief"]["trials"] == 5
    assert owner.state["exit"]["link"] == link.replace("XXXX", "0042")
    assert stranger.withdrawal_link is None
    for trial in (1, 4):
        replies = [stranger.send(trial, 1, level) for level in range(16)]
        assert len({(reply.status_code, reply.text) for reply in replies}) == 1
    for token in (stranger.token, owner.token):
        assert lab.http.delete(f"{API}/play", headers=bearer(token)).status_code == 401


@pytest.mark.parametrize(
    "bad", ["{{%PROLIFIC_PID%}}", "%SURVEY_CODE%", "PROLIFIC_PID", "", "=1+1", "a\0b", "a,b", None]
)
def test_an_id_that_is_not_one_is_refused_in_plain_words(lab, bad):
    slug = lab.study(recruiter={"kind": "prolific"})
    reply = lab.apply(slug, external_id=bad)
    assert reply.status_code == 422
    assert "id" in reply.json()["detail"]
    query = {} if bad is None else {"PROLIFIC_PID": bad}
    assert lab.http.get(f"/s/{slug}", params=query).status_code == 400
    assert consented(lab, slug) == 0


def test_prolific_has_its_own_parameter_and_a_code_for_each_exit(lab):
    study = lab.get(f"/studies/{lab.study(recruiter={'kind': 'prolific'})}")
    assert study["link"].endswith(f"/s/{study['slug']}" + "?PROLIFIC_PID={{%PROLIFIC_PID%}}")
    codes = {name: way["code"] for name, way in study["recruiter"]["exits"].items()}
    assert len(set(codes.values())) == 6
    page = lab.http.get(f"/s/{study['slug']}", params={"PROLIFIC_PID": "someone"}).text
    assert {name for name, code in codes.items() if code not in page} == set(codes) - {"fault"}
    guest = lab.join(study["slug"], external_id="someone")
    guest.finish()
    prolific = f"https://app.prolific.com/submissions/complete?cc={codes['finished']}"
    assert guest.state["exit"]["link"] == prolific


def test_300_arrivals_from_one_address_fill_the_quota_exactly_and_evenly(lab):
    slug = lab.study(pictures=[lab.upload() for _ in range(4)], max_participants=280)
    replies = at_once(300, lambda n: lab.apply(slug, external_id=f"p{n}"))
    assert sorted(reply.status_code for reply in replies) == [201] * 280 + [409] * 20
    assert usable(lab, slug) == [70] * 4


def test_arrivals_from_one_address_have_a_limit(new_lab):
    with new_lab(enrolments_per_minute=3) as lab:
        slug = lab.study()
        replies = [lab.apply(slug) for _ in range(4)]
    assert [reply.status_code for reply in replies] == [201, 201, 201, 429]
    assert replies[-1].headers["retry-after"]


def test_abandoned_and_excluded_places_reopen_and_a_late_returner_can_finish(lab):
    slug = lab.study(pictures=[lab.upload(), lab.upload()], max_participants=12)
    guests = [lab.join(slug) for _ in range(12)]
    assert lab.apply(slug).status_code == 409
    query = "SELECT cell_id FROM block WHERE participant_id = :id"
    with lab.engine.connect() as connection:
        guests.sort(key=lambda guest: connection.scalar(text(query), {"id": guest.id}))
    late, never_began, excluded, slow = guests[:4]
    for guest in (excluded, *guests[4:]):
        guest.finish()
    late.solve()
    with lab.engine.begin() as connection:
        for guest in guests:
            long_ago = {"then": time.time() - 3600, "id": guest.id}
            for table, column, key in (
                ("participant", "seen_at", "id"),
                ("guess", "stored_at", "participant_id"),
            ):
                update = f"UPDATE {table} SET {column} = :then WHERE {key} = :id"
                connection.execute(text(update), long_ago)
    slow.solve()
    exclusion = {"excluded": True, "reason": "asked to be left out"}
    lab.request("PUT", f"/studies/{slug}/participants/{excluded.id}/exclusion", json=exclusion)
    assert usable(lab, slug) == [3, 6]
    assert [lab.apply(slug).status_code for _ in range(4)] == [201, 201, 201, 409]
    assert usable(lab, slug) == [6, 6]
    assert (len(late.finish()), len(never_began.finish())) == (4, 5)


def test_previews_and_simulated_participants_change_neither_balance_nor_results(lab):
    slug = lab.study(pictures=[lab.upload(), lab.upload()], max_participants=1)
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 3})
    preview = lab.post(f"/studies/{slug}/previews")["link"]
    assert lab.http.get(preview).status_code == 200
    assert len(lab.guest(preview.split("=")[1]).finish()) == 5
    exclusion = f"/studies/{slug}/participants/{preview.split('=')[1].split('.')[0]}/exclusion"
    assert lab.request("DELETE", exclusion).status_code == 409
    assert usable(lab, slug) == [0, 0]
    assert [cell["with_excluded"]["trials"] for cell in lab.results(slug)["cells"]] == [0, 0]
    simulated = lab.results(slug, simulated=True)
    assert sorted(cell["trials"] for cell in simulated["cells"]) == [5, 10]
    assert lab.apply(slug).status_code == 201
    lab.request("DELETE", f"/studies/{slug}/simulated")
    assert [cell["trials"] for cell in lab.results(slug, simulated=True)["cells"]] == [0, 0]
    assert consented(lab, slug) == 1


def test_a_draft_is_seen_only_through_its_own_preview(lab):
    slug, other = lab.draft(), lab.draft()
    token = lab.post(f"/studies/{other}/previews")["link"].split("=")[1]
    assert lab.http.get(f"/s/{slug}").status_code == 404
    assert lab.http.get(f"/s/{slug}?preview={token}").status_code == 404
    assert lab.http.get(f"/s/{other}?preview={token}").status_code == 200


@pytest.mark.parametrize(
    ("tries", "outcome"),
    [
        ([True, True], "playing"),
        ([False, True, False, True], "playing"),
        ([False, False], "device"),
        ([True, False, False], "practice"),
    ],
)
def test_each_check_has_two_tries(lab, tries, outcome):
    slug = lab.study(onboarding=True)
    guest = lab.join(slug)
    assert guest.send(1, 1, 0).status_code == 409
    for passed in tries:
        before = guest.state
        after = guest.check(passed)
        guest._state = before
        assert guest.check(not passed) == after
    assert (guest.state.get("exit", {}).get("reason") or guest.state["state"]) == outcome
    assert lab.get(f"/studies/{slug}/progress")["stages"][outcome] == 1
    assert usable(lab, slug) == [outcome == "playing"]


def test_exits_before_enrolment_are_only_counted(lab):
    slug = lab.study()
    for name in ("no_consent", "full", "full", "closed"):
        assert lab.http.post(f"{API}/studies/{slug}/exits/{name}").status_code == 204
    progress = lab.get(f"/studies/{slug}/progress")
    counts = {"no_consent": 1, "device": 0, "full": 2, "paused": 0, "closed": 1, "fault": 0}
    counts |= {"took_part": 0}
    assert progress["page_exits"] == counts
    assert progress["consented"] == 0


@pytest.mark.parametrize("solved", [2, 5])
def test_withdrawal_deletes_the_run_and_results_follow(lab, solved):
    slug = lab.study()
    lab.join(slug).finish()
    without = lab.results(slug)["cells"]
    leaver = lab.join(slug, external_id=f"leaver-{slug}")
    for _ in range(solved):
        leaver.solve()
    assert lab.results(slug)["cells"][0]["trials"] == 5 + min(solved + 1, 5)
    assert lab.http.get(leaver.withdrawal_link).status_code == 200
    assert consented(lab, slug) == 2
    assert lab.http.post(leaver.withdrawal_link).status_code == 200
    assert lab.results(slug)["cells"] == without
    stored = everything_stored(lab)
    assert f"leaver-{slug}" not in repr(stored)
    eventually(lambda: not found_in(lab.http.app.state.settings.data_dir, f"leaver-{slug}"))
    assert leaver.id not in [row.id for row in stored["participant"]] + [
        row._mapping.get("participant_id") for rows in stored.values() for row in rows
    ]
    assert leaver.send(1, 1, 0).status_code == 401
    assert lab.http.get(leaver.withdrawal_link).status_code == 404
    assert lab.get(f"/studies/{slug}/progress")["withdrawn"] == 1
    assert "withdrew" in lab.apply(slug, external_id=f"leaver-{slug}").json()["detail"]
    assert lab.join(slug).id > leaver.id
