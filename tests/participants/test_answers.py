"""Answers, from the participant's request to tables, contrasts and the archive."""

import csv
import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Semaphore

import numpy as np
import pytest
from scipy.stats import ttest_ind

from pixelguess.app import CROWD_CONNECTIONS
from pixelguess.client import Client
from pixelguess.exports.recompute import recompute
from pixelguess.play import answers
from pixelguess.play.service import PlayService
from pixelguess.studies.questions import LONGEST_ANSWER
from tests.support import eventually
from tests.support.lab import API, bearer, checked

MARKUP = "=1+1<img src=x id=injected>\"',{{7*7}}"
HAND = {"name": "hand", "text": MARKUP, "kind": "choice", "choices": ["left", MARKUP]}
MOOD = {"name": "mood", "text": "Mood?", "kind": "scale", "least": -2, "most": 2}
QUESTIONS = ["age", HAND | {"required": True}, MOOD | {"least_label": MARKUP}, "comments"]
BY_HAND = {"by": "hand", "a": "left", "b": MARKUP}


def archive(lab, slug, **query):
    reply = lab.request("GET", f"/studies/{slug}/archive.zip", params=query)
    with zipfile.ZipFile(io.BytesIO(reply.content)) as files:
        return {name: files.read(name) for name in files.namelist()}


def test_answers_are_checked_kept_once_and_never_hold_up_a_guess_or_a_code(lab):
    slug = lab.study(questions=QUESTIONS, recruiter={"kind": "prolific"})
    guest = lab.join(slug, external_id="a" * 24)
    assert guest.unanswered() == ["age", "hand", "mood"]
    wrong = [("age", "0"), ("age", True), ("hand", None), ("hand", "both"), ("mood", 0.5), ("x", 1)]
    assert {guest.answer(*each).status_code for each in wrong} == {422}
    assert guest.answer("comments", "Too soon").status_code == 409
    assert checked(guest.answer("age", None)) == {"questions": ["hand", "mood"]}
    with ThreadPoolExecutor(3) as tabs:
        replies = tabs.map(guest.answer, ["age", "mood", "age"], ["३१", "−2", 31])
    assert [reply.status_code for reply in replies] == [200] * 3
    assert checked(guest.answer("age", 77)) == {"questions": ["hand"]}

    guest.finish()
    assert guest.state["exit"]["code"]
    assert guest.unanswered() == ["comments"]
    longest = "😀" * LONGEST_ANSWER
    assert guest.answer("comments", "x" * (LONGEST_ANSWER + 1)).json()["fields"] == {
        "answer": "An answer is a number, a text of up to 1,000 characters, or null."
    }
    body = json.dumps({"question": "comments", "answer": longest}).encode()
    headers = bearer(guest.token) | {"Content-Type": "application/json"}
    assert lab.http.post(f"{API}/play/answers", content=body, headers=headers).is_success
    stored = lab.get(f"/studies/{slug}/participants/{guest.id}")["answers"]
    assert stored == {"age": 31, "mood": -2, "comments": longest}

    secret = guest.withdrawal_link.rsplit("/", 1)[1]
    checked(lab.http.delete(f"{API}/play", headers=bearer(secret)))
    assert guest.answer("hand", "left").status_code == 401
    assert not any("😀".encode() in file for file in archive(lab, slug, free_text=True).values())
    frozen = lab.request("PATCH", f"/studies/{slug}", json={"questions": ["age"]})
    assert frozen.status_code == 409


def test_a_rush_of_answers_leaves_room_for_a_last_guess(sqlite_lab, monkeypatch):
    slug, rush = sqlite_lab.study(questions=["age"], trials_per_block=1), 2 * CROWD_CONNECTIONS
    answering, finishing = sqlite_lab.join(slug), sqlite_lab.join(slug)
    arrived, finished, store, answer = Semaphore(0), Event(), answers.store, PlayService.answer

    def slowly(*given):
        assert finished.wait(10), "the guess waited for the answers"
        return store(*given)

    monkeypatch.setattr(answers, "store", slowly)
    monkeypatch.setattr(PlayService, "answer", lambda *given: arrived.release() or answer(*given))
    with ThreadPoolExecutor(rush) as tabs:
        replies = tabs.map(answering.answer, ["age"] * rush, range(1, rush + 1))
        assert all(arrived.acquire(timeout=10) for _ in range(rush))
        finishing.finish()
        finished.set()
    assert [reply.status_code for reply in replies] == [200] * rush


