"""Where the learned predictor looks: at every pixel near the target, and at a few far from it.

The points are a square patch, row by row, followed by rings that reach the picture's edge.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from pixelguess.science.stimuli.masks import Levels, Offsets

Visible = NDArray[np.bool_]

RADIUS = 9
SIDE = 2 * RADIUS + 1
PATCH = slice(SIDE**2)
# Each ring is cut into eight sectors, and each sector has a point at each of these slopes.
RINGS, SECTORS, SLOPES = 4, 8, np.array([5, 1, 9, 3, 11, 7]) / 12
STEPS_TO_THE_RIM = 3
POINTS, TARGET = SIDE**2 + RINGS * SECTORS * len(SLOPES), SIDE**2 // 2
AROUND = np.arange(POINTS)[:, None] != TARGET

DOWN, RIGHT = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1]
SQUARED_DISTANCE = (DOWN**2 + RIGHT**2).ravel()

_AXES = np.reshape([DOWN, RIGHT], (2, -1))
# Whole numbers keep the sums exact, so that every machine turns a patch the same way.
_SLOPE_WEIGHTS = np.sign(_AXES) * np.ceil(2048 * abs(_AXES) / SQUARED_DISTANCE.clip(1) ** 2)
_SIDE_WEIGHTS = _AXES * (SQUARED_DISTANCE <= 2)


def spacing(hole: int) -> float:
    """Round a large hole the patch is spread out, so that its rim is always as many steps away."""
    return max((hole + 1) / STEPS_TO_THE_RIM, 1)


def points(size: int, hole: int) -> Offsets:
    """The rings begin outside the patch, or at a larger hole's rim, and grow by a fixed ratio."""
    nearest = max(hole, RADIUS) + 1
    reach = np.geomspace(nearest, max(size - 1, nearest), RINGS * len(SLOPES)).reshape(RINGS, -1)
    long, short = reach.round(), (reach * SLOPES).round()
    sectors = [
        (down * a, right * b)
        for a, b in ((long, short), (short, long))
        for down in (1, -1)
        for right in (1, -1)
    ]
    rings = np.stack(sectors, axis=2).reshape(2, -1)
    return np.hstack([(_AXES * spacing(hole)).round(), rings]).astype(np.int64)


def turned(
    shown: Levels, seen: Visible, offsets: NDArray[np.float32]
) -> tuple[Levels, Visible, Visible]:
    """Mirror and turn each trial, so that the network need learn only one of eight like cases.

    The side with more visible neighbours goes down and right, or failing that the brighter side.
    `offsets` are the patch's levels from their base. Also gives which three flips were made.
    """
    sides = _SIDE_WEIGHTS.astype(np.float32) @ seen[PATCH]
    down, right = 2.0**25 * sides.astype(float) + _SLOPE_WEIGHTS.astype(np.float32) @ offsets
    flips = np.array([down < 0, right < 0, abs(right) > abs(down)])
    for order, flip in zip(_flips(), flips, strict=True):
        # As np.where would, but several times quicker.
        shown = shown ^ (shown ^ shown[order]) * flip
        seen = seen ^ (seen ^ seen[order]) & flip
    return shown, seen, flips


@cache
def _flips() -> list[Offsets]:
    """The order of the points when flipped top to bottom, left to right, and about a diagonal."""
    down, right = points(128, 0)
    rank = np.lexsort((down, right)).argsort()
    return [np.lexsort(image)[rank] for image in ((-down, right), (down, -right), (right, down))]
