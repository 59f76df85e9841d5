"""The entropy-rate bound from people's deletion sweep, with its interval. This is ours."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pixelguess.science.bounds.shannon import Interval
from pixelguess.science.entropy import Floats
from pixelguess.science.predictors.rate import rate_from_sweep
from pixelguess.science.stimuli.masks import Viewing


def known_fraction(viewing: Viewing, size: int, trials: int) -> float:
    """The share of the other pixels that a block's last trial shows.

    Earlier trials show fewer, so a bound from the whole block holds at this fraction.
    """
    return (size**2 - viewing.deleted_pixels(size) + trials - 1) / (size**2 - 1)


def rate_interval(
    known: Sequence[float], uppers: Sequence[Interval], bits: int, independent: bool
) -> Interval:
    """`rate_from_sweep`, which is a weighted sum of the sweep's bounds, with a 95 % interval.

    The margins of `independent` bounds add in quadrature. Where the same people played several
    fractions they simply add, which is enough at any correlation.
    """
    rest, weights = _weights(tuple(known), bits)
    estimates, lows, highs = np.array([(u.estimate, u.low, u.high) for u in uppers]).T
    below, above = (
        np.linalg.norm(weights * (end - estimates), 2 if independent else 1)
        for end in (lows, highs)
    )
    ends = rest + weights @ estimates + np.array([0, -below, above])
    return Interval(*ends.clip(0, bits).tolist())


@lru_cache(maxsize=256)
def _weights(known: tuple[float, ...], bits: int) -> tuple[float, Floats]:
    """The rate when every bound is 0, and what one bit of each bound adds to it."""
    heights = np.eye(len(known) + 1, len(known), k=-1)
    rest, *rates = (rate_from_sweep(list(zip(known, row, strict=True)), bits) for row in heights)
    return rest, np.array(rates) - rest