def test_texts_stay_text_and_free_text_leaves_only_when_an_owner_asks(sqlite_lab):
    lab, comment = sqlite_lab, f"{MARKUP}\nI am Secret Person"
    slug = lab.study(questions=QUESTIONS, contrasts=[BY_HAND], published=True)
    guest = lab.join(slug)
    guest.finish()
    for each in {"hand": MARKUP, "mood": -1, "comments": comment}.items():
        checked(guest.answer(*each))
    lab.results(slug)
    [row] = lab.table(slug, "participants")
    assert list(row.items())[-4:] == [
        ("answer_age", ""),
        ("answer_hand", f"'{MARKUP}"),
        ("answer_mood", "-1"),
        ("answer_comments", f"'{comment}"),
    ]
    tabs = ["", "/edit", "/report", "/participants", f"/participants/{guest.id}"]
    for page in [f"/s/{slug}", *(f"/studies/{slug}{tab}" for tab in tabs)]:
        html = lab.page(page)
        assert "&lt;img src=x" in html, page
        assert "<img src=x" not in html, page

    assert "Your answers to any questions" in lab.page(f"/s/{slug}")  # in the consent form

    files = archive(lab, slug)
    assert not any(b"Secret Person" in file for file in files.values())
    meanings = dict(csv.reader(io.StringIO(files["data_dictionary.csv"].decode())))
    assert meanings["answer_hand"].startswith(f"The answer to “{MARKUP}”")
    assert "Secret" not in lab.http.get(f"{API}/published/{slug}").text
    assert any(b"Secret Person" in file for file in archive(lab, slug, free_text=True).values())
    viewer = lab.colleague("asks-for-text")
    lab.request("PUT", f"/studies/{slug}/members/asks-for-text", json={"role": "viewer"})
    assert viewer.request("GET", f"/studies/{slug}/archive.zip?free_text=true").status_code == 403
    assert "free_text" in lab.page(f"/studies/{slug}/exports")
    assert "free_text" not in viewer.page(f"/studies/{slug}/exports")
    methods = lab.get(f"/studies/{slug}/report")["methods"]
    assert "Before the task, participants were asked “How old are you, in years?” (a " in methods
    assert f"“Mood?” (-2 “{MARKUP}” to 2; optional). After the task, participants" in methods


