"""A study's figures: those of its report, in their order, and `measures`."""

from typing import TYPE_CHECKING, Literal

from pixelguess.figures.declaring import declared_in
from pixelguess.figures.study import bases, bounds, conditions, contrast, deletion, guesses, tiles
from pixelguess.figures.study.subject import Subject

FIGURES = declared_in(contrast, conditions, deletion, guesses, bounds, tiles, bases)

if TYPE_CHECKING:
    FigureName = str
else:
    FigureName = Literal[tuple(FIGURES)]


def captions(of: Subject) -> dict[FigureName, str]:
    return {name: each.caption(of) for name, each in FIGURES.items() if each.applies(of)}
