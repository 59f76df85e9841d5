"""The board on which a Haar or block-DCT coefficient is guessed instead of a pixel."""

from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import NDArray

from pixelguess.games.board import Board, Grid, Tile
from pixelguess.games.condition import Condition
from pixelguess.science.entropy import Floats
from pixelguess.science.players import quality
from pixelguess.science.players.observers import outwards_from
from pixelguess.science.stimuli.bands import BLOCK, PATTERNS, Band, Basis, without_band
from pixelguess.science.stimuli.masks import Levels, Mask, Viewing


class Coefficients(Board):
    """One band's bins stand in for the picture's levels, and the tile is drawn from them."""

    name = "coefficients"
    quantity = "coefficient entropy"

    def __init__(self, picture: Grid, condition: Condition, trials: int) -> None:
        super().__init__(picture, condition, trials)
        if picture.size % BLOCK or (picture.size // BLOCK) ** 2 < 2**picture.bits:
            raise ValueError(
                f"its size must be a multiple of {BLOCK}, with at least as many {BLOCK}×{BLOCK} "
                "blocks as levels"
            )
        self._basis, self._band_name = cast(Basis, condition.basis), str(condition.band)
        self.side = len(PATTERNS[self._basis][self._band_name])

    @cached_property
    def _band(self) -> Band:
        return Band.of(self.picture.greys, PATTERNS[self._basis][self._band_name], self.bits)

    @cached_property
    def _rest(self) -> Floats:
        return without_band(self.picture.greys, self._basis, self._band_name, self.bits)

    @property
    def levels(self) -> Levels:
        return self._band.levels

    @property
    def viewing(self) -> Viewing:
        """A band is small, so the targets alone may be more than the fraction asked for."""
        targets = min(self.trials / (self.picture.size // self.side) ** 2, 1)
        return replace(self.condition.viewing, deleted=max(self.condition.deleted, targets))

    def tile(self, mask: Mask, solved: int) -> Tile:
        x, y, _ = self.target(int(mask.targets[solved]))
        drawn = self._rest + self._band.drawn(mask.tile(self.levels, solved))
        candidates = self._rest[y : y + self.side, x : x + self.side] + self._band.patches
        return Tile(self.name, _on_screen(drawn), self.bits, _on_screen(candidates))

    def cheating_evidence(self, targets: NDArray[np.int64], guess_counts: list[int]) -> float:
        # People see the other bands too, so a band's own neighbours do not say what is hard.
        return quality.flawless_evidence(self.levels, targets, guess_counts)

    @staticmethod
    def simulated_order(
        tile: Tile, x: int, y: int, rng: np.random.Generator, skill: float
    ) -> list[int]:
        """Start from the candidate that leaves the neighbourhood smoothest."""
        candidates = cast(Levels, tile.candidates)
        side = candidates.shape[1]
        around = tile.levels[y - 2 : y + side + 2, x - 2 : x + side + 2].astype(float)
        tried = np.repeat(around[None], len(candidates), axis=0)
        tried[:, 2:-2, 2:-2] = candidates
        roughness = sum(np.square(np.diff(tried, 2, axis)).sum(axis=(1, 2)) for axis in (1, 2))
        return outwards_from(float(np.argmin(roughness)), tile.bits, rng, skill)


def _on_screen(greys: Floats) -> Levels:
    return np.rint(greys).clip(0, 255).astype(np.uint8)
