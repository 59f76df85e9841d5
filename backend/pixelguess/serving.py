"""Running the service: first-run set-up, then its three kinds of process, all supervised."""

import gc
import logging
import multiprocessing
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any

import uvicorn
from sqlalchemy import Engine
from sqlmodel import select
from uvicorn.supervisors import Multiprocess

from pixelguess.accounts import accounts
from pixelguess.database.engine import exclusive
from pixelguess.database.tables import Picture, Study
from pixelguess.memory import keep_giving_back, kept_for_good
from pixelguess.processes import OWN_GROUP, end_with_parent
from pixelguess.studies import demo

if TYPE_CHECKING:
    from starlette.types import ASGIApp

LOOPBACK = "127.0.0.1"
# On Windows, one of Python's own loops stops at 512 connections. The other stops listening when a
# caller hangs up early, and cannot take over the port from a process that has died.
_LOOP = "winloop:new_event_loop" if sys.platform == "win32" else "auto"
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
            with subprocess.Popen(command, stdin=subprocess.PIPE, **OWN_GROUP) as child:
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


def web_process(dashboard_port: int, running: Connection) -> "ASGIApp":
    """The participants' side, in a process that does nothing else but relay the researchers'."""
    with kept_for_good():
        from pixelguess.app import create_crowd_app

        app = create_crowd_app(dashboard_port)
    _settle_in(running)
    keep_giving_back()
    # A collection holds up every guess, for a time that goes with the objects it looks at. So the
    # young ones are kept few, and the old ones, of thousands of connections, are seldom looked at.
    gc.set_threshold(10_000, 5, 100)
    return app


def dashboard_process(running: Connection) -> "ASGIApp":
    with kept_for_good():
        from pixelguess.app import create_app

        app = create_app()
    _settle_in(running)
    keep_giving_back(collecting=True)
    return app


def _settle_in(running: Connection) -> None:
    def stop_when_told() -> None:
        """The pipe closes. Windows has no signal that could ask just one process to finish up."""
        with suppress(EOFError, OSError):
            running.recv()
        signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=stop_when_told, daemon=True).start()
    end_with_parent()
    # A thread that holds a lock in the database must soon get the interpreter back.
    sys.setswitchinterval(0.0005)


class _Processes(Multiprocess):
    def keep_subprocess_alive(self) -> None:
        # uvicorn holds both ends of the pipe by which it checks on a process. A check made as the
        # process dies would never see the pipe close, and nobody would be served for a minute.
        for process in self.processes:
            process.child_conn.close()
        super().keep_subprocess_alive()


def _supervise(*groups: _Processes) -> None:
    """Keep them all running until the first of them is sent a signal to stop."""
    stop = groups[0].should_exit
    for group in groups:
        group.should_exit = stop
        group.init_processes()
    while not stop.wait(0.5):
        groups[0].handle_signals()
        for group in groups:
            group.keep_subprocess_alive()


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, backlog=4096)


def serve(listener: socket.socket, processes: int, with_worker: bool) -> None:
    _allow_many_connections()
    running, keeping_on = multiprocessing.Pipe(duplex=False)
    # This process holds the port, so requests wait there while the dashboard process starts.
    with listen(LOOPBACK, 0) as inner, supervised_worker() if with_worker else nullcontext():
        factory = partial(dashboard_process, running)
        dashboard = _served(factory, inner, workers=1, forwarded_allow_ips=LOOPBACK)
        factory = partial(web_process, inner.getsockname()[1], running)
        # Whichever is made last takes the signals.
        web = _served(factory, listener, workers=processes)
        with keeping_on:
            _supervise(web, dashboard)
        web.join_all()
        dashboard.join_all()


def _served(factory: "Callable[[], ASGIApp]", listener: socket.socket, **rest: Any) -> _Processes:
    config = uvicorn.Config(
        factory,
        factory=True,
        loop=_LOOP,
        # Request lines hold recruiter ids and one-time links, next to the caller's address.
        access_log=False,
        log_level="warning",
        server_header=False,
        ws="none",
        backlog=4096,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=10,
        timeout_worker_healthcheck=60,
        **rest,
    )
    return _Processes(config, sockets=[listener])


def _allow_many_connections() -> None:
    """Each participant keeps a connection open, and the usual limit is 1,024 files."""
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65_536 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
    with suppress(ValueError):  # macOS can have a lower ceiling than it reports
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
