"""A condition: what is deleted, what is visible, which game."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from pixelguess.fields import Line
from pixelguess.games import BOARDS, MOVES, PARTS
from pixelguess.games.part import Part
from pixelguess.science.stimuli.masks import Fill, Viewing
from pixelguess.wording import listed

_GAMES = [value for part in PARTS for field, value in part.chosen_by if field == "game"]
_HINTS = ", and ".join(part.hint for part in PARTS if part.hint)


class Condition(BaseModel, extra="forbid"):
    name: Line = Field("main", min_length=1, description="Names the condition in results")
    deleted: float = Field(0.01, gt=0, le=1, description="The fraction of pixels deleted")
    fill: Fill = Field("noise", description="What a deleted pixel shows: a random grey, or black")
    window: int | None = Field(
        None, ge=1, le=512, description="Show only the pixels this near to the target"
    )
    annulus: bool = Field(False, description="Black out the target's eight neighbours")
    hole: int | None = Field(
        None,
        ge=1,
        le=64,
        description="Hide every pixel within this distance of the target, across and down",
    )
    targets: Literal["all", "region"] = Field(
        "all", description="Draw targets from the whole picture, or from its region"
    )
    panel: int = Field(1, ge=1, le=25, description="Give this many people the same pixels")
    game: Literal["classic", *_GAMES] = Field(  # type: ignore[valid-type]
        "classic",
        description="The classic game is to guess a deleted pixel. "
        f"{_HINTS[0].upper()}{_HINTS[1:]}",
    )
    uncover: bool = Field(
        False, description="In betting, bet on the next pixel in raster order, not a deleted one"
    )
    basis: Literal["pixel", "haar", "dct"] = Field(
        "pixel", description="Delete pixels, or the coefficients of one band"
    )
    band: str | None = Field(
        None,
        max_length=4,
        description="Haar: mean, or h, v or d and a scale from 1 (finest) to 3; mean if left out. "
        "DCT: half-cycles down and across an 8×8 block; 0,1 if left out",
    )

    @property
    def viewing(self) -> Viewing:
        return Viewing(self.deleted, self.fill, self.window, self.annulus, self.hole or 0)

    @property
    def board(self) -> str:
        return self._chosen(BOARDS)[0]

    @property
    def move(self) -> str:
        return self._chosen(MOVES)[0]

    def _chosen(self, parts: Mapping[str, type[Part] | Part]) -> list[str]:
        return [name for name, part in parts.items() if part.is_chosen(self)] or [next(iter(parts))]

    @model_validator(mode="after")
    def _check_game(self) -> Self:
        for parts in (BOARDS, MOVES):
            chosen = self._chosen(parts)
            for name in reversed(chosen):
                parts[name].settle(self)
            if chosen[1:]:
                raise ValueError(f"{listed(chosen)} cannot be played in one condition")
        return self


def choices() -> list[list[dict[str, Any]]]:
    """For the editor: what chooses each move and each board, and the fields that it leaves out."""
    return [
        [{"chosenBy": part.chosen_by, "unused": [*part.ignores, *part.refuses]} for part in parts]
        for parts in (MOVES.values(), BOARDS.values())
    ]
