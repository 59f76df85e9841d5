"""The close-up, the layout round it, and practice that looks the same."""

import itertools
import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from pixelguess.studies.texts import DEFAULTS
from tests.browser.audit import audit
from tests.browser.player import PHONE, Player
from tests.browser.screen import Screen
from tests.support.service import Service

FIRST_RELEASE = Path(__file__).parents[1] / "releases/0001/database.db"
BOXES = """parts => parts.map(part => {
  const {left, top, right, bottom} = document.querySelector(part).getBoundingClientRect();
  return [left, top, right, bottom];
})"""
VIEWS = ["#picture", "#closeup", "#palette"]
# Pixel 7, Pixel 5 and the smallest phones, both ways up.
PHONES = [(412, 839), (863, 360), (393, 727), (802, 293), (320, 560), (658, 320)]


def pixel_of(page):
    return float(page.get_attribute("#closeup", "data-pixel"))


def colours_in(view):
    """How many device pixels are amber, and how many red."""
    red, green, blue = view.transpose(2, 0, 1)
    return ((green > blue + 100).sum(), ((red > green + 90) & (abs(green - blue) < 30)).sum())


def test_a_laptop_has_large_pixels_that_stay_put(page, player, open_study):
    page.set_viewport_size({"width": 1366, "height": 641})
    study = open_study()
    screen, boxes = Screen(player, study), page.evaluate(BOXES, VIEWS)
    assert pixel_of(page) >= 12
    assert boxes[2][1] - boxes[1][3] < 16, "the palette is right under the close-up"
    wrong, *_, other = study.misses(screen.trial)
    player.guess(wrong)
    amber, red = colours_in(screen.cut("#closeup"))
    assert red > amber == 0
    screen.preview(other)
    assert screen.check_views(other) == (4, pixel_of(page))
    amber, red = colours_in(screen.cut("#closeup"))
    assert amber > red == 0
    player.guess(study.truth(screen.trial))
    assert page.evaluate(BOXES, VIEWS) == boxes


def test_the_wheel_steps_and_a_click_takes_its_grey(page, player, study):
    player.join(study.url).trial()
    player.point(4)
    for turn, grey in [(-100, 6), (-100, 7), (100, 6), *[(-15, 6)] * 2, (-15, 7)]:
        page.mouse.wheel(0, turn)
        expect(page.locator("#palette")).to_have_attribute("aria-valuenow", f"{grey}")
    with page.expect_response("**/play/guesses"):
        page.mouse.down()
        page.mouse.up()
    player.trial()
    page.hover("#closeup")
    page.mouse.wheel(0, -100)
    expect(page.locator("#palette")).not_to_have_attribute("aria-valuetext", "No grey chosen")
    second = int(page.get_attribute("#palette", "aria-valuenow")) - 1
    with page.expect_response("**/play/guesses"):
        page.click("#closeup")
    assert [guess.level for guess in study.guesses()] == [6, second]


def test_a_phone_can_be_turned_mid_trial_and_steps_through_narrow_swatches(new_page, open_study):
    study = open_study(bits=6, language="ar")
    player = Player(new_page(**PHONE | {"device_scale_factor": 2}))
    screen, page = Screen(player, study), player.page
    page.touchscreen.tap(*player.spot(20))
    parts = [*VIEWS, "#board-head", "#hint", "#confirm", ".step", ".step ~ .step"]
    for level, (width, height) in enumerate(PHONES, 21):
        page.set_viewport_size({"width": width, "height": height})
        expect(page.locator("#canvas")).to_have_css("width", f"{width}px")
        page.tap(".step ~ .step")
        assert screen.check(level)[1] >= 8 * 2
        boxes = np.array(page.evaluate(BOXES, parts))
        assert (boxes >= 0).all()
        assert (boxes[:, 2:] <= [width, height]).all()
        for a, b in itertools.combinations(boxes, 2):
            assert (np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).min() < 1
        assert page.evaluate("hint.scrollHeight <= hint.clientHeight")
    audit(page)
    page.tap(".step")
    with page.expect_response("**/play/guesses"):
        page.tap("#confirm")
    assert [guess.level for guess in study.guesses()] == [25]
    player.trial()
    rows = [colours_in(row[None])[1] > 0 for row in screen.cut("#palette")]
    assert sum(rows) >= 12 * 2, "a narrow swatch's cross is as tall as any"


def test_on_every_phone_a_bets_terms_and_the_way_back_to_it_are_in_sight(new_page, open_study):
    player = Player(new_page(**PHONE | {"device_scale_factor": 2}))
    page = player.join(open_study(conditions=[{"game": "betting"}]).url).page
    for width, height in PHONES:
        page.set_viewport_size({"width": width, "height": height})
        expect(page.locator("#canvas")).to_have_css("width", f"{width}px")
        for up, terms in [(0.1, "Even stakes"), (0.72, "at worst")]:
            page.touchscreen.tap(*player.spot(8, up))
            expect(page.locator("#readout")).to_contain_text(terms)
            assert page.evaluate("readout.scrollWidth <= readout.clientWidth"), (width, terms)
        page.tap("#board .help")
        expect(page.locator("#help button")).to_be_in_viewport(ratio=1)
        page.tap("#help button")


