import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from pixelguess.cli import app
from pixelguess.database.backup import back_up
from pixelguess.participants.prolific import bonuses, service
from tests.support.in_process import in_process
from tests.support.lab import checked
from tests.support.on_prolific import OnProlific, on_one_database
from tests.support.prolific import NOWHERE, pid

PAYMENT, QUOTE = "batches/1/payment", "batches/1/quote"
ONCE = {pid(1): 50, pid(2): 30}  # in cents
TOTAL = "1.12"


@pytest.fixture
def study(study):
    study.batch(5, 3)
    return study


def settle(study, paid):
    return study.lab.request("PUT", f"{study.path}/prolific/batches/1/outcome", json={"paid": paid})


def file_status(study):
    return study.lab.request("GET", f"{study.path}/batches/1.csv").status_code


def test_a_batch_is_paid_once_and_only_at_the_total_that_was_shown(study, lab, prolific):
    quote = study.do(QUOTE)
    assert [quote[key] for key in ("people", "bonuses", "fees", "total")] == [
        2,
        "0.80",
        "0.32",
        TOTAL,
    ]
    assert [study.ask(PAYMENT, total=wrong).status_code for wrong in ("0.80", 112)] == [409, 409]
    assert not prolific.paid
    assert "never been downloaded" in paused_page(study)
    assert study.do(PAYMENT, total=TOTAL)["payouts"][0]["total"] == TOTAL
    assert study.ask(PAYMENT, total=TOTAL).status_code == 409
    assert (prolific.paid, study.outcomes(), file_status(study)) == (ONCE, ["paid"], 409)
    assert settle(study, False).status_code == 404
    assert "never been downloaded" not in lab.page(study.path)


@on_one_database
def test_deleting_warns_of_a_payment_whose_outcome_is_unknown(study, prolific):
    prolific.fail("/pay/", 503)
    study.ask(PAYMENT, total=TOTAL)
    assert "Nobody knows yet whether Prolific paid 0.80 to 2 people" in paused_page(study)
    checked(settle(study, True))
    assert "Nobody knows yet" not in study.lab.page(study.path)


def paused_page(study):
    study.lab.post(f"{study.path}/pause")
    return study.lab.page(study.path)


@pytest.mark.parametrize("units", [1, 10_000])
@on_one_database
def test_nothing_is_paid_if_prolific_reads_the_amounts_in_another_unit(study, prolific, units):
    prolific.cents_in_a_unit = units
    for reply in (study.ask(QUOTE), study.ask(PAYMENT, total=TOTAL)):
        assert "for bonuses of 0.80" in reply.json()["detail"]
    assert prolific.calls("/pay/") == []


@pytest.mark.parametrize("how", ["hang", "drop", 502])
@on_one_database
def test_a_payment_with_no_answer_is_never_sent_again(study, prolific, monkeypatch, how):
    if how == "hang":
        monkeypatch.setattr(service, "TIMEOUT", 0.5)
    prolific.fail("/pay/", how, after_acting=True)
    assert study.ask(PAYMENT, total=TOTAL).json()["cause"] == "unanswered"
    assert study.ask(PAYMENT, total=TOTAL).status_code == 409
    assert (study.outcomes(), file_status(study)) == (["unknown"], 409)
    assert "Look again in 15 minutes" in settle(study, False).text
    assert checked(settle(study, True))["settled_by"] == "admin"
    assert study.ask(PAYMENT, total=TOTAL).status_code == 409
    assert (prolific.paid, study.outcomes()) == (ONCE, ["paid"])


def test_a_payment_that_was_refused_never_sent_or_found_unpaid_can_be_made(
    study, prolific, monkeypatch
):
    for status in (400, 429):
        prolific.fail("/pay/", status)
        assert study.ask(PAYMENT, total=TOTAL).json()["cause"] == "not_done"
    with monkeypatch.context() as patch:
        pay = service.Prolific.pay

        def pay_in_an_outage(self, bonus):
            self._http.base_url = NOWHERE
            pay(self, bonus)

        patch.setattr(service.Prolific, "pay", pay_in_an_outage)
        assert "cannot reach" in study.ask(PAYMENT, total=TOTAL).text
    prolific.fail("/pay/", 500)
    study.ask(PAYMENT, total=TOTAL)
    monkeypatch.setattr(bonuses, "MINUTES_TO_SHOW", 0)
    checked(settle(study, False))
    study.do(PAYMENT, total=TOTAL)
    assert (prolific.paid, study.outcomes()) == (ONCE, ["not_paid"] * 4 + ["paid"])


def test_of_two_tabs_that_both_get_as_far_as_paying_only_one_pays(study, prolific):
    both = threading.Barrier(2, timeout=20)
    for _ in range(2):
        prolific.fail("/submissions/", both.wait)
    with ThreadPoolExecutor(2) as pool:
        replies = list(pool.map(lambda _: study.ask(PAYMENT, total=TOTAL), range(2)))
    assert sorted(reply.status_code for reply in replies) == [201, 409]
    assert (prolific.paid, study.outcomes()) == (ONCE, ["paid"])


def test_the_attempt_is_stored_first_and_no_transaction_waits_for_prolific(study, lab, prolific):
    seen = []

    def look():
        seen.append((lab.engine.pool.checkedout(), study.outcomes()))

    for path in ("/submissions/", "/bonus-payments/", "/pay/"):
        prolific.fail(path, look)
    study.do(PAYMENT, total=TOTAL)
    assert seen == [(0, []), (0, []), (0, ["unknown"])]


