"""Keeping SQLite's files free of copies of what was deleted, above all its write-ahead log.

All checkpoints are made here. Up to SQLite 3.51.2, a checkpoint can lose commits if a writer starts
the log afresh just as it begins (sqlite.org/wal.html#walresetbug). That can befall the automatic
ones, and TRUNCATE too, which goes on without the write lock if it cannot get it. It cannot while
another connection is in a transaction: that keeps either the log from restarting, or the
checkpoint from copying anything.
"""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Engine

from pixelguess.database.engine import configure_sqlite, is_sqlite

EMPTY_EVERY_SECONDS = 0.5
_MOST_PASSES, _SHORT_SECONDS = 10, 0.01
_HEADERS_BYTES = 32 + 24
# They hold recruiter ids, and what researchers wrote about participants.
_PERSONAL_TABLES = ("recruit", "participant", "reason")
# Between tables that are declared alike, SQLite copies rows and indexes without sorting them.
_DECLARATIONS = """
SELECT type, sql FROM main.sqlite_schema WHERE tbl_name = ? AND sql NOT NULL ORDER BY type DESC
"""
_REWRITE = (
    "INSERT INTO temp.{0} SELECT * FROM main.{0}",
    "DELETE FROM main.{0}",
    "INSERT INTO main.{0} SELECT * FROM temp.{0}",
    "DROP TABLE temp.{0}",
)
# Not while a request is still wiping runs, step by step.
_DELETED_IF_NOT_WIPED = """
SELECT deleted FROM pragma_user_version, (
  SELECT seq - (SELECT count(*) FROM participant) AS deleted
  FROM main.sqlite_sequence WHERE name = 'participant')
WHERE deleted <> user_version
  AND NOT EXISTS (SELECT * FROM deletion WHERE attempts = 0 AND due_at > strftime('%s'))
"""
log = logging.getLogger(__name__)


class WriteAheadLog:
    def __init__(self, database: str) -> None:
        self._file = Path(f"{database}-wal")
        self._guard, self._copier = (sqlite3.connect(database, timeout=1) for _ in range(2))
        for connection in (self._guard, self._copier):
            configure_sqlite(connection)
        self._guard.execute("PRAGMA foreign_keys=OFF")  # rewriting a table must not cascade
        [page_bytes] = self._guard.execute("PRAGMA page_size").fetchone()
        self._one_page = _HEADERS_BYTES + page_bytes

    def empty(self) -> None:
        """It waits for no reader. One that still needs the log leaves the work to a later call."""
        self._copy_nearly_all()
        if self._file.stat().st_size > self._one_page and self._checkpoint("IMMEDIATE"):
            # The next write starts the log afresh, and `journal_size_limit` cuts off the rest.
            self._guard.execute("PRAGMA application_id = 0")
        self._rewrite_personal_tables()  # last, since it needs room that the above may free

    def close(self) -> None:
        self._guard.close()
        self._copier.close()

    def _copy_nearly_all(self) -> None:
        """While writers go on. What they add during one pass is left for the next."""
        for _ in range(_MOST_PASSES):
            began = time.monotonic()
            self._checkpoint("DEFERRED")
            if time.monotonic() < began + _SHORT_SECONDS:
                return

    def _rewrite_personal_tables(self) -> None:
        """When SQLite moves a row, a copy can stay in a page's spare room, which no deletion wipes.

        `user_version` holds how many participants had been deleted when this was last done.
        """
        for [deleted] in self._guard.execute(_DELETED_IF_NOT_WIPED).fetchall():
            for table in _PERSONAL_TABLES:
                self._rewrite(table)
                time.sleep(_SHORT_SECONDS)  # the guesses' turn
            self._guard.execute(f"PRAGMA user_version = {deleted}")

    def _rewrite(self, table: str) -> None:
        with self._guard:
            self._guard.execute("BEGIN IMMEDIATE")
            for kind, sql in self._guard.execute(_DECLARATIONS, [table]).fetchall():
                self._guard.execute(sql.replace(f"{kind.upper()} ", f"{kind} temp.", 1))
            for statement in _REWRITE:
                self._guard.execute(statement.format(table))

    def _checkpoint(self, lock: str) -> bool:
        """Whether the whole log is now in the database."""
        with self._guard:
            self._guard.execute(f"BEGIN {lock}")
            self._guard.execute("PRAGMA schema_version").fetchall()  # BEGIN alone holds nothing
            [[busy, pages, copied]] = self._copier.execute("PRAGMA wal_checkpoint(PASSIVE)")
        return not busy and pages == copied


@contextmanager
def kept_empty(engine: Engine) -> Iterator[None]:
    """For every process that lasts. In a short command, closing the database does the same."""
    stop = threading.Event()
    keeper = threading.Thread(target=_keep_empty, args=(str(engine.url.database), stop))
    if is_sqlite(engine):
        keeper.start()
    try:
        yield
    finally:
        stop.set()
        if keeper.is_alive():
            keeper.join()


def _keep_empty(database: str, stop: threading.Event) -> None:
    while not stop.wait(EMPTY_EVERY_SECONDS):
        try:
            with closing(WriteAheadLog(database)) as wal:
                while not stop.wait(EMPTY_EVERY_SECONDS):
                    wal.empty()
        except (sqlite3.OperationalError, OSError) as error:
            if "locked" not in str(error):  # a long write is no fault
                log.warning("SQLite's log could not be emptied, and will be later: %s", error)
