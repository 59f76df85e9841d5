"""Catch trials, and the rules that tell attentive play from careless and scripted play."""

import hashlib
import math
import struct
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pixelguess.science.stimuli.masks import Levels

CATCH_BITS = 4
CATCH_PASS = 3
CATCH_TRIALS = 10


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


def looks_scripted(guess_lists: Sequence[Sequence[int]]) -> bool:
    """Whether the order of guesses ignores the picture, as in always sweeping from one end.

    It takes 12 trials of three guesses or more, nine in ten of which open in one of two ways.
    """
    openings = Counter(tuple(guesses[:3]) for guesses in guess_lists if len(guesses) >= 3)
    habitual = sum(count for _, count in openings.most_common(2))
    return openings.total() >= 12 and habitual >= 0.9 * openings.total()


def _draws(seed: bytes, *limits: int) -> list[int]:
    words = struct.unpack(f"<{len(limits)}I", hashlib.shake_256(seed).digest(4 * len(limits)))
    return [word % limit for word, limit in zip(words, limits, strict=True)]
