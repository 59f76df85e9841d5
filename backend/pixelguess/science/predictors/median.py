"""The median predictor of Kersten (1987)."""

import numpy as np

from pixelguess.science.predictors.view import NEAREST, Numbers, Played, Predictor, View, outwards


def play(view: View, truth: Numbers) -> Played:
    """Outwards from the third brightest of the 4 nearest neighbours."""
    a, b, c, d = view.at(*NEAREST)
    brighter_low = np.maximum(np.minimum(a, b), np.minimum(c, d))
    dimmer_high = np.minimum(np.maximum(a, b), np.maximum(c, d))
    return Played(outwards(np.minimum(brighter_low, dimmer_high), truth, view.bits))


PREDICTOR = Predictor("median", play, from_paper=True)
