"""What is on the screen, judged from screenshots."""

import itertools

import numpy as np
import pytest

from tests.browser.player import PHONE, Player
from tests.browser.screen import Screen, WindowScreen

RATIOS = [1, 1.1, 1.25, 1.5, 2, 3]

BLOCK_READ_BACK = """
for (const [type, names] of [
  [CanvasRenderingContext2D, ["getImageData"]],
  [HTMLCanvasElement, ["toDataURL", "toBlob"]],
]) for (const name of names) type.prototype[name] = () => { throw new Error(name) };
"""

# The time of each change in the colour that the target is filled with.
LOG_BLINKS = """
const fillRect = CanvasRenderingContext2D.prototype.fillRect;
window.blinks = [];
CanvasRenderingContext2D.prototype.fillRect = function (x, y, width, height) {
  if (width === height && this.fillStyle !== blinks.at(-1)?.colour) {
    blinks.push({colour: this.fillStyle, at: performance.now()});
  }
  fillRect.call(this, x, y, width, height);
};
"""


@pytest.mark.parametrize("ratio", RATIOS)
def test_pixels_are_exact_on_a_screen_of_any_ratio(launch, study, ratio):
    switches = f"--force-device-scale-factor={ratio}", "--window-size=1003,757"
    with launch(*switches, window=True) as browser:
        screen = WindowScreen(Player(browser.new_page(no_viewport=True)), study)
        assert screen.page.evaluate("devicePixelRatio") == pytest.approx(ratio)
        screen.preview(5)
        scales = screen.check(5)
        screen.player.guess(study.misses(screen.trial)[0])
    [guess] = study.guesses()
    assert (guess.scale, guess.closeup_scale) == scales
    assert guess.pixel_ratio == pytest.approx(ratio)


def check_at_each_zoom(page, study, ratios):
    screen = WindowScreen(Player(page), study)
    page.mouse.move(0, 0)  # or the palette might slide out from under it
    page.keyboard.press("End")
    screen.player.settle()
    for ratio in ratios:
        width, height = round(1921 / ratio), round(1303 / ratio)
        metrics = {"width": width, "height": height, "deviceScaleFactor": ratio, "mobile": False}
        screen.devtools.send("Emulation.setDeviceMetricsOverride", metrics)
        resized = "width => document.querySelector('#canvas').style.width === `${width}px`"
        page.wait_for_function(resized, arg=width)
        scale, zoom = screen.check(15)
        assert zoom >= max(2 * scale, 8 * ratio)


def test_pixels_stay_exact_when_the_zoom_changes_mid_trial(new_page, study):
    check_at_each_zoom(new_page(viewport=None, no_viewport=True), study, RATIOS)


@pytest.mark.parametrize(("x", "y"), [(12, 17), (17, 115)])
def test_pixels_are_exact_where_the_ring_grazes_the_pictures_edge(new_page, study, x, y):
    def move_target(route):
        reply = route.fetch().json()
        reply["next"]["trial"].update(x=x, y=y)
        route.fulfill(json=reply)

    page = new_page(viewport=None, no_viewport=True)
    page.route("**/participants", move_target)
    check_at_each_zoom(page, study, [3])
    trial = Player(page).trial()
    assert (trial.x, trial.y) == (x, y)


@pytest.mark.parametrize(("size", "bits"), [(32, 1), (256, 6)])
def test_other_sizes_and_depths_are_exact(player, open_study, size, bits):
    screen = Screen(player, open_study(size=size, bits=bits))
    screen.preview(1)
    screen.check(1)


@pytest.mark.parametrize(
    "device",
    [
        {"viewport": {"width": 910, "height": 400}, "device_scale_factor": 1.5},
        PHONE | {"viewport": {"width": 320, "height": 560}, "device_scale_factor": 2},
        PHONE | {"viewport": {"width": 802, "height": 293}, "device_scale_factor": 3},
    ],
    ids=["1366x768 at 150%", "small phone", "phone on its side"],
)
def test_one_view_fits_a_small_screen(new_page, open_study, device):
    screen = Screen(Player(new_page(**device)), open_study(closeup=False))
    width, height = device["viewport"].values()
    parts = ["#picture", "#palette", "#hint", "#board .withdraw"]
    for part in parts + ["#confirm"] * ("has_touch" in device):
        box = screen.page.locator(part).bounding_box()
        assert 0 <= box["x"] <= box["x"] + box["width"] <= width, part
        assert 0 <= box["y"] <= box["y"] + box["height"] <= height, part
    assert screen.page.evaluate("document.documentElement.scrollHeight") <= height
    screen.preview(9)
    assert screen.check(9)[1] is None


