"""A participant who opens a page while the database is down."""

import pytest
from playwright.sync_api import expect
from sqlalchemy import text

from tests.support.service import Service

pytestmark = pytest.mark.slow


def test_the_page_and_a_withdrawal_are_tried_again(tmp_path, page):
    with Service(tmp_path) as service:
        service.serve("--no-worker")
        lab = service.lab()
        guest = lab.join(lab.study())
        for step, outcome in [
            (lambda: page.goto(guest.withdrawal_link), "form .danger"),
            (lambda: page.click("form .danger"), "h1:has-text('Your data have been deleted')"),
        ]:
            with service.database() as database:
                database.execute(text("ALTER TABLE study RENAME TO hidden"))
            step()
            expect(page.locator("h1")).to_have_text("One moment, please")
            with service.database() as database:
                database.execute(text("ALTER TABLE hidden RENAME TO study"))
            expect(page.locator(outcome)).to_be_visible(timeout=20_000)
        assert guest.send(1, 1, 0).status_code == 401
