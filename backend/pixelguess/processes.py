"""What the service's processes have in common, and the child that does their risky work."""

import ctypes
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

T = TypeVar("T")
Task = Callable[[Callable[..., Any]], T]

LOOK_SECONDS = 0.25
MOST_TASKS = 100  # for one process, so that a library's leak cannot grow for ever


# OWN_GROUP holds the options for a subprocess that Ctrl-C must not reach.
if sys.platform == "win32":
    OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

    def lower_priority(by: int) -> None:
        rank = subprocess.IDLE_PRIORITY_CLASS if by > 10 else subprocess.BELOW_NORMAL_PRIORITY_CLASS
        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, rank)
else:
    OWN_GROUP: dict[str, Any] = {"process_group": 0}
    lower_priority = os.nice


def end_with_parent() -> None:
    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


class Crashed(Exception):
    """The child process died before its task was done."""


class Child:
    """A process that does one task at a time, `niceness` below this one in priority.

    It starts with the first task. It ends when it has been idle, and its memory goes with it.
    """

    def __init__(self, niceness: int, idle_seconds: float) -> None:
        self._niceness, self._idle_seconds = niceness, idle_seconds
        self._process: BaseProcess | None = None
        self._timer: threading.Timer | None = None
        self._busy, self._tasks, self._next_look = threading.Lock(), 0, 0.0

    def do(self, task: Task[T], answer: Callable[..., Any], watch: Callable[[], object]) -> T:
        """Run `task(ask)` in the child, where `ask(...)` gives what `answer(...)` does here.

        `watch` is called several times a second. If it or `answer` raises, the child is killed.
        """
        with self._busy:
            try:
                kind, outcome = self._follow(task, answer, watch)
            except BaseException:
                self._end()
                raise
            self._rest()
        if kind == "error":
            raise outcome
        return outcome  # type: ignore[no-any-return]

    def close(self) -> None:
        """End the process, unless it is at work."""
        if self._busy.acquire(blocking=False):
            self._end()
            self._busy.release()

    def _follow(
        self, task: Task[T], answer: Callable[..., Any], watch: Callable[[], object]
    ) -> tuple[str, Any]:
        if not (self._process and self._process.is_alive()):
            self._start()
        kind, value = self._exchange(task, watch)
        while kind == "question":
            kind, value = self._exchange(answer(*value), watch)
        return kind, value

    def _exchange(self, message: object, watch: Callable[[], object]) -> Any:
        with suppress(ConnectionError):  # it has died, as the reading below will find
            self._pipe.send(message)
        while True:
            if time.monotonic() >= self._next_look:
                self._next_look = time.monotonic() + LOOK_SECONDS
                watch()
            try:
                if self._pipe.poll(LOOK_SECONDS):
                    return self._pipe.recv()
            except (EOFError, OSError) as error:
                raise Crashed from error

    def _start(self) -> None:
        self._end()
        spawn = multiprocessing.get_context("spawn")
        self._pipe, theirs = spawn.Pipe()
        process = spawn.Process(target=_serve, args=(theirs, self._niceness), daemon=True)
        with theirs:
            process.start()
        self._process, self._tasks = process, 0

    def _rest(self) -> None:
        self._tasks += 1
        if self._timer:
            self._timer.cancel()
        if self._tasks == MOST_TASKS:
            return self._end()
        self._timer = threading.Timer(self._idle_seconds, self.close)
        self._timer.daemon = True
        return self._timer.start()

    def _end(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.join()
            self._pipe.close()


# The rest runs in the child. A task's imports are work too, so they wait for the priority to drop.
def _serve(pipe: Connection, niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    end_with_parent()
    lower_priority(niceness)
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_outcome(pipe.recv(), partial(_ask, pipe)))


def _outcome(task: Task[Any], ask: Callable[..., Any]) -> tuple[str, Any]:
    try:
        return "result", task(ask)
    except Exception as error:
        error.add_note(f"In the child process:\n{traceback.format_exc()}")
        return "error", error


def _ask(pipe: Connection, *question: object) -> Any:
    pipe.send(("question", question))
    return pipe.recv()
