"""A throwaway Postgres on loopback, from the installed binaries."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

from tests.support import eventually, free_port, missing

# Postgres and PgBouncer refuse to run as root.
USER = "nobody" if os.name == "posix" and os.geteuid() == 0 else None


def postgres_binaries():
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next((Path(initdb).resolve().parent for initdb in found if initdb), None)


class Postgres:
    def __init__(self, options="", parent=None):
        self.options = options
        self.folder = Path(tempfile.mkdtemp(prefix="pixelguess-postgres-", dir=parent))
        self.port = free_port()
        if USER:
            shutil.chown(self.folder, USER)

    def __enter__(self):
        self._run("initdb", "-A", "trust", "-E", "UTF8", "-U", "postgres", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self._run("pg_ctl", "-m", "immediate", "-w", "stop")
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} {self.options}"
        self._run("pg_ctl", "-l", self.folder / "log", "-w", "-o", options, "start")

    @property
    def pid(self):
        return int((self.folder / "data" / "postmaster.pid").read_text().split()[0])

    def url(self, name="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        self._execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def drop(self, url):
        self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _execute(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program, *arguments):
        command = [postgres_binaries() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, check=True, capture_output=True, user=USER, cwd=self.folder)


@contextmanager
def pooled(postgres, url, sessions):
    """`url` through PgBouncer in transaction mode, which hands out its `sessions` in turn."""
    if not (program := shutil.which("pgbouncer")):
        missing("PgBouncer")
    port = free_port()
    users, settings = postgres.folder / "users.txt", postgres.folder / "pgbouncer.ini"
    users.write_text('"postgres" ""')
    settings.write_text(
        f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = trust\nauth_file = {users}\n"
        f"pool_mode = transaction\ndefault_pool_size = {sessions}\nserver_round_robin = 1\n"
    )
    through = url.replace(f":{postgres.port}/", f":{port}/")

    def answers():
        with suppress(psycopg.OperationalError), psycopg.connect(through):
            return True

    with subprocess.Popen([program, "--quiet", settings], user=USER) as pooler:
        try:
            eventually(answers)
            yield through
        finally:
            pooler.kill()
