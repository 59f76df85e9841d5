from unittest.mock import Mock, patch

import pytest
from sqlmodel import select

from pixelguess.database.engine import transaction
from pixelguess.database.tables import Guess, Rehearsal
from pixelguess.planning import rehearsals
from pixelguess.play.guesses import GuessStore
from tests.support.jobs import Killed, attempt, due, page, skip_waits, work
from tests.support.lab import Lab

GAMES = [
    {"name": "few", "deleted": 0.1},
    {"name": "next", "game": "uncovering"},
    {"name": "bets", "game": "betting", "deleted": 0.1},
]


def start(lab, participants, **protocol):
    """Asks for a rehearsal as a plain `Lab` does, without playing it."""
    slug = lab.draft(**protocol)
    Lab(lab.http, lab.token).post(f"/studies/{slug}/rehearsals", {"participants": participants})
    return slug, due(lab.engine, Rehearsal)[-1]


def live(lab, slug):
    return page(lab, f"/studies/{slug}?simulated=true")


def statuses(lab, slug):
    return [each["status"] for each in lab.get(f"/studies/{slug}/jobs")["rehearsals"]]


def after_each_commit(happening):
    store = GuessStore.__call__
    return patch.object(GuessStore, "__call__", lambda *call: (store(*call), happening())[0])


def test_live_follows_a_rehearsal_which_plays_only_its_own_participants(lab, monkeypatch):
    monkeypatch.setattr(rehearsals, "PLAYERS_AT_ONCE", 2)
    slug, _ = start(lab, 3, onboarding=True, catch_trials=1)
    [token] = lab.post(f"/studies/{slug}/simulated", {"participants": 1})["tokens"]
    assert "3 simulated participants is waiting" in live(lab, slug)
    running = set()
    with after_each_commit(lambda: running.add("is running" in live(lab, slug))):
        work(lab.engine, Rehearsal)
    assert (running, statuses(lab, slug)) == ({True}, ["done"])
    assert "The rehearsal with" not in live(lab, slug)
    assert lab.results(slug, simulated=True)["cells"][0]["trials"] == 15
    assert lab.guest(token).state["state"] == "onboarding"


def test_a_rehearsal_that_is_killed_again_and_again_makes_the_same_guesses(lab):
    slug, id = start(lab, 6, conditions=GAMES, catch_trials=1, trials_per_block=8)
    _, runs, _, _ = rehearsals._next_group(lab.engine, id)
    planned = [[judged.key for judged in run] for run in runs]
    assert any(attempt > 1 for keys in planned for _, _, attempt, _, _ in keys[:5])
    for _ in range(4):
        with after_each_commit(Mock(side_effect=Killed)), pytest.raises(Killed):
            attempt(lab.engine, Rehearsal, id)
        skip_waits(lab.engine, Rehearsal)
    assert statuses(lab, slug) == ["queued"]
    work(lab.engine, Rehearsal)
    assert statuses(lab, slug) == ["done"]
    with transaction(lab.engine) as session:
        stored = select(Guess.participant_id, Guess.trial, Guess.attempt, Guess.level)
        for keys in planned:
            made = session.exec(stored.filter_by(participant_id=keys[0][0]))
            assert sorted(made) == [key[:4] for key in keys]


def test_deleting_its_participants_ends_a_rehearsal(lab, caplog):
    slug, _ = start(lab, 2)
    with after_each_commit(lambda: lab.request("DELETE", f"/studies/{slug}/simulated")):
        work(lab.engine, Rehearsal)
    assert (statuses(lab, slug), due(lab.engine, Rehearsal), caplog.text) == ([], [], "")
    assert lab.results(slug, simulated=True)["cells"][0]["trials"] == 0


def test_live_says_that_a_rehearsal_failed_until_the_next_one(lab):
    slug, id = start(lab, 1)
    for _ in range(5):
        attempt(lab.engine, Rehearsal, id, run=Mock(side_effect=KeyError("<b>")))
        assert "1 simulated participant failed" in live(lab, slug)
        skip_waits(lab.engine, Rehearsal)
    assert "&lt;b&gt;" in live(lab, slug)
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 1})
    assert statuses(lab, slug) == ["failed", "done"]
    assert "The rehearsal with" not in live(lab, slug)
