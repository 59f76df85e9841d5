"""What is on the screen, set against what the server sent."""

import base64

import numpy as np

from tests.browser.player import decode, greys


def unpack(text):
    return np.frombuffer(base64.b64decode(text), np.uint8).astype(int)


class Screen:
    """A screenshot in device pixels, and the tile that the server sent."""

    def __init__(self, player, study):
        self.player, self.page = player, player.page
        self.devtools = self.page.context.new_cdp_session(self.page)
        with self.page.expect_response("**/participants") as reply:
            player.join(study.url)
        self.take(reply.value.json()["next"]["tile"])

    def take(self, tile):
        """`choices` holds the target's screen greys under each level."""
        self.trial, self.greys = self.player.trial(), greys(tile["bits"])
        self.tile = unpack(tile["levels"]).reshape(tile["size"], -1)
        if patches := tile.get("candidates"):
            self.choices = unpack(patches["greys"]).reshape(-1, patches["side"], patches["side"])
        else:
            self.tile, self.choices = self.greys[self.tile], self.greys.reshape(-1, 1, 1)

    def cut(self, selector, capture=None):
        ratio = self.page.evaluate("devicePixelRatio")
        box = self.page.locator(selector).bounding_box()
        x, y, width, height = (int(box[k] * ratio + 0.5) for k in ("x", "y", "width", "height"))
        return (self.capture() if capture is None else capture)[y : y + height, x : x + width]

    def capture(self):
        return self.player.look()

    def preview(self, level):
        self.page.mouse.move(0, 0)
        self.player.point(level)
        self.player.settle()

    def expected(self, scale, level):
        tile, (x, y, side) = self.tile.copy(), (self.trial.x, self.trial.y, self.trial.side)
        tile[y : y + side, x : x + side] = self.choices[level]
        return tile.astype(np.int16).repeat(scale, 0).repeat(scale, 1)[..., None].repeat(3, 2)

    def check(self, level):
        """Every picture pixel is an equal square in its exact grey, and the palette has each."""
        capture = self.capture()
        picture, palette = self.cut("#picture", capture), self.cut("#palette", capture)
        scale = len(picture) // len(self.tile)
        np.testing.assert_array_equal(picture, self.expected(scale, level))
        middles = (np.arange(len(self.greys)) + 0.5) * palette.shape[1] / len(self.greys)
        swatches = palette[len(palette) // 2, middles.astype(int)]
        np.testing.assert_array_equal(swatches, self.greys[:, None].repeat(3, 1))
        return scale


class WindowScreen(Screen):
    """Playwright's own screenshots would rescale a window that it does not emulate."""

    def capture(self):
        png = self.devtools.send("Page.captureScreenshot", {"optimizeForSpeed": True})["data"]
        return decode(base64.b64decode(png))
