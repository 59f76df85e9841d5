"""Uncovering, betting and coefficients: what each shows, how it is played and how it is taught."""

import math
import re
from importlib.resources import files

import numpy as np
import pytest
from playwright.sync_api import expect

from pixelguess.studies.texts import DEFAULTS
from tests.browser.audit import audit, reaches
from tests.browser.player import PHONE, Player
from tests.browser.screen import Screen

GUESSES = "**/play/guesses"
INPUTS = {"click": "mouse", "type": "keyboard", "tap": "touch"}
SMALL_PHONE = PHONE | {"viewport": {"width": 375, "height": 553}, "device_scale_factor": 2}


def exchange(player, act, *args):
    """What the page sent for an answer, and the verdict."""
    with player.page.expect_response(GUESSES) as reply:
        act(*args)
    return reply.value.request.post_data_json, reply.value.json()


def numbers_in(element):
    text = element.inner_text().replace("−", "-")
    return [float(number) for number in re.findall(r"[+-]?\d+\.\d", text)]


def assert_exact_near_the_target(screen, level):
    """Only a small reminder lies on the picture, and it leaves the target's neighbours alone."""
    picture, trial = screen.cut("#picture"), screen.trial
    scale = len(picture) // trial.size
    rows, columns = np.nonzero((picture != screen.expected(scale, level)).any(axis=2))
    down, right = rows // scale - trial.y, columns // scale - trial.x
    distance = np.maximum.reduce([-down, -right, down - trial.side + 1, right - trial.side + 1])
    assert ((distance > 1) & (distance < 8)).all()


@pytest.mark.parametrize(
    ("condition", "closeup"),
    [
        ({"game": "uncovering"}, False),
        ({"game": "uncovering"}, True),
        ({"basis": "haar", "band": "v2"}, False),
        ({"basis": "dct", "band": "0,1"}, True),
    ],
    ids=["uncovering", "uncovering with a close-up", "haar", "dct with a close-up"],
)
def test_a_board_is_shown_exactly_and_played_by_every_input(
    new_page, open_study, condition, closeup
):
    study = open_study(bits=2, conditions=[condition], trials_per_block=3, closeup=closeup)
    player = Player(new_page(has_touch=True))
    screen, played = Screen(player, study), []
    audit(player.page)
    for by, recorded in INPUTS.items():
        screen.preview(1)
        screen.check_views(1) if closeup else assert_exact_near_the_target(screen, 1)
        for level in range(4):
            _, verdict = exchange(player, player.guess, level, by)
            played.append((level, recorded))
            if verdict["correct"]:
                break
        if tile := verdict["next"].get("tile"):
            screen.take(tile)
    player.sees("finished")
    assert [(guess.level, guess.input) for guess in study.guesses()] == played


def test_the_covers_own_grey_still_shows_as_a_pixel(player, open_study):
    screen = Screen(player, open_study(conditions=[{"game": "uncovering"}]))
    screen.preview(8)
    near = player.surroundings(screen.trial)[..., 0]
    scale = len(near) // 3
    assert (near[scale : 2 * scale, scale : 2 * scale] == screen.tile[-1, -1]).all()
    assert near[2 * scale, scale] == near[scale, 2 * scale] == 0


