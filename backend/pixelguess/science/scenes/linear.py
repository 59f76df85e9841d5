"""The optimal linear predictor of a pixel from the square of neighbours around it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pixelguess.science.entropy import Floats
from pixelguess.science.scenes.pooling import each_field

_BAND = 16  # Rows of patches in hand at a time, so that they stay in the processor's cache.


@dataclass(frozen=True)
class LinearPredictor:
    """A pixel is estimated as Σ weight·neighbour, in log-contrast.

    `weights` is a square with 0 in the middle. `error` is the rms error as a share of the
    picture's, and is 0 for a flat picture.
    """

    weights: list[list[float]]
    error: float

    def around(self, *offsets: tuple[int, int]) -> float:
        """The mean weight at these (down, right) offsets and at their opposites."""
        steps = np.transpose([*offsets, *np.negative(offsets)]) + len(self.weights) // 2
        return float(np.array(self.weights)[tuple(steps)].mean())


def linear_predictor(pictures: Iterable[Floats], radius: int = 1) -> LinearPredictor:
    """Solve C·a = y over interior pixels, with C = ⟨φp·φq⟩ and y = ⟨φ·φp⟩ for neighbours p and q.

    A `radius` of 1 has 8 neighbours, and 2 has 24. If C is singular the shortest solution is taken.
    """
    side = 2 * radius + 1
    products = np.zeros((side**2, side**2))
    for phi in each_field(pictures):
        windows = sliding_window_view(phi, (side, side)).transpose(2, 3, 0, 1)
        for top in range(0, windows.shape[2], _BAND):
            patches = windows[:, :, top : top + _BAND].reshape(side**2, -1)
            products += patches @ patches.T
    return _solve(products)


def _solve(products: Floats) -> LinearPredictor:
    middle = len(products) // 2
    others = np.delete(products, middle, axis=0)
    c, y, power = np.delete(others, middle, axis=1), others[:, middle], products[middle, middle]
    weights = np.linalg.lstsq(c, y, rcond=1e-12)[0]
    error = math.sqrt(max(1 - weights @ y / power, 0)) if power else 0.0
    square = np.insert(weights, middle, 0).reshape(math.isqrt(len(products)), -1)
    return LinearPredictor(square.tolist(), error)
