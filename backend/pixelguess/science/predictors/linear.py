"""The best fixed weighting of the eight neighbours."""

import numpy as np

from pixelguess.science.entropy import Floats
from pixelguess.science.predictors.view import (
    DIAGONAL,
    NEAREST,
    Numbers,
    Played,
    Predictor,
    View,
    outwards,
)

# In thousandths: least squares over 151 photographs at 128×128 and 4 bits, averaged over the
# four directions and rounded so that the eight sum to 1.
NEAREST_WEIGHT, DIAGONAL_WEIGHT = 411, -161


def play(view: View, truth: Numbers) -> Played:
    """Outwards from the optimal linear estimate, unrounded."""
    return Played(outwards(estimate(view), truth, view.bits))


def estimate(view: View) -> Floats:
    nearest, diagonal = (view.at(*ring).sum(axis=0) for ring in (NEAREST, DIAGONAL))
    return np.asarray((NEAREST_WEIGHT * nearest + DIAGONAL_WEIGHT * diagonal) / 1000)


PREDICTOR = Predictor("linear", play)