def test_a_window_that_shrinks_mid_trial_takes_no_guess_until_it_grows(page, player, study):
    trial = player.join(study.url).trial()
    page.set_viewport_size({"width": 400, "height": 250})
    player.sees("cramped")
    page.keyboard.press("End")
    page.keyboard.press("Enter")
    page.set_viewport_size({"width": 1000, "height": 700})
    assert player.guess(study.truth(trial))
    assert [guess.viewport_width for guess in study.guesses()] == [1000]


def test_a_pinched_page_takes_no_guess(new_page, study):
    screen = Screen(Player(new_page(**PHONE)), study)
    screen.devtools.send("Emulation.setPageScaleFactor", {"pageScaleFactor": 1.7})
    screen.player.sees("cramped")
    screen.devtools.send("Emulation.setPageScaleFactor", {"pageScaleFactor": 1})
    assert screen.player.guess(study.truth(screen.trial), "tap")


def test_forced_dark_mode_and_colours_leave_the_greys_alone(new_page, study):
    screen = Screen(Player(new_page(color_scheme="dark", forced_colors="active")), study)
    screen.preview(12)
    screen.check(12)
    screen.page.emulate_media(forced_colors="none")
    screen.devtools.send("Emulation.setAutoDarkModeOverride", {"enabled": True})
    screen.check(12)


def test_dark_reader_is_locked_out_and_its_restyling_would_not_reach_the_greys(new_page, study):
    screen = Screen(Player(new_page(bypass_csp=True)), study)
    assert screen.page.locator("head meta[name=darkreader-lock]").count() == 1
    screen.page.add_style_tag(content="html, body, section { background: #123 !important }")
    screen.preview(3)
    screen.check(3)


def test_the_canvas_is_never_read(page, player, open_study):
    page.add_init_script(BLOCK_READ_BACK)
    player.join(open_study(onboarding=True).url).pass_display_check()
    player.pass_practice()
    player.play_to_the_end()
    assert player.screen() == "finished"


def test_a_single_views_marker_is_plain_to_see_and_leaves_the_neighbours_clear(player, open_study):
    screen = Screen(player, open_study(closeup=False))
    picture = screen.cut("#picture")
    scale, x, y = len(picture) // 128, screen.trial.x, screen.trial.y
    near = np.s_[(y - 1) * scale : (y + 2) * scale, (x - 1) * scale : (x + 2) * scale]
    blinks = [screen.expected(scale, level)[near] for level in (0, 15)]
    assert any(np.array_equal(picture[near], blink) for blink in blinks)
    coloured = np.ptp(picture, axis=2) > 60
    assert coloured[y * scale + scale // 2].mean() > 0.9
    assert coloured[:, x * scale + scale // 2].mean() > 0.9


def test_the_blink_is_under_3_hz_and_stops_for_a_preview(page, player, study):
    page.clock.install()
    page.add_init_script(LOG_BLINKS)
    player.join(study.url).trial()
    page.clock.run_for(2500)
    blinks = page.evaluate("blinks")
    assert {blink["colour"] for blink in blinks} == {"#000000", "#ffffff"}
    assert all(a["colour"] != b["colour"] for a, b in itertools.pairwise(blinks))
    assert 6 / 2 / ((blinks[6]["at"] - blinks[0]["at"]) / 1000) < 3
    player.point(6)
    page.clock.run_for(800)
    assert page.evaluate("blinks.at(-1).colour") == "#666666"


def test_a_preview_is_painted_before_the_next_frame(page, player, study):
    page.add_init_script(LOG_BLINKS)
    player.join(study.url).trial()
    page.evaluate("""() => addEventListener("pointermove", () =>
      requestAnimationFrame(() => { window.painted = blinks.at(-1).colour }), true)""")
    player.point(10)
    assert page.wait_for_function("() => window.painted").json_value() == "#aaaaaa"


def test_card_sizing_sets_the_size_of_a_pixel(page, player, open_study):
    study = open_study(pixel_mm=0.6)
    player.join(study.url)
    page.fill("#card-width", "270")  # 5 pixels to the millimetre
    assert page.locator("#card-shape").bounding_box()["width"] == 270
    player.press("card")
    player.trial()
    page.reload()
    player.guess(study.truth(player.trial()))
    assert page.locator("#picture").bounding_box()["width"] == 3 * 128
    [guess] = study.guesses()
    assert (guess.scale, guess.pixel_mm) == (3, pytest.approx(0.6, rel=0.001))
    assert guess.closeup_scale >= 12
