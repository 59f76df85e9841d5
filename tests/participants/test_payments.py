import io
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import openpyxl
import pytest

from pixelguess.database.engine import transaction
from pixelguess.play.guesses import GuessStore, NewGuess, judge
from pixelguess.play.states import TokenHolder
from tests.support.paying import PaidStudy


@pytest.fixture
def study(lab):
    return PaidStudy(lab)


def test_a_batch_keeps_ids_as_they_are_ignores_exclusion_and_repeats_nobody(lab):
    study = PaidStudy(lab, bonus_per_point=0.07)
    first = study.person("000123")
    study.person("12345e23", 1), study.person("no-points", 0), study.person("at-work", 2, 2)
    decision = {"excluded": True, "reason": "r"}
    lab.request("PUT", f"{study.path}/participants/{first.id}/exclusion", json=decision)
    assert study.bonuses()["owed"]["finished"] == {"people": 2, "total": "0.42"}
    assert lab.request("GET", f"{study.path}/batches/1.csv").status_code == 404
    lab.results(study.slug)
    assert study.pay() == ["000123,0.35\n12345e23,0.07\n"]
    assert lab.get(f"{study.path}/results")["up_to_date"]
    assert study.nobody_is_owed()
    study.person("later", 3)
    assert study.pay() == ["later,0.21\n"]
    study.set_rate(0.5)
    assert study.file(1) == "000123,0.35\n12345e23,0.07\n"
    lab.http.post(first.withdrawal_link)
    assert study.file(1) == "12345e23,0.07\n"
    facts = "number", "made_by", "people", "total", "withdrawn"
    batches = [tuple(batch[fact] for fact in facts) for batch in study.bonuses()["batches"]]
    assert batches == [(1, "admin", 2, "0.42", 1), (2, "admin", 1, "0.21", 0)]
    assert "1 has since withdrawn" in lab.page(f"{study.path}/participants")


def test_each_recruiter_gets_batches_of_its_own_ids(lab):
    study = PaidStudy(lab, recruiter={"kind": "prolific"})
    study.person("first")
    sona = {"kind": "sona", "exits": {"finished": {"link": "https://s.example/?survey_code=X"}}}
    for id, recruiter in {"123": sona, "last": {"kind": "prolific"}}.items():
        lab.request("PATCH", study.path, json={"recruiter": recruiter})
        study.person(id)
    assert study.pay() == ["first,0.50\nlast,0.50\n", "123,0.50\n"]
    assert [batch["recruiter"] for batch in study.bonuses()["batches"]] == ["prolific", "sona"]
    rows = lab.table(study.slug, "recruiter-ids")
    assert [row["recruiter"] for row in rows] == ["prolific", "sona", "prolific"]


def test_owners_see_who_downloaded_a_batch_and_what_deleting_would_leave_unpaid(lab, study):
    study.person("a"), study.person("b", 1), study.person("at-work", 2, 2)
    lab.post(f"{study.path}/close")
    assert "0.80 in bonuses is still owed to 3 people" in lab.page(study.path)
    [made] = lab.post(f"{study.path}/batches")["batches"]
    assert (made["downloaded_at"], made["downloaded_by"]) == (None, None)
    assert "never been downloaded or paid through Prolific: 0.60 for 2 people" in lab.page(
        study.path
    )
    other = lab.colleague()
    name = other.get("/me")["name"]
    lab.request("PUT", f"{study.path}/members/{name}", json={"role": "owner"})
    study.file(1), other.request("GET", f"{study.path}/batches/1.csv")
    [batch] = study.bonuses()["batches"]
    assert batch["downloaded_by"] == name
    assert batch["downloaded_at"] > batch["made_at"]
    assert f"by {name}" in lab.page(f"{study.path}/participants")
    page = lab.page(study.path)
    assert "0.20 in bonuses is still owed to 1 person" in page
    assert "never been downloaded" not in page


def test_204_finishers_and_two_withdrawals_give_files_of_200_and_2_under_simultaneous_clicks(lab):
    study = PaidStudy(lab, trials_per_block=1)
    guests = [study.person(f"p{n}", 1, 1) for n in range(204)]
    for guest in guests[:2]:
        lab.http.post(guest.withdrawal_link)
    with ThreadPoolExecutor(4) as pool:
        clicks = pool.map(lambda _: lab.request("POST", f"{study.path}/batches"), range(4))
    assert sorted(reply.status_code for reply in clicks) == [201, 409, 409, 409]
    files = [study.file(batch["number"]).splitlines() for batch in study.bonuses()["batches"]]
    assert files == [[f"p{n},0.10" for n in part] for part in (range(2, 202), (202, 203))]


def test_people_earn_the_rate_they_joined_under_or_the_present_one_if_there_was_none(lab):
    study = PaidStudy(lab, bonus_per_point=0)
    study.person("before")
    assert study.nobody_is_owed()
    study.set_rate(0.2)
    promised = lab.join(study.slug, external_id="promised")
    study.set_rate(0.01)
    study.play(promised, 5), study.person("lowered")
    study.set_rate(0.1)
    assert study.pay() == ["before,0.50\npromised,1.00\nlowered,0.05\n"]
    study.person("last")
    study.set_rate(0)
    assert study.pay() == ["last,0.50\n"]


