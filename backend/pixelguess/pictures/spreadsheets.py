"""The cells of a spreadsheet, as text, from a workbook or a CSV file."""

import codecs
import csv
import io
import warnings
from datetime import datetime

from pixelguess.errors import Invalid
from pixelguess.pictures.tags import tidied

# Only the rows that hold something, by the number that a spreadsheet program shows.
Rows = dict[int, list[str]]
MOST_ROWS, MOST_COLUMNS = 10_000, 100
_UNREADABLE = "This file cannot be read as a spreadsheet. Save it as .xlsx or CSV."


def rows_of(content: bytes) -> Rows:
    cells = _workbook(content) if content.startswith(b"PK\x03\x04") else _separated(content)
    rows = {number: list(map(tidied, row)) for number, row in enumerate(cells, 1)}
    return {number: row for number, row in rows.items() if any(row)}


def _separated(content: bytes) -> list[list[str]]:
    """The separator is the one that splits the most rows, and then the one that splits evenly."""

    def fit(rows: list[list[str]]) -> tuple[int, int, int]:
        widths = [len(row) for row in rows if len(row) > 1]
        return len(widths), -len(set(widths)), max(widths, default=0)

    text = _text(content)
    tables = (
        csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=True)
        for mark in "\t;,"
    )
    try:
        return max(map(list, tables), key=fit)
    except csv.Error as error:
        raise Invalid(_UNREADABLE) from error


def _text(content: bytes) -> str:
    """Excel writes UTF-16 with its mark, UTF-8, or Windows-1252, which is never valid UTF-8."""
    marked = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if marked else "utf-8-sig")
    except UnicodeError:
        text = content.decode("cp1252", "replace")
    if "\0" in text or "\ufffd" in text:
        raise Invalid(_UNREADABLE)
    return text


def _workbook(content: bytes) -> list[list[str]]:
    """Its first sheet. A cell that is merged down several rows holds for each of them."""
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # They are of styles and extensions.
            sheet = load_workbook(io.BytesIO(content), data_only=True).worksheets[0]
    except Exception as error:  # On damaged input, it raises errors of every type.
        raise Invalid(_UNREADABLE) from error
    if sheet.max_row > MOST_ROWS or sheet.max_column > MOST_COLUMNS:
        raise Invalid(f"A sheet has at most {MOST_ROWS:,} rows and {MOST_COLUMNS} columns.")
    cells = [list(map(_shown, row)) for row in sheet.iter_rows(values_only=True)]
    for merged in sheet.merged_cells.ranges:
        for row in range(merged.min_row, merged.max_row):
            cells[row][merged.min_col - 1] = cells[row - 1][merged.min_col - 1]
    return cells


def _shown(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"
        case datetime():
            return str(value).removesuffix(" 00:00:00")
    return str(value)
