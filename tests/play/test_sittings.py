"""A run in several sittings is one person's throughout."""

import time

import pytest

from tests.support.lab import API, bearer, checked


@pytest.fixture(scope="module")
def pictures(lab):
    return [lab.upload(size=32) for _ in range(4)]


def sittings(lab, pictures, **protocol):
    design = {"sessions": 2, "trials_per_block": 2, "conditions": [{"deleted": 0.1}]}
    return lab.study(pictures=pictures, **design | protocol)


def test_joining_again_gives_the_next_sitting_on_other_pictures(lab, pictures):
    slug = sittings(lab, pictures, blocks_per_participant=2, catch_trials=1)
    first = lab.join(slug, external_id="ann")
    assert len(first.finish()) == 5
    rest = first.state
    assert (rest["exit"]["reason"], rest["sittings_done"], rest["debrief"]) == ("sitting", 1, None)
    assert first.reload() == rest
    assert lab.get(f"/studies/{slug}/progress")["stages"]["between_sittings"] == 1

    too_soon = first.send(6, 1, 0)
    assert (too_soon.status_code, "sitting is over" in too_soon.text) == (409, True)
    assert lab.join(slug, external_id="ann", next_sitting=False).state == rest

    lab.post(f"/studies/{slug}/close")
    second = lab.join(slug, external_id="ANN")
    assert (second.id, second.trial["number"], len(second.finish())) == (first.id, 6, 4)
    assert second.state["exit"]["reason"] == "finished"
    assert "sittings_done" not in second.state
    assert lab.join(slug, external_id="ann").state == second.state
    assert first.reload()["debrief"]["trials"] == 8

    trials = [row for row in lab.table(slug, "trials") if row["catch"] == "FALSE"]
    assert [row["sitting"] for row in trials] == list("11112222")
    assert sorted(int(row["picture"]) for row in trials[::2]) == pictures
    assert lab.results(slug)["participants"] == 1


def test_a_token_starts_the_next_sitting_and_asking_twice_skips_nothing(lab, pictures):
    guest = lab.join(sittings(lab, pictures, sessions=3))
    for done in (1, 2):
        guest.finish()
        assert guest.state["sittings_done"] == done
        for _ in range(2):
            state = checked(lab.http.post(f"{API}/play/sittings", headers=bearer(guest.token)))
            assert state["trial"]["number"] == 2 * done + 1
        guest.reload()


def test_a_place_is_kept_from_the_end_of_the_first_sitting_until_an_exclusion(lab, pictures):
    slug = sittings(lab, pictures, max_participants=1)
    guest = lab.join(slug, external_id="ann")
    guest.finish()
    checked(lab.request("PATCH", f"/studies/{slug}", json={"abandon_minutes": 1e-5}))
    time.sleep(0.01)
    assert lab.apply(slug).json()["cause"] == "full"
    lab.join(slug, external_id="ann")
    time.sleep(0.01)
    assert lab.apply(slug).json()["cause"] == "full"
    decision = {"excluded": True, "reason": "never came back"}
    lab.request("PUT", f"/studies/{slug}/participants/{guest.id}/exclusion", json=decision)
    assert lab.apply(slug).status_code == 201


def test_each_sitting_has_its_own_code_and_each_point_is_paid_once(lab, pictures):
    slug = sittings(lab, pictures, sessions=3, recruiter={"kind": "prolific"}, bonus_per_point=1)
    exits, paid = [], 0
    for stage in ("abandoned", "abandoned", "finished"):
        guest = lab.join(slug, external_id="ann")
        while guest.state["state"] == "playing":
            x, y = guest.trial["x"], guest.trial["y"]
            levels = min(map(lab.levels, pictures), key=lambda each: (each != guest.tile).sum())
            assert guest.guess(levels[y, x])
        exits.append(guest.state["exit"])
        [batch] = lab.post(f"/studies/{slug}/batches", {"stage": stage})["batches"]
        paid += float(batch["total"])
    assert paid == 6
    assert len({exit["code"] for exit in exits}) == 3
    assert all(exit["link"].endswith(f"cc={exit['code']}") for exit in exits)
    assert (
        exits[-1]["code"] == lab.get(f"/studies/{slug}")["recruiter"]["exits"]["finished"]["code"]
    )


def test_sona_is_credited_only_after_the_last_sitting(lab, pictures):
    link = "https://school.example/credit?survey_code=XXXX"
    slug = sittings(
        lab, pictures, recruiter={"kind": "sona", "exits": {"finished": {"link": link}}}
    )
    (guest := lab.join(slug, external_id="77")).finish()
    assert guest.state["exit"] == {"reason": "sitting", "code": None, "link": None}
    (guest := lab.join(slug, external_id="77")).finish()
    assert guest.state["exit"]["link"].endswith("survey_code=77")


@pytest.mark.parametrize(
    ("design", "words"),
    [
        ({"sessions": 5}, "5 blocks over 5 sittings need 5 different pictures"),
        ({"sessions": 50, "blocks_per_participant": 3}, "blocks times sittings may be at most 100"),
    ],
)
def test_a_design_with_too_many_sittings_is_refused(lab, pictures, design, words):
    study = {"slug": "many-sittings", "title": "Many", "pictures": pictures, "trials_per_block": 1}
    reply = lab.request("POST", "/studies", json=study | design)
    assert (reply.status_code, words in reply.text) == (422, True), reply.text
