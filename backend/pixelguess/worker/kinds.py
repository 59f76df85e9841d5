"""Every kind of job: what is due, and what to run. To add one, add it to `KINDS`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from sqlalchemy import Engine
from sqlmodel import Session

from pixelguess.database import jobs
from pixelguess.database.tables import (
    Analysis,
    Deletion,
    Job,
    LooseFile,
    Measurement,
    Refresh,
    Rehearsal,
)
from pixelguess.picture_stats import stored_analyses, stored_measures
from pixelguess.picture_stats.analysis_job import analyse
from pixelguess.picture_stats.sets import Progress
from pixelguess.pictures import originals
from pixelguess.planning import rehearsals
from pixelguess.results.refresh import refresh
from pixelguess.results.stored import stale_studies
from pixelguess.studies import deleting

# The heavy part of a job. It reads what it needs by the job's id, and writes nothing.
Computation = Callable[[Engine, int, Progress], Any]


class Runner(Protocol):
    """A job that is not brief calls one of these every few seconds. They raise if it must stop."""

    def in_child(self, function: Computation) -> Any: ...

    def report(self, stage: str, done: int, total: int | None) -> None: ...


@dataclass(frozen=True)
class Kind:
    """`run` may give values to store in the job's row. It can be killed, and run again.

    `brief` jobs are looked for often and run several at once. One has no row until it fails.
    """

    table: type[Job]
    due: Callable[[Session], list[int]]
    run: Callable[[Engine, int, Runner], dict[str, Any] | None]
    tries: float = 3
    brief: bool = False

    @property
    def name(self) -> str:
        return str(self.table.__tablename__)


KINDS = (
    Kind(
        Refresh,
        due=lambda session: jobs.due(session, Refresh, also=stale_studies(session)),
        run=lambda engine, id, runner: refresh(engine, id),
        tries=math.inf,
        brief=True,
    ),
    Kind(
        Analysis,
        due=stored_analyses.due,
        run=lambda engine, id, runner: {"result": runner.in_child(analyse)},
    ),
    Kind(
        Measurement,
        due=stored_measures.due,
        run=lambda engine, id, runner: runner.in_child(stored_measures.measure),
    ),
    Kind(
        Rehearsal,
        due=partial(jobs.due, table=Rehearsal),
        run=lambda engine, id, runner: rehearsals.play(engine, id, runner.report),
        tries=5,
    ),
    Kind(
        Deletion,
        due=partial(jobs.due, table=Deletion),
        run=lambda engine, id, runner: deleting.wipe(engine, id, runner.report),
        tries=math.inf,
    ),
    Kind(
        LooseFile,
        due=partial(jobs.due, table=LooseFile),
        run=lambda engine, id, runner: originals.wipe(engine, id, runner.report),
        tries=math.inf,
    ),
)
