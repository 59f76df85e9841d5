"""What the server knows of someone who comes back, and of a browser that has been used before."""

import pytest
from sqlalchemy import event

from pixelguess.play import visits
from pixelguess.play.links import Link
from pixelguess.play.routes import LARGEST_BODY
from pixelguess.studies.texts import Texts
from tests.play.test_enrolment import at_once, everything_stored
from tests.play.test_links import config_of
from tests.support.lab import API, bearer

PROLIFIC = {"kind": "prolific"}


def standing(lab, slug, id):
    return config_of(lab.http.get(f"/s/{slug}", params={"PROLIFIC_PID": id}))["standing"]


def leave(lab, slug, id, exit):
    return lab.http.post(f"{API}/studies/{slug}/departures", json={"exit": exit, "external_id": id})


def test_the_page_and_a_refusal_give_the_same_cause(lab):
    def told(id):
        return standing(lab, slug, id), lab.apply(slug, external_id=id).json().get("cause")

    slug = lab.study(recruiter=PROLIFIC, max_participants=1)
    lab.http.post(lab.join(slug, external_id="Leaver").withdrawal_link)
    leave(lab, slug, "Decliner", "no_consent")
    assert told("first") == (None, None)
    for action, cause in [("open", "full"), ("pause", "paused"), ("close", "closed")]:
        lab.post(f"/studies/{slug}/{action}")
        assert told("late") == (cause, cause)
        assert told("FIRST") == ("joined", None)
        assert told("leaver") == ("withdrew", "withdrew")
        assert told("decliner") == ("left", "left")


def test_an_id_gets_one_code_and_only_its_hash_is_kept(lab):
    slug = lab.study(recruiter=PROLIFIC)
    exits = lab.get(f"/studies/{slug}")["recruiter"]["exits"]
    lab.work()
    codes = [leave(lab, slug, "d3cliner", it).json()["code"] for it in ("device", "no_consent")]
    assert codes == [exits["device"]["code"]] * 2
    assert "d3cliner" not in repr(everything_stored(lab))
    assert lab.get(f"/studies/{slug}/results")["up_to_date"]
    assert leave(lab, slug, "someone", "finished").status_code == 422

    guest = lab.join(slug, external_id="player")
    assert leave(lab, slug, "PLAYER", "device").json()["cause"] == "joined"
    lab.request("DELETE", f"/studies/{slug}/participants/{guest.id}")
    assert guest.send(1, 1, 0).status_code == 401
    assert leave(lab, slug, "player", "device").json()["cause"] == "withdrew"
    assert lab.get(f"/studies/{slug}/progress")["withdrawn"] == 1


def test_an_id_cannot_join_and_leave_at_the_same_moment(lab):
    def act(n):
        id = f"p{n // 2}"
        return (
            leave(lab, slug, id, "full") if n % 2 else lab.apply(slug, external_id=id)
        ).is_success

    slug = lab.study(recruiter=PROLIFIC)
    done = at_once(24, act)
    assert [joined + left for joined, left in zip(done[::2], done[1::2], strict=True)] == [1] * 12


def test_a_crowds_pages_take_as_many_queries_as_one_visitors(lab):
    def queries(count):
        def note(*_):
            made.append(1)

        made, links = [], [Link(slug, f"PROLIFIC_PID=p{n}") for n in range(count)]
        event.listen(lab.engine, "before_cursor_execute", note)
        visits.look_up(lab.engine, links)
        event.remove(lab.engine, "before_cursor_execute", note)
        return len(made)

    slug = lab.study(recruiter=PROLIFIC, max_participants=5)
    queries(1)
    assert queries(300) == queries(1) > 0


@pytest.mark.parametrize("onboarding", [False, True])
def test_a_browser_is_kept_from_scenes_that_it_had_in_another_study(lab, onboarding):
    def scenes(slug, seen):
        guest = lab.join(slug, seen=[] if onboarding else seen)
        if onboarding:
            guest.check()
            check = {"check": "comprehension", "attempt": 1, "passed": True, "seen": seen}
            lab.http.post(f"{API}/play/checks", json=check, headers=bearer(guest.token))
        return guest.reload()["tile"]["scenes"]

    first, other = lab.upload(size=32), lab.upload(size=32)
    version = lab.post(f"/pictures/{first}/versions", {"size": 32, "bits": 3})["id"]
    seen = scenes(lab.study(pictures=[first], onboarding=onboarding), [])
    slug = lab.study(pictures=[first, version, other], onboarding=onboarding)
    [unseen] = {mark for _ in range(3) for mark in scenes(slug, seen)}
    scenes(slug, [*seen, unseen])
    people = lab.table(slug, "participants")
    assert [one["flags"] for one in people] == ["", "", "", "met a scene again"]
    assert {one["excluded"] for one in people} == {"FALSE"}
    cells = lab.get(f"/studies/{slug}/progress")["cells"]
    assert {cell["picture"]: cell["usable_blocks"] for cell in cells}[other] == 3
    assert unseen not in repr(everything_stored(lab))


def test_at_home_a_scene_met_again_does_not_count_unless_a_researcher_says_so(lab):
    slug = lab.study(recruiter=PROLIFIC)
    seen = lab.join(slug, external_id="one").state["tile"]["scenes"]
    (again := lab.join(slug, external_id="two", seen=seen)).finish()
    assert lab.get(f"/studies/{slug}/progress")["exclusions"] == {"met a scene again": 1}
    assert lab.results(slug)["cells"][0]["trials"] == 0
    lab.request("DELETE", f"/studies/{slug}/participants/{again.id}/exclusion")
    assert lab.results(slug)["cells"][0]["trials"] == 5


def test_a_browsers_whole_memory_fits_in_a_request(lab):
    most = {"seen": [f"{n:012x}" for n in range(200)], "external_id": "字" * 128}
    reply = lab.apply(lab.study(), join_key="k" * 64, shared_browser=True, **most)
    assert reply.status_code == 201
    assert 3500 < len(reply.request.content) < LARGEST_BODY


def test_a_study_that_reworded_full_says_that_when_paused_or_closed():
    texts = Texts("de", {"full": "Keine Teilnahme", "closed": "Beendet"}, {})
    assert (texts.text("paused"), texts.text("closed")) == ("Keine Teilnahme", "Beendet")
