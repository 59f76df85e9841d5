"""Jobs as rows. A web process only writes and reads them; the worker does what is due."""

import time
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from pixelguess.database.engine import upsert
from pixelguess.database.tables import Job

Status = Literal["queued", "running", "done", "failed"]


class JobProgress(BaseModel):
    """`done` of the `total` steps of the stage that a running job is at."""

    stage: str
    done: int
    total: int | None


class JobState(BaseModel):
    status: Status
    progress: JobProgress | None = None
    error: str | None = Field(None, description="Why it failed, or why its last try did")
    server_fault: bool = Field(False, description="The `error` is not caused by the input")
    retry_at: datetime | None = Field(None, description="When it will be tried again")


def state_of(job: Job) -> dict[str, Any]:
    """The fields of a `JobState`. A job whose worker has died is waiting for another."""
    status = "queued" if job.due_at is not None and job.due_at < time.time() else job.status
    return {
        "status": status,
        "progress": vars(job) if job.stage and status == "running" else None,
        "error": job.error,
        "server_fault": job.server_fault,
        "retry_at": job.due_at if job.error and status == "queued" else None,
    }


def due(session: Session, table: type[Job], also: Iterable[int] = ()) -> list[int]:
    """The jobs whose time has come, and `also` those that are not running or backing off."""
    unfinished = select(table.id, table.due_at).where(col(table.due_at) >= 0)
    times, now = dict.fromkeys(also) | dict(session.exec(unfinished).all()), time.time()
    return sorted(id for id, due_at in times.items() if (due_at or 0) <= now)


def queue(session: Session, table: type[Job], ids: Iterable[int], **values: Any) -> None:
    """Start these jobs afresh, but for those that are under way."""
    if rows := [table(id=id, **values).model_dump() for id in sorted(ids)]:
        insert = upsert(session, table)
        afresh = {name: insert.excluded[name] for name in rows[0].keys() - {"id"}}
        ended = col(table.due_at).is_(None)
        statement = insert.on_conflict_do_update(index_elements=["id"], set_=afresh, where=ended)
        session.connection().execute(statement, rows)
