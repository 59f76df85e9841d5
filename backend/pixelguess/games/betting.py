"""The move in which a player gives every level a probability."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pixelguess.games.moves import COST, WHOLE_STAKE, Move, Stakes
from pixelguess.games.part import StudyTemplate


class Betting(Move):
    """Cover and King's (1978): spread one stake over the levels.

    The points are log2 of the stake on the truth over an even one. No bet has a higher expected
    score than one's honest probabilities, and the least stake keeps a loss finite.
    """

    name = "bet"
    gives_probabilities = True

    chosen_by = (("game", "betting"),)
    hint = "betting spreads a stake"
    template = StudyTemplate(
        "betting",
        "Betting",
        "A stake spread over the greys, on a deleted pixel or on the next one.",
        [
            {"name": "deleted pixel", "game": "betting"},
            {"name": "next pixel", "game": "betting", "uncover": True},
        ],
    )

    leads = "cross_entropy"
    estimate = "from bets"
    footnote = (
        "The bound from bets is their cross-entropy. The other columns take the truth’s rank among "
        "the stakes as its number of guesses."
    )
    caption = (
        "All but the bound from bets take the truth’s rank among the stakes as its number of "
        "guesses."
    )
    stops_on = "any bets"

    manner = ("bets",)
    answer = (
        "spread one stake over its levels (Cover and King, 1978), by choosing a best guess, seen "
        f"in place, and how sure they were; no level got less than 1/{WHOLE_STAKE} of the stake"
    )
    point = "each bit that the bets won over even ones"
    point_in_brief = "a bit won by betting"
    bound = (
        "For bets, the bound to quote is the cross-entropy, the mean of −log₂ of the share staked "
        "on the truth; everywhere else, the truth’s rank among the stakes counts as the number of "
        "guesses."
    )
    references = (
        "Cover, T. M., & King, R. C. (1978). A convergent gambling estimate of the entropy of "
        "English. IEEE Transactions on Information Theory, 24(4), 413–421.",
    )

    def check(self, level: int, stakes: Stakes, bits: int) -> None:
        if not stakes or len(stakes) != 2**bits or sum(stakes) != WHOLE_STAKE:
            raise ValueError(f"stakes: this trial takes {2**bits} that add up to {WHOLE_STAKE}")
        if stakes[level] < max(stakes):
            raise ValueError("level: the best guess must carry the largest stake")

    def ends_trial(self, correct: bool) -> bool:
        return True

    def feedback(self, stakes: Stakes, truth: int) -> dict[str, Any]:
        return {"truth": truth, "points": self.points(1, stakes, truth)}

    def costs(self, stakes: Stakes, truth: int) -> bytes:
        assert stakes
        return np.array(math.log2(WHOLE_STAKE / stakes[truth]), COST).tobytes()

    def ranking(self, levels: Sequence[int], stakes: Stakes, truth: int) -> Sequence[int]:
        assert stakes
        order = sorted(range(len(stakes)), key=lambda at: (-stakes[at], abs(at - levels[0])))
        return order[: order.index(truth) + 1]

    def points(self, guesses: int, stakes: Stakes, truth: int) -> float:
        assert stakes
        return math.log2(stakes[truth] * len(stakes) / WHOLE_STAKE)

    def simulated(self, order: list[int]) -> list[dict[str, Any]]:
        weights = (1 + np.argsort(order) * min(16 / len(order), 1)) ** -2.0
        stakes = 1 + (weights / weights.sum() * (WHOLE_STAKE - len(order))).astype(int)
        stakes[order[0]] += WHOLE_STAKE - stakes.sum()
        return [{"level": order[0], "stakes": stakes.tolist()}]
