"""The worker: a sweep that finds stale work, and the DBOS queue that does it.

The web servers never call it. All that they leave is a higher revision, so no job can be lost:
whatever a dead worker left undone is still stale at the next sweep. Analyses and pictures'
measures take minutes, so they go by slow lanes, each with a thread and a lease of its own.
"""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path

from dbos import DBOS, SetEnqueueOptions, SetWorkflowTimeout
from sqlalchemy import Engine

from pixelguess.database.engine import database_url, transaction
from pixelguess.database.tables import Analysis, Measurement
from pixelguess.picture_stats.stored_measures import queue_played_pictures
from pixelguess.results.refresh import refresh, stale_studies
from pixelguess.settings import Settings
from pixelguess.worker.lane import SlowLane

QUEUE = "refresh"
SWEEP_SECONDS, PAUSE, RETRY, TIMEOUT = 0.1, 0.75, 3, 120
HISTORY = timedelta(minutes=10)
log = logging.getLogger(__name__)


class RefreshQueue:
    """Each study is a partition of the queue. It has at most one job from this worker at a time,
    and a pause between the starts of two, so a burst of guesses becomes one job.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._latest: dict[int, tuple[str, float]] = {}

        @DBOS.workflow(name=QUEUE)
        def workflow(study: int) -> None:
            refresh(engine, study)

        self._workflow = workflow

    def sweep(self) -> None:
        with transaction(self._engine) as session:
            stale = stale_studies(session)
        for study in filter(self._is_free, stale):
            with SetEnqueueOptions(queue_partition_key=str(study)), SetWorkflowTimeout(TIMEOUT):
                job = DBOS.enqueue_workflow(QUEUE, self._workflow, study)
            self._latest[study] = job.workflow_id, time.monotonic()
        if stale:
            DBOS.wake_queue(QUEUE)

    def _is_free(self, study: int) -> bool:
        if study not in self._latest:
            return True
        id, started = self._latest[study]
        if (age := time.monotonic() - started) < PAUSE:
            return False
        job = DBOS.get_workflow_status(id)
        if job is None or job.status == "SUCCESS":
            return True
        # It may have failed, or be with a worker that died: nobody adopts a dead worker's job.
        ours = job.status == "PENDING" and job.executor_id == DBOS.executor_id
        return age > (TIMEOUT if ours or job.status == "ENQUEUED" else RETRY)


def _prune_history() -> None:
    cutoff = (datetime.now(UTC) - HISTORY).isoformat()
    old = DBOS.list_workflows(end_time=cutoff, limit=5000, load_input=False, load_output=False)
    DBOS.delete_workflows([job.workflow_id for job in old])


def work(settings: Settings, engine: Engine, stop: threading.Event, heartbeat: Path | None) -> None:
    DBOS(
        config={
            "name": "pixelguess",
            "system_database_url": database_url(settings, "jobs.db").render_as_string(False),
            "application_version": version("pixelguess"),
            "executor_id": str(uuid.uuid4()),
            "sys_db_pool_size": 5,
            "log_level": "WARNING",
        }
    )
    queue = RefreshQueue(engine)
    DBOS.launch()
    try:
        DBOS.register_queue(
            QUEUE, worker_concurrency=4, partition_worker_concurrency=1, on_conflict="always_update"
        )
        with _slow_lanes(settings, engine, stop):
            _sweep_until(stop, queue, heartbeat)
    finally:
        DBOS.destroy()


@contextmanager
def _slow_lanes(settings: Settings, engine: Engine, stop: threading.Event) -> Iterator[None]:
    lanes = [
        SlowLane(settings, engine, Analysis, stop),
        SlowLane(settings, engine, Measurement, stop, queue_played_pictures),
    ]
    threads = [threading.Thread(target=lane.run, daemon=True) for lane in lanes]
    for thread in threads:
        thread.start()
    yield
    for thread in threads:
        thread.join(timeout=2)  # time to hand its job back


def _sweep_until(stop: threading.Event, queue: RefreshQueue, heartbeat: Path | None) -> None:
    pruned = 0.0
    while not stop.wait(SWEEP_SECONDS):
        try:
            queue.sweep()
            if time.monotonic() > pruned + 60:
                _prune_history()
                pruned = time.monotonic()
            if heartbeat:
                heartbeat.touch()
        except Exception as error:
            log.warning("The sweep failed and will be tried again: %s", error)
            stop.wait(1)
