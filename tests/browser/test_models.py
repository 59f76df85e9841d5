"""The ranking, with a researcher's own model in it."""

import csv

from playwright.sync_api import expect

import pixelguess as pg
from tests.browser.researcher import MARKUP
from tests.models.played import even, left, play


def test_a_model_is_ranked_says_what_it_has_not_played_and_can_be_deleted(user):
    lab = user.lab
    slug = lab.study(pictures=[lab.upload(size=48)], trials_per_block=12)
    user.visit(f"/studies/{slug}/models")
    user.sees("Nothing to rank yet")
    with pg.Client(user.url, lab.token) as client:
        for name, model in {MARKUP: left, "even": even}.items():
            play(lab, slug)
            client.add_model(slug, name, model)
        order = [row["name"] for row in client.ranking(slug, wait=60)]
    user.visit(f"/studies/{slug}/models")
    shown = user.page.locator(".ranking tbody th").all_inner_texts()
    assert [text.split()[0].lower() for text in shown] == [name.split()[0] for name in order]
    user.sees("12 trials not played")
    user.audit()
    with user.page.expect_download() as download:
        user.press("Save as CSV")
    saved = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [row["Guesser"] for row in saved] == [name.replace("people", "People") for name in order]
    row = saved[order.index("even")]
    assert (row["Guesser: kind"], row["Cross-entropy"]) == ("uploaded", "4.00")

    user.page.locator("#own li", has_text="even").get_by_role("button", name="Delete").click()
    user.press("Delete the model")
    expect(user.page.locator(".ranking [data-kind=uploaded]")).to_have_count(1)
