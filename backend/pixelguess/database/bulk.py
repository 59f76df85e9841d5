"""Reading and writing many rows, by each database's own quick way."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Double,
    Integer,
    Table,
    func,
    select,
    text,
)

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


def columns(
    connection: Connection, table: Table, where: ColumnElement[bool]
) -> dict[str, NDArray[Any]]:
    """A table of numbers and one-line ASCII texts, in any order. NULL reads as NaN, or as b""."""
    if connection.dialect.name == "sqlite":
        plain = (func.coalesce(c, "") if _is_text(c) else c.cast(Double) for c in table.c)
        rows = connection.execute(select(*plain).where(where)).all()
        found = list(zip(*rows, strict=True)) or [()] * len(table.c)
    else:
        packed = select(*map(_packed, table.c)).where(where)
        row = connection.execute(packed, execution_options={"binary": True}).one()
        found = [_unpacked(*pair) for pair in zip(table.c, row, strict=True)]
    return {
        column.name: np.array(values, np.bytes_ if _is_text(column) else float)
        for column, values in zip(table.c, found, strict=True)
    }


def _is_text(column: Column[Any]) -> bool:
    return not isinstance(column.type, Boolean | Integer | Double)


def _packed(column: Column[Any]) -> ColumnElement[Any]:
    """A whole column as one value, so that no Python object is made for each number."""
    if _is_text(column):
        return func.string_agg(func.coalesce(column, ""), "\n")
    number = column.cast(Integer) if isinstance(column.type, Boolean) else column
    return func.array_send(func.array_agg(func.coalesce(number.cast(Double), math.nan)))


def _unpacked(column: Column[Any], packed: Any) -> Any:
    """Postgres sends an array as 20 bytes of header, and then each item after its length."""
    if packed is None:
        return ()
    if _is_text(column):
        return packed.encode().split(b"\n")
    return np.frombuffer(packed, [("length", ">i4"), ("item", ">f8")], offset=20)["item"]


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
