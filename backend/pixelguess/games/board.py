"""A board: what a player is shown of one picture under one condition, and what they are asked."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import NDArray

from pixelguess.games.part import Part
from pixelguess.science.bounds.assisted import Scores, pixel_scores
from pixelguess.science.stimuli.bands import Greys
from pixelguess.science.stimuli.holes import HoleMask, most_holes
from pixelguess.science.stimuli.levels import greys
from pixelguess.science.stimuli.masks import Levels, Mask, Region, Viewing
from pixelguess.wording import counted, percent

BOARDS: dict[str, type[Board]] = {}

if TYPE_CHECKING:
    from pixelguess.games.condition import Condition

# What a board's results bound. Each board names its own.
Quantity = str
# Round a hole the model sees only a sample of the pixels, and knows nothing of objects.
INSIGHT_ROUND_A_HOLE = 0.5


@dataclass(frozen=True, eq=False)
class Grid:
    """A prepared picture. `greys` is the same before quantising, from 0 to 65535.

    `region` marks the pixels to which a condition can keep its targets.
    """

    levels: Levels
    greys: Greys
    bits: int
    region: Region | None = field(default=None, kw_only=True)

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
    hole: int = 0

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
    insight: float = 0.2
    refuses: ClassVar[Mapping[str, str]] = {
        "basis": "this game is for the pixel basis only",
        "band": "a band needs the haar or the dct basis",
    }
    # Whether one participant can meet the picture again, on a mask nested in this one.
    nests: bool = False
    # Whether the start of a block is a fair sample of the picture, and so may count by itself.
    counts_in_part: ClassVar[bool] = True

    def __init__(self, picture: Grid, condition: Condition, trials: int) -> None:
        """Raises ValueError if the picture does not suit the condition."""
        self.picture, self.condition, self.trials = picture, condition, trials
        self.bits = picture.bits
        self.side = 1  # of the square of pixels that one target covers
        self.region = picture.region if condition.targets == "region" else None
        if condition.targets == "region":
            self._check_region()
        if condition.hole:
            self._check_holes(condition.hole)
            self.insight = max(self.insight, INSIGHT_ROUND_A_HOLE)
        # An earlier block would show what a hole hides, or draw its targets from other pixels.
        self.nests &= self.region is None and not condition.hole

    @classmethod
    def settle(cls, condition: Condition) -> None:
        super().settle(condition)
        if condition.hole and condition.annulus:
            raise ValueError("a hole already hides the eight neighbours, so turn the annulus off")
        if condition.hole and condition.window and condition.window <= condition.hole:
            raise ValueError("the window must be larger than the hole, or nothing would be shown")

    def _check_region(self) -> None:
        if self.region is None:
            raise ValueError("it has no region. Paint or upload one, or draw targets from all")
        pixels = int(self.region[1:-1, 1:-1].sum())
        if pixels < self.trials:
            raise ValueError(
                f"its region has {counted(pixels, 'pixel')} with eight neighbours, too few for "
                f"{counted(self.trials, 'trial')} in a block"
            )
        if not self.condition.hole and self.trials > (most := self.most_trials()):
            enough = math.ceil(1000 * self.trials / pixels) / 1000
            raise ValueError(
                f"deleting {percent(self.viewing.deleted)} of the {pixels:,} pixels in its region "
                f"gives {counted(most, 'target')}, too few for {counted(self.trials, 'trial')}. "
                f"Delete {percent(enough)}, enlarge the region or have shorter blocks"
            )

    def _check_holes(self, radius: int) -> None:
        if 2 * radius + 1 >= self.picture.size:
            raise ValueError(f"a hole of radius {radius} could hide all of it")
        if self.trials > (most := self.most_trials()):
            raise ValueError(
                f"{'it' if self.region is None else 'its region'} has room for "
                f"{counted(most, 'hole')} of radius {radius}, and a block needs one for each of "
                f"its {self.trials:,} trials. Have shorter blocks, or a smaller hole"
            )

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
        if hole := self.viewing.hole:
            return most_holes(len(self.levels), hole, self.region)
        return self.viewing.most_trials(len(self.levels), self.region)

    def mask(self, seed: bytes, earlier: int = 0, later: int = 0) -> Mask:
        kind, size = HoleMask if self.viewing.hole else Mask, len(self.levels)
        return kind(seed, size, self.bits, self.viewing, self.trials, earlier, later, self.region)

    def pixel_scores(self) -> Scores:
        """For the assisted estimate. They average zero over this board's possible targets."""
        return pixel_scores(self.levels, self.bits, self.viewing.hole, self.region)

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
        return Tile(self.name, mask.tile(self.levels, solved), self.bits, hole=self.viewing.hole)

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
        """How it is hidden, apart from any window, annulus or hole."""
        return [] if "fill" in cls.ignores else [f"{condition.fill} fill"]

    @classmethod
    @abstractmethod
    def hidden(cls, group: Sequence[Condition]) -> str:
        """A clause for the methods, on conditions that differ only in how much they delete."""


def fractions_deleted(group: Sequence[Condition]) -> str:
    return percent(*dict.fromkeys(condition.deleted for condition in group))
