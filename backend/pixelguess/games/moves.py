"""Moves: the ways in which a player answers."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from pixelguess.games.part import Part

MOVES: dict[str, Move] = {}
WHOLE_STAKE = 4096
COST = np.dtype("<f4")
Stakes = Sequence[int] | None


def stakes_of(stored: str | None) -> Stakes:
    """Stakes are stored and exported as numbers between spaces."""
    return list(map(int, stored.split())) if stored else None


class Move(Part):
    gives_probabilities: ClassVar[bool] = False

    # The field of a cell's results that is quoted first, and how a heading ends that names it.
    leads: ClassVar[str] = "upper_assisted"
    estimate: ClassVar[str] = "assisted"
    # What the live view and a report's table add about that estimate.
    footnote: ClassVar[str] = (
        "The assisted bound is the plain one with the luck of which targets were drawn taken out "
        "by a machine."
    )
    caption: ClassVar[str] = ""
    # What else must be precise before a study stops, as in "the interval … of any bets".
    stops_on: ClassVar[str] = ""

    # Words for a condition's summary, and for what "the participant" did with a target.
    manner: ClassVar[Sequence[str]] = ()
    answer: ClassVar[str]
    # What earns a point, in the methods and on the dashboard.
    point: ClassVar[str]
    point_in_brief: ClassVar[str]

    @abstractmethod
    def check(self, level: int, stakes: Stakes, bits: int) -> None:
        """Raise ValueError for an answer that this move does not allow."""

    @abstractmethod
    def ends_trial(self, correct: bool) -> bool: ...

    def feedback(self, stakes: Stakes, truth: int) -> dict[str, Any]:
        """What the verdict says besides `correct`."""
        return {}

    def costs(self, stakes: Stakes, truth: int) -> bytes:
        """If the move `gives_probabilities`, −log2 of the truth's, packed as a `COST`."""
        return b""

    @abstractmethod
    def ranking(self, levels: Sequence[int], stakes: Stakes, truth: int) -> Sequence[int]:
        """An ended trial as a list of guesses up to the truth, which every bound and rule reads."""

    @abstractmethod
    def points(self, guesses: int, stakes: Stakes, truth: int) -> float:
        """What an ended trial adds to the participant's score."""

    @abstractmethod
    def simulated(self, order: list[int]) -> list[dict[str, Any]]:
        """The answers, in turn, of a simulated player who prefers the levels in this order."""
