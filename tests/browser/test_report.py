"""The report page, on a server under a path prefix."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from pixelguess.accounts import accounts, credentials
from pixelguess.accounts.access import SESSION_COOKIE
from pixelguess.database.engine import transaction
from pixelguess.results.refresh import refresh
from tests.browser.researcher import check_access

MARKUP = "_$<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def sweep(open_study):
    conditions = [{"name": MARKUP, "deleted": 0.1}, {"name": "half", "deleted": 0.5}]
    study = open_study(picture_count=2, conditions=conditions, blocks_per_participant=4)
    study.lab.join(study.slug).finish()
    refresh(study.engine, study.participants()[0].study_id)
    return study


def visit(new_page, study, query="", **options):
    with transaction(study.engine) as session:
        secret, _ = credentials.issue(session, accounts.first_administrator(session), "session")
    page = new_page(**options)
    page.context.add_cookies([{"name": SESSION_COOKIE, "value": secret, "url": study.lab.url}])
    page.goto(f"{study.lab.url}/studies/{study.slug}/report{query}")
    return page


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_a_researcher_reads_the_report_and_takes_a_figure(new_page, sweep):
    page = visit(new_page, sweep)
    expect(page.locator("#groups")).to_contain_text(MARKUP)
    expect(page.get_by_role("table")).to_have_count(2)
    page.get_by_role("link", name="Show the tables").click()
    page.wait_for_url("**/report?full=true#tables")
    expect(page.locator("#erasure-entropy-upper_assisted")).to_contain_text(MARKUP)
    expect(page.get_by_role("table")).to_have_count(8 + 2)  # with one by observer for each fraction
    widths = page.locator("article img").evaluate_all("all => all.map(img => img.naturalWidth)")
    assert len(widths) == 4 + 3  # figures, and maps of what people add
    assert all(widths)
    check_access(page)
    # A figure that lost its styles to the content policy would be black.
    assert np.mean(Image.open(io.BytesIO(page.locator("#bounds img").screenshot()))) > 230

    second = page.locator("#deletion option").last.get_attribute("value")
    page.get_by_label("Picture in the figure").select_option(second)
    page.get_by_role("button", name="Show").click()
    page.wait_for_url(f"**/report?full=true&picture={second}#deletion")
    with page.expect_download() as download:
        page.get_by_role("link", name="The deletion figure as PDF").click()
    path = f"/studies/{sweep.slug}/figures/deletion.pdf"
    wanted = sweep.lab.request("GET", path, params={"picture": second})
    assert Path(download.value.path()).read_bytes() == wanted.content


def test_the_simulated_report_says_so_and_has_none_of_the_people(new_page, sweep):
    page = visit(new_page, sweep)
    page.get_by_role("link", name="Simulated").click()
    expect(page.get_by_text("These results are simulated")).to_be_visible()
    expect(page.get_by_text("No trial counts yet")).to_be_visible()
    expect(page.locator("article img[src*='simulated=true']")).to_have_count(3)


def test_the_report_fits_a_phone_and_a_printed_page(new_page, sweep):
    page = visit(new_page, sweep, "?full=true", viewport={"width": 360, "height": 700})
    assert not overflows(page)
    # A4 less its margins.
    page.set_viewport_size({"width": 672, "height": 980})
    page.emulate_media(media="print")
    assert not overflows(page)
    expect(page.get_by_role("link")).to_have_count(0)