def test_a_test_id_is_left_out_and_put_back_but_never_taken_from_a_batch(lab, study):
    own, real = study.person("my-test"), study.person("real")

    def leave_out(guest, left_out):
        path = f"{study.path}/participants/{guest.id}/bonus"
        return lab.request("PUT", path, json={"left_out": left_out})

    leave_out(own, True)
    assert study.bonuses()["left_out"] == [own.id]
    assert study.pay() == ["real,0.50\n"]
    assert "in batch 1 already" in leave_out(real, True).json()["detail"]
    assert leave_out(PaidStudy(lab).person("elsewhere"), True).status_code == 404
    leave_out(own, False)
    assert study.pay() == ["my-test,0.50\n"]


def test_someone_who_stopped_is_paid_only_on_request_and_later_only_the_difference(study):
    guest = study.person("stopped", 2, 3)
    study.person("at-work", 1, 1)
    study.leave_idle(guest)
    assert study.nobody_is_owed()
    assert study.pay(stage="abandoned") == ["stopped,0.20\n"]
    study.play(guest, 1, 2)
    assert study.pay() == ["stopped,0.10\n"]
    assert study.file(1) == "stopped,0.20\n"


def test_a_last_guess_sent_twice_in_one_commit_is_paid_once(lab, study):
    guest = study.person("twice", 4, 4)
    with transaction(lab.engine) as session:
        run = TokenHolder(session, guest.token).run()
    last = judge(run, NewGuess(trial=5, attempt=1, level=run.trial(5).truth))
    GuessStore(lab.engine)([last, last])
    assert study.pay() == ["twice,0.50\n"]


def test_whatever_the_order_of_events_everyone_is_paid_what_they_earned(lab, study, monkeypatch):
    monkeypatch.setattr("pixelguess.participants.payments.LINES_IN_A_FILE", 2)
    earned, stopped = {}, []
    for id in map(str, range(12)):
        earned[id], trials = random.randint(0, 3), random.choice([3, 5])
        guest = study.person(id, earned[id], trials)
        if trials < 5:
            study.leave_idle(guest), stopped.append((id, guest))
        if random.random() < 0.3:
            lab.work()
        if stage := random.choice(["finished", "abandoned", None, None]):
            lab.request("POST", f"{study.path}/batches", json={"stage": stage})
    for id, guest in stopped:
        study.play(guest, 1, 2)
        earned[id] += 1
    study.pay()
    paid = Counter()
    for batch in study.bonuses()["batches"]:
        lines = study.file(batch["number"]).split()
        assert 1 <= len(lines) <= 2
        paid.update({id: Decimal(sum) for id, sum in (line.split(",") for line in lines)})
    assert paid == {id: Decimal(points) / 10 for id, points in earned.items() if points}


def test_the_released_bonus_file_says_what_replaces_it_and_makes_no_batch(lab, study):
    study.person("owed")
    reply = lab.request("GET", f"{study.path}/bonus.csv?part=1")
    assert reply.status_code == 409
    assert f"POST {study.path}/batches" in reply.json()["detail"]
    assert study.bonuses()["batches"] == []


def test_owners_get_exact_ids_with_progress_time_and_points_and_it_is_logged(lab):
    study = PaidStudy(lab, trials_per_block=12)
    stopped = study.person("000123", 4, 9)
    study.leave_idle(stopped)
    study.person("12345e23", 1, 12), lab.join(study.slug, external_id="größer")
    study.pay()
    rows = lab.table(study.slug, "recruiter-ids")
    names = ["recruiter_id", "stage", "solved_trials", "bonus_in_batches", "bonus_owed"]
    assert [[row[name] for name in names] for row in rows] == [
        ["000123", "abandoned", "9", "0.00", "0.40"],
        ["12345e23", "finished", "12", "0.10", "0.00"],
        ["größer", "playing", "0", "0.00", "0.00"],
    ]
    numbers = ["participant", "total_trials", "points", "guessing_minutes"]
    assert [float(rows[0][name]) for name in numbers] == [stopped.id, 12, 4, 14 * 900 / 60_000]
    assert 0 <= float(rows[0]["minutes"]) < 60, "the idle day is not time spent"
    workbook = lab.request("GET", f"{study.path}/recruiter-ids.xlsx").content
    sheet = openpyxl.load_workbook(io.BytesIO(workbook)).active
    assert [cell.value for cell in sheet["A"]] == ["recruiter_id", "000123", "12345e23", "größer"]
    assert sheet["K2"].value == 0.4
    logged = [event["subject"] for event in lab.get(f"{study.path}/events")["items"]]
    assert logged[:2] == ["the recruiter ids"] * 2


def test_viewers_see_no_ids_and_no_pay(lab, study):
    study.person("someone"), study.pay()
    viewer = lab.colleague()
    lab.request("PUT", f"{study.path}/members/{viewer.get('/me')['name']}", json={"role": "viewer"})
    for name in ("recruiter-ids.csv", "recruiter-ids.xlsx", "batches/1.csv", "bonuses"):
        assert viewer.request("GET", f"{study.path}/{name}").status_code == 403
    assert "in batch 1" in lab.page(f"{study.path}/participants")
    assert "in batch 1" not in viewer.page(f"{study.path}/participants")
