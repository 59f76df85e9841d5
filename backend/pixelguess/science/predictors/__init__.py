"""Machines that play the guessing game, seeing what a person would see.

To add one, write a module with a `PREDICTOR`, and list it here.
"""

from pixelguess.science.predictors import average, learned, linear, median, mode
from pixelguess.science.predictors.view import Predictor

PREDICTORS: dict[str, Predictor] = {
    module.PREDICTOR.name: module.PREDICTOR for module in (mode, average, median, linear, learned)
}
# The paper's best, which people are shown beside; and our best, which gives probabilities.
REFERENCE, MODEL = median.PREDICTOR, learned.PREDICTOR


def named(predictor: str) -> Predictor:
    if predictor not in PREDICTORS:
        raise ValueError(f"no predictor is called {predictor!r}; there are {', '.join(PREDICTORS)}")
    return PREDICTORS[predictor]
