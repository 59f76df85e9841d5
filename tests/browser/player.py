"""Drives the task page as a participant does: by looking at it, pointing and pressing."""

import io
import json
from dataclasses import asdict, dataclass

import numpy as np
from PIL import Image
from playwright.sync_api import Page

DESKTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {
    "viewport": {"width": 390, "height": 664},
    "device_scale_factor": 3,
    "has_touch": True,
    "is_mobile": True,
}
READY = "#board:not([hidden], .cramped)[data-phase=aiming]"

ANSWERED = """before => {
  const board = document.querySelector("#board");
  return board.hidden || (board.dataset.phase === "aiming" && board.dataset.trial !== before);
}"""

# Shortens the pauses after a trial, the marker's stay on a new one, and a live page's rest.
HURRY = """{
  const [wait, shorter] = [setTimeout, {350: 35, 900: 90, 700: 70, 1000: 250, 2600: 260}];
  window.setTimeout = (then, ms) => wait(then, shorter[ms] ?? ms);
}"""

# The corner of the pixel above and to the left of the target, and a pixel's side, in CSS pixels.
CORNER = """({x, y, size, side}) => {
  const closeup = document.querySelector("#closeup");
  const box = (closeup ?? document.querySelector("#picture")).getBoundingClientRect();
  const pixel = Number((closeup ?? document.querySelector("#board")).dataset.pixel);
  const [across, down] = closeup ? [-side / 2, -side / 2] : [x - size / 2, y - size / 2];
  const [left, top] = [box.x + box.width / 2, box.y + box.height / 2];
  return [left + (across - 1) * pixel, top + (down - 1) * pixel, pixel];
}"""


@dataclass(frozen=True)
class Trial:
    number: int
    x: int
    y: int
    wrong: list[int]
    block: int
    size: int
    side: int
    bits: int


def greys(bits):
    return np.round(255 * np.arange(2**bits) / (2**bits - 1)).astype(int)


class Player:
    def __init__(self, page: Page, hurried=True):
        self.page = page
        if hurried:
            page.add_init_script(HURRY)

    def join(self, url):
        self.page.goto(url)
        self.consent()
        return self

    def consent(self):
        self.press("consent", "agree")

    def press(self, screen, value="go"):
        self.page.click(f"#{screen} button[value={value}]")

    def sees(self, screen):
        section = self.page.locator(f"#{screen}")
        section.wait_for()
        return section

    def screen(self):
        """The id of the screen that is up, once the page has stopped waiting for the server."""
        up = "[data-screen]:not([hidden], #loading, #waiting)"
        return self.page.locator(up).get_attribute("id")

    def trial(self):
        """The current trial, once the board takes input."""
        return Trial(**json.loads(self.page.locator(READY).get_attribute("data-trial")))

    def settle(self):
        """Wait until a preview would put the marker away."""
        self.page.wait_for_selector(f"{READY}:not(.fresh)")

    def spot(self, level, up=0.5):
        """Where a level is on the palette, at a fraction of its height, in CSS pixels."""
        count = 2 ** self.trial().bits
        box = self.page.locator("#palette").bounding_box()
        return box["x"] + box["width"] * (level + 0.5) / count, box["y"] + box["height"] * (1 - up)

    def point(self, level):
        self.page.mouse.move(*self.spot(level))

    def click(self, level):
        self.page.mouse.click(*self.spot(level))

    def tap(self, level, up=0.5):
        self.page.touchscreen.tap(*self.spot(level, up))
        self.page.tap("#confirm")

    def type(self, level, *then):
        keys = ["Home"] + ["ArrowRight"] * len(set(range(level)) - set(self.trial().wrong))
        for key in [*keys, *then, "Enter"]:
            self.page.keyboard.press(key)

    def guess(self, level, by="click"):
        """Guess by "click", "tap" or "type", and say whether that was right."""
        before = self.page.locator(READY).get_attribute("data-trial")
        getattr(self, by)(level)
        self.page.wait_for_function(ANSWERED, arg=before)
        return self.screen() != "board" or self.trial().number != json.loads(before)["number"]

    def bet(self, level, by="click"):
        """Put some three quarters of the stake on a level, and wait for what comes next."""
        before = self.page.locator(READY).get_attribute("data-trial")
        if by == "click":
            self.page.mouse.click(*self.spot(level, 0.72))
        elif by == "tap":
            self.tap(level, 0.72)
        else:
            self.type(level, "PageUp")
        self.page.wait_for_function(ANSWERED, arg=before)

    def solve(self, by="click"):
        """Guess outwards from what the neighbours suggest. Returns the levels guessed."""
        trial, guessed = self.trial(), []
        for level in self.ranking():
            if level not in trial.wrong:
                guessed.append(level)
                if self.guess(level, by):
                    return guessed
        raise AssertionError(f"No level solved {trial}")

    def play_block(self, by="click"):
        """Returns the levels guessed in each trial."""
        trials = []
        while self.screen() == "board":
            trials.append(self.solve(by))
        return trials

    def play_to_the_end(self, by="click"):
        trials = self.play_block(by)
        while self.screen() == "break":
            self.press("break")
            trials += self.play_block(by)
        return trials

    def ranking(self):
        """All levels, nearest first to the median of the target's neighbours on the screen."""
        trial = self.trial()
        patch = self.surroundings(trial)
        return np.argsort(abs(greys(trial.bits) - np.median(patch)), kind="stable").tolist()

    def surroundings(self, trial):
        """The target and one pixel all round it, as they are on the screen."""
        left, top, side = self.page.evaluate(CORNER, asdict(trial))
        span = (trial.side + 2) * side
        return self.look(clip={"x": left, "y": top, "width": span, "height": span})

    def look(self, **options):
        """What is on the screen, as rows of RGB device pixels."""
        return decode(self.page.screenshot(caret="initial", **options))

    def discs(self):
        """The checkboxes of the display check: those whose square holds a disc, and the others."""
        self.sees("display")
        screen, ratio = self.look(full_page=True), self.page.evaluate("devicePixelRatio")
        scrolled = self.page.evaluate("scrollY")
        found = {True: [], False: []}
        for square in self.page.locator("#display input").all():
            box = square.bounding_box()
            row = screen[round((scrolled + box["y"] + box["height"] / 2) * ratio), :, 0]
            edge, middle = (row[round((box["x"] + box["width"] * at) * ratio)] for at in (0.1, 0.5))
            found[bool(edge != middle)].append(square)
        return found[True], found[False]

    def pass_display_check(self):
        for square in self.discs()[0]:
            square.check()
        self.press("display", "done")

    def pass_practice(self, by="click"):
        self.press("instructions")
        self.play_block(by)
        self.press("quiz")
        self.play_block(by)
        self.press("ready")


def decode(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), np.int16)
