import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import psutil
import pytest
from sqlalchemy import event
from sqlalchemy.exc import OperationalError
from sqlmodel import update

from pixelguess.database.engine import transaction
from pixelguess.database.tables import Analysis, Measurement
from pixelguess.picture_stats.stored_measures import queue_played_pictures
from pixelguess.worker import lane, tasks
from pixelguess.worker.lane import SlowLane
from pixelguess.worker.leases import claim
from tests.picture_stats.slow_jobs import work
from tests.support import eventually
from tests.support.lab import Lab, photograph
from tests.support.service import Service, child, family

# In a session of its own, Linux ranks the child below its worker only, and not below other tests.
APART = (sys.executable, "-c", "import os; os.setsid(); from pixelguess.cli import main; main()")
CHILD = "worker.child"


@pytest.fixture
def queue(lab):
    """Queues an analysis, in a lab that has no other due, and gives a way to look at it."""
    work(lab.engine, Analysis, only=[])
    picture = lab.upload(size=32)

    def add():
        id = lab.post("/analyses", {"pictures": [picture]})["id"]
        return lambda: lab.get(f"/analyses/{id}")

    return add


def expire_leases(engine):
    with transaction(engine) as session:
        session.exec(update(Analysis).filter_by(status="running").values(due_at=1))


def lane_of(lab, jobs=Analysis, *find_work):
    return SlowLane(lab.http.app.state.settings, lab.engine, jobs, threading.Event(), *find_work)


def fake_child(monkeypatch, code):
    monkeypatch.setattr(lane, "COMMAND", [sys.executable, "-ISc", f"import os, time; {code}"])
    monkeypatch.setattr(lane, "LOOK_SECONDS", 0.05)


def test_workers_that_claim_at_once_never_share_a_job(lab, queue):
    ids = [queue()()["id"] for _ in range(8)]
    with ThreadPoolExecutor(6) as workers:
        leases = list(workers.map(lambda _: claim(lab.engine, Analysis), range(12)))
    assert sorted(lease.id for lease in leases if lease) == ids
    for lease in filter(None, leases):
        lease.fail("over")


def test_a_worker_that_lost_its_lease_changes_nothing(lab, queue):
    look, slow = queue(), claim(lab.engine, Analysis)
    assert slow.renew(stage="Reading pictures", done=1, total=4)
    assert look()["progress"] == {"stage": "Reading pictures", "done": 1, "total": 4}
    assert claim(lab.engine, Analysis) is None
    expire_leases(lab.engine)
    assert (look()["status"], look()["progress"]) == ("queued", None)
    heir = claim(lab.engine, Analysis)
    assert not slow.renew()
    slow.fail("too late")
    assert look()["status"] == "running"
    heir.fail("in time")
    assert look()["error"] == "in time"


def test_a_job_that_outlives_three_workers_fails_but_a_stopped_worker_does_not_count(lab, queue):
    look = queue()
    for _ in range(4):
        claim(lab.engine, Analysis).give_back()
    for _ in range(3):
        assert claim(lab.engine, Analysis)
        expire_leases(lab.engine)
    assert claim(lab.engine, Analysis) is None
    assert look()["error"] == "It was tried 3 times. The last time, the worker died while it ran."


@pytest.mark.parametrize(
    ("code", "cause", "minutes"),
    [
        ("os._exit(7)", "crashed with status 7", 30),
        ("print(end='{', flush=True); os.kill(os.getpid(), 9)", "for want of memory", 30),
        ("""[print('{"error": "no good"}', flush=True) for _ in open(0)]""", "no good", 30),
        ("time.sleep(60)", "made no progress", 0.001),
    ],
)
def test_a_job_that_always_crashes_or_hangs_ends_as_failed(
    lab, queue, monkeypatch, code, cause, minutes
):
    fake_child(monkeypatch, code)
    monkeypatch.setattr(lane, "SILENT_MINUTES", minutes)
    looks = queue(), queue()
    lane_of(lab).drain()
    for look in looks:
        assert look()["status"] == "failed"
        assert cause in look()["error"]


def test_a_database_outage_costs_a_job_neither_its_work_nor_an_attempt(lab, queue, monkeypatch):
    fake_child(monkeypatch, """time.sleep(0.5); print('{"error": "got to the end"}', flush=True)""")
    look, outage = queue(), [OperationalError("UPDATE", None, Exception("down"))] * 4
    with patch.object(lane.Lease, "renew", side_effect=outage + [True] * 1000) as renew:
        lane_of(lab).drain()
    assert renew.call_count > 4
    assert look()["error"] == "got to the end"


def test_a_job_that_always_raises_ends_as_failed(lab, queue):
    look = queue()
    with patch.object(tasks, "analyse_pictures", side_effect=MemoryError("no room")) as analyse:
        work(lab.engine, Analysis)
    assert analyse.call_count == 3
    assert look()["error"].endswith("The last time, it raised MemoryError: no room.")


def test_deleting_a_running_analysis_ends_its_child(lab, queue, monkeypatch):
    fake_child(monkeypatch, "time.sleep(60)")
    look = queue()
    with ThreadPoolExecutor() as pool:
        draining = pool.submit(lane_of(lab).drain)
        process = child(psutil.Process(), "time.sleep(60)")
        lab.request("DELETE", f"/analyses/{look()['id']}")
        draining.result(20)
    assert not process.is_running()


def test_an_idle_lane_only_reads(lab):
    work(lab.engine, Measurement, only=[])
    statements = []

    def note(connection, cursor, statement, *_):
        statements.append(statement.split()[0])

    event.listen(lab.engine, "before_cursor_execute", note)
    lane_of(lab, Measurement, queue_played_pictures).drain()
    event.remove(lab.engine, "before_cursor_execute", note)
    assert statements == ["SELECT", "SELECT"]


@pytest.mark.parametrize("database_url", [None])
def test_results_pass_a_stuck_analysis_and_a_killed_workers_job_is_taken_over(tmp_path, new_lab):
    with new_lab() as site, Service(tmp_path) as service:
        service.environment["PIXELGUESS_DATA_DIR"] = str(tmp_path)
        worker, lab = service.start("worker", program=APART), Lab(site.http, site.token)
        picture = lab.upload(photograph(0, 64), size=32, bits=2)
        slug = lab.study(pictures=[picture])
        path = f"/analyses/{lab.post('/analyses', {'pictures': [picture]})['id']}"
        computing = child(worker, CHILD)
        eventually(lambda: computing.nice() == 19)
        computing.suspend()
        service.callback(lambda: alive(computing) and computing.kill())
        heir = service.start("worker", program=APART)
        assert lab.get(f"/pictures/{picture}/measures")["status"] == "not started"

        lab.join(slug).finish()
        assert lab.results(slug)["cells"][0]["trials"] == 5
        eventually(lambda: lab.get(f"/pictures/{picture}/measures")["status"] == "done")
        assert lab.get(path)["status"] == "running"

        computing.resume()
        worker.kill()
        assert eventually(lambda: not alive(computing), 20)
        assert lab.get(path)["result"] is None
        expire_leases(site.engine)
        assert eventually(lambda: lab.get(path)["result"])["scenes"]["side"] == 64
        assert eventually(lambda: not family(heir))
        assert "Traceback" not in service.log.read_text()


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
