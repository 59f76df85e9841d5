"""Searching a data folder, and filling a small file system."""

import errno
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support import missing

_IN_NAMESPACE = "TEST_HAS_OWN_MOUNTS"


def found_in(folder, *secrets):
    """Those of `secrets` that are in any file under `folder`.

    Another process reads them, because closing a file drops every lock that SQLite has on it.
    """
    everything = ["find", folder, "-type", "f", "-exec", "cat", "{}", "+"]
    content = subprocess.run(everything, capture_output=True).stdout
    return [s for s in secrets if (s.encode() if isinstance(s, str) else s) in content]


def ran_in_own_namespace(request):
    """Whoever is not root may mount only in a namespace, so the test is run again in one."""
    if os.geteuid() == 0 or _IN_NAMESPACE in os.environ:
        return False
    unshare = ["unshare", "--map-current-user", "--keep-caps", "--mount"]
    _needs("A user namespace", *unshare, "true")
    again = [*unshare, sys.executable, "-m", "pytest", "-q", "--slow", request.node.nodeid]
    environment = os.environ | {_IN_NAMESPACE: "yes", "CI": "true"}
    subprocess.run(again, env=environment, cwd=request.config.rootpath, check=True)
    return True


@contextmanager
def small_disk(megabytes):
    with tempfile.TemporaryDirectory() as folder:
        _needs("tmpfs", "mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    """Take all the room that is left. Deleting the file that this gives brings it back."""
    with (filler := disk / "filler").open("ab", buffering=0) as file:
        try:
            while True:
                file.write(bytes(2**20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
    return filler


def _needs(what, *command):
    with suppress(FileNotFoundError):
        if subprocess.run(command, capture_output=True).returncode == 0:
            return
    missing(what)
