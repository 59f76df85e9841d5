"""What two pictures of one size share, and how much a picture fused from them can hold."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from pixelguess.science.checks import Source, checked_levels
from pixelguess.science.spatial.ise import spatial_entropy
from pixelguess.science.spatial.pairs import (
    as_pair,
    joint_entropy,
    joint_histogram,
    overlap,
    shared_bits,
    span,
)
from pixelguess.science.stimuli.masks import Levels

_WEIGHTS = {-1: -0.5, 0: 1.0, 1: -0.5}


def mutual_information(a: Source, b: Source) -> float:
    """The ordinary mutual information of pixels in the same place, in bits per pixel."""
    x, y = as_pair(a, b)
    return shared_bits(joint_histogram(span(x, y), x, y))


def spatial_mutual_information(a: Source, b: Source) -> float:
    """ISMI in bits per pixel: −Σ w(down)·w(right)·J(down, right) over the nine nearest offsets.

    J is the joint entropy of a pixel of `a` and the offset pixel of `b`; w(0) = 1, w(±1) = −1/2.
    This is the paper's symmetric equation 31, derived from its assumptions. It sharpens mutual
    information as a function of shift, so it is negative for pictures one pixel out of line.
    A picture shares with itself exactly its ISE.
    """
    x, y = as_pair(a, b)
    count = span(x, y)
    return sum(
        -_WEIGHTS[down]
        * _WEIGHTS[right]
        * joint_entropy(joint_histogram(count, *overlap(x, y, (down, right))))
        for down, right in product(_WEIGHTS, repeat=2)
    )


def joint_spatial_entropy(a: Source, b: Source) -> float:
    """ISE(a) + ISE(b) − ISMI(a, b), in bits per pixel."""
    return fusion(a, b).joint


@dataclass(frozen=True)
class Fusion:
    """The ISE of two pictures and of their average, and what the two hold together, in bits.

    A fixed rule cannot add information, so `joint` is a ceiling for `fused`. That is a theorem for
    true entropies only: with these estimates the `gap` can be negative. `joint_first_order` is the
    joint entropy of pixels in the same place, which ignores their neighbours.
    """

    first: float
    second: float
    fused: float
    ismi: float
    joint: float
    gap: float
    joint_first_order: float


def fusion(a: Source, b: Source) -> Fusion:
    x, y = as_pair(a, b)
    first, second, fused = map(spatial_entropy, (x, y, fuse(x, y)))
    ismi = spatial_mutual_information(x, y)
    joint = first + second - ismi
    plain = joint_entropy(joint_histogram(span(x, y), x, y))
    return Fusion(first, second, fused, ismi, joint, joint - fused, plain)


def fuse(x: Levels, y: Levels) -> Levels:
    """The average, with halves rounded up."""
    return np.asarray((x.astype(np.uint16) + y + 1) // 2, np.uint8)


def exposures(levels: Source, bits: int = 8) -> tuple[Levels, Levels]:
    """A dark and a bright version of a picture: times 0.6, and times 1.6 with clipping."""
    x = checked_levels(levels, bits)
    dark, bright = (np.rint(gain * x).clip(max=2**bits - 1) for gain in (0.6, 1.6))
    return dark.astype(np.uint8), bright.astype(np.uint8)
