"""A board: what a player is shown of one picture under one condition, and what they are asked."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import NDArray

from pixelguess.games.part import Part
from pixelguess.science.stimuli.bands import Greys
from pixelguess.science.stimuli.levels import greys
from pixelguess.science.stimuli.masks import Levels, Mask, Viewing
from pixelguess.wording import percent

BOARDS: dict[str, type[Board]] = {}

if TYPE_CHECKING:
    from pixelguess.games.condition import Condition

# What a board's results bound. Each board names its own.
Quantity = str


@dataclass(frozen=True, eq=False)
class Grid:
    """A prepared picture. `greys` is the same before quantising, from 0 to 65535.

    `region` marks the pixels to which a condition can keep its targets.
    """

    levels: Levels
    greys: Greys
    bits: int
    region: NDArray[np.bool_] | None = field(default=None, kw_only=True)

    @property
    def size(self) -> int:
        return len(self.levels)


@dataclass(frozen=True)
class Tile:
    """With `candidates`, a patch of screen greys for each choice, `levels` are screen greys too."""

    board: str
    levels: Levels
    bits: int
    candidates: Levels | None = None

    def greys(self) -> Levels:
        return greys(self.levels, self.bits) if self.candidates is None else self.levels


class Board(Part):
    """`levels` is the square grid whose entries are guessed. Masks and predictors work on it."""

    # What its results bound, and what that means, for the notes under a table.
    quantity: ClassVar[str]
    meaning: ClassVar[str]
    # What one target is, and the share of the answers that an honest player may see and the
    # predictors not.
    unit: ClassVar[str] = "pixel"
    insight: ClassVar[float] = 0.2
    refuses: ClassVar[Mapping[str, str]] = {
        "basis": "this game is for the pixel basis only",
        "band": "a band needs the haar or the dct basis",
    }
    # Whether one participant can meet the picture again, on a mask nested in this one.
    nests: ClassVar[bool] = False
    # Whether the start of a block is a fair sample of the picture, and so may count by itself.
    counts_in_part: ClassVar[bool] = True

    def __init__(self, picture: Grid, condition: Condition, trials: int) -> None:
        """Raises ValueError if the picture does not suit the condition."""
        self.picture, self.condition, self.trials = picture, condition, trials
        self.bits = picture.bits
        self.side = 1  # of the square of pixels that one target covers

    @property
    def levels(self) -> Levels:
        return self.picture.levels

    @property
    def viewing(self) -> Viewing:
        return self.condition.viewing

    @property
    def keeps_tile(self) -> bool:
        """Whether all that changes from one trial to the next is the solved pixel."""
        return False

    def most_trials(self) -> int:
        return self.viewing.most_trials(len(self.levels))

    def mask(self, seed: bytes, earlier: int = 0, later: int = 0) -> Mask:
        return Mask(seed, len(self.levels), self.bits, self.viewing, self.trials, earlier, later)

    def target(self, place: int) -> tuple[int, int, int]:
        """The x and y on the tile, and the true level, of a flat index into `levels`."""
        y, x = divmod(place, len(self.levels))
        return x * self.side, y * self.side, self.levels.item(place)

    def targets(self, places: NDArray[np.int64]) -> tuple[NDArray[np.integer], ...]:
        """`target` for many places at once."""
        y, x = np.divmod(places, len(self.levels))
        return x * self.side, y * self.side, self.levels.take(places)

    def tile(self, mask: Mask, solved: int) -> Tile:
        """It must not depend on the level of this target or a later one."""
        return Tile(self.name, mask.tile(self.levels, solved), self.bits)

    @staticmethod
    @abstractmethod
    def simulated_order(
        tile: Tile, x: int, y: int, rng: np.random.Generator, skill: float
    ) -> list[int]:
        """Every level, in the order in which a simulated player of this skill would try them."""

    @classmethod
    def amount(cls, condition: Condition) -> str:
        """How much is hidden, in a few words."""
        return f"{percent(condition.deleted)} deleted"

    @classmethod
    def heading(cls, condition: Condition) -> str:
        """What stands over its tile in a figure."""
        return cls.amount(condition)

    @classmethod
    def manner(cls, condition: Condition) -> list[str]:
        """How it is hidden, apart from any window or annulus."""
        return [] if "fill" in cls.ignores else [f"{condition.fill} fill"]

    @classmethod
    @abstractmethod
    def hidden(cls, group: Sequence[Condition]) -> str:
        """A clause for the methods, on conditions that differ only in how much they delete."""


def fractions_deleted(group: Sequence[Condition]) -> str:
    return percent(*dict.fromkeys(condition.deleted for condition in group))
