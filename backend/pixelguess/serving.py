"""Running the service: first-run set-up, then web processes and a worker, all supervised."""

import gc
import logging
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING

import uvicorn
from sqlalchemy import Engine
from sqlmodel import select
from uvicorn.supervisors import Multiprocess

from pixelguess.accounts import accounts
from pixelguess.database.engine import exclusive
from pixelguess.database.tables import Picture, Study
from pixelguess.processes import end_with_parent
from pixelguess.studies import demo

if TYPE_CHECKING:
    from fastapi import FastAPI

log = logging.getLogger(__name__)


def welcome(engine: Engine, site: str) -> list[str]:
    """Set up a new installation, and say where to go."""
    lines = [f"Dashboard:      {site}/"]
    with exclusive(engine) as session:
        administrator = accounts.first_administrator(session)
        unclaimed = administrator.password_hash is None
        if unclaimed and not session.exec(select(Picture.id)).first():
            demo.create(session, administrator)
        if session.exec(select(Study.id).filter_by(slug=demo.SLUG, status="open")).first():
            lines.append(f"Play the demo:  {site}/s/{demo.SLUG}")
        if unclaimed:
            link = accounts.password_link(session, administrator, site)
            lines.append(f"Set the password for {administrator.name!r} (works once):\n  {link}")
    return lines


@contextmanager
def supervised_worker() -> Iterator[None]:
    """Keep a worker running. It ends when its standard input does, so it never outlives us."""
    leaving = threading.Event()
    # -P, so that a researcher's own scripts in this folder cannot shadow a module.
    command = [sys.executable, "-P", "-m", "pixelguess", "worker", "--until-input-ends"]

    def keep_running() -> None:
        pause = 0.0
        while not leaving.is_set():
            began = time.monotonic()
            with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as child:
                while child.poll() is None and not leaving.wait(0.2):
                    pass
            # One that cannot start has said why, and need not say so every second.
            gave_up = child.returncode > 0 and time.monotonic() < began + 30
            pause = min(2 * pause + 0.5, 30) if gave_up else 0.5
            if not leaving.wait(pause):
                log.warning("The worker ended with status %s; restarting it.", child.returncode)

    keeper = threading.Thread(target=keep_running, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        leaving.set()
        keeper.join(timeout=10)


def web_process() -> "FastAPI":
    """The application, in a process that is tuned for guesses and ends with its parent."""
    from pixelguess.app import create_app

    end_with_parent()
    app = create_app()
    # An export or a figure must hand the interpreter back quickly, and must not set off a
    # full collection, which with thousands of connections open would hold up every guess.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
    return app


class _WebProcesses(Multiprocess):
    def keep_subprocess_alive(self) -> None:
        # uvicorn holds both ends of the pipe by which it checks on a process. A check made as the
        # process dies would never see the pipe close, and nobody would be served for a minute.
        for process in self.processes:
            process.child_conn.close()
        super().keep_subprocess_alive()


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, backlog=4096)


def serve(listener: socket.socket, processes: int, with_worker: bool) -> None:
    _allow_many_connections()
    config = uvicorn.Config(
        "pixelguess.serving:web_process",
        factory=True,
        workers=processes,
        # Request lines hold recruiter ids and one-time links, next to the caller's address.
        access_log=False,
        log_level="warning",
        server_header=False,
        ws="none",
        backlog=4096,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=10,
        timeout_worker_healthcheck=60,
    )
    with supervised_worker() if with_worker else nullcontext():
        _WebProcesses(config, sockets=[listener]).run()


def _allow_many_connections() -> None:
    """Each participant keeps a connection open, and the usual limit is 1,024 files."""
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65_536 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
    with suppress(ValueError):  # macOS can have a lower ceiling than it reports
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
