"""The worker: a sweep finds the jobs that are due, and a DBOS queue for each kind runs them.

The web processes never call it. All that they leave is rows, so no job can be lost: whatever a
dead worker left undone is due again at a later sweep.
"""

import logging
import threading
import time
import uuid
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from cachetools import TTLCache
from dbos import DBOS, SetEnqueueOptions, SetWorkflowTimeout, WorkflowStatus
from dbos import error as dbos_errors
from sqlalchemy import Engine, text
from sqlalchemy.exc import OperationalError

from pixelguess.database import postgres, wal
from pixelguess.database.engine import database_url, transaction
from pixelguess.errors import Forbidden
from pixelguess.settings import Settings
from pixelguess.worker.attempt import Attempt
from pixelguess.worker.child import JobChild
from pixelguess.worker.kinds import KINDS, Kind

SWEEP_SECONDS, LONG_JOBS_SECONDS = 0.1, 0.5
# The pause between two starts of one job turns a burst of guesses into one refresh.
PAUSE, ABANDONED, BRIEF_TIMEOUT = 0.75, 3, 120
BRIEF_AT_ONCE, MOST_IN_A_SWEEP = 4, 10
_MAY_KEEP_QUEUES = text("""
SELECT coalesce(
    has_schema_privilege(to_regnamespace('dbos'), 'USAGE'),
    has_database_privilege(current_database(), 'CREATE')
  ), quote_ident(current_user), current_database()
""")
log = logging.getLogger(__name__)


class JobQueue:
    """DBOS keeps each job in it once, and gives it to one of all the workers."""

    def __init__(self, kind: Kind, settings: Settings, engine: Engine, stop: threading.Event):
        self.kind, self.child, self._engine = kind, JobChild(settings), engine
        self.name, self.at_once = f"{kind.name} jobs", BRIEF_AT_ONCE if kind.brief else 1
        self._recent: TTLCache[int, None] = TTLCache(10_000, PAUSE)
        self._next_sweep = 0.0
        self._running: set[str | None] = set()
        # DBOS notes a workflow's end a moment after it, so one counts as alive for a while longer.
        self._alive: TTLCache[str | None, None] = TTLCache(10_000, ABANDONED)

        @DBOS.workflow(name=self.name)
        def workflow(id: int) -> None:
            self._running.add(DBOS.workflow_id)
            try:
                Attempt(engine, kind, id, self.child.compute, stop).make()
            finally:
                self._running.discard(DBOS.workflow_id)

        self._workflow = workflow

    def sweep(self) -> None:
        if time.monotonic() < self._next_sweep:
            return
        self._next_sweep = time.monotonic() + (0 if self.kind.brief else LONG_JOBS_SECONDS)
        with transaction(self._engine) as session:
            due = [id for id in self.kind.due(session) if id not in self._recent]
        if due:
            held = self._held(due)
            for id in islice((id for id in due if id not in held), MOST_IN_A_SWEEP):
                self._enqueue(id)
            DBOS.wake_queue(self.name)

    def _held(self, due: list[int]) -> set[int]:
        """The jobs that are in the queue, once the abandoned ones have been taken out."""
        held = set()
        self._alive.update(dict.fromkeys(self._running.copy()))
        for job in _listed(name=self.name, status=["ENQUEUED", "PENDING"]):
            if (id := int(job.deduplication_id or 0)) in due and self._seems_abandoned(job):
                DBOS.cancel_workflow(job.workflow_id)
            else:
                held.add(id)
        return held

    def _seems_abandoned(self, job: WorkflowStatus) -> bool:
        """DBOS holds on to a job whose worker died, or whose end a full disk kept it from noting.

        Were another worker still running this one, it would not be due.
        """
        age = time.time() - (job.dequeued_at or 0) / 1000
        return job.status == "PENDING" and job.workflow_id not in self._alive and age > ABANDONED

    def _enqueue(self, id: int) -> None:
        self._recent[id] = None
        with (
            suppress(dbos_errors.DBOSQueueDeduplicatedError),  # another worker's sweep came first
            SetEnqueueOptions(deduplication_id=str(id)),
            SetWorkflowTimeout(BRIEF_TIMEOUT if self.kind.brief else None),
        ):
            DBOS.enqueue_workflow(self.name, self._workflow, id)


def _listed(**filters: Any) -> list[WorkflowStatus]:
    return DBOS.list_workflows(**filters, load_input=False, load_output=False)


def _prune_history() -> None:
    ended = _listed(status=["SUCCESS", "ERROR", "CANCELLED"], limit=5000)
    DBOS.delete_workflows([job.workflow_id for job in ended])


def work(settings: Settings, engine: Engine, stop: threading.Event, heartbeat: Path | None) -> None:
    _check_rights(engine)
    queues = [JobQueue(kind, settings, engine, stop) for kind in KINDS]
    try:
        _launch(settings, queues)
        with wal.kept_empty(engine):
            _sweep_until(stop, queues, heartbeat)
    finally:
        DBOS.destroy(workflow_completion_timeout_sec=2)  # time to hand running jobs back
        for queue in queues:
            queue.child.close()


def _launch(settings: Settings, queues: list[JobQueue]) -> None:
    options = dict(postgres.OPTIONS) if settings.database_url else {}
    DBOS(
        config={
            "name": "pixelguess",
            "system_database_url": database_url(settings, "jobs.db").render_as_string(False),
            # A workflow holds only an id, so a later release can run what this one has queued.
            "application_version": "jobs by id",
            "executor_id": str(uuid.uuid4()),
            "sys_db_pool_size": 5,
            # Its SET, LISTEN and prepared statements would not survive a pooler.
            "sys_db_idle_transaction_timeout_sec": 0,
            "use_listen_notify": False,
            "db_engine_kwargs": {"connect_args": options},
            "log_level": "WARNING",
        }
    )
    DBOS.listen_queues([queue.name for queue in queues])
    DBOS.launch()
    for each in queues:
        DBOS.register_queue(each.name, worker_concurrency=each.at_once, on_conflict="always_update")


def _check_rights(engine: Engine) -> None:
    if engine.dialect.name == "postgresql":
        with engine.connect() as connection:
            allowed, role, database = connection.execute(_MAY_KEEP_QUEUES).one()
        if not allowed:
            raise Forbidden(
                "The worker keeps its queues in the schema dbos, which its Postgres role may not "
                f"create. Have an administrator run this in the database {database}: "
                f"CREATE SCHEMA dbos AUTHORIZATION {role};"
            )


def _sweep_until(stop: threading.Event, queues: list[JobQueue], heartbeat: Path | None) -> None:
    pruned = 0.0
    while not stop.wait(SWEEP_SECONDS):
        try:
            for queue in queues:
                queue.sweep()
            if time.monotonic() > pruned + 60:
                _prune_history()
                pruned = time.monotonic()
            if heartbeat:
                heartbeat.touch()
        except Exception as error:
            outage = isinstance(error, OperationalError)
            log.warning("The sweep failed and will be tried again: %s", error, exc_info=not outage)
            stop.wait(1)
