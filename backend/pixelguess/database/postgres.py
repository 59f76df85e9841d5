"""Connections to Postgres, which may drop them, or may be behind a pooler.

Behind a pooler, the next transaction gets another session and another client gets this one. So
nothing may outlast a transaction there: neither a SET nor a prepared statement.
"""

import sys
import time
from typing import TYPE_CHECKING, Any

from sqlalchemy import Engine, event, exc
from sqlalchemy.engine import ExecutionContext
from sqlalchemy.pool import ConnectionPoolEntry

if TYPE_CHECKING:
    from psycopg import Connection, Cursor

OPTIONS = {"connect_timeout": 10, "prepare_threshold": None}
QUIET_SECONDS = 10


def configure(engine: Engine) -> None:
    event.listen(engine, "connect", _allow_preparing_unless_pooled)
    event.listen(engine, "do_execute", _execute_as_asked)
    event.listen(engine, "checkout", _replace_if_dropped)


def _allow_preparing_unless_pooled(connection: "Connection", _: object) -> None:
    """A pooler greets a client with a process id of its own making."""
    if connection.execute("SELECT pg_backend_pid()").fetchone() == (connection.info.backend_pid,):
        connection.prepare_threshold = sys.maxsize  # never unasked
    connection.rollback()


def _execute_as_asked(cursor: "Cursor", sql: Any, values: Any, context: ExecutionContext) -> bool:
    """With the options `prepare` and `binary`, which are psycopg's.

    Postgres keeps to a prepared plan as small tables grow, so see `engine.then_by_index`.
    """
    options = context.execution_options
    prepare, binary = options.get("prepare"), options.get("binary")
    if asked := bool(prepare or binary):
        cursor.execute(sql, values, prepare=prepare, binary=binary)
    return asked


def _replace_if_dropped(connection: "Connection", record: ConnectionPoolEntry, _: object) -> None:
    """The pool then opens another. A connection that is in constant use pays no round trip."""
    now = time.monotonic()
    idle, record.info["taken"] = now - record.info.get("taken", now), now
    try:
        # If Postgres has hung up, the first read gets its farewell and the second the end.
        connection.pgconn.consume_input()
        connection.pgconn.consume_input()
        if idle > QUIET_SECONDS:  # a firewall drops a quiet connection and tells nobody
            connection.execute("SELECT 1")
            connection.rollback()
    except connection.OperationalError as error:
        raise exc.DisconnectionError from error
