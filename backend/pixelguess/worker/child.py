"""A child process for heavy work, at the lowest priority.

It never writes to the database: at its priority, it could keep a lock from the guesses for long.
"""

import ctypes
import multiprocessing
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from functools import cache
from typing import TYPE_CHECKING, Any

from pixelguess.processes import end_with_parent, lower_priority
from pixelguess.settings import Settings

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from pixelguess.worker.kinds import Computation

LOOK_SECONDS, IDLE_SECONDS, SILENT_MINUTES = 0.25, 3, 30.0


class _Progress(ctypes.Structure):
    """In memory that the worker and its child share."""

    _fields_ = (("stage", ctypes.c_char * 100), ("done", ctypes.c_int), ("total", ctypes.c_int))

    def write(self, stage: str, done: int, total: int | None) -> None:
        self.stage, self.done, self.total = stage.encode(), done, total or 0

    def read(self) -> tuple[str, int, int | None]:
        return self.stage.decode(errors="replace"), self.done, self.total or None


class Child:
    """One process serves a run of jobs. It ends after the last, and its memory goes with it."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._progress = settings, multiprocessing.RawValue(_Progress)
        self._pool: ProcessPoolExecutor | None = None
        self._busy, self._used = threading.Lock(), 0.0

    def compute(self, function: "Computation", id: int, report: Callable[..., None]) -> Any:
        """`report` is told the progress several times a second. If it raises, the work stops."""
        with self._busy:
            try:
                return self._follow(function, id, report)
            except BaseException:
                self._close()
                raise
            finally:
                self._used = time.monotonic()

    def close_if_idle(self, seconds: float = IDLE_SECONDS) -> None:
        if time.monotonic() >= self._used + seconds and self._busy.acquire(blocking=False):
            self._close()
            self._busy.release()

    def _follow(self, function: "Computation", id: int, report: Callable[..., None]) -> Any:
        if not self._pool:
            spawn = multiprocessing.get_context("spawn")
            self._pool = ProcessPoolExecutor(1, spawn, _start, (self._progress,))
        self._progress.write("", 0, None)
        future = self._pool.submit(_compute, self._settings, function, id)
        last, moved = None, time.monotonic()
        while not wait([future], LOOK_SECONDS).done:
            report(*(progress := self._progress.read()))
            if progress != last:
                last, moved = progress, time.monotonic()
            elif time.monotonic() > moved + 60 * SILENT_MINUTES:
                raise TimeoutError(f"it made no progress for {SILENT_MINUTES:g} minutes")
        report(*self._progress.read())
        return future.result()

    def _close(self) -> None:
        if pool := self._pool:
            self._pool = None
            # Python 3.14 has this as `kill_workers`.
            for process in list(pool._processes.values()):
                process.kill()
            pool.shutdown()


# The rest runs in the child. Imports are work too, so they wait for the priority to drop.
_shared: _Progress


def _start(progress: _Progress) -> None:
    global _shared
    _shared = progress
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the worker's to answer
    end_with_parent()
    lower_priority(19)


@cache
def _engine(settings: Settings) -> "Engine":
    from pixelguess.database.engine import connect

    return connect(settings)


def _compute(settings: Settings, function: "Computation", id: int) -> Any:
    return function(_engine(settings), id, _shared.write)
