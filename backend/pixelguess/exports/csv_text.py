"""Values as CSV text that a spreadsheet will not take for formulas."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Any

from pixelguess.exports import columns

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = ("; " if value and isinstance(value[0], str) else " ").join(map(str, value))
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"  # so that a spreadsheet takes it as text
    return value


def lines(rows: Iterable[Iterable[Any]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(map(_cell, r) for r in rows)
    return text.getvalue()


def records(table: str, rows: Iterable[Mapping[str, Any]]) -> str:
    names = columns.tables()[table]
    return lines(map(row.get, names) for row in rows)


def header(table: str) -> str:
    return lines([columns.tables()[table]])
