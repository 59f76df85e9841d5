"""One whole run in Firefox and one in WebKit, each at a fractional pixel ratio."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.player import ANSWERED, HURRY, READY, Trial, decode
from tests.browser.screen import Views
from tests.support import missing

pytestmark = pytest.mark.slow
AFTER_A_FRAME = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"


@pytest.fixture
def firefox():
    """With canvas read-back scrambled."""
    options = webdriver.FirefoxOptions()
    found = shutil.which("firefox") or shutil.which("firefox-esr")
    options.binary_location = found or missing("Firefox")
    options.add_argument("--headless")
    options.set_preference("layout.css.devPixelsPerPx", "1.25")
    options.set_preference("privacy.fingerprintingProtection", True)
    service = webdriver.FirefoxService(shutil.which("geckodriver") or missing("geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1101, 803)
        yield Visitor(driver, 1.25)


@contextmanager
def private_display():
    command = [shutil.which("Xvfb") or missing("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen([*command, "-screen", "0", "2100x1600x24"], stdout=subprocess.PIPE) as x:
        try:
            yield f":{int(x.stdout.readline())}"
        finally:
            x.terminate()


@pytest.fixture
def webkit():
    """Safari's engine on a Retina screen. Its zoom is a key to the window, not to the page."""
    options = webdriver.WebKitGTKOptions()
    found = next(Path("/usr/lib").glob("*/webkit2gtk-4.*/MiniBrowser"), None)
    options.binary_location = str(found or missing("WebKit"))
    options.add_argument("--automation")
    keys = [shutil.which("xdotool") or missing("xdotool"), "mousemove", "9", "9", "key"]
    with private_display() as display:
        env = os.environ | {"DISPLAY": display, "GDK_SCALE": "2"}
        program = shutil.which("WebKitWebDriver") or missing("WebKit's driver")
        with webdriver.WebKitGTK(options, webdriver.WebKitGTKService(program, env=env)) as driver:
            visitor = Visitor(driver, 2)
            visitor.send_to_window = lambda key: subprocess.run([*keys, key], env=env, check=True)
            yield visitor


class Visitor(Views):
    def __init__(self, driver, ratio):
        self.driver, self.wait = driver, WebDriverWait(driver, 30, 0.02).until
        self.true_ratio = ratio

    def evaluate(self, function, argument):
        return self.driver.execute_script(f"return ({function})(arguments[0])", argument)

    def ratio(self):
        return self.true_ratio

    def present_trial(self):
        return Trial(**json.loads(self.find(READY).get_attribute("data-trial")))

    def capture(self):
        """WebKit's screenshot is its last frame, which can be older than the page."""
        self.driver.execute_async_script(AFTER_A_FRAME)
        return decode(self.driver.get_screenshot_as_png())

    def find(self, selector):
        return self.wait(lambda driver: driver.find_element(By.CSS_SELECTOR, selector))

    def press(self, screen, value="go"):
        self.find(f"#{screen}:not([hidden]) button[value={value}]").click()

    def click(self, actions, level):
        palette = self.find("#palette")
        along = round(palette.rect["width"] * ((level + 0.5) / 16 - 0.5))
        return actions.move_to_element_with_offset(palette, along, 0).click()

    def type(self, actions, level):
        """WebKit's driver cannot aim the mouse on a zoomed page."""
        steps = len(set(range(level)) - set(self.present_trial().wrong))
        return actions.send_keys(Keys.HOME + Keys.ARROW_RIGHT * steps + Keys.ENTER)

    def guess(self, level, by):
        before = self.find(READY).get_attribute("data-trial")
        by(webdriver.ActionChains(self.driver, duration=0), int(level)).perform()
        self.wait(lambda _: self.evaluate(ANSWERED, before))

    def pass_the_checks(self):
        self.find("#display:not([hidden])")
        capture = self.capture()
        for end in ("dark", "light"):
            for number in range(1, 9):
                square = f"#{end} label:nth-child({number}) input"
                if np.ptp(self.cut(square, capture)[8:-8, 8:-8]) == 17:
                    self.find(square).click()
        self.press("display", "done")
        for screen, pixels in (("instructions", 2), ("quiz", 4)):
            self.press(screen)
            for _ in range(pixels):
                self.find(READY)
                closeup = self.cut("#closeup")
                near = closeup[len(closeup) // 2 - 30, closeup.shape[1] // 2 - 30, 0]
                self.guess(near // 17, self.click)
        self.press("ready")

    def look_and_guess(self, study):
        """Check both views against the server's tile, miss once, and solve. Gives the scales."""
        self.find(READY)
        token = self.evaluate("() => Object.values(history.state).find(it => it.token).token", 0)
        headers = {"Authorization": f"Bearer {token}"}
        self.take(
            study.lab.http.get(f"{study.lab.url}/api/v1/play", headers=headers).json()["tile"]
        )
        webdriver.ActionChains(self.driver).send_keys(Keys.END).perform()
        self.find("#palette[aria-valuenow='16']")
        scales, truth = self.check(15), study.truth(self.trial)
        for level in (truth ^ 8, truth):
            self.guess(level, self.type)
        return [
            (level, *scales, pytest.approx(self.true_ratio, 1e-3)) for level in (truth ^ 8, truth)
        ]

    def start(self, study):
        self.driver.get(study.url)
        self.driver.execute_script(HURRY)
        self.press("consent", "agree")
        self.pass_the_checks()

    def assert_finished(self, study, played):
        assert self.find("#finished:not([hidden]) .code code").text == study.code("finished")
        stored = [(g.level, g.scale, g.closeup_scale, g.pixel_ratio) for g in study.guesses()]
        assert stored == played


def test_a_whole_run_in_firefox(firefox, open_study):
    study = open_study(onboarding=True)
    firefox.start(study)
    firefox.assert_finished(study, firefox.look_and_guess(study) + firefox.look_and_guess(study))


@pytest.mark.filterwarnings("ignore:setting remote_server_addr")  # Selenium's own call
def test_a_whole_run_in_webkit_with_the_page_zoomed_out_half_way(webkit, open_study):
    study = open_study(onboarding=True)
    webkit.start(study)
    played = webkit.look_and_guess(study)
    width = webkit.find("#canvas").get_attribute("style")
    webkit.send_to_window("ctrl+minus")
    webkit.wait(lambda _: webkit.find("#canvas").get_attribute("style") != width)
    assert webkit.evaluate("() => devicePixelRatio", 0) == 2
    webkit.true_ratio = 2 / 1.2
    webkit.assert_finished(study, played + webkit.look_and_guess(study))
