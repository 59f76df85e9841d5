"""Values as CSV text that a spreadsheet will not take for formulas."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from fastapi import Query

from pixelguess.exports import columns

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# As R and spreadsheets write them. R reads `True` as text.
TRUTH = {True: "TRUE", False: "FALSE"}
ForExcel = Annotated[
    bool, Query(description="Begin with a byte-order mark, without which Excel misreads UTF-8")
]


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return TRUTH[value]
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


def header(table: str, excel: bool = False) -> str:
    return "\ufeff" * excel + lines([columns.tables()[table]])
