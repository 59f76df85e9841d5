"""The real commands, as processes of their own."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import httpx
import psutil
from sqlmodel import Session

from pixelguess.accounts import accounts, credentials
from pixelguess.database.engine import connect
from pixelguess.settings import Settings
from tests.support import eventually, free_port
from tests.support.lab import Lab
from tests.support.prolific import NOWHERE


class Service(ExitStack):
    """One installation. Leaving the block ends every process that it started."""

    def __init__(self, folder, database_url=None, **settings):
        super().__init__()
        self.folder, self.database_url, self.port = folder, database_url, free_port()
        self.log = folder / "service.log"
        settings |= {"data_dir": folder / "data", "database_url": database_url or ""}
        settings.setdefault("prolific_url", NOWHERE)
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("PIXELGUESS_")}
        self.environment |= {f"PIXELGUESS_{key.upper()}": str(v) for key, v in settings.items()}

    def run(self, *arguments, check=True):
        command = [sys.executable, "-m", "pixelguess", *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, encoding="utf-8")
        assert not check or done.returncode == 0, done.stderr
        return done

    def start(self, *arguments, program=(sys.executable, "-m", "pixelguess")):
        with self.log.open("a") as log:
            command = [*program, *map(str, arguments)]
            process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        self.callback(stop, process, patience=0)
        return process

    def serve(self, *arguments, port=None):
        process = self.start("serve", "--port", port or self.port, *arguments)
        self.wait_until_ready(process, port)
        return process

    def wait_until_ready(self, process, port=None):
        def ready():
            assert process.poll() is None, self.log.read_text()
            with suppress(httpx.TransportError):
                return http.get("/healthz").is_success

        with httpx.Client(base_url=f"http://127.0.0.1:{port or self.port}") as http:
            eventually(ready)

    @contextmanager
    def database(self):
        engine = connect(Settings(data_dir=self.folder / "data", database_url=self.database_url))
        with engine.begin() as connection:
            yield connection
        engine.dispose()

    def lab(self, url=None, **options):
        http = httpx.Client(base_url=url or f"http://127.0.0.1:{self.port}", timeout=60, **options)
        return Lab(self.enter_context(http), self.token())

    def token(self):
        """The first administrator's, without the seconds that a command takes to start."""
        with self.database() as connection, Session(connection) as session:
            token, _ = credentials.issue(session, accounts.first_administrator(session), "token")
            session.flush()
        return token


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


def child(process, word):
    """The child with `word` in its command: "spawn_main" for the web, "pixelguess worker"."""

    def found():
        with suppress(psutil.NoSuchProcess):
            return next((c for c in family(process) if word in " ".join(c.cmdline())), None)

    return eventually(found)


def interrupt(process, patience):
    """Its exit status after Ctrl-C. On Windows that goes to all on the console, this one too."""
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        os.kill(*(0, signal.CTRL_C_EVENT) if psutil.WINDOWS else (process.pid, signal.SIGINT))
        return process.wait(patience)
    finally:
        signal.signal(signal.SIGINT, before)


def stop(process, patience=20):
    """End a process as Ctrl-C would, and kill whatever of it is left after `patience` seconds."""
    if process.poll() is not None:
        return
    members = [psutil.Process(process.pid), *family(process)]
    if patience:
        with suppress(subprocess.TimeoutExpired):
            interrupt(process, patience)
    for member in members:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()
