"""Commands that run the service and look after its database."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pixelguess.memory import keep_giving_back, kept_for_good
from pixelguess.processes import lower_priority

if TYPE_CHECKING:
    from sqlalchemy import Engine

STOPPING_SECONDS = 5


@contextmanager
def database(migrated: bool = True) -> "Iterator[Engine]":
    from sqlalchemy.exc import OperationalError

    from pixelguess.database import migrate
    from pixelguess.database.engine import connect
    from pixelguess.errors import Busy
    from pixelguess.settings import Settings

    engine = connect(Settings())
    try:
        if migrated:
            migrate.migrate(engine)
        yield engine
    except OperationalError as error:
        raise Busy(f"The database cannot be used: {error.orig}") from error
    finally:
        engine.dispose()


def _one_blas_thread() -> None:
    """Idle BLAS threads would spin on the cores that serve guesses."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    processes: Annotated[int, typer.Option(min=1, help="Web processes.")] = 1,
    worker: Annotated[bool, typer.Option(help="Run the worker as a child.")] = True,
) -> None:
    """Run the web server and the worker. The first run makes a demo study."""
    _one_blas_thread()
    with kept_for_good():
        from pixelguess import serving
        from pixelguess.settings import Settings

    with suppress(KeyboardInterrupt), serving.listen(host, port) as listener:
        name = {"0.0.0.0": "127.0.0.1", "::": "[::1]", "::1": "[::1]"}.get(host, host)
        site = Settings().public_url or f"http://{name}:{listener.getsockname()[1]}"
        with database() as engine:
            lines = serving.welcome(engine, site.rstrip("/"))
        print("pixelguess is running. Stop it with Ctrl-C.", *lines, sep="\n", flush=True)
        serving.serve(listener, processes, worker)


def worker(
    heartbeat: Annotated[
        Path | None, typer.Option(help="A file to touch while all is well, for a health check.")
    ] = None,
    until_input_ends: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Run the worker alone. It computes results and analyses, and plays rehearsals."""
    _one_blas_thread()
    lower_priority(5)  # on a shared machine, guesses come before results
    sys.setswitchinterval(0.0005)  # and a rehearsal's thread must not hold up results
    keep_giving_back()
    stop = threading.Event()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: stop.set())

    def watch_input(pipe: int) -> None:
        os.read(pipe, 1)
        stop.set()

    def end_regardless() -> None:
        """While the database is down, whatever waits for it would wait for ever."""
        stop.wait()
        time.sleep(STOPPING_SECONDS)
        os._exit(0)

    threading.Thread(target=end_regardless, daemon=True).start()
    if until_input_ends:
        threading.Thread(target=watch_input, args=[_take_input()], daemon=True).start()

    with kept_for_good():
        from pixelguess.settings import Settings
        from pixelguess.worker.sweep import work

    with database() as engine:
        work(Settings(), engine, stop, heartbeat)
    # A job that is still running can be dropped at any point; waiting for its thread gains nothing.
    os._exit(0)


def _take_input() -> int:
    """On Windows, a thread that waits on standard input would hang any library being loaded."""
    taken = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return taken


def migrate() -> None:
    """Bring the database up to this release. `serve` and `worker` do so by themselves."""
    with database():
        print("The database is up to date.")
