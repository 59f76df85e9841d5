"""Long writes, made in short steps between which the guesses get their turn."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Engine
from sqlmodel import Session

from pixelguess.database.engine import transaction

# A pause as long as the step leaves the lock, and the disk, free for half of the time.
PAUSE_PER_STEP, LONGEST_PAUSE = 1, 0.25
_one_at_a_time = threading.Lock()
_pause_ends = 0.0


@contextmanager
def paced(engine: Engine) -> Iterator[Session]:
    """A transaction for one step, of a few milliseconds. It waits out the last step's pause."""
    global _pause_ends
    _wait()  # without the lock, which thus passes to another thread that has steps to make
    with _one_at_a_time:
        _wait()
        began = time.monotonic()
        with transaction(engine) as session:
            yield session
        ended = time.monotonic()
        _pause_ends = ended + min(PAUSE_PER_STEP * (ended - began), LONGEST_PAUSE)


def _wait() -> None:
    time.sleep(max(_pause_ends - time.monotonic(), 0))