def test_a_patch_is_surrounded_and_its_palette_shows_the_pattern(player, open_study):
    screen = Screen(player, open_study(conditions=[{"basis": "dct", "band": "1,1"}], closeup=False))
    picture, (x, y) = screen.cut("#picture"), (screen.trial.x, screen.trial.y)
    scale = len(picture) // 128
    coloured = np.ptp(picture, axis=2) > 60
    assert not coloured[
        (y - 2) * scale : (y + 10) * scale, (x - 2) * scale : (x + 10) * scale
    ].any()
    across, down = coloured[y * scale], coloured[:, x * scale]
    for line, start in ((across, x * scale), (down, y * scale)):
        assert line[:start].any()
        assert line[start:].any()

    pattern = screen.choices[-1] - screen.choices[0]
    palette = screen.cut("#palette")[..., 0]
    upper = palette[len(palette) // 2 - 8].reshape(16, -1)
    tilts = (upper[:, 7] - upper[:, -8]) * np.sign(pattern[1, 1] - pattern[1, -2])
    assert tilts[0] < -50 < 50 < tilts[-1]
    assert (np.diff(tilts) > 0).all()


@pytest.mark.parametrize(
    "more", [{}, {"uncover": True}, {"basis": "haar"}], ids=["deleted", "uncovering", "haar"]
)
def test_a_bet_is_placed_by_every_input(new_page, open_study, more):
    study = open_study(conditions=[{"game": "betting"} | more], trials_per_block=3)
    player, points = Player(new_page(has_touch=True)).join(study.url), []
    for level, (by, recorded) in zip((0, 6, 15), INPUTS.items(), strict=True):
        sent, verdict = exchange(player, player.bet, level, by)
        assert (sent["attempt"], sent["level"], sent["display"]["input"]) == (1, level, recorded)
        assert sent["stakes"][level] > 0.6 * 4096
        points.append(verdict["points"])
    assert len(study.guesses()) == 3
    assert numbers_in(player.sees("points")) == pytest.approx([sum(points)], abs=0.05)


def test_a_bet_shows_its_stakes_and_terms_and_then_the_truth(page, player, open_study):
    page.clock.install()
    study = open_study(conditions=[{"game": "betting"}], closeup=False)
    screen = Screen(player, study)
    truth, best = study.truth(screen.trial), (study.truth(screen.trial) + 8) % 16
    player.settle()
    page.mouse.move(*player.spot(best, 0.1))
    expect(page.locator("#readout")).to_have_text(DEFAULTS["live_bet_even"])
    page.mouse.move(*player.spot(best, 0.6))
    picture, palette = screen.cut("#picture"), screen.cut("#palette")
    scale = len(picture) // 128
    np.testing.assert_array_equal(picture, screen.expected(scale, best))
    assert palette[-18, 16::32, 0].tolist() == screen.greys.tolist()
    terms = numbers_in(page.locator("#readout"))
    audit(page)

    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 5)
    sent, _ = exchange(player, page.mouse.click, *player.spot(best, 0.6))
    stakes = np.array(sent["stakes"])
    worth = np.log2(16 * stakes / 4096)
    promised = [worth[best], worth[abs(best - 1)], worth.min()]
    assert terms == pytest.approx(promised, abs=0.05)
    field = palette[22:-34, 80::32, 0]  # clear of the labels
    assert (field > 165).mean(axis=0) == pytest.approx(stakes[2:] / 4096, abs=0.03)
    expect(page.locator("#readout")).to_have_text(f"Off by 8: −{-worth[truth]:.1f} points")
    middle = screen.trial.y * scale + scale // 2, screen.trial.x * scale + scale // 2, 0
    assert screen.cut("#picture")[middle] == screen.greys[truth]

    page.clock.resume()
    second = player.trial()
    player.point(3)
    player.settle()
    screen.tile[screen.trial.y, screen.trial.x], screen.trial = screen.greys[truth], second
    np.testing.assert_array_equal(screen.cut("#picture"), screen.expected(scale, 3))


def test_keys_put_nine_tenths_on_one_of_two_levels(page, player, open_study):
    player.join(open_study(bits=1, conditions=[{"game": "betting"}]).url).trial()
    for key in ("End", "PageUp", "ArrowUp"):
        page.keyboard.press(key)
    expect(page.locator("#readout")).to_have_text("If right +0.8 · if wrong −2.2")
    sent, _ = exchange(player, page.keyboard.press, "Enter")
    assert math.isclose(sent["stakes"][1] / 4096, 0.9, abs_tol=0.01)


def test_a_catch_trial_has_the_classic_board_and_its_blocks_move(page, player, open_study):
    study = open_study(bits=2, catch_trials=1, conditions=[{"game": "betting", "basis": "dct"}])
    player.join(study.url)
    expect(page.locator("#board-title")).to_have_text("Pixel 1 of 3")
    sent, verdict = exchange(player, player.bet, plain_answer(player))
    assert (len(sent["stakes"]), verdict["correct"]) == (16, True)
    expect(page.locator("#board-title")).to_have_text("Patch 2 of 3")


