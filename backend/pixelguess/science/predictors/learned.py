"""The predictor that asks the neural network."""

from pixelguess.science.predictors import network, retina
from pixelguess.science.predictors.rate import entropy_rate_bound
from pixelguess.science.predictors.view import Numbers, Played, Predictor, View, by_probability


def play(view: View, truth: Numbers) -> Played:
    return by_probability(network.probabilities(view), truth)


PREDICTOR = Predictor(
    "learned",
    play,
    version=3,
    looks=retina.points,
    gives_probabilities=True,
    exact=False,
    note="The learned predictor, a small neural network, was told the mask, which participants "
    "were not. It gives each level a probability, so its cross-entropy, the mean of −log₂ of the "
    "probability of the truth, is a further upper bound.",
    code_length=entropy_rate_bound,
)
