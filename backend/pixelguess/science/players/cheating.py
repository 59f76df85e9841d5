"""Evidence that a player has looked up the answers.

Someone who knows no more than a model cannot often be right about pixels that surprise it. People
may know more, so they are allowed *insight*: a share of the answers that they simply see.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from pixelguess.science.entropy import Floats

THRESHOLD = math.log(100)
# The shares of the answers that a cheat may look up, with the weight given to each.
LOOKUPS = {0.5: 0.3, 0.99: 0.7}
FROM_THE_START, AT_THE_FIRST_GUESS = 0.7, 0.9
# A pixel surprises the model if it gave the truth under 30 %. Luck gets a fifth of those right.
SURPRISE, LUCK = -math.log2(0.3), 0.2
FEWEST_SURPRISES, FEWEST_WITNESSES = 3, 6
# Someone who gets this share of the surprises is no witness, since that is how a copier plays.
FLAWLESS = 0.9


def evidence(guess_numbers: ArrayLike, costs: ArrayLike, insight: ArrayLike, length: int) -> float:
    """The highest log likelihood ratio for cheating that a run has reached at any trial.

    For each trial so far of a run of `length`, `costs` is −log2 of the probability p that the model
    gave to the truth. An honest hit has chance c = insight + (1 − insight)·p. If a share s of the
    answers is looked up, a hit multiplies the ratio by 1 − s + s/c, and a miss by 1 − s. The ratio
    is averaged over s, over the trial at which cheating begins, and over the guess on which a cheat
    gives the answer: always being right the second time would lower a bound just as much.

    For a player who knows no more than the model the ratio is a supermartingale, so its chance of
    ever passing exp(THRESHOLD) is under 1 % (Ville, 1939).
    """
    numbers, allowed = np.asarray(guess_numbers), np.asarray(insight)
    if not numbers.size:
        return 0.0
    chance = allowed + (1 - allowed) * np.exp2(-np.asarray(costs, float))
    habits = {1: AT_THE_FIRST_GUESS}
    if (usual := int(np.bincount(numbers).argmax())) > 1:
        habits[usual] = (1 - AT_THE_FIRST_GUESS) / (usual * (usual - 1))
    ratios = [
        math.log(habit * weight) + _from_any_trial(1 - s + s * (numbers == guess) / chance, length)
        for guess, habit in habits.items()
        for s, weight in LOOKUPS.items()
    ]
    return float(np.logaddexp.reduce(ratios).max())


def _from_any_trial(factors: Floats, length: int) -> Floats:
    """At each trial, the log of the product of the factors, averaged over where it starts."""
    steps = np.log(factors)
    totals, starts = steps.cumsum(), np.full(len(steps), (1 - FROM_THE_START) / length)
    starts[0] = FROM_THE_START
    return np.asarray(totals + np.logaddexp.accumulate(np.log(starts) - totals + steps))


def surprises_seen(participants: ArrayLike, guess_numbers: ArrayLike, costs: ArrayLike) -> float:
    """The share of surprising pixels that two thirds of a crowd, or more, get at the first try.

    It is 0 while they are too few to show anything, since a few could be one person.
    """
    surprising = np.asarray(costs) > SURPRISE
    _, who, met = np.unique(
        np.asarray(participants)[surprising], return_inverse=True, return_counts=True
    )
    hit = np.bincount(who, np.asarray(guess_numbers)[surprising] == 1)
    shares = (hit / met)[(met >= FEWEST_SURPRISES) & (hit < FLAWLESS * met)]
    if len(shares) < FEWEST_WITNESSES:
        return 0.0
    return float(np.quantile(shares, 1 / 3, method="lower"))


def insight_allowed(surprises_seen: float) -> float:
    """Where others see a share of the surprises, a player is allowed two such chances at each."""
    beyond_luck = max(surprises_seen - LUCK, 0) / (1 - LUCK)
    return 1 - (1 - beyond_luck) ** 2
