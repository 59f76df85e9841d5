"""The average predictor of Kersten (1987)."""

from pixelguess.science.predictors.view import (
    NEAREST,
    Numbers,
    Played,
    Predictor,
    View,
    count,
    outwards,
)


def play(view: View, truth: Numbers) -> Played:
    """Outwards from the mean of the 4 nearest neighbours, halves rounded up."""
    return Played(outwards((count(view.at(*NEAREST)) + 2) // 4, truth, view.bits))


PREDICTOR = Predictor("average", play, from_paper=True)
