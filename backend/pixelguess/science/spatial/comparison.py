"""The measures that the paper sets beside ISE. It only names them, so the details are ours."""

import math
from dataclasses import dataclass
from itertools import combinations, product
from typing import cast

import numpy as np

from pixelguess.science.checks import Source, checked_levels, level_count
from pixelguess.science.entropy import Counts, entropy, histogram
from pixelguess.science.spatial.ise import free_boundary_entropy, terms
from pixelguess.science.spatial.pairs import (
    Offset,
    as_levels,
    correlation,
    joint_entropy,
    joint_histogram,
    marginal,
    overlap,
    span,
)
from pixelguess.science.stimuli.masks import Levels

_NEAREST = [(0, 1), (1, 0)]
# How four neighbours divide among levels, by how many of their six pairs are equal.
_GROUPS = {0: (1, 1, 1, 1), 1: (2, 1, 1), 2: (2, 2), 3: (3, 1), 6: (4,)}


def aura_entropy(levels: Source) -> float:
    """AME: the entropy of a pixel given one of its four neighbours, not told which. In bits."""
    both, one = _entropies(_either_way(as_levels(levels), _NEAREST))
    return both - one


def disorder_entropy(levels: Source, reach: int = 8) -> float:
    """SDE, from 0 to 1, after Journel and Deutsch (1993). It grows with `reach`.

    At each distance from 1 to `reach`, rounded, take the entropy of a pixel given another so far
    away, as a share of the entropy of one pixel. SDE is the mean of these shares.
    """
    if reach < 1:
        raise ValueError(f"reach must be at least 1 pixel, not {reach}")
    x = as_levels(levels)
    rings = [_entropies(_either_way(x, _half_ring(d))) for d in range(1, reach + 1)]
    return sum((both - one) / one for both, one in rings if one) / reach


def potts_entropy(levels: Source, bits: int) -> float:
    """Our stand-in for the paper's generalised Ising entropy, in bits per pixel.

    It is the mean, over interior pixels, of the entropy of p(g) ∝ exp(neighbours equal to g).
    It is not 0 on a flat picture, so it is no measure of information.
    """
    x = checked_levels(levels, bits)
    around = x[:-2, 1:-1], x[2:, 1:-1], x[1:-1, :-2], x[1:-1, 2:]
    equal = sum((a == b).view(np.uint8) for a, b in combinations(around, 2))
    pixels = histogram(equal, shape=(max(_GROUPS) + 1,))
    found = [pairs for pairs in _GROUPS if pixels[pairs]]
    votes = [
        np.pad(_GROUPS[pairs], (0, level_count(bits) - len(_GROUPS[pairs]))) for pairs in found
    ]
    return float(np.average(entropy(cast(Counts, np.exp(votes))), weights=pixels[found]))


def neighbour_correlation(levels: Source) -> float | None:
    """The correlation over all horizontal and vertical neighbours; None on a flat picture."""
    return correlation(_either_way(as_levels(levels), _NEAREST))


@dataclass(frozen=True)
class Measures:
    """Every measure of one picture. The entropies are in bits per pixel, except `sde`.

    `mme`, the monkey model entropy, is that of the grey-level histogram.
    """

    bits: int
    mme: float
    potts: float
    sde: float
    ame: float
    ise: float
    ise_free_boundary: float
    ise_normalised: float
    correlation: float | None

    def normalised(self) -> dict[str, float]:
        """The paper's scale, on which noise is 1."""
        return {
            "MME": self.mme / self.bits,
            "Potts": self.potts / self.bits,
            "SDE": self.sde,
            "AME": self.ame / self.bits,
            "ISE": self.ise_normalised,
        }


def spatial_measures(levels: Source, bits: int) -> Measures:
    x = checked_levels(levels, bits)
    h = terms(x)
    return Measures(
        bits=bits,
        mme=h.pixel,
        potts=potts_entropy(x, bits),
        sde=disorder_entropy(x),
        ame=aura_entropy(x),
        ise=h.ise,
        ise_free_boundary=free_boundary_entropy(x) / x.size,
        ise_normalised=h.ise / bits,
        correlation=neighbour_correlation(x),
    )


def _either_way(x: Levels, offsets: list[Offset]) -> Counts:
    """The pairs at these offsets and at their opposites, in one histogram."""
    count = span(x)
    pairs = np.asarray(sum(joint_histogram(count, *overlap(x, x, offset)) for offset in offsets))
    return np.asarray(pairs + pairs.T)


def _entropies(pairs: Counts) -> tuple[float, float]:
    return joint_entropy(pairs), float(entropy(marginal(pairs, 0)))


def _half_ring(distance: int) -> list[Offset]:
    square = product(range(distance + 1), range(-distance, distance + 1))
    return [step for step in square if step > (0, 0) and round(math.hypot(*step)) == distance]
