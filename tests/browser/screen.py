"""What is on the screen, set against what the server sent."""

import base64
import math

import numpy as np
from scipy.ndimage import maximum_filter

from tests.browser.player import decode, greys

BOX = """selector => {
  const {x, y, width, height} = document.querySelector(selector).getBoundingClientRect();
  return [x, y, width, height];
}"""


def unpack(text):
    return np.frombuffer(base64.b64decode(text), np.uint8).astype(int)


class Views:
    """The tile that the server sent, and whether a screenshot in device pixels shows it.

    A browser's driver adds `evaluate`, `capture`, `ratio` and `present_trial`.
    """

    def take(self, tile):
        """`choices` holds the target's screen greys under each level."""
        self.trial, self.greys = self.present_trial(), greys(tile["bits"])
        self.tile = unpack(tile["levels"]).reshape(tile["size"], -1)
        if patches := tile.get("candidates"):
            self.choices = unpack(patches["greys"]).reshape(-1, patches["side"], patches["side"])
        else:
            self.tile, self.choices = self.greys[self.tile], self.greys.reshape(-1, 1, 1)

    def cut(self, selector, capture=None):
        ratio, box = self.ratio(), self.evaluate(BOX, selector)
        x, y, width, height = (int(length * ratio + 0.5) for length in box)
        return (self.capture() if capture is None else capture)[y : y + height, x : x + width]

    def expected(self, scale, level):
        tile, (x, y, side) = self.tile.copy(), (self.trial.x, self.trial.y, self.trial.side)
        tile[y : y + side, x : x + side] = self.choices[level]
        return tile.astype(np.int16).repeat(scale, 0).repeat(scale, 1)[..., None].repeat(3, 2)

    def check_views(self, level, capture=None):
        """Every picture pixel is an equal square in its exact grey. Gives the two scales."""
        capture = self.capture() if capture is None else capture
        picture, ratio = self.cut("#picture", capture), self.ratio()
        scale = len(picture) // len(self.tile)
        pixel = self.evaluate("() => document.querySelector('#closeup')?.dataset.pixel", None)
        if not pixel:
            np.testing.assert_array_equal(picture, self.expected(scale, level))
            return scale, None
        marks = marks_in(capture, ratio)
        assert_exact_but_for(self.cut("#picture", marks), picture, self.expected(scale, level))
        closeup, zoom = self.cut("#closeup", capture), round(float(pixel) * ratio)
        enlarged = self.enlarged(zoom, level, closeup.shape)
        assert_exact_but_for(self.cut("#closeup", marks), closeup, enlarged)
        top, left = ((length - (self.trial.side + 2) * zoom) // 2 for length in closeup.shape[:2])
        assert not np.ptp(closeup[top:-top, left:-left], axis=2).any(), "a mark is on a neighbour"
        return scale, zoom

    def enlarged(self, zoom, level, shape):
        """What a close-up centred on the target shows, with −1 past the picture's edge."""
        tile, trial = np.pad(self.expected(1, level)[..., 0], 1, constant_values=-1), self.trial
        rows, columns = (
            (at + 1 + (np.arange(length) - (length - trial.side * zoom) // 2) // zoom)
            for at, length in zip((trial.y, trial.x), shape, strict=False)
        )
        return tile.take(rows, 0, mode="clip").take(columns, 1, mode="clip")[..., None]

    def check(self, level):
        """Both views are exact, and the palette has each grey."""
        capture = self.capture()
        palette = self.cut("#palette", capture)
        middles = (np.arange(len(self.greys)) + 0.5) * palette.shape[1] / len(self.greys)
        swatches = palette[len(palette) // 2, middles.astype(int)]
        # On narrow swatches, the frame of the chosen one lies over its neighbours too.
        clear = abs(middles - middles[level]) > 8 * self.ratio()
        np.testing.assert_array_equal(swatches[clear], self.greys[clear, None].repeat(3, 1))
        return self.check_views(level, capture)


def marks_in(capture, ratio):
    """A mark is a thin coloured line, with a shadow of up to 2 CSS pixels on either side.

    The whole screen is searched, as a line just outside a view can cast its shadow into it.
    """
    return maximum_filter(np.ptp(capture, axis=2) > 30, 2 * math.ceil(2 * ratio) + 1)


def assert_exact_but_for(marked, seen, expected):
    assert 0 < marked.mean() < 0.15
    wrong = ((seen != expected) & (expected >= 0)).any(axis=2) & ~marked
    assert not wrong.any(), f"{wrong.sum()} device pixels differ, from {np.argwhere(wrong)[0]}"


class Screen(Views):
    """Joins a study in Chromium."""

    def __init__(self, player, study):
        self.player, self.page = player, player.page
        self.evaluate = self.page.evaluate
        self.devtools = self.page.context.new_cdp_session(self.page)
        with self.page.expect_response("**/participants") as reply:
            player.join(study.url)
        self.take(reply.value.json()["next"]["tile"])

    def present_trial(self):
        return self.player.trial()

    def ratio(self):
        return self.page.evaluate("devicePixelRatio")

    def capture(self):
        return self.player.look()

    def preview(self, level):
        self.page.mouse.move(0, 0)
        self.player.point(level)
        self.player.settle()


class WindowScreen(Screen):
    """Playwright's own screenshots would rescale a window that it does not emulate."""

    def capture(self):
        png = self.devtools.send("Page.captureScreenshot", {"optimizeForSpeed": True})["data"]
        return decode(base64.b64decode(png))
