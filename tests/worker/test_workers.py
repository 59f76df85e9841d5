"""Real workers, beside an application in the test's own process."""

import sqlite3
import sys
from contextlib import closing

import psutil
import pytest

from pixelguess.database.tables import Analysis, Rehearsal
from tests.support import eventually
from tests.support.jobs import skip_waits
from tests.support.lab import Lab, photograph
from tests.support.service import Service, child, stop

pytestmark = pytest.mark.slow
# In a session of its own, Linux ranks the child below its worker only, and not below other tests.
APART = (sys.executable, "-c", "import os; os.setsid(); from pixelguess.cli import main; main()")


@pytest.fixture
def installed(tmp_path, database_url, new_lab):
    with new_lab() as site, Service(tmp_path, database_url) as service:
        service.environment["PIXELGUESS_DATA_DIR"] = str(tmp_path)
        yield service, Lab(site.http, site.token), site.engine
        assert "Traceback" not in service.log.read_text()


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def stuck_analysis(service, lab, worker, picture):
    path = f"/analyses/{lab.post('/analyses', {'pictures': [picture]})['id']}"
    computing = child(worker, "spawn_main")
    eventually(lambda: computing.nice() == 19)
    computing.suspend()
    service.callback(lambda: alive(computing) and computing.kill())
    return path, computing


def test_results_pass_a_stuck_analysis_which_is_deleted_or_taken_over(installed):
    service, lab, engine = installed
    worker = service.start("worker", program=APART)
    picture = lab.upload(photograph(0, 64), size=32, bits=2)
    path, computing = stuck_analysis(service, lab, worker, picture)
    lab.request("DELETE", path)
    assert eventually(lambda: not alive(computing), 20)

    path, computing = stuck_analysis(service, lab, worker, picture)
    heir = service.start("worker", program=APART)
    lab.join(slug := lab.study(pictures=[picture])).finish()
    assert lab.results(slug)["cells"][0]["trials"] == 5
    eventually(lambda: lab.get(f"/pictures/{picture}/measures")["status"] == "done")
    assert lab.get(path)["status"] == "running"

    computing.resume()
    worker.kill()
    assert eventually(lambda: not alive(computing), 20)
    assert lab.get(path)["result"] is None
    skip_waits(engine, Analysis)
    assert eventually(lambda: lab.get(path)["result"])["scenes"]["side"] == 64
    # Only Python's own tracker of semaphores stays.
    assert eventually(lambda: len(psutil.Process(heir.pid).children()) == 1)


def test_a_rehearsal_goes_on_after_its_worker_is_stopped_and_after_it_is_killed(installed):
    service, lab, engine = installed
    slug = lab.draft(trials_per_block=20, onboarding=True)
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 1000})

    def status():
        return lab.get(f"/studies/{slug}/jobs")["rehearsals"][0]["status"]

    def finished():
        return lab.get(f"/studies/{slug}/progress", simulated=True)["stages"].get("finished", 0)

    worker = service.start("worker", program=APART)
    eventually(finished)
    stop(worker)
    assert (status(), service.log.read_text()) == ("queued", "")
    before, worker = finished(), service.start("worker", program=APART)
    eventually(lambda: finished() > before)
    worker.kill()
    assert finished() < 1000
    service.start("worker", program=APART)
    skip_waits(engine, Rehearsal)
    eventually(lambda: status() == "done", 120)
    assert lab.results(slug, simulated=True)["cells"][0]["trials"] == 1000 * 20


def test_a_job_is_run_again_though_the_queue_could_not_note_its_last_end(tmp_path):
    refuse_ends = """
    CREATE TRIGGER full BEFORE UPDATE ON workflow_status WHEN new.status = 'SUCCESS'
    BEGIN SELECT raise(ABORT, 'no room for the end'); END
    """
    with Service(tmp_path, None) as service:
        service.serve()
        lab = service.lab()
        lab.results(slug := lab.study())
        with closing(sqlite3.connect(tmp_path / "data" / "jobs.db")) as queues:
            queues.execute(refuse_ends)
            for trials in (5, 10):
                lab.join(slug).finish()
                assert lab.results(slug)["cells"][0]["trials"] == trials
                eventually(lambda: "no room for the end" in service.log.read_text())
