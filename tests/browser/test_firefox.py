"""One whole run in Firefox, at a fractional pixel ratio, with canvas read-back scrambled."""

import json
import shutil

import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.player import ANSWERED, READY, decode, greys
from tests.support import missing

pytestmark = pytest.mark.slow

RATIO = 1.25


@pytest.fixture
def firefox():
    options = webdriver.FirefoxOptions()
    found = shutil.which("firefox") or shutil.which("firefox-esr")
    options.binary_location = found or missing("Firefox")
    options.add_argument("--headless")
    options.set_preference("layout.css.devPixelsPerPx", str(RATIO))
    options.set_preference("privacy.fingerprintingProtection", True)
    service = webdriver.FirefoxService(shutil.which("geckodriver") or missing("geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1101, 803)
        yield Fox(driver)


class Fox:
    def __init__(self, driver):
        self.driver, self.wait = driver, WebDriverWait(driver, 30, 0.05).until

    def find(self, selector):
        return self.wait(lambda driver: driver.find_element(By.CSS_SELECTOR, selector))

    def press(self, screen, value="go"):
        self.find(f"#{screen}:not([hidden]) button[value={value}]").click()

    def look(self, element):
        box = self.driver.execute_script("return arguments[0].getBoundingClientRect()", element)
        x, y, width, height = (int(box[k] * RATIO + 0.5) for k in ("x", "y", "width", "height"))
        return decode(self.driver.get_screenshot_as_png())[y : y + height, x : x + width]

    def trial(self):
        return json.loads(self.find(READY).get_attribute("data-trial"))

    def point(self, level):
        palette = self.find("#palette")
        along = round(palette.rect["width"] * ((level + 0.5) / 16 - 0.5))
        actions = webdriver.ActionChains(self.driver, duration=0)
        return actions.move_to_element(self.find("#hint")).move_to_element_with_offset(
            palette, along, 0
        )

    def guess(self, level):
        before = self.find(READY).get_attribute("data-trial")
        self.point(level).click().perform()
        self.wait(lambda d: d.execute_script(f"return ({ANSWERED})(arguments[0])", before))

    def copy_the_left_neighbour(self):
        trial, picture = self.trial(), self.look(self.find("#picture"))
        scale = len(picture) // trial["size"]
        self.guess(picture[trial["y"] * scale, trial["x"] * scale - 1, 0] // 17)


def test_a_whole_run(firefox, open_study):
    study = open_study(onboarding=True)
    firefox.driver.get(study.url)
    firefox.press("consent", "agree")
    for square in firefox.find("#display:not([hidden])").find_elements(By.TAG_NAME, "input"):
        if np.ptp(firefox.look(square)[8:-8, 8:-8]) == 17:
            square.click()
    firefox.press("display", "done")
    for screen, pixels in (("instructions", 2), ("quiz", 4)):
        firefox.press(screen)
        for _ in range(pixels):
            firefox.copy_the_left_neighbour()
    firefox.press("ready")

    played = []
    for _ in range(2):
        trial = firefox.trial()
        truth = int(study.levels[trial["y"], trial["x"]])
        firefox.guess(truth ^ 8)
        firefox.point(truth).pause(0.75).perform()
        assert_exact(firefox.look(firefox.find("#picture")), study.levels)
        firefox.guess(truth)
        played += [truth ^ 8, truth]
    assert firefox.find("#finished:not([hidden]) .code code").text == study.code("finished")
    assert [guess.level for guess in study.guesses()] == played


def assert_exact(picture, levels):
    """Whole squares, in the true greys but for the 1 % that are deleted."""
    scale = len(picture) // len(levels)
    corners = picture[::scale, ::scale]
    np.testing.assert_array_equal(picture, corners.repeat(scale, 0).repeat(scale, 1))
    assert (corners == greys(4)[levels][..., None]).mean() >= 0.99