@pytest.mark.slow
def test_a_study_stored_by_the_first_release_keeps_its_one_view(tmp_path, page, player):
    (tmp_path / "data").mkdir()
    shutil.copy(FIRST_RELEASE, tmp_path / "data/pixelguess.db")
    page.set_viewport_size({"width": 1366, "height": 641})
    with Service(tmp_path) as service:
        service.serve("--no-worker")
        trial = player.join(f"http://127.0.0.1:{service.port}/s/games?PROLIFIC_PID=new").trial()
        assert page.locator("#closeup").count() == 0
        assert page.locator("#picture").bounding_box()["width"] == 384
        player.solve()
        assert player.trial().number == trial.number + 1


def test_past_the_pictures_edge_the_closeup_is_hatched(player, open_study):
    study = open_study(size=32, conditions=[{"game": "uncovering"}], trials_per_block=400)
    screen = Screen(player, study)
    screen.preview(3)
    _, zoom = screen.check(3)
    assert screen.trial.y == 1
    beyond = np.unique(screen.cut("#closeup")[:zoom, :zoom])
    assert len(beyond) > 1
    assert not set(beyond[[0, -1]]) & set(screen.greys)


def test_the_instructions_stop_the_clock_and_no_link_keeps_the_enter_key(page, player, study):
    page.clock.install()
    first, second = study.misses(player.join(study.url).trial())[:2]
    page.click("#board .help")
    expect(page.locator("#help")).to_contain_text("close-up")
    audit(page)
    page.clock.fast_forward(60_000)
    page.keyboard.press("End")
    page.click("#help button")
    expect(page.locator("#palette:focus")).to_have_attribute("aria-valuetext", "No grey chosen")
    page.clock.fast_forward(20_000)
    player.guess(first, "type")
    with page.context.expect_page() as opened:
        page.click("#board .withdraw")
    opened.value.close()
    player.point(second)
    with page.expect_response("**/play/guesses"):
        page.keyboard.press("Enter")
    guesses = study.guesses()
    assert [guess.level for guess in guesses] == [first, second]
    assert 20_000 <= guesses[0].elapsed_ms < 50_000
    assert len(page.context.pages) == 1


def beyond_the_hole(player, hole):
    """The level just above a hole, as the close-up shows it."""
    player.trial()
    left, top, right, bottom = player.page.evaluate(BOXES, ["#closeup"])[0]
    x, y = (left + right) / 2, (top + bottom) / 2 - (hole + 1) * pixel_of(player.page)
    rim, cover = player.look(clip={"x": x, "y": y, "width": 1, "height": 30})[[0, -1], 0, 0]
    assert cover == 136
    return rim // 17


def test_practice_has_the_tasks_hole_and_size_and_outlasts_a_reload(page, player, open_study):
    study = open_study(onboarding=True, conditions=[{"hole": 7}])
    player.join(study.url).pass_display_check()
    expect(player.sees("instructions")).to_contain_text("flat grey square")
    player.press("instructions")
    for _ in range(2):
        assert player.guess(beyond_the_hole(player, 7))
    expect(player.sees("quiz")).to_contain_text("6 of the 7 pixels. Guesses allowed for each: 6")
    player.press("quiz")
    player.guess(beyond_the_hole(player, 7))
    player.guess(beyond_the_hole(player, 7) ^ 1)
    trial, look = player.trial(), (page.evaluate(BOXES, VIEWS), pixel_of(page))
    page.reload()
    assert (player.trial(), trial.number, len(trial.wrong), trial.size) == (trial, 2, 1, 128)
    for _ in range(6):
        assert player.guess(beyond_the_hole(player, 7), "type")
    player.press("ready")
    expect(page.locator("#hint")).to_have_text(DEFAULTS["live_covered_hint_keyboard"])
    assert (page.evaluate(BOXES, VIEWS), pixel_of(page)) == look
    assert player.guess(study.truth(player.trial()))


def test_the_warm_up_does_not_praise_a_bet_that_wins_nothing(page, player, open_study):
    page.clock.install()
    study = open_study(onboarding=True, conditions=[{"game": "betting"}])
    player.join(study.url).pass_display_check()
    player.press("instructions")
    expect(page.locator("#sureness span")).to_have_text(["↑ Sure", "↓ Unsure"])
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 5)
    for up, text in [(0.1, "live_bet_lesson_short"), (0.72, "live_lesson_right")]:
        page.mouse.click(*player.spot(player.ranking()[0], up))
        expect(page.locator("#hint")).to_have_text(DEFAULTS[text])
        page.clock.run_for(3000)
    player.sees("quiz")
