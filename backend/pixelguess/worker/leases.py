"""Who holds a slow job. When a dead worker's lease runs out, any other claims the job."""

import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Engine
from sqlmodel import col, select, update

from pixelguess.database.engine import transaction
from pixelguess.database.tables import Analysis, Measurement

Jobs = type[Analysis] | type[Measurement]

LEASE_SECONDS = 15
MOST_ATTEMPTS = 3
_NO_PROGRESS = {"stage": None, "done": None, "total": None}


@dataclass(frozen=True)
class Lease:
    """Every write names the attempt, so a worker that has lost the job changes nothing."""

    engine: Engine
    jobs: Jobs
    id: int
    attempt: int

    def renew(self, **progress: Any) -> bool:
        """False if the job has been deleted, or taken over."""
        return self._write(due_at=time.time() + LEASE_SECONDS, **progress)

    def finish(self, result: str) -> None:
        self._write(status="done", due_at=None, result=result, **_NO_PROGRESS)

    def fail(self, error: str) -> None:
        self._write(status="failed", due_at=None, error=error, **_NO_PROGRESS)

    def retry(self, cause: str) -> None:
        if self.attempt < MOST_ATTEMPTS:
            self._write(status="queued", due_at=0, **_NO_PROGRESS)
        else:
            self.fail(f"It was tried {MOST_ATTEMPTS} times. The last time, {cause}.")

    def give_back(self) -> None:
        """For a worker that is told to stop, which is no fault of the job's."""
        self._write(status="queued", due_at=0, attempts=self.attempt - 1, **_NO_PROGRESS)

    def _write(self, **values: Any) -> bool:
        held = update(self.jobs).filter_by(id=self.id, attempts=self.attempt, status="running")
        with transaction(self.engine) as session:
            return session.exec(held.values(values)).rowcount == 1


def claim(engine: Engine, jobs: Jobs) -> Lease | None:
    """The oldest job that is due. Of two workers that see the same one, one goes on to the next."""
    while True:
        due = col(jobs.due_at).between(0, now := time.time())
        with transaction(engine) as session:
            oldest = min(session.exec(select(jobs.id, jobs.attempts).where(due)), default=None)
            if not oldest:
                return None
            id, attempts = oldest
            lease = Lease(engine, jobs, id, attempts + 1)
            held = {"status": "running", "attempts": lease.attempt, "due_at": now + LEASE_SECONDS}
            unclaimed = update(jobs).filter_by(id=id, attempts=attempts).where(due)
            won = session.exec(unclaimed.values(held | _NO_PROGRESS)).rowcount
        if won and lease.attempt <= MOST_ATTEMPTS:
            return lease
        if won:
            lease.retry("the worker died while it ran")
