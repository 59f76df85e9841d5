"""Running the service: first-run set-up, then its three kinds of process, all supervised."""

import gc
import logging
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import uvicorn
from sqlalchemy import Engine
from sqlmodel import select
from uvicorn.supervisors import Multiprocess

from pixelguess.accounts import accounts
from pixelguess.database.engine import exclusive
from pixelguess.database.tables import Picture, Study
from pixelguess.memory import keep_giving_back
from pixelguess.processes import end_with_parent
from pixelguess.studies import demo

if TYPE_CHECKING:
    from starlette.types import ASGIApp

LOOPBACK = "127.0.0.1"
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


def web_process(dashboard_port: int) -> "ASGIApp":
    """The participants' side, in a process that does nothing else but relay the researchers'."""
    from pixelguess.app import create_crowd_app

    app = create_crowd_app(dashboard_port)
    _settle_in()
    keep_giving_back()
    # A collection holds up every guess, for a time that goes with the objects it looks at. So the
    # young ones are kept few, and the old ones, of thousands of connections, are seldom looked at.
    gc.set_threshold(10_000, 5, 100)
    return app


def dashboard_process() -> "ASGIApp":
    from pixelguess.app import create_app

    app = create_app()
    _settle_in()
    keep_giving_back(collecting=True)
    return app


def _settle_in() -> None:
    end_with_parent()
    # A thread that holds a lock in the database must soon get the interpreter back.
    sys.setswitchinterval(0.0005)
    gc.freeze()  # so that no collection goes through the imported libraries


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
    for group in groups:
        group.terminate_all()
    for group in groups:
        group.join_all()


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, backlog=4096)


def serve(listener: socket.socket, processes: int, with_worker: bool) -> None:
    _allow_many_connections()
    # This process holds the port, so requests wait there while the dashboard process starts.
    with listen(LOOPBACK, 0) as inner, supervised_worker() if with_worker else nullcontext():
        dashboard = _served(dashboard_process, inner, workers=1, forwarded_allow_ips=LOOPBACK)
        # Whichever is made last takes the signals.
        web = _served(partial(web_process, inner.getsockname()[1]), listener, workers=processes)
        _supervise(web, dashboard)


def _served(factory: "Callable[[], ASGIApp]", listener: socket.socket, **rest: Any) -> _Processes:
    config = uvicorn.Config(
        factory,
        factory=True,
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
