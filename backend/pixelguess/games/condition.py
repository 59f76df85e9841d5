"""A condition: what is deleted, what is visible, which game."""

from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from pixelguess.fields import Line
from pixelguess.science.stimuli.bands import PATTERNS, USUAL_BAND
from pixelguess.science.stimuli.masks import Fill, Viewing


class Condition(BaseModel, extra="forbid"):
    name: Line = Field("main", min_length=1, description="Names the condition in results")
    deleted: float = Field(0.01, gt=0, le=1, description="The fraction of pixels deleted")
    fill: Fill = Field("noise", description="What a deleted pixel shows: a random grey, or black")
    window: int | None = Field(
        None, ge=1, le=512, description="Show only the pixels this near to the target"
    )
    annulus: bool = Field(False, description="Black out the target's eight neighbours")
    panel: int = Field(1, ge=1, le=25, description="Give this many people the same pixels")
    game: Literal["classic", "uncovering", "betting"] = Field(
        "classic", description="Guess a deleted pixel, guess the next in raster order, or bet"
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
        description="Haar: h, v or d and a scale from 1 (finest) to 3; h2 if left out. "
        "DCT: half-cycles down and across an 8×8 block; 0,1 if left out",
    )

    @property
    def viewing(self) -> Viewing:
        return Viewing(self.deleted, self.fill, self.window, self.annulus)

    @property
    def _uncovers(self) -> bool:
        return self.game == "uncovering" or self.uncover

    @property
    def board(self) -> str:
        if self.basis != "pixel":
            return "coefficients"
        return "uncovering" if self._uncovers else "deleted"

    @property
    def move(self) -> str:
        return "bet" if self.game == "betting" else "guess"

    @model_validator(mode="after")
    def _check_game(self) -> Self:
        if self.uncover and self.game == "classic":
            raise ValueError('`uncover` is for betting; to guess, set the game to "uncovering"')
        if self.basis == "pixel":
            if self.band:
                raise ValueError("a band needs the haar or the dct basis")
            return self
        if self._uncovers or self.viewing.follows_target:
            raise ValueError("uncovering, windows and the annulus are for the pixel basis only")
        self.band = self.band or USUAL_BAND[self.basis]
        if self.band not in PATTERNS[self.basis]:
            first, *_, last = PATTERNS[self.basis]
            raise ValueError(
                f"the {self.basis} bands are named like {USUAL_BAND[self.basis]}, "
                f"from {first} to {last}"
            )
        return self
