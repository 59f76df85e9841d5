"""Image spatial entropy (ISE): a bound on the entropy rate from four histograms of pairs.

The picture is modelled as a quadrilateral Markov random field. Scanned from any corner, a pixel
depends on those already seen only through the two beside it. Two neighbours at right angles are
then independent given the pixel between them, so pairs tell all.
"""

import math
from dataclasses import dataclass

import numpy as np

from pixelguess.science.checks import MOST_BITS, Source
from pixelguess.science.spatial.pairs import as_levels, joint_entropies, neighbour_histograms
from pixelguess.science.stimuli.masks import Levels

PIXELS_PER_CELL = 16


@dataclass(frozen=True)
class Terms:
    """The entropy of one pixel, and of each pair of neighbours, in bits."""

    pixel: float
    along: float
    down: float
    rising: float
    falling: float

    @property
    def ise(self) -> float:
        return self.along + self.down - self.pixel - (self.rising + self.falling) / 2


def terms(x: Levels) -> Terms:
    pairs, (rows, columns) = neighbour_histograms(x), x.shape
    pixels = pairs[0].sum(axis=1) + np.bincount(x[:, -1], minlength=pairs.shape[1])
    diagonals = (rows - 1) * (columns - 1)
    totals = x.size - rows, x.size - columns, diagonals, diagonals
    return Terms(*joint_entropies(pixels[None], [x.size]), *joint_entropies(pairs, totals))


def spatial_entropy(levels: Source) -> float:
    """ISE in bits per pixel, on the levels as given (whole numbers from 0 to 255). Equation 22:

        H(X, up) + H(X, left) − H(X) − (H(left, up) + H(right, up)) / 2

    For true probabilities it is never below the entropy rate, and it can reach 2·H(X) on diagonal
    stripes. Counted from a picture it is too low if the picture has more than `supported_bits`.
    """
    return terms(as_levels(levels)).ise


def free_boundary_entropy(levels: Source) -> float:
    """The whole picture's ISE in bits, each edge pixel given only the neighbours that it has."""
    x = as_levels(levels)
    h, rows, columns = terms(x), len(x) - 1, x.shape[1] - 1
    edges = columns * (h.along - h.pixel) + rows * (h.down - h.pixel)
    return float(h.pixel + edges + rows * columns * h.ise)


def supported_bits(pixels: int) -> int:
    """The most bits, from 1 to 8, at which so many pixels give an ISE low by under 0.05 bit.

    On noise of L levels the bias is about −L² / (2·pixels·ln 2), so 16·L² pixels suffice.
    """
    levels = math.isqrt(pixels // PIXELS_PER_CELL)
    return min(max(levels.bit_length() - 1, 1), MOST_BITS)
