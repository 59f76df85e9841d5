"""The boards on which pixels are guessed."""

from dataclasses import replace

import numpy as np

from pixelguess.games.board import Board, Tile
from pixelguess.science.players.observers import guess_order, outwards_from
from pixelguess.science.stimuli.masks import Mask, RasterMask, Viewing


class DeletedPixels(Board):
    """Kersten's (1987): a fraction of the pixels is deleted, and the targets are among them."""

    name = "deleted"
    quantity = "erasure entropy"
    nests = True

    @property
    def keeps_tile(self) -> bool:
        return self.condition.window is None and not self.condition.annulus

    @staticmethod
    def simulated_order(
        tile: Tile, x: int, y: int, rng: np.random.Generator, skill: float
    ) -> list[int]:
        return guess_order(tile.levels, x, y, tile.bits, rng, skill)


class Uncovering(Board):
    """After Parks (1965): exactly the pixels before the target in raster order are shown."""

    name = "uncovering"
    quantity = "entropy rate"
    counts_in_part = False  # it would be the top of the picture alone

    @property
    def viewing(self) -> Viewing:
        return replace(self.condition.viewing, deleted=1)

    def mask(self, seed: bytes, earlier: int = 0, later: int = 0) -> Mask:
        return RasterMask(seed, len(self.levels), self.bits, self.viewing, self.trials)

    @staticmethod
    def simulated_order(
        tile: Tile, x: int, y: int, rng: np.random.Generator, skill: float
    ) -> list[int]:
        (nw, n, ne), (w, _, _) = tile.levels[y - 1 : y + 1, x - 1 : x + 2].tolist()
        return outwards_from(0.65 * w + 0.5 * n + 0.15 * ne - 0.3 * nw, tile.bits, rng, skill)
