"""The board on which a Haar or block-DCT coefficient is guessed instead of a pixel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from pixelguess.games.board import Board, Grid, Tile, fractions_deleted
from pixelguess.games.part import StudyTemplate
from pixelguess.science.entropy import Floats
from pixelguess.science.players.observers import outwards_from
from pixelguess.science.stimuli.bands import BLOCK, PATTERNS, USUAL_BAND, Band, Basis, without_band
from pixelguess.science.stimuli.masks import Levels, Mask, Viewing
from pixelguess.wording import percent

if TYPE_CHECKING:
    from pixelguess.games.condition import Condition

BASES = {"pixel": "Pixels", "haar": "Haar", "dct": "DCT"}


class Coefficients(Board):
    """One band's bins stand in for the picture's levels, and the tile is drawn from them."""

    name = "coefficients"

    chosen_by = (("basis", "haar"), ("basis", "dct"))
    refuses = dict.fromkeys(
        ("uncover", "window", "annulus", "hole", "targets"),
        "uncovering, windows, the annulus, holes and regions are for the pixel basis only",
    )
    template = StudyTemplate(
        "bases",
        "Other basis elements",
        "Pixels against Haar's block means. Add finer bands if your pictures' contrast allows.",
        [{"name": "pixels"}, {"name": "Haar mean", "basis": "haar", "band": "mean"}],
    )

    quantity = "coefficient entropy"
    meaning = (
        "The coefficient entropy is that of a coefficient given the rest of the picture. Chance is "
        "the full bit depth."
    )
    unit = "coefficient"
    insight = 0.75  # people see the other bands too
    task = (
        "Guessing coefficients takes up the closing challenge of Kersten (1987), by a method of "
        f"our own: we transformed the unquantised grey picture in blocks of {BLOCK} × {BLOCK} "
        "pixels, cut each band into as many equally likely levels as the picture has greys, and "
        "drew the picture from these. Every target coefficient was deleted, even where that "
        "exceeded the stated fraction."
    )
    machines = (
        "For coefficients, they saw only the levels of that band, whereas participants saw the "
        "picture drawn from every band."
    )
    scope = (
        "Bounds on the coefficient entropy, that of a coefficient given the rest of the picture, "
        "are in bits per coefficient; guessing at chance gives a redundancy of zero."
    )

    @classmethod
    def settle(cls, condition: Condition) -> None:
        super().settle(condition)
        basis = cast(Basis, condition.basis)
        condition.band = condition.band or USUAL_BAND[basis]
        if condition.band not in PATTERNS[basis]:
            first, second, *_, last = PATTERNS[basis]
            raise ValueError(f"the {basis} bands are named like {second}, from {first} to {last}")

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

    def steps(self) -> Floats:
        """How far each choice is from the next, in screen greys, where they differ most."""
        return np.asarray(np.abs(np.diff(self._band.patches, axis=0)).max(axis=(1, 2)))

    def tile(self, mask: Mask, solved: int) -> Tile:
        x, y, _ = self.target(int(mask.targets[solved]))
        drawn = self._rest + self._band.drawn(mask.tile(self.levels, solved))
        candidates = self._rest[y : y + self.side, x : x + self.side] + self._band.patches
        return Tile(self.name, _on_screen(drawn), self.bits, _on_screen(candidates))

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

    @classmethod
    def amount(cls, condition: Condition) -> str:
        return f"{basis(condition)}, at least {percent(condition.deleted)} deleted"

    @classmethod
    def heading(cls, condition: Condition) -> str:
        return f"{BASES[condition.basis]} {condition.band}"

    @classmethod
    def hidden(cls, group: Sequence[Condition]) -> str:
        fill = {"noise": "random levels", "black": "the lowest level"}[group[0].fill]
        return (
            f"{fractions_deleted(group)} of the coefficients in {basis(group[0])} were deleted "
            f"and replaced with {fill}"
        )


def basis(condition: Condition) -> str:
    return BASES[condition.basis] + (f" band {condition.band}" if condition.band else "")


def _on_screen(greys: Floats) -> Levels:
    return np.rint(greys).clip(0, 255).astype(np.uint8)
