"""Waiting for SQLite's one write lock, which has no queue.

SQLite's own way is to sleep for longer and longer, up to 100 ms at a time. A guess would sleep
through the gaps that other writers leave for it, so here it looks again every millisecond.
"""

import sqlite3
import time
from collections.abc import Callable
from typing import Any

from sqlalchemy import Engine, event

PATIENCE_SECONDS = 30
_TAKEN = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY)


def look_often(engine: Engine) -> None:
    event.listen(engine, "connect", lambda opened, _: opened.execute("PRAGMA busy_timeout=1"))
    event.listen(engine, "do_execute", _repeating(sqlite3.Cursor.execute))
    event.listen(engine, "do_executemany", _repeating(sqlite3.Cursor.executemany))


def _repeating(execute: Callable[..., object]) -> Callable[..., bool]:
    """Only a transaction's first write can find the lock taken, and it has then done nothing."""

    def listener(cursor: sqlite3.Cursor, sql: str, values: Any, _: object) -> bool:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                execute(cursor, sql, values)
                return True
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode not in _TAKEN or time.monotonic() > deadline:
                    raise

    return listener