def plain_answer(player):
    """A practice or catch trial's truth, from the pixels beside its target."""
    trial = player.trial()
    near = player.surroundings(trial)[..., 0]
    # Left of a DCT patch is the end of the next one, where the pattern is −1.
    return near[2, 2] // 17 if trial.side == 1 else round((218 - near[2, 2]) / 12)


def practise(player, move, by="click"):
    for screen, trials in (("instructions", 2), ("quiz", 4)):
        player.press(screen)
        for _ in range(trials):
            move(player, plain_answer(player), by)


def assert_taught(player, *parts):
    text = reaches(player, "instructions").inner_text()
    marks = ["only the blinking pixel", "only a cover", "lost a pattern", "few guesses", "one bet"]
    assert [mark for mark in marks if mark in text] == list(parts)


@pytest.mark.parametrize(
    ("condition", "marks", "move"),
    [
        ({"game": "betting", "uncover": True}, ["only a cover", "one bet"], Player.bet),
        ({"basis": "dct"}, ["lost a pattern", "few guesses"], Player.guess),
    ],
    ids=["bets on uncovering", "dct"],
)
def test_a_study_of_one_game_teaches_only_that(new_page, open_study, condition, marks, move):
    study = open_study(onboarding=True, conditions=[condition])
    player = Player(new_page(**SMALL_PHONE)).join(study.url)
    player.pass_display_check()
    assert_taught(player, *marks)
    practise(player, move, "tap")
    player.press("ready")
    player.trial()
    assert study.guesses() == []
    for part in ("#picture", "#palette", "#hint", "#confirm"):
        expect(player.page.locator(part)).to_be_in_viewport(ratio=1)
    audit(player.page)


def test_a_game_is_taught_though_its_block_opens_with_catch_trials(player, open_study):
    games = [{"name": "classic"}, {"name": "next", "game": "uncovering"}]
    study = open_study(onboarding=True, conditions=games, catch_trials=1)
    while True:  # until someone else holds the classic cell
        other = study.lab.join(study.slug)
        other.check(), other.check()
        if other.state["tile"]["block_board"] == "deleted":
            break
        study.lab.http.post(other.withdrawal_link)
    player.join(study.url).pass_display_check()
    practise(player, Player.guess)
    assert_taught(player, "only a cover", "few guesses")


def test_a_mixed_study_teaches_each_game_once_and_keeps_one_scale(page, player, open_study):
    games = [{"name": "bets", "game": "betting"}, {"name": "guesses", "deleted": 0.1}]
    study = open_study(onboarding=True, conditions=games, nested=True, blocks_per_participant=2)
    player.join(study.url).pass_display_check()
    assert_taught(player, "only the blinking pixel", "few guesses")
    practise(player, Player.guess)
    player.press("ready")
    for _ in range(2):
        assert player.guess(study.truth(player.trial()))
    player.press("break")
    assert_taught(player, "only the blinking pixel", "one bet")
    expect(page.locator("#instructions .again")).to_be_visible()
    practise(player, Player.bet, "type")
    player.press("ready")
    player.bet(3)
    page.reload()
    player.bet(4)
    player.sees("finished")
    assert [guess.trial for guess in study.guesses()] == [1, 2, 3, 4]
    assert len({(guess.scale, guess.closeup_scale) for guess in study.guesses()}) == 1


def test_the_editor_starts_from_a_band_that_shows_and_refuses_one_that_does_not(user):
    user.lab.upload((files("pixelguess.pictures") / "demo/city.png").read_bytes())
    user.visit("/studies/new")
    user.type({"Title": user.name})
    user.press("All")
    user.page.get_by_text("Options").click()
    user.field("Basis").select_option("haar")
    expect(user.field("Band")).to_have_value("mean")
    user.field("Band").select_option("h1")
    user.sees("people could not tell them apart")
    user.field("Band").select_option("mean")
    user.press("Create the draft")
    user.arrives(f"/studies/{user.name}")
