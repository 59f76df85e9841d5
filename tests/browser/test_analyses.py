"""The pages of analyses and measures. The tests do the worker's part, to hold each state still."""

import re

import pytest
from playwright.sync_api import expect

from pixelguess.database.engine import transaction
from pixelguess.database.tables import Analysis, Measurement
from pixelguess.results.refresh import refresh
from pixelguess.studies.lifecycle import find
from tests.browser.researcher import MARKUP, User
from tests.support.jobs import Killed, attempt, due, skip_waits, work
from tests.support.lab import photograph


@pytest.fixture
def engine(study):
    return study.engine


@pytest.fixture
def user(study, page):
    user = User(study.lab, page)
    yield user
    assert user.faults == []


def follow(user, *links):
    for link in links:
        user.page.get_by_role("link", name=link, exact=True).click()


def is_drawn(image):
    image.scroll_into_view_if_needed()
    expect(image).not_to_have_js_property("naturalWidth", 0)


def test_a_set_is_started_from_the_library_and_followed_to_its_figures(user, engine):
    user.visit("/analyses")
    user.sees("No analyses yet")
    for seed, name in enumerate(["plain", MARKUP]):
        picture = user.lab.upload(photograph(seed, 64), size=32)
        user.lab.request("PUT", f"/pictures/{picture}/credit", json={"name": name})
    user.visit("/pictures")
    follow(user, "Analyse")
    user.press("Choose all")
    user.type({"Bits": 3})
    user.audit()
    user.press("Analyse")
    user.sees("Waiting for its turn")

    def stop_half_way(function, id, report):
        report("Reading pictures", 1, 2)
        raise Killed

    [analysis] = due(engine, Analysis)
    with pytest.raises(Killed):
        attempt(engine, Analysis, analysis, stop_half_way)
    user.sees("Reading pictures: 1 of 2")
    skip_waits(engine, Analysis)
    work(engine, Analysis)
    user.sees("mean of 2 pictures, reduced by 1, 8 levels")
    is_drawn(user.page.locator("#spectrum img"))
    user.sees(f"{MARKUP} and 1 more", "h1")
    user.audit()
    user.press("Delete", "Delete the analysis")
    user.sees("No analyses yet")


def test_a_pair_that_fails_says_why_and_can_be_tried_again(user, engine):
    picture = user.lab.upload(photograph(0, 64), size=32)
    user.visit(f"/pictures/{picture}")
    follow(user, "Analyse", "A pair")
    user.page.locator("[name=second]").check()
    user.type({"Radius": 20})
    user.press("Compare")
    user.sees("Waiting for its turn")
    work(engine, Analysis)
    user.sees("a quarter of the shorter side (64 pixels), not 20", "#failed")
    user.audit()
    follow(user, "Choose other settings")
    expect(user.page.get_by_label("Radius")).to_have_value("20")
    expect(user.page.locator(".picker :checked")).to_have_count(2)
    user.page.go_back()
    user.press("Try again")
    user.sees("Waiting for its turn")
    follow(user, "Analyses")
    work(engine, Analysis)
    expect(user.page.locator("#analyses .badge")).to_have_text(["failed"] * 2)


def test_a_studys_measures_fill_in_as_the_machines_finish(user, engine):
    picture = user.lab.upload(size=32)
    user.lab.request("PUT", f"/pictures/{picture}/credit", json={"name": MARKUP})
    slug = user.lab.study(pictures=[picture], conditions=[{"name": MARKUP, "deleted": 0.1}])
    user.visit(f"/studies/{slug}")
    follow(user, "Measures")
    user.sees("No measures yet")
    user.lab.join(slug).finish()
    with transaction(engine) as session:
        study = find(session, slug).id
    refresh(engine, study)
    user.page.reload()
    user.sees("The machines have 1 picture left to measure.")
    work(engine, Measurement, [picture])
    is_drawn(user.page.locator("#scatter img"))
    is_drawn(user.page.locator(".charts section > img"))
    user.page.get_by_text("Numbers", exact=True).click()
    user.sees(MARKUP, ".charts table")
    user.audit()
    user.visit(f"/pictures/{picture}/measures")
    code = user.lab.get(f"/pictures/{picture}/measures")["measures"]["entropy_rate_bound"]
    user.sees(re.compile(rf"learned code\s+{code:.3f}"))
