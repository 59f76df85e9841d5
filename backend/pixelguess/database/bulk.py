"""Writing many rows, by each database's own quick way."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from sqlalchemy import Connection, Table, text

# Within what either database allows in one statement.
MOST_VALUES = 10_000
Rows = Sequence[Sequence[Any]]


def add(connection: Connection, table: Table, columns: Sequence[str], rows: Rows) -> None:
    """Many rows to a statement. Row by row, the lock would be held through other threads' turns."""
    mark = "?" if connection.dialect.name == "sqlite" else "%s"
    row, step = f"({', '.join([mark] * len(columns))})", MOST_VALUES // len(columns)
    for part in (rows[start : start + step] for start in range(0, len(rows), step)):
        statement = f"INSERT INTO {_named(table, columns)} VALUES {', '.join([row] * len(part))}"
        connection.exec_driver_sql(statement, tuple(chain.from_iterable(part)))


def insert(connection: Connection, table: Table, rows: Rows) -> int:
    """Add rows that have a value for each of `table`'s columns, in order."""
    columns = table.c.keys()
    if connection.dialect.name == "sqlite":
        add(connection, table, columns, rows)
    else:
        with connection.connection.cursor().copy(f"COPY {_named(table, columns)} FROM STDIN") as to:
            for row in rows:
                to.write_row(row)
    return len(rows)


def _named(table: Table, columns: Sequence[str]) -> str:
    quoted = ", ".join(f'"{name}"' for name in columns)
    return f'"{table.name}" ({quoted})'


def id_counters(connection: Connection) -> dict[str, int]:
    """The last id that each table gave out. The log still speaks of deleted rows by their ids."""
    if connection.dialect.name == "sqlite":
        query = "SELECT name, seq FROM sqlite_sequence"
    else:
        query = """
            SELECT replace(sequencename, '_id_seq', ''), last_value FROM pg_sequences
            WHERE schemaname = current_schema() AND last_value IS NOT NULL"""
    return {table: last for table, last in connection.execute(text(query)) if last}


def set_id_counters(connection: Connection, counters: dict[str, int]) -> None:
    if connection.dialect.name == "sqlite":
        connection.execute(text("DELETE FROM sqlite_sequence"))
        statement = "INSERT INTO sqlite_sequence VALUES (:table, :last)"
    else:
        statement = "SELECT setval(pg_get_serial_sequence(:table, 'id'), :last)"
    for table, last in counters.items():
        connection.execute(text(statement), {"table": table, "last": last})
