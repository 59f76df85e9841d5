"""What a try at a job leaves in its row, and what the researcher is then told."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from unittest.mock import Mock, patch

import numpy as np
import pytest
from sqlalchemy import event
from sqlalchemy.exc import OperationalError

from pixelguess.database.tables import Analysis, Measurement, Refresh
from pixelguess.worker.attempt import Attempt
from pixelguess.worker.kinds import KINDS
from tests.support.jobs import Killed, attempt, due, page, skip_waits, work
from tests.support.lab import photograph


def numpy_fault(*_, **__):
    return np.zeros(2) + np.zeros(3)


def gauge(lab, kind, state):
    name = f'pixelguess_jobs{{kind="{kind}",state="{state}"}} '
    return float(page(lab, "/metrics").split(name)[1].split()[0])


@pytest.fixture
def id(lab):
    work(lab.engine, Analysis, only=[])
    return lab.post("/analyses", {"pictures": [lab.upload(photograph(0, 64), size=32)]})["id"]


def test_workers_that_try_at_once_run_a_job_once(lab, id):
    run = Mock(return_value=None)
    with ThreadPoolExecutor(6) as workers:
        list(workers.map(lambda _: attempt(lab.engine, Analysis, id, run=run), range(6)))
    assert run.call_count == 1


def test_progress_shows_and_a_worker_that_has_lost_its_job_changes_nothing(lab, id):
    seen = []

    def look():
        found = lab.get(f"/analyses/{id}")
        seen.append((found["status"], found["progress"], due(lab.engine, Analysis)))

    def slow(function, id, report):
        report("Reading pictures", 1, 4)
        look()
        skip_waits(lab.engine, Analysis)
        look()
        work(lab.engine, Analysis, only=[])
        return "too late"

    attempt(lab.engine, Analysis, id, slow)
    progress = {"stage": "Reading pictures", "done": 1, "total": 4}
    assert seen == [("running", progress, []), ("queued", None, [id])]
    assert lab.get(f"/analyses/{id}")["error"] == "left by another test"


def test_a_job_that_outlives_three_workers_fails_but_a_stopped_worker_does_not_count(lab, id):
    (stop := threading.Event()).set()
    for _ in range(4):
        attempt(lab.engine, Analysis, id, stop=stop)
    for _ in range(3):
        with pytest.raises(Killed):
            attempt(lab.engine, Analysis, id, Mock(side_effect=Killed))
        skip_waits(lab.engine, Analysis)
    work(lab.engine, Analysis)
    found = lab.get(f"/analyses/{id}")
    assert found["status"] == "failed"
    assert "the worker died while it ran" in found["error"]


def test_an_outage_costs_a_job_neither_its_work_nor_a_try(lab, id):
    write, outage = Attempt._write, [OperationalError("UPDATE", None, Exception())] * 3

    def flaky(self, **values):
        if outage:
            raise outage.pop()
        return write(self, **values)

    never_stopping = Mock(**{"is_set.return_value": False, "wait.return_value": False})
    with patch.object(Attempt, "_write", flaky):
        attempt(lab.engine, Analysis, id, stop=never_stopping)
    assert (outage, lab.get(f"/analyses/{id}")["status"]) == ([], "done")


@pytest.mark.parametrize(
    "broken", ["reading.read", "reading.block_average", "sets.ring_spectrum", "sets.pooled"]
)
def test_a_bug_in_an_analysis_is_ours_and_is_tried_three_times(lab, id, broken, caplog):
    failed_before, statuses = gauge(lab, "analysis", "failed"), []
    with patch(f"pixelguess.picture_stats.{broken}", numpy_fault):
        for _ in range(3):
            attempt(lab.engine, Analysis, id)
            assert due(lab.engine, Analysis) == []
            found = lab.get(f"/analyses/{id}")
            statuses.append((found["status"], found["server_fault"], bool(found["retry_at"])))
            assert "not in your input (ValueError:" in page(lab, f"/analyses/{id}")
            skip_waits(lab.engine, Analysis)
    assert statuses == [("queued", True, True)] * 2 + [("failed", True, False)]
    assert caplog.text.count("in numpy_fault") == 3
    assert gauge(lab, "analysis", "failed") == failed_before + 1


def test_input_that_cannot_work_is_the_users_and_is_tried_once(lab, caplog):
    picture = lab.upload(photograph(0, 64), size=32)
    pair = {"first": picture, "second": picture, "settings": {"radius": 17}}
    refused = lab.post("/analyses/pairs", pair)["id"]
    noted = lab.post("/analyses", {"pictures": [picture], "settings": {"fit_range": [4, 33]}})["id"]
    work(lab.engine, Analysis, [refused, noted])
    found = lab.get(f"/analyses/{refused}")
    assert (found["status"], found["server_fault"], caplog.text) == ("failed", False, "")
    assert found["error"].endswith("a quarter of the shorter side (64 pixels), not 17")
    [row] = lab.get(f"/analyses/{noted}")["result"]["pictures"]
    assert "between 1 and 32 cycles per picture, not 4 to 33" in row["notes"][-1]


def test_failing_results_back_off_for_ever_and_show_until_they_are_mended(lab):
    lab.work()
    lab.join(slug := lab.study()).finish()
    [study], waits = due(lab.engine, Refresh), []
    for _ in range(8):
        with patch("time.time", return_value=(now := round(time.time()))):
            attempt(lab.engine, Refresh, study, run=numpy_fault)
            assert due(lab.engine, Refresh) == []
            retry_at = lab.get(f"/studies/{slug}/jobs")["results"]["retry_at"]
        waits.append(datetime.fromisoformat(retry_at).timestamp() - now)
        skip_waits(lab.engine, Refresh)
    assert waits == [2, 4, 8, 16, 32, 60, 60, 60]
    assert "The results could not be updated" in page(lab, f"/studies/{slug}")
    assert gauge(lab, "refresh", "failing") == 1

    assert lab.results(slug)["cells"][0]["trials"] == 5
    assert lab.get(f"/studies/{slug}/jobs")["results"]["status"] == "done"
    assert "The results could not be updated" not in page(lab, f"/studies/{slug}")
    assert gauge(lab, "refresh", "failing") == 0
    lab.join(slug).finish()
    assert lab.results(slug)["cells"][0]["trials"] == 10


def test_failing_measures_show_on_both_of_their_pages(lab):
    picture = lab.upload(size=32)
    lab.join(slug := lab.study(pictures=[picture])).finish()
    lab.work()
    assert picture in due(lab.engine, Measurement)
    for _ in range(3):
        attempt(lab.engine, Measurement, picture, numpy_fault)
        for path in (f"/studies/{slug}/measures", f"/pictures/{picture}/measures"):
            assert "not in your input" in page(lab, path)
        skip_waits(lab.engine, Measurement)
    assert picture not in due(lab.engine, Measurement)


def test_an_idle_sweep_and_a_healthy_refresh_write_no_job(lab):
    work(lab.engine, Measurement, only=[])
    statements = set()

    def note(connection, cursor, statement, *_):
        statements.add(statement.split()[0])

    event.listen(lab.engine, "before_cursor_execute", note)
    for kind in KINDS:
        due(lab.engine, kind.table)
    attempt(lab.engine, Refresh, 0, run=Mock(return_value=None))
    event.remove(lab.engine, "before_cursor_execute", note)
    assert statements == {"SELECT"}
