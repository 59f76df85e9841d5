"""Giving back the memory that a heavy request or job has finished with."""

import ctypes
import gc
import sys
import threading
import time

EVERY_SECONDS = 1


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
