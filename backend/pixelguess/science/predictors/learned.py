"""The predictor that asks the neural network."""

from pixelguess.science.predictors import network
from pixelguess.science.predictors.rate import entropy_rate_bound
from pixelguess.science.predictors.view import (
    Numbers,
    Played,
    Predictor,
    View,
    by_probability,
    square,
)
from pixelguess.science.stimuli.masks import Offsets


def looks(size: int, hole: int) -> Offsets:
    return square(size, hole // 2, network.RADIUS)


def play(view: View, truth: Numbers) -> Played:
    return by_probability(network.probabilities(view.patches, view.visible, view.bits), truth)


PREDICTOR = Predictor(
    "learned",
    play,
    looks=looks,
    gives_probabilities=True,
    exact=False,
    note="The learned predictor, a small neural network, was told the mask, which participants "
    "were not. It gives each level a probability, so its cross-entropy, the mean of −log₂ of the "
    "probability of the truth, is a further upper bound.",
    code_length=entropy_rate_bound,
)
