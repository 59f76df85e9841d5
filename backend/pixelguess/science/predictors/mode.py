"""The mode predictor of Kersten (1987)."""

import numpy as np

from pixelguess.science.predictors.view import (
    DIAGONAL,
    NEAREST,
    Numbers,
    Played,
    Predictor,
    View,
    count,
)


def play(view: View, truth: Numbers) -> Played:
    """Levels in order of frequency among the 8 neighbours; ties and unseen levels at random."""
    around = view.at(*NEAREST, *DIAGONAL)
    frequency = np.zeros_like(around)
    first_of_its_level = np.ones(around.shape, bool)
    for place, neighbour in enumerate(around):
        same = around == neighbour
        frequency += same
        first_of_its_level[place + 1 :] &= ~same[place + 1 :]
    of_truth = count(around == truth)
    ahead = count(first_of_its_level & (frequency > of_truth))
    tied = count(first_of_its_level & (frequency == of_truth))
    tied = np.where(of_truth > 0, tied, 2**view.bits - ahead)
    return Played(1 + ahead + (view.luck() * tied).astype(np.int16))


PREDICTOR = Predictor("mode", play, from_paper=True)
