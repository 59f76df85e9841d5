"""A stated display, from the editor to the greys and sizes in a screenshot."""

import numpy as np
import pytest

from tests.browser.player import Player
from tests.browser.screen import Screen

DISPLAY = {"pixels_per_mm": 3.7, "distance_cm": 57, "pixel_arcmin": 10}
# The screen grey whose light, at a gamma of 2.2, is nearest to each grey's at 1.3.
LIGHT = np.linspace(0, 1, 256)
SHOWN = np.array([np.argmin(abs(LIGHT**2.2 - wanted)) for wanted in LIGHT**1.3])


@pytest.mark.parametrize(
    "condition", [{"deleted": 0.1}, {"basis": "haar", "band": "mean", "game": "betting"}]
)
def test_both_views_and_the_palette_have_the_wanted_greys_and_size(open_study, page, condition):
    display = DISPLAY | {"gamma": 2.2, "wanted_gamma": 1.3}
    study = open_study(size=64, display=display, conditions=[condition])
    screen = Screen(player := Player(page), study)
    screen.tile, screen.choices = SHOWN[screen.tile], SHOWN[screen.choices]
    screen.greys = SHOWN[screen.greys]
    screen.preview(5)
    scale, _ = screen.check_views(5) if "band" in condition else screen.check(5)
    assert scale == 6
    player.bet(5) if "band" in condition else player.guess(5)
    assert study.guesses()[0].pixel_mm == pytest.approx(6 / 3.7)


def test_a_researcher_pastes_readings_and_sees_the_real_size(user):
    slug = user.lab.draft(pictures=[user.lab.upload(size=32)], trials_per_block=2)
    user.visit(f"/studies/{slug}/edit")
    user.page.get_by_text("State a lab’s screen").click()
    user.type({"Pixels to the millimetre": 3.7, "Viewing distance (cm)": 57})
    user.type({"Pixel size (minutes of arc)": 10, "Wanted gamma": 1.3})
    pasted = "Grau\tcd/m²\n0\t0,3\n64\t1,9\n128\t7,7\n192\t18,4\n255\t34\n"
    user.type({"Measured luminances": pasted.replace("7,7", "77")})
    user.sees("Grey 192 reads 18.4", "#display")
    user.type({"Measured luminances": pasted})
    user.sees("6 screen pixels wide: 1.62 mm, or 9.78 minutes of arc", "#pixel-size")
    for gamma in (1.3, 1):
        user.type({"Wanted gamma": gamma})
        user.press("Save changes")
        user.arrives(f"/studies/{slug}")
        saved = user.lab.get(f"/studies/{slug}")["display"]
        assert (saved["luminances"][1], saved["wanted_gamma"]) == ([64, 1.9], gamma)
        user.visit(f"/studies/{slug}/edit")
        assert user.field("Measured luminances").input_value().startswith("0\t0.3\n64\t1.9\n")