def test_a_contrast_by_a_question_is_welchs_test_between_people(sqlite_lab, tmp_path):
    """With bets a bound is a plain mean, and on one picture only people are sampled."""
    lab, rng = sqlite_lab, np.random.default_rng(0)
    design = {"questions": ["age", HAND], "contrasts": [BY_HAND], "published": True}
    picture = lab.upload(size=32, bits=1)
    slug = lab.study(
        pictures=[picture],
        conditions=[{"game": "betting", "deleted": 0.1}],
        trials_per_block=6,
        **design,
    )
    truth, costs, guests = lab.levels(picture), [], []
    for stake in [*rng.integers(200, 4000, 8), *rng.integers(20, 1000, 8), 2048]:
        guests.append(guest := lab.join(slug))
        while guest.state["state"] == "playing":
            stakes = [int(stake), 4096 - int(stake)][
                :: 1 - 2 * int(truth[guest.trial["y"], guest.trial["x"]])
            ]
            guest.guess(np.argmax(stakes), stakes=stakes)
        costs.append(-np.log2(stake / 4096))
    assert "either group" in lab.results(slug)["contrasts"][0]["unanswered"]
    for at, guest in enumerate(guests[:16]):
        checked(guest.answer("hand", HAND["choices"][at // 8]))
        checked(guest.answer("age", 32 + at))

    [planned] = lab.results(slug)["contrasts"]
    welch = ttest_ind(costs[8:16], costs[:8], equal_var=False).confidence_interval()
    assert planned["a"]["estimate"] == pytest.approx(np.mean(costs[:8]), abs=1e-3)
    assert (planned["participants"], planned["between_people"]) == (16, True)
    found = planned["difference"]
    assert found["estimate"] == pytest.approx(np.mean(welch), abs=1e-3)
    # The jackknife takes 15/16 of the squares where Welch takes 7/8, and has other freedom.
    assert found["high"] - found["low"] == pytest.approx(np.ptp(welch), rel=0.06)

    by_age = {"by": "Age", "a": "<40", "b": "40+"}
    explored = lab.get(f"/studies/{slug}/contrast", **by_age)
    assert (explored["difference"], explored["planned"]) == (found, False)
    page = lab.page(f"/studies/{slug}?by=age&a=<40&b=40%2B")
    assert "articipants with age “40 or more” took" in page
    assert explored["people_in_general"]
    assert not lab.get(f"/studies/{slug}/contrast", **by_age | {"b": "44+"})["people_in_general"]
    public = f"{API}/published/{slug}/contrast"
    assert lab.http.get(public, params=BY_HAND).json()["difference"] == found
    assert lab.http.get(public, params=by_age).status_code == 422

    (path := tmp_path / "a.zip").write_bytes(
        lab.request("GET", f"/studies/{slug}/archive.zip").content
    )
    again = recompute(path)
    assert again.agrees
    assert again.summaries["person"].contrasts[0].difference.low == pytest.approx(found["low"])


def test_the_public_cannot_narrow_a_planned_range_down_to_one_person(sqlite_lab):
    planned = {"by": "age", "a": "18-39", "b": "40+"}
    slug = sqlite_lab.study(questions=["age", "comments"], contrasts=[planned], published=True)
    public = f"{API}/published/{slug}/contrast"
    assert sqlite_lab.http.get(public, params=planned | {"b": "40 or more"}).is_success
    assert "as was planned" in sqlite_lab.http.get(public, params=planned | {"b": "41"}).text
    refused = sqlite_lab.request("GET", f"/studies/{slug}/contrast?by=comments&a=x&b=y")
    assert "free text" in refused.json()["detail"]


def test_a_rehearsal_answers_required_questions_and_a_plan_allows_for_two_groups(sqlite_lab):
    lab, contrast = sqlite_lab, {"by": "age", "a": "under 40", "b": "over 40"}
    pictures = [lab.upload(size=32)]
    slug = lab.draft(
        pictures=pictures, questions=QUESTIONS, contrasts=[contrast], trials_per_block=2
    )
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 12})
    eventually(
        lambda: lab.get(f"/studies/{slug}/progress", simulated=True)["stages"]["finished"] == 12
    )
    [found] = lab.results(slug, simulated=True)["contrasts"]
    assert (found["participants"], found["unanswered"]) == (12, None)
    assert {row["answer_mood"] for row in lab.table(slug, "participants")} <= {
        "-2",
        "-1",
        "0",
        "1",
        "2",
    }
    # Two conditions, one to a person, are also two halves of the people.
    halves = {
        "conditions": [{"name": "a"}, {"name": "b"}],
        "contrasts": [{"by": "condition", "a": "a", "b": "b"}],
    }
    other = lab.draft(pictures=pictures, trials_per_block=2, **halves)
    spreads = (
        lab.get(f"/studies/{it}/plan")["contrast"]["participant_spread"] for it in (slug, other)
    )
    assert next(spreads) == pytest.approx(next(spreads), rel=0.05)


def test_python_gets_answers_as_they_were_given(live, tmp_path):
    slug = live.study(questions=["age", "comments"], trials_per_block=1)
    for age, comment in [("25,5", "007"), (None, "=True")]:
        (guest := live.join(slug)).finish()
        checked(guest.answer("age", age))
        checked(guest.answer("comments", comment))
    with Client(live.url, live.token) as client:
        rows = client.participants(slug)
        client.download(slug, "archive.zip", tmp_path / "a.zip", free_text=True)
    assert [(row["answer_age"], row["answer_comments"]) for row in rows] == [
        (25.5, "007"),
        (None, "=True"),
    ]
    with zipfile.ZipFile(tmp_path / "a.zip") as files:
        assert any(b"'=True" in files.read(name) for name in files.namelist())


def test_questions_come_before_the_first_sitting_and_after_the_last(sqlite_lab):
    lab, questions = sqlite_lab, ["age", "comments"]
    pictures = [lab.upload(size=32) for _ in range(2)]
    guest = lab.join(lab.study(pictures=pictures, questions=questions, sessions=2))
    assert guest.unanswered() == ["age"]
    checked(guest.answer("age", None))
    guest.finish()
    assert (guest.unanswered(), guest.answer("comments", "Hello").status_code) == ([], 409)
    checked(lab.http.post(f"{API}/play/sittings", headers=bearer(guest.token)))
    assert (guest.reload()["state"], guest.unanswered()) == ("playing", [])
    guest.finish()
    assert guest.unanswered() == ["comments"]
