"""Throwaway databases, servers and players, for the tests and the benchmarks."""

import os
import socket
import time
from collections import deque

import pytest

_given = deque(maxlen=100)


def missing(program):
    """Skip for want of a program, except in CI, where nothing may be skipped."""
    message = f"{program} is not installed, so the tests that need it did not run"
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(message)


def free_port():
    """Not one given lately, which may not have been taken up yet."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        if (port := probe.getsockname()[1]) in _given:
            return free_port()
    _given.append(port)
    return port


def eventually(condition, seconds=60):
    """Wait for a condition to give something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.05)
    return outcome
