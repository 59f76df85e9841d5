"""The process that computes. It reads a job from each line of input, and reports in JSON lines.

It never writes to the database: at its priority, it could keep a lock from the guesses for long.
"""

import json
import os
import sys
import threading
from queue import SimpleQueue

LOWEST_PRIORITY = 19


def main() -> None:
    orders: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=_listen, args=[orders], daemon=True).start()
    os.nice(LOWEST_PRIORITY)
    # Imports are work too, so they wait for the priority to drop.
    from pixelguess.database.engine import connect
    from pixelguess.settings import Settings
    from pixelguess.worker.tasks import outcome

    engine = connect(Settings.model_validate_json(orders.get()))
    while True:
        table, id = json.loads(orders.get())
        _report(**outcome(engine, table, id, _progress))


def _listen(orders: SimpleQueue[str]) -> None:
    """Input ends when the worker does, however it does."""
    with os.fdopen(os.dup(sys.stdin.fileno())) as lines:
        for line in lines:
            orders.put(line)
    os._exit(0)


def _progress(stage: str, done: int, total: int | None) -> None:
    _report(progress={"stage": stage, "done": done, "total": total})


def _report(**message: object) -> None:
    print(json.dumps(message), flush=True)


if __name__ == "__main__":
    main()
