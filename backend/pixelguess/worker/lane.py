"""A slow lane: it claims one kind of job, has a child process compute it, and stores the news."""

import json
import logging
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import IO, Any

from sqlalchemy import Engine
from sqlalchemy.exc import OperationalError

from pixelguess.settings import Settings
from pixelguess.worker.leases import Jobs, Lease, claim

LOOK_SECONDS = 1.0
SILENT_MINUTES = 30.0
COMMAND = [sys.executable, "-P", "-m", "pixelguess.worker.child"]
log = logging.getLogger(__name__)


class Child:
    """The worker's end of `jobs.child`."""

    def __init__(self, settings: Settings) -> None:
        # In a group of its own, it is not taken for a crash when Ctrl-C stops the worker.
        self._process: Any = subprocess.Popen(
            COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=1,
            text=True,
            process_group=0,
        )
        self._lines: SimpleQueue[str] = SimpleQueue()
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()
        self.send(settings.model_dump_json())

    def send(self, line: str) -> None:
        with suppress(BrokenPipeError):  # `news` tells how it ended
            print(line, file=self._process.stdin)

    def news(self) -> dict[str, Any]:
        """The outcome as soon as it comes, or else the latest progress of the next second."""
        latest: dict[str, Any] = {}
        deadline = time.monotonic() + LOOK_SECONDS
        with suppress(Empty):
            while latest.keys() <= {"progress"} and (left := deadline - time.monotonic()) > 0:
                line = self._lines.get(timeout=left)
                latest = json.loads(line) if line.endswith("\n") else {"fault": self._ending()}
        return latest

    def close(self) -> None:
        self._process.kill()
        with suppress(BrokenPipeError):
            self._process.stdin.close()
        self._process.wait()

    def _listen(self, output: IO[str]) -> None:
        with output:
            for line in output:
                self._lines.put(line)
        self._lines.put("")

    def _ending(self) -> str:
        if (status := self._process.wait()) == -9:
            return "its process was killed, perhaps for want of memory"
        return f"its process crashed with status {status}"


@dataclass(frozen=True)
class SlowLane:
    """`find_work` queues the jobs that nobody has to ask for."""

    settings: Settings
    engine: Engine
    jobs: Jobs
    stop: threading.Event
    find_work: Callable[[Engine], None] = lambda engine: None

    def run(self) -> None:
        while not self.stop.wait(LOOK_SECONDS):
            try:
                self.drain()
            except Exception as error:
                log.warning("A slow lane failed and will be tried again: %s", error)

    def drain(self) -> None:
        """One child serves a run of jobs. It ends with the last, and its memory goes with it."""
        self.find_work(self.engine)
        leases = self._leases()
        for first in leases:
            with closing(Child(self.settings)) as child:
                lease: Lease | None = first
                while lease and self._follow(lease, child):
                    lease = next(leases, None)

    def _leases(self) -> Iterator[Lease]:
        while not self.stop.is_set() and (lease := claim(self.engine, self.jobs)):
            yield lease

    def _patiently(self, write: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
        """A database outage must not cost a job its work, or one of its attempts."""
        while True:
            with suppress(OperationalError):
                return write(*arguments, **named)
            if self.stop.wait(LOOK_SECONDS):
                return None

    def _follow(self, lease: Lease, child: Child) -> bool:
        """See one attempt to its end, and say whether the child is fit for another job."""
        child.send(json.dumps([self.jobs.__name__, lease.id]))
        heard = time.monotonic()
        while not self.stop.is_set():
            match child.news():
                case {"result": result}:
                    self._patiently(lease.finish, result)
                    return True
                case {"error": error}:
                    lease.fail(error)
                    return True
                case {"fault": cause}:
                    lease.retry(cause)
                    return False
                case {} if time.monotonic() > heard + 60 * SILENT_MINUTES:
                    lease.retry(f"it made no progress for {SILENT_MINUTES:g} minutes")
                    return False
                case news:
                    heard = time.monotonic() if news else heard
                    if not self._patiently(lease.renew, **news.get("progress", {})):
                        return False
        lease.give_back()
        return False
