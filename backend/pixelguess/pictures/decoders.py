"""The child processes that decode files, so that a codec's crash or leak touches nothing else."""

import io
import time
from collections.abc import Callable, Iterator
from functools import partial
from queue import LifoQueue
from typing import TypeVar

from pixelguess.errors import Invalid
from pixelguess.processes import Child, Crashed

T = TypeVar("T")

AT_ONCE, IDLE_SECONDS, LONGEST_MINUTES = 2, 20, 5.0
# The last to be used is the next, so a second process starts only when two are needed.
_free: LifoQueue[Child] = LifoQueue()
for _ in range(AT_ONCE):
    _free.put(Child(niceness=5, idle_seconds=IDLE_SECONDS))


def decoded(function: Callable[[bytes], T], parts: Iterator[bytes], name: str) -> T:
    """What `function` makes of a file. Only the child ever holds all its parts."""
    child = _free.get()
    watch = partial(_check_time, time.monotonic() + 60 * LONGEST_MINUTES, name)
    try:
        return child.do(partial(_on_file, function), lambda: next(parts, b""), watch)
    except Crashed as error:
        raise Invalid(
            f"{name}: the decoder crashed. The file may be damaged, "
            "or need more memory than the server has"
        ) from error
    except ValueError as error:
        raise Invalid(str(error)) from error
    finally:
        _free.put(child)


def _check_time(deadline: float, name: str) -> None:
    if time.monotonic() > deadline:
        raise Invalid(f"{name}: decoding was stopped after {LONGEST_MINUTES:g} minutes")


def _on_file(function: Callable[[bytes], T], next_part: Callable[[], bytes]) -> T:
    file = io.BytesIO()
    file.writelines(iter(next_part, b""))
    return function(file.getvalue())
