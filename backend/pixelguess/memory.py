"""The memory of a process that runs for long: what it keeps for good, and what it gives back."""

import ctypes
import gc
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

EVERY_SECONDS = 1


@contextmanager
def kept_for_good() -> Iterator[None]:
    """For libraries as they are imported: no collection goes through them, then or later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def keep_giving_back(collecting: bool = False) -> None:
    """For as long as the process lasts.

    glibc keeps what is freed unless it lies at the very end of a heap. And Python looks for cycles
    only as objects are made, so `collecting` frees those that are left when work stops.
    """
    libc = ctypes.CDLL(None) if sys.platform == "linux" else None
    trim = getattr(libc, "malloc_trim", lambda _: None)

    def give_back() -> None:
        while True:
            worked = time.process_time()
            time.sleep(EVERY_SECONDS)
            idle = time.process_time() - worked < EVERY_SECONDS / 10
            if collecting and idle and any(gc.get_count()[1:]):
                gc.collect()
            trim(0)

    threading.Thread(target=give_back, daemon=True).start()