def test_a_downloaded_batch_is_paid_only_if_it_was_not_paid_by_hand(study, prolific):
    prolific.fail("/bonus-payments/", lambda: study.file(1))
    assert "checked_unpaid" in study.ask(PAYMENT, total=TOTAL).json()["fields"]
    assert ("downloaded" in study.do(QUOTE)["doubt"], prolific.paid) == (True, {})
    study.do(PAYMENT, total=TOTAL, checked_unpaid=True)
    assert prolific.paid == ONCE


def test_someone_who_withdraws_at_the_last_moment_stops_the_payment(study, lab, prolific):
    first = lab.get(f"{study.path}/participants")["items"][0]["participant"]
    withdrawal = f"{study.path}/participants/{first}"
    prolific.fail("/bonus-payments/", lambda: lab.request("DELETE", withdrawal))
    assert (study.ask(PAYMENT, total=TOTAL).status_code, study.outcomes()) == (409, [])
    study.do(PAYMENT, total="0.42")
    assert prolific.paid == {pid(2): 30}


def test_a_batch_from_two_studies_there_and_a_stranger_is_paid_in_parts(study, prolific):
    payment = "batches/2/payment"
    study.file(1)
    study.finisher(3, 1)
    study.drafted().finisher(4, 2)
    own = study.person("my-test")
    study.batch()
    quote = study.do("batches/2/quote")
    assert (quote["bonuses"], quote["unknown"]) == ("0.30", [own.id])
    prolific.fail("/pay/", 400, skip=1)
    assert "only in part" in study.ask(payment, total=quote["total"]).text
    assert "never been downloaded or paid through Prolific: 0.70 for 2 people" in paused_page(study)
    assert study.file(2) == f"{pid(4)},0.20\nmy-test,0.50\n"
    study.do(payment, total=study.do("batches/2/quote")["total"], checked_unpaid=True)
    assert prolific.paid == {pid(3): 10, pid(4): 20}
    assert "sent none" in study.ask("batches/2/quote").text


def restored(backup, database_url, prolific):
    place = {"PIXELGUESS_DATA_DIR": str(backup.parent), "PIXELGUESS_DATABASE_URL": database_url}
    assert CliRunner().invoke(app, ["restore", str(backup)], env=place).exit_code == 0
    return in_process(backup.parent, database_url, prolific_url=prolific.url)


def test_a_restore_is_doubted_in_a_study_that_nobody_had_joined(prolific, tmp_path, database_url):
    with in_process(tmp_path / "first", None, prolific_url=prolific.url) as lab:
        study = OnProlific(lab, prolific).drafted()
        back_up(lab.engine, backup := tmp_path / "backup.db")
        study.batch(5, 3)
        study.do(PAYMENT, total=TOTAL)
    with restored(backup, database_url, prolific) as study.lab:
        assert study.bonuses()["restored_at"] is None
        study.person(pid(1))
        assert "A backup was restored" in study.lab.page(f"{study.path}/participants")
        assert "A backup was restored" in paused_page(study)
        study.batch()
        assert "checked_unpaid" in study.ask(PAYMENT, total="0.70").json()["fields"]
    assert prolific.paid == ONCE


def test_a_restore_is_doubted_in_a_study_that_is_made_again(prolific, tmp_path, database_url):
    with in_process(tmp_path / "first", None, prolific_url=prolific.url) as lab:
        back_up(lab.engine, backup := tmp_path / "backup.db")
        lost = OnProlific(lab, prolific, slug="faces").drafted()
        lost.batch(5, 3)
        lost.do(PAYMENT, total=TOTAL)
    with restored(backup, database_url, prolific) as lab:
        study = OnProlific(lab, prolific, slug="faces")
        study.do("studies", id=lost.there)
        study.person(pid(1))
        study.batch()
        assert "checked_unpaid" in study.ask(PAYMENT, total="0.70").json()["fields"]
    assert prolific.paid == ONCE


def test_after_a_restore_nobody_from_the_backup_is_paid_unawares(prolific, tmp_path, database_url):
    with in_process(tmp_path / "first", None, prolific_url=prolific.url) as lab:
        study = OnProlific(lab, prolific).drafted()
        study.batch(5, 3)
        study.finisher(3, 1)
        back_up(lab.engine, backup := tmp_path / "backup.db")
        study.do(PAYMENT, total=TOTAL)
        study.finisher(5, 1)  # and, having lost that run, plays again
    with restored(backup, database_url, prolific) as study.lab:
        assert "A backup was restored" in study.lab.page(f"{study.path}/participants")
        study.batch()
        study.finisher(4, 1)
        study.batch()
        study.person(pid(5), 1)
        study.batch()
        for number, total in [(1, TOTAL), (2, "0.14"), (4, "0.14")]:
            assert study.do(f"batches/{number}/quote")["doubt"]
            refusal = study.ask(f"batches/{number}/payment", total=total).json()
            assert "backup was restored" in refusal["fields"]["checked_unpaid"]
        assert prolific.paid == ONCE
        study.do("batches/2/payment", total="0.14", checked_unpaid=True)
        study.do("batches/3/payment", total="0.14")
        assert prolific.paid == ONCE | {pid(3): 10, pid(4): 10}
