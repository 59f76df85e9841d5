"""Rules that tell honest play from careless, scripted and dishonest play. All of them are ours."""

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pixelguess.science.checks import checked_guess_numbers, checked_levels, whole_numbers
from pixelguess.science.entropy import Floats, shares
from pixelguess.science.players.hardness import CLOSE_CALL, Hardness
from pixelguess.science.stimuli.masks import Levels

CATCH_BITS = 4
CATCH_PASS = 3
CATCH_TRIALS = 10
CHEATING_THRESHOLD = math.log(100)
INSIGHT_ON_HARD_PIXELS = 0.15
INSIGHT_ON_CLOSE_CALLS = 0.5
INSIGHT_ON_ANYTHING = 0.75
LOOKUP_WEIGHTS = {0: 0.15, 0.5: 0.35, 0.97: 0.5}


@dataclass(frozen=True)
class CatchTile:
    """The levels as shown, with the deleted pixel at (x, y), and that pixel's true level."""

    levels: Levels
    x: int
    y: int
    truth: int


def catch_target(seed: bytes, size: int) -> tuple[int, int, int]:
    """The x, y and truth of `catch_tile(seed, size)`, without drawing it."""
    x, y, truth = _draws(b"catch target" + seed, size - 4, size - 4, 2**CATCH_BITS)
    return x + 2, y + 2, truth


def catch_tile(seed: bytes, size: int) -> CatchTile:
    """A gentle ramp of greys, with one plainly wrong pixel in the middle of a band.

    The 24 pixels round the target all have its true level, and it is shown at least 5 levels off.
    Whole numbers and SHAKE-256 only, so a stored seed gives the same tile for ever.
    """
    x, y, truth = catch_target(seed, size)
    tilt, flip, offset = _draws(b"catch ramp" + seed, 33, 2, 7)
    right, down = tilt - 16, (16 - abs(tilt - 16)) * (2 * flip - 1)
    band = 16 * max(size // 12, 6)
    rows, columns = np.ogrid[-y : size - y, -x : size - x]
    top, reach = 2**CATCH_BITS - 1, 16 * size
    ramp = truth + (np.arange(-reach, reach) + band // 2) // band
    folded = (top - abs(ramp % (2 * top) - top)).astype(np.uint8)
    levels = folded.take(right * columns + (down * rows + reach))
    levels[y, x] = (truth + 5 + offset) % 2**CATCH_BITS
    return CatchTile(levels, x, y, truth)


def failures_to_exclude(met: int) -> int:
    """Two fifths of the catch trials, rounded up: 4 of 10, or 3 of 6."""
    return max(math.ceil(met * 2 / 5), 1)


def fails_catch_trials(guess_numbers: Sequence[int]) -> bool:
    """Whether too many took over 3 guesses. A run that stops early is judged on those it met."""
    failures = sum(int(number) > CATCH_PASS for number in guess_numbers)
    return failures >= failures_to_exclude(len(guess_numbers))


def cheating_evidence(
    levels: Levels, bits: int, targets: ArrayLike, guess_numbers: ArrayLike
) -> float:
    """A log likelihood ratio for having looked up the answers to one block.

    Add it over a participant's blocks, and compare the sum with `CHEATING_THRESHOLD`. `targets`
    are the flat indices of the solved trials.

    Only telling guesses count (see `Hardness`): the first on a close call, and the first k on a
    pixel that every estimate misses by k levels. Hardness is judged on the intact picture, so
    hiding more of it only makes honest players fail more often. An honest guess is allowed to
    succeed by insight, at a generous rate, and otherwise by luck. A cheat also looks up a share of
    the answers. The ratio is averaged over such shares, and the zero among them keeps honest
    blocks from cancelling dishonest ones.

    For a player within that allowance the ratio is a supermartingale, so the chance of ever
    passing the threshold is at most exp(−threshold), however often it is checked (Ville).
    """
    picture = checked_levels(levels, bits)
    numbers = checked_guess_numbers(guess_numbers, bits)
    places = _interior_places(targets, picture.shape)
    if places.shape != numbers.shape:
        raise ValueError(f"{places.size} targets do not match {numbers.size} guess numbers")
    return _evidence(*_telling_guesses(picture, 2**bits, places, numbers))


def flawless_evidence(levels: Levels, targets: ArrayLike, guess_numbers: ArrayLike) -> float:
    """The same where nothing tells hard from easy: all first guesses count, allowing for more."""
    luck = shares(np.bincount(levels.ravel()))[levels.take(np.asarray(targets))]
    honest_chance = INSIGHT_ON_ANYTHING + (1 - INSIGHT_ON_ANYTHING) * luck
    return _evidence(np.equal(guess_numbers, 1), honest_chance)


def _evidence(right: NDArray[np.bool_], honest_chance: Floats) -> float:
    ratios = [
        math.log(weight) + np.log(1 - share + share * right / honest_chance).sum()
        for share, weight in LOOKUP_WEIGHTS.items()
    ]
    return float(np.logaddexp.reduce(ratios))


def looks_scripted(guess_lists: Sequence[Sequence[int]]) -> bool:
    """Whether the order of guesses ignores the picture, as in always sweeping from one end.

    It takes 12 trials of three guesses or more, nine in ten of which open in one of two ways.
    """
    openings = Counter(tuple(guesses[:3]) for guesses in guess_lists if len(guesses) >= 3)
    habitual = sum(count for _, count in openings.most_common(2))
    return openings.total() >= 12 and habitual >= 0.9 * openings.total()


def _telling_guesses(
    picture: Levels, count: int, places: NDArray[np.int64], numbers: NDArray[np.int64]
) -> tuple[NDArray[np.bool_], Floats]:
    """Whether each telling guess was right, and the most that an honest player's chance can be.

    Luck is picking among the levels left, or always trying one that such pixels often have.
    """
    hardness = Hardness.of(picture)
    miss = hardness.miss(places)
    attempt = np.arange(1, count)[:, None]
    telling = attempt <= np.minimum(np.ceil(miss), numbers)
    insight = np.where(miss == CLOSE_CALL, INSIGHT_ON_CLOSE_CALLS, INSIGHT_ON_HARD_PIXELS)
    luck = np.maximum(hardness.level_share(places, miss), 1 / (count + 1 - attempt))
    return (attempt == numbers)[telling], (insight + (1 - insight) * luck)[telling]


def _draws(seed: bytes, *limits: int) -> list[int]:
    words = np.frombuffer(hashlib.shake_256(seed).digest(4 * len(limits)), "<u4").tolist()
    return [word % limit for word, limit in zip(words, limits, strict=True)]


def _interior_places(targets: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.int64]:
    height, width = shape
    y, x = np.divmod(whole_numbers(targets, "targets", 0, height * width - 1), width)
    if ((y == 0) | (x == 0) | (y == height - 1) | (x == width - 1)).any():
        raise ValueError("targets must have all eight neighbours")
    return np.asarray((y - 1) * (width - 2) + x - 1)
