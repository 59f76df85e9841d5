"""Values as CSV text that a spreadsheet will not take for formulas."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from fastapi import Query

from pixelguess.exports import columns, formulas
from pixelguess.studies.edition import LoadedStudy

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
    return formulas.escaped(value) if isinstance(value, str) else value


def lines(rows: Iterable[Iterable[Any]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(map(_cell, r) for r in rows)
    return text.getvalue()


def field(value: Any) -> str:
    # Alone in its row, an empty one would be quoted.
    return lines([[value, None]]).removesuffix(",\n")


def records(study: LoadedStudy, table: str, rows: Iterable[Mapping[str, Any]]) -> bytes:
    """A row that has a `picture` gets the columns that follow from it."""
    names, pictures = columns.of(study, table), columns.about_pictures(study)
    whole = ({**row, **pictures.get(row.get("picture", 0), {})} for row in rows)
    return lines(map(row.get, names) for row in whole).encode()


def header(study: LoadedStudy, table: str, excel: bool = False) -> bytes:
    return ("\ufeff" * excel + lines([columns.of(study, table)])).encode()
