"""The board on which the next pixel in raster order is guessed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from pixelguess.games.board import Board, Tile
from pixelguess.games.part import StudyTemplate
from pixelguess.science.players.observers import outwards_from
from pixelguess.science.predictors import MODEL
from pixelguess.science.stimuli.masks import Mask, RasterMask, Viewing

if TYPE_CHECKING:
    from pixelguess.games.condition import Condition


class Uncovering(Board):
    """After Parks (1965): exactly the pixels before the target in raster order are shown."""

    name = "uncovering"
    counts_in_part = False  # a part would be the top of the picture alone

    chosen_by = (("game", "uncovering"), ("uncover", True))
    ignores = ("deleted", "fill")
    refuses: ClassVar[Mapping[str, str]] = {
        **Board.refuses,
        "hole": "uncovering shows every pixel before the target, so it cannot have a hole",
    }
    hint = "uncovering guesses the next in raster order"
    template = StudyTemplate(
        "uncovering",
        "Uncovering",
        "Only the pixels before the target are shown, which bounds the entropy rate.",
        [{"name": "uncovering", "game": "uncovering"}],
    )

    quantity = "entropy rate"
    meaning = "The entropy rate is that of a pixel given those before it. It limits compression."
    task = (
        "Uncovering follows Parks (1965), except that we sampled the targets; they came in raster "
        "order."
    )
    machines = (
        f"In uncovering, all but the {MODEL.name} one took the flat grey for part of the picture."
    )
    scope = (
        "Uncovering bounds the entropy rate, that of a pixel given those before it, which limits "
        "compression."
    )
    references = ("Parks (1965), as cited in Kersten (1987).",)

    @classmethod
    def settle(cls, condition: Condition) -> None:
        if condition.game == "classic":
            raise ValueError('`uncover` is for betting; to guess, set the game to "uncovering"')
        super().settle(condition)

    @property
    def viewing(self) -> Viewing:
        return replace(self.condition.viewing, deleted=1)

    def mask(self, seed: bytes, earlier: int = 0, later: int = 0) -> Mask:
        size = len(self.levels)
        return RasterMask(seed, size, self.bits, self.viewing, self.trials, region=self.region)

    @staticmethod
    def simulated_order(
        tile: Tile, x: int, y: int, rng: np.random.Generator, skill: float
    ) -> list[int]:
        (nw, n, ne), (w, _, _) = tile.levels[y - 1 : y + 1, x - 1 : x + 2].tolist()
        return outwards_from(0.65 * w + 0.5 * n + 0.15 * ne - 0.3 * nw, tile.bits, rng, skill)

    @classmethod
    def amount(cls, condition: Condition) -> str:
        return "uncovered in raster order"

    @classmethod
    def heading(cls, condition: Condition) -> str:
        return "in raster order"

    @classmethod
    def hidden(cls, group: Sequence[Condition]) -> str:
        return "the target and all pixels after it in raster order were covered with one flat grey"
