"""The paper's move: guessing until right."""

from collections.abc import Sequence
from typing import Any

from pixelguess.games.moves import Move, Stakes


class Guessing(Move):
    """Shannon's (1951): try one level after another until it is right."""

    name = "guess"
    from_paper = True
    ignores = ("uncover",)  # the `game` alone says which pixels are guessed

    answer = (
        "chose levels for it from a palette, seeing each in place, until the choice was right; a "
        "wrong level could not be chosen again"
    )
    point = "each target guessed at the first try"
    point_in_brief = "a right first guess"

    def check(self, level: int, stakes: Stakes, bits: int) -> None:
        if stakes is not None:
            raise ValueError("stakes: this trial is guessed, not bet on")

    def ends_trial(self, correct: bool) -> bool:
        return correct

    def ranking(self, levels: Sequence[int], stakes: Stakes, truth: int) -> Sequence[int]:
        return levels

    def points(self, guesses: int, stakes: Stakes, truth: int) -> float:
        return guesses == 1

    def simulated(self, order: list[int]) -> list[dict[str, Any]]:
        return [{"level": level} for level in order]
