"""Tables saved from the report, and a live view that fits a laptop."""

import csv
from pathlib import Path

import pytest

from pixelguess.results.refresh import refresh
from tests.browser.test_report import visit

NAME = '=größer, "50%" & $x_1$ \\ {~}'


def saved(page, table, format):
    with page.expect_download() as download:
        page.locator(table).get_by_role("button", name=f"Save as {format}").click()
    return Path(download.value.path()).read_text("utf-8")


def test_a_table_is_saved_with_numbers_as_numbers_and_names_as_text(new_page, open_study):
    conditions = [{"name": NAME, "deleted": 0.1, "panel": 2}, {"name": "b", "game": "uncovering"}]
    study = open_study(picture_count=2, conditions=conditions, blocks_per_participant=2)
    guests = [study.lab.join(study.slug) for _ in range(5)]
    for guest in guests:
        guest.finish()
    path = f"/studies/{study.slug}/participants/{guests[-1].id}/exclusion"
    study.lab.request("PUT", path, json={"excluded": True, "reason": "asleep"})
    refresh(study.engine, study.participants()[0].study_id)
    page = visit(new_page, study, "?full=true", viewport={"width": 1280, "height": 800})
    assert page.locator("[data-table]").count() == page.get_by_role("table").count()

    table, text = "#erasure-entropy-upper_assisted", "Upper bound, assisted"
    marked = saved(page, table, "CSV")
    assert marked[0] == "\ufeff"
    row = next(csv.DictReader(marked[1:].splitlines()))
    assert row["Condition"].startswith(f"'{NAME} (10 % deleted")
    cells = study.lab.get(f"/studies/{study.slug}/results")["cells"]
    cell = next(each for each in cells if each["trials"] and each["condition"] == NAME)
    numbers = [float(row[text + part]) for part in ("", ": low", ": high")]
    assert numbers == pytest.approx(list(cell["leading"].values()), abs=0.0051)
    escaped = r'=größer, "50\%" \& \$x\_1\$ \textbackslash{} \{\textasciitilde{}\}'
    assert escaped in saved(page, table, "LaTeX")

    page.goto(f"{study.lab.url}/studies/{study.slug}?view=estimates")
    hidden = page.locator(".scroll").evaluate_all(
        "all => all.map(e => e.scrollWidth - e.clientWidth)"
    )
    assert hidden == [0, 0]
