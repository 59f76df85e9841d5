"""A job's heavy work, in a child process at the lowest priority.

It never writes to the database: at its priority, it could keep a lock from the guesses for long.
"""

import time
from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from sqlalchemy import Engine

from pixelguess.database.engine import connect
from pixelguess.processes import Child
from pixelguess.settings import Settings

if TYPE_CHECKING:
    from pixelguess.worker.kinds import Computation

IDLE_SECONDS, SILENT_MINUTES = 3, 30.0


class JobChild(Child):
    def __init__(self, settings: Settings) -> None:
        super().__init__(niceness=19, idle_seconds=IDLE_SECONDS)
        self._settings = settings

    def compute(self, function: "Computation", id: int, report: Callable[..., None]) -> Any:
        """`report` is told the progress several times a second. If it raises, the work stops."""
        progress = _Progress(report)
        task = partial(_compute, self._settings, function, id)
        result = self.do(task, progress.note, progress.watch)
        report(*progress.latest)
        return result


class _Progress:
    def __init__(self, report: Callable[..., None]) -> None:
        self._report = report
        self.note("", 0, None)

    def note(self, stage: str, done: int, total: int | None) -> None:
        self.latest, self._moved = (stage, done, total), time.monotonic()

    def watch(self) -> None:
        self._report(*self.latest)
        if time.monotonic() > self._moved + 60 * SILENT_MINUTES:
            raise TimeoutError(f"it made no progress for {SILENT_MINUTES:g} minutes")


@cache
def _engine(settings: Settings) -> Engine:
    return connect(settings)


def _compute(
    settings: Settings, function: "Computation", id: int, progress: Callable[..., Any]
) -> Any:
    return function(_engine(settings), id, progress)
