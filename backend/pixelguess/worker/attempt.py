"""One try at a job, and what its row says of it: running, done, backing off or failed."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Engine
from sqlalchemy.exc import IntegrityError, OperationalError
from sqlmodel import col, select, update

from pixelguess.database import jobs
from pixelguess.database.engine import transaction
from pixelguess.errors import Invalid
from pixelguess.processes import Crashed
from pixelguess.worker.kinds import Computation, Kind

FIRST_WAIT, LONGEST_WAIT = 2, 60
# A running job that has not been heard from for this long is due again.
SILENCE_SECONDS = 10
REPORT_SECONDS = 1.0
log = logging.getLogger(__name__)


class Interrupted(Exception):
    """The worker is stopping, or the job has been deleted or has passed to another worker."""


@dataclass
class Attempt:
    """Every write names the try's `number`, so a worker that has lost the job changes nothing."""

    engine: Engine
    kind: Kind
    id: int
    compute: Callable[[Computation, int, Callable[..., None]], Any]
    stop: threading.Event
    number: int = 0
    reported: float = 0

    def make(self) -> None:
        if not self._begin():
            return
        try:
            if self.number > self.kind.tries:
                raise RuntimeError("the worker died while it ran")
            values = self.kind.run(self.engine, self.id, self)
        except Interrupted:
            self._end("queued", due_at=0, attempts=self.number - 1)
        except Exception as error:
            self._fail(error)
        else:
            self._end("done", error=None, server_fault=False, **(values or {}))

    def _begin(self) -> bool:
        table, now = self.kind.table, time.time()
        with transaction(self.engine) as session:
            if session.exec(select(table.due_at).filter_by(id=self.id)).first() is None:
                return self.kind.brief
            still_due = update(table).filter_by(id=self.id).where(col(table.due_at) <= now)
            begun = still_due.values(
                status="running", attempts=table.attempts + 1, due_at=now + SILENCE_SECONDS
            )
            self.number = session.scalar(begun.returning(col(table.attempts))) or 0
        return self.number > 0

    def in_child(self, function: Computation) -> Any:
        return self.compute(function, self.id, self.report)

    def report(self, stage: str, done: int, total: int | None) -> None:
        if self.stop.is_set():
            raise Interrupted
        if (now := time.time()) >= self.reported + REPORT_SECONDS:
            self.reported = now
            progress = {"stage": stage, "done": done, "total": total} if stage else {}
            with suppress(OperationalError):  # an outage must not cost a job its work
                if not self._write(due_at=now + SILENCE_SECONDS, **progress):
                    raise Interrupted

    def _fail(self, error: Exception) -> None:
        if isinstance(error, Invalid) and not self.kind.brief:
            return self._end("failed", error=str(error), server_fault=False)
        log.error("The %s job %s failed.", self.kind.name, self.id, exc_info=error)
        if not self.number:
            # What the job was for may have been deleted meanwhile.
            with suppress(IntegrityError), transaction(self.engine) as session:
                jobs.queue(session, self.kind.table, [self.id])
            self._begin()
        wait = min(FIRST_WAIT * 2 ** (self.number - 1), LONGEST_WAIT)
        fault: dict[str, Any] = {"error": _apology(error), "server_fault": True}
        if self.number < self.kind.tries:
            return self._end("queued", due_at=time.time() + wait, **fault)
        return self._end("failed", **fault)

    def _end(self, status: str, due_at: float | None = None, **values: Any) -> None:
        """Waits out an outage of the database."""
        while self.number:
            with suppress(OperationalError):
                self._write(status=status, due_at=due_at, stage=None, **values)
                return
            if self.stop.wait(1):
                return

    def _write(self, **values: Any) -> bool:
        ours = update(self.kind.table).filter_by(id=self.id, attempts=self.number, status="running")
        with transaction(self.engine) as session:
            return session.exec(ours.values(values)).rowcount == 1


def _apology(error: Exception) -> str:
    cause = f"{type(error).__name__}: {error}".splitlines()[0][:300]
    if isinstance(error, Crashed):
        cause = "its process died, perhaps for want of memory"
    return (
        f"This is a fault in pixelguess or its server, not in your input ({cause}). "
        "The worker’s log has the details."
    )
