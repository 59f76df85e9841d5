"""What the service's processes have in common."""

import multiprocessing
import os
import sys
import threading


def lower_priority(by: int) -> None:
    if sys.platform != "win32":
        os.nice(by)


def end_with_parent() -> None:
    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()
