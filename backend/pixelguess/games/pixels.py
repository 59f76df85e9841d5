"""The paper's board, on which deleted pixels are guessed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from pixelguess.games.board import Board, Tile, fractions_deleted
from pixelguess.science.players.observers import guess_order

if TYPE_CHECKING:
    from pixelguess.games.condition import Condition


class DeletedPixels(Board):
    """Kersten's (1987): a fraction of the pixels is deleted, and the targets are among them."""

    name = "deleted"
    from_paper = True
    nests = True
    # The basis stays on offer, since it is how one leaves this board.
    refuses: ClassVar[Mapping[str, str]] = {"band": Board.refuses["band"]}

    quantity = "erasure entropy"
    meaning = (
        "The erasure entropy is that of a pixel given all the others. It is less than the entropy "
        "rate, and does not limit compression. Hiding more loosens its upper bound, and the lower "
        "bound is then only on a pixel given what is shown."
    )
    scope = (
        "With few pixels deleted, the game bounds the erasure entropy, that of a pixel given all "
        "the others, and not the entropy rate, which is larger and is what limits compression."
    )

    @property
    def keeps_tile(self) -> bool:
        return not self.viewing.follows_target

    @staticmethod
    def simulated_order(
        tile: Tile, x: int, y: int, rng: np.random.Generator, skill: float
    ) -> list[int]:
        return guess_order(tile.levels, x, y, tile.bits, rng, skill, tile.hole)

    @classmethod
    def hidden(cls, group: Sequence[Condition]) -> str:
        fill = {"noise": "random greys", "black": "black"}[group[0].fill]
        return f"{fractions_deleted(group)} of the pixels were deleted and replaced with {fill}"
