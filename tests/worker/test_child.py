import os
import time
from unittest.mock import Mock

import psutil
import pytest

from pixelguess.processes import Crashed
from pixelguess.settings import Settings
from pixelguess.worker.child import JobChild

pytestmark = pytest.mark.slow


def about_itself(engine, id, progress):
    return os.getpid(), os.nice(0)


def crash(engine, id, progress):
    os._exit(7)


def hang(engine, id, progress):
    progress("Hanging", os.getpid(), None)
    time.sleep(600)


@pytest.fixture
def child(tmp_path):
    child = JobChild(Settings(data_dir=tmp_path, database_url=None))
    yield child
    child.close()


def test_one_lowly_process_serves_a_run_of_jobs_and_is_replaced_if_it_crashes(child):
    pid, _ = child.compute(about_itself, 1, Mock())
    assert child.compute(about_itself, 2, Mock()) == (pid, 19)
    with pytest.raises(Crashed):
        child.compute(crash, 3, Mock())
    heir, _ = child.compute(about_itself, 4, Mock())
    child.close()
    assert not any(map(psutil.pid_exists, (pid, heir)))


def test_a_report_that_raises_ends_the_process(child):
    def stop_once_begun(stage, done, total):
        if stage:
            raise InterruptedError(done)

    with pytest.raises(InterruptedError) as stopped:
        child.compute(hang, 1, stop_once_begun)
    assert not psutil.pid_exists(*stopped.value.args)


def test_a_job_that_makes_no_progress_is_ended(child, monkeypatch):
    monkeypatch.setattr("pixelguess.worker.child.SILENT_MINUTES", 0.001)
    with pytest.raises(TimeoutError, match="made no progress"):
        child.compute(hang, 1, Mock())
