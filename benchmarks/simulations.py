"""Simulated experiments whose right answers are known. The tests run them in small."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator

from pixelguess.games import Board
from pixelguess.science.bounds.shannon import Interval, bounds, difference
from pixelguess.science.entropy import Counts, Floats, entropy, histogram
from pixelguess.science.players import attention, cheating
from pixelguess.science.players.attention import CATCH_TRIALS
from pixelguess.science.players.echoes import surprises_echoed
from pixelguess.science.players.observers import guess_order
from pixelguess.science.predictors import MODEL
from pixelguess.science.predictors.scoring import play
from pixelguess.science.stimuli.masks import Levels, Mask, Viewing

SKILLS = np.linspace(-1, 1, 41)


@dataclass(frozen=True)
class Accuracy:
    bias: float
    coverage: float
    margin: float
    squared_error: float

    @classmethod
    def of(cls, intervals: Iterable[Interval], truth: float) -> "Accuracy":
        estimate, low, high = np.array([(i.estimate, i.low, i.high) for i in intervals]).T
        covered = (low <= truth + 1e-9) & (truth - 1e-9 <= high)
        error = estimate - truth
        return cls(error.mean(), covered.mean(), (high - low).mean() / 2, (error**2).mean())


def population(typical: Sequence[float], spread: float) -> Floats:
    """Shares by guess number, a row for each of many equally common observers.

    Skill multiplies the odds of a first-try success, by up to exp(±spread).
    """
    rows = np.tile(np.asarray(typical, float), (len(SKILLS), 1))
    rows[:, 0] *= np.exp(spread * SKILLS)
    return rows / rows.sum(axis=1, keepdims=True)


def bounds_accuracy(
    people: Floats, trials: Sequence[int], runs: int, rng: Generator
) -> tuple[Accuracy, Accuracy]:
    """Of the upper and the lower bound, when participant i plays `trials[i]` trials."""
    bits = people.shape[1].bit_length() - 1
    results = [
        bounds(rng.multinomial(trials, rng.choice(people, len(trials))), bits) for _ in range(runs)
    ]
    q = np.append(np.sort(people.mean(axis=0))[::-1], 0)
    lower = sum(i * (q[i - 1] - q[i]) * np.log2(i) for i in range(1, len(q)))
    return (
        Accuracy.of((result.upper for result in results), _entropy_of(q)),
        Accuracy.of((result.lower for result in results), lower),
    )


def difference_accuracy(
    people: Floats, machine: Floats, trials: Sequence[int], runs: int, rng: Generator
) -> Accuracy:
    """Of the paired difference. On half of the trials both guessers find the pixel equally hard."""
    participant = np.repeat(np.arange(len(trials)), trials)

    def run() -> Interval:
        hardness, unrelated, coin = rng.random((3, len(participant), 1))
        theirs = rng.choice(people, len(trials)).cumsum(axis=1)[participant, :-1]
        a = 1 + (hardness > theirs).sum(axis=1)
        b = 1 + (np.where(coin < 0.5, hardness, unrelated) > machine.cumsum()[:-1]).sum(axis=1)
        return difference(a, b, participant, 4)

    truth = _entropy_of(people.mean(axis=0)) - _entropy_of(machine)
    return Accuracy.of((run() for _ in range(runs)), truth)


def _entropy_of(shares: Floats) -> float:
    return float(entropy(np.rint(shares * 10**12).astype(np.int64)))


@dataclass(frozen=True)
class Player:
    """`skill` is None for a random clicker. `lookups` is the share of answers looked up."""

    skill: float | None
    lookups: float = 0

    def guesses(
        self, tile: Levels, target: int, truth: int, bits: int, rng: Generator
    ) -> list[int]:
        if rng.random() < self.lookups:
            return [truth]
        y, x = divmod(target, len(tile))
        order = guess_order(tile, x, y, bits, rng, self.skill)
        return order[: order.index(truth) + 1]

    def block(self, levels: Levels, mask: Mask, rng: Generator) -> list[list[int]]:
        return [
            self.guesses(mask.tile(levels, solved), target, levels.flat[target], mask.bits, rng)
            for solved, target in enumerate(mask.targets.tolist())
        ]

    def fails_catch_trials(self, rng: Generator) -> bool:
        tiles = [attention.catch_tile(rng.bytes(16), 32) for _ in range(CATCH_TRIALS)]
        played = [
            self.guesses(t.levels, t.y * 32 + t.x, t.truth, attention.CATCH_BITS, rng)
            for t in tiles
        ]
        return attention.fails_catch_trials([len(guesses) for guesses in played])


@dataclass(frozen=True)
class Run:
    """One participant's histogram on each picture, and what the rules made of them."""

    counts: Counts
    careless: bool
    cheating: bool
    scripted: bool

    @property
    def excluded(self) -> bool:
        return self.careless or self.cheating


@cache
def _insight(levels: bytes, size: int, bits: int) -> float:
    echoed = surprises_echoed(np.frombuffer(levels, np.uint8).reshape(size, size), bits)
    return max(Board.insight, cheating.insight_allowed(echoed))


def take_part(
    player: Player,
    pictures: Sequence[Levels],
    rng: Generator,
    viewing: Viewing,
    bits: int = 4,
    trials: int = 100,
) -> Run:
    """A block on each picture, and the catch trials, with no crowd to be compared with."""
    counts, costs, insight, everything = [], [], [], []
    for levels in pictures:
        mask = Mask(rng.bytes(16), len(levels), bits, viewing, trials)
        played = player.block(levels, mask, rng)
        numbers = np.array([len(guesses) for guesses in played])
        counts.append(histogram(numbers - 1, shape=(2**bits,)))
        costs += play(levels, mask, [MODEL.name])[MODEL.name].costs.tolist()
        insight += [_insight(levels.tobytes(), len(levels), bits)] * len(played)
        everything += played
    numbers = [len(guesses) for guesses in everything]
    return Run(
        np.array(counts),
        careless=player.fails_catch_trials(rng),
        cheating=cheating.evidence(numbers, costs, insight, len(costs)) > cheating.THRESHOLD,
        scripted=attention.looks_scripted(everything),
    )


def crowd(pictures: Sequence[Levels], size: int, rng: Generator) -> tuple[float, float, float]:
    """A crowd with 10 % random clickers and one cheat.

    Gives how far the upper bound on the worst picture is from the honest players' alone, with the
    rules and without them, and the share of honest players who were excluded.
    """
    intruders = [Player(None)] * (size // 10) + [Player(0.5, lookups=1)]
    players = [Player(skill) for skill in rng.random(size - len(intruders))] + intruders
    runs = [take_part(player, pictures, rng, Viewing()) for player in players]
    honest = runs[: -len(intruders)]

    def uppers(chosen: list[Run]) -> Floats:
        by_picture = np.stack([run.counts for run in chosen], axis=1)
        return np.array([bounds(counts).upper.estimate for counts in by_picture])

    return (
        abs(uppers([run for run in runs if not run.excluded]) - uppers(honest)).max(),
        abs(uppers(runs) - uppers(honest)).max(),
        float(np.mean([run.excluded for run in honest])),
    )
