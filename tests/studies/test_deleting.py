"""Deletions and edits that keep the lock only briefly must still be all or nothing."""

import threading

import pytest
from sqlalchemy import func
from sqlmodel import col, select

from pixelguess.database.engine import transaction
from pixelguess.database.tables import Deletion, Guess, Participant, Recruit, Study
from pixelguess.participants import payments
from pixelguess.studies import deleting, lifecycle
from tests.support.jobs import skip_waits, work
from tests.support.lab import API, bearer


def rows_of(lab, ids):
    keys = Participant.id, Recruit.participant_id, Guess.participant_id
    with transaction(lab.engine) as session:
        return [session.scalar(select(func.count()).where(col(key).in_(ids))) for key in keys]


def cut_off_after_one_run(lab, monkeypatch, path):
    def second_step_kills(_, done, __):
        if done:
            raise RuntimeError("killed")

    wipe = deleting.wipe
    with monkeypatch.context() as patch:
        patch.setattr(deleting, "GUESSES_IN_A_STEP", 1)
        patch.setattr(deleting, "wipe", lambda engine, id: wipe(engine, id, second_step_kills))
        with pytest.raises(RuntimeError, match="killed"):
            lab.request("DELETE", path)


def worker_finishes(lab):
    skip_waits(lab.engine, Deletion)
    work(lab.engine, Deletion)
    with transaction(lab.engine) as session:
        assert not session.exec(select(Study).where(~deleting.EXISTS)).all()


def test_a_study_whose_deletion_is_cut_off_is_out_of_sight_and_the_worker_ends_it(lab, monkeypatch):
    slug = lab.study(pictures=[picture := lab.upload()])
    guests = [lab.join(slug, external_id=f"person-{n}") for n in range(3)]
    for guest in guests:
        guest.solve()
    lab.post(f"/studies/{slug}/close")
    studies, ids = lab.get("/studies")["total"], [guest.id for guest in guests]
    cut_off_after_one_run(lab, monkeypatch, f"/studies/{slug}")

    assert rows_of(lab, ids)[:2] == [2, 2]
    assert lab.request("GET", f"/studies/{slug}/guesses.csv").status_code == 404
    assert lab.get("/studies")["total"] == studies - 1
    assert lab.request("PUT", f"/pictures/{picture}/tags", json={"kind": "face"}).is_success
    assert lab.results(lab.study(slug=slug))["participants"] == 0
    worker_finishes(lab)
    assert rows_of(lab, ids) == [0, 0, 0]
    assert lab.request("DELETE", f"/pictures/{picture}").status_code == 204
    assert lab.get(f"/studies/{slug}")["status"] == "open"


def test_simulated_runs_all_go_at_once_and_people_stay(lab, monkeypatch):
    person = lab.join(slug := lab.study())
    tokens = lab.post(f"/studies/{slug}/simulated", {"participants": 3})["tokens"]
    simulated = list(map(lab.guest, tokens))
    for guest in (person, *simulated):
        guest.solve()
    cut_off_after_one_run(lab, monkeypatch, f"/studies/{slug}/simulated")

    assert {row["participant"] for row in lab.table(slug, "guesses")} == {str(person.id)}
    assert lab.http.get(f"{API}/play", headers=bearer(tokens[-1])).status_code == 401
    worker_finishes(lab)
    assert rows_of(lab, [guest.id for guest in simulated]) == [0, 0, 0]
    assert len(person.finish()) == 4


def overtaken(monkeypatch, module, name, meanwhile):
    """Just after the function's next call, another request is made and answered."""
    function = getattr(module, name)

    def and_then(*arguments, **options):
        monkeypatch.undo()
        outcome = function(*arguments, **options)
        (other := threading.Thread(target=meanwhile)).start()
        other.join(20)
        assert not other.is_alive(), "the lock is held"
        return outcome

    monkeypatch.setattr(module, name, and_then)


def test_an_edit_is_checked_without_the_lock_and_again_if_it_was_overtaken(lab, monkeypatch):
    def patch(**fields):
        return lab.request("PATCH", path, json=fields)

    path = f"/studies/{lab.draft()}"
    overtaken(monkeypatch, lifecycle, "checked", lambda: patch(title="Theirs"))
    both = patch(trials_per_block=6).json()
    assert (both["title"], both["trials_per_block"], both["edition"]) == ("Theirs", 6, 3)
    overtaken(monkeypatch, lifecycle, "checked", lambda: lab.post(f"{path}/open"))
    assert "froze" in patch(trials_per_block=7).json()["detail"]


@pytest.mark.parametrize("meanwhile", ["batch", "withdrawal", "left out"])
def test_a_batch_that_is_overtaken_pays_nobody_wrongly(lab, monkeypatch, meanwhile):
    slug = lab.study(bonus_per_point=0.1, pictures=[picture := lab.upload()])
    guest, path, truth = lab.join(slug, external_id="one"), f"/studies/{slug}", lab.levels(picture)
    while guest.state["state"] == "playing":
        guest.guess(truth[guest.trial["y"], guest.trial["x"]])
    decision = f"{path}/participants/{guest.id}/bonus"
    others = {
        "batch": lambda: lab.post(f"{path}/batches", {}),
        "withdrawal": lambda: lab.http.post(guest.withdrawal_link),
        "left out": lambda: lab.request("PUT", decision, json={"left_out": True}),
    }
    overtaken(monkeypatch, payments, "bonuses", others[meanwhile])
    assert "Nobody" in lab.request("POST", f"{path}/batches", json={}).json()["detail"]
    assert len(lab.get(f"{path}/bonuses")["batches"]) == (meanwhile == "batch")
