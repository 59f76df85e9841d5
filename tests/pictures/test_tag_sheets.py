"""Tags from spreadsheets, as people save them."""

import csv
import io
import random

import pytest
from openpyxl import Workbook

from pixelguess.pictures.spreadsheets import rows_of
from tests.support.lab import checked

NAMES = ["Bäume.JPG", "faces/01.png", "houses/01.png"]
SHEET = [["File name", "Kind"], ["bäume.jpg", "tree, old"], ["faces/01.png", "=façade"]]


def saved(rows, delimiter=",", encoding="utf-8"):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(encoding)


def workbook(rows, merged=None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    if merged:
        book.active.merge_cells(merged)
    book.save(file := io.BytesIO())
    return file.getvalue()


class Library:
    def __init__(self, lab):
        self.lab = lab.colleague()
        self.ids = [self.lab.upload(name=name, size=32) for name in NAMES]

    def send(self, content):
        return self.lab.request("POST", "/tags/spreadsheet", content=content)

    def kinds_from(self, content):
        self.lab.post("/tags", {"pictures": self.ids, "name": "kind", "value": None})
        checked(self.send(content))
        assert set(self.lab.get("/tags")) == {"kind", "version"}
        return self.kinds()

    def kinds(self):
        return [self.lab.get(f"/pictures/{id}")["tags"].get("kind") for id in self.ids]


@pytest.fixture
def library(lab):
    return Library(lab)


def test_any_table_comes_back_in_any_of_the_ways_that_excel_saves_it():
    rng = random.Random(0)
    words = ["a", "é", "€5", "1,5", "a;b", "x, y; z", 'say "hi"', "Œuvre", "01.png", "it’s"]
    for _ in range(500):
        width = rng.randint(2, 4)
        rows = [["file", "kind", "age", "sex"][:width]]
        rows += [rng.choices(words, k=width) for _ in range(rng.randint(1, 5))]
        encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
        assert list(rows_of(saved(rows, rng.choice(",;\t"), encoding)).values()) == rows


def test_pictures_are_found_however_a_sheet_is_laid_out(library):
    tree, face, _ = library.ids
    sheets = [
        saved(SHEET, ";", "cp1252"),
        saved([["Our stimuli"], ["Saved", "in May"], [], *SHEET, ["", ""]], "\t", "utf-16"),
        saved([["", *SHEET[0]], [0, *SHEET[1]], [1, *SHEET[2]]]),
        saved([["kind", "it"], ["tree, old", "C:\\lab\\Bäume.JPG"], ["=façade", "faces\\01.png"]]),
        saved([["it", "kind"], ["Bäume", "tree, old"], ["faces/01", "=façade"], ["houses/01", ""]]),
        saved([["id", "kind"], [tree, "tree, old"], [face, "=façade"]]),
        saved([["id", "name", "kind"], [face, "Bäume", "tree, old"], [face, "01", "=façade"]]),
    ]
    for sheet in sheets:
        assert library.kinds_from(sheet) == ["tree, old", "=façade", None], sheet
    rows = [
        ["id", "kind"],
        *([float(id), kind] for id, kind in zip(library.ids, [2.0, 0.1, None], strict=True)),
    ]
    assert library.kinds_from(workbook(rows, merged="B3:B4")) == ["2", "0.1", "0.1"]


def test_every_row_at_fault_is_named_and_no_tag_changes(library):
    _, face, house = library.ids
    rows = [*SHEET, [], ["cat.png", "a"], ["01.png", "a"], ["Bäume", "bush"], ["Bäume", "", "x"]]
    assert library.send(saved(rows)).json()["detail"] == (
        "No tag was changed. Row 5: no picture of yours is “cat.png”. "
        f"Row 6: “01.png” could be any of the pictures with ids {face} and {house}. "
        "Row 7: an earlier row gave Bäume.JPG the kind “tree, old”. "
        "Row 8: “x” is in a column with no heading."
    )
    for content, cause in {
        saved(SHEET[1:]): "The first row must be the headings",
        saved([["file", "kind", "Kind"], ["Bäume", "a", "b"]]): "Two columns are headed “kind”",
        saved([["file", "condition"], ["Bäume", "a"]]): "cannot be named “condition”",
        saved([["file", "kind"], ["Bäume", "a" * 201]]): "kind must have at most 200 characters",
        b"": "needs a column of file names",
        b"\xd0\xcf\x11\xe0\0\0": "Save it as .xlsx or CSV",
        workbook(SHEET)[:500]: "Save it as .xlsx or CSV",
    }.items():
        assert cause in library.send(content).json()["detail"]
    assert library.kinds() == [None] * 3
