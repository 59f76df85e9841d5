"""Probabilities from a model that gives only its best estimate, such as an inpainter."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelguess.science.entropy import Floats
from pixelguess.science.predictors.models import Batched, Model, numbers
from pixelguess.science.stimuli.masks import Levels

# Fitted to biharmonic inpainting on the demo pictures, at 4 bits, with and without holes.
LEAST_SPREAD, SPREAD_PER_LEVEL = 0.02, 0.55
FEWEST_NEIGHBOURS = 8


def from_estimate(estimate: Model) -> Model:
    """A model from `estimate(tile, visible, y, x, bits)`, which may be `batched`.

    That gives the target's level, or the whole tile filled in, on the scale of the tile's levels.
    The probabilities are Student's t with 2 degrees of freedom round it. They spread the wider, the
    more the nearest visible pixels differ from the estimate, so nothing hidden is ever used.
    """

    def one(tile: Levels, visible: NDArray[np.bool_], y: int, x: int, bits: int) -> Floats:
        if tile.ndim > 2:
            raise ValueError("batched goes inside from_estimate, as from_estimate(batched(f))")
        found = numbers(estimate(tile.copy(), visible.copy(), y, x, bits))
        return _round_about(found, tile, visible, y, x, bits)

    def many(tiles: Levels, visible: Any, y: Any, x: Any, bits: int) -> list[Floats]:
        assert isinstance(estimate, Batched)
        found = numbers(estimate.function(tiles.copy(), visible.copy(), y.copy(), x.copy(), bits))
        return [_round_about(*each, bits) for each in zip(found, tiles, visible, y, x, strict=True)]

    return Batched(many, estimate.size) if isinstance(estimate, Batched) else one


def _round_about(
    found: Floats, tile: Levels, visible: NDArray[np.bool_], y: int, x: int, bits: int
) -> Floats:
    if not np.isfinite(centre := _estimate(found, tile, visible, y, x)):
        raise ValueError("the estimate is NaN or infinity")
    # An overshoot is clipped, but clipping screen greys would quietly call every pixel white.
    # At 6 bits only the brightest greys give that away.
    known = found[visible] if found.shape == tile.shape else found
    if max(found.mean(), known.max(initial=0)) > 2.5 * 2**bits:
        raise ValueError(
            f"the estimate reaches {found.max():g}, but must be in the tile's own levels, "
            f"from 0 to {2**bits - 1}"
        )
    centre = min(max(centre, 0), 2**bits - 1)
    spread = LEAST_SPREAD + SPREAD_PER_LEVEL * _disagreement(centre, tile, visible, y, x, bits)
    edges = (np.arange(2**bits + 1) - 0.5 - centre) / spread
    shares = np.diff(edges / np.sqrt(2 + edges**2))
    return np.asarray(shares / shares.sum())


def _estimate(found: Floats, tile: Levels, visible: NDArray[np.bool_], y: int, x: int) -> float:
    if found.shape == tile.shape:
        # scikit-image divides whole numbers by 255, and most networks answer from about 0 to 1.
        if found.max() <= 1.5 and tile.sum(where=visible) > 2 * visible.sum():
            raise ValueError(
                f"the filled-in tile reaches only {found.max():.2g}, but must be in the tile's own "
                "levels; scikit-image keeps them if it is given tile.astype(float)"
            )
        return float(found[y, x])
    if found.size != 1:
        raise ValueError(f"an estimate is one number or a whole tile, not of shape {found.shape}")
    return float(found.item())


def _disagreement(
    centre: float, tile: Levels, visible: NDArray[np.bool_], y: int, x: int, bits: int
) -> float:
    """The visible pixels' mean distance in levels from `centre`, the nearest counting most."""
    reach = 2
    while True:
        top, left = max(y - reach, 0), max(x - reach, 0)
        near = np.s_[top : y + reach + 1, left : x + reach + 1]
        rows, columns = np.nonzero(visible[near])
        if len(rows) >= FEWEST_NEIGHBOURS or reach > max(tile.shape):
            break
        reach *= 2
    if not len(rows):
        return 2.0**bits
    weights = np.maximum(np.hypot(rows + top - y, columns + left - x), 1) ** -2
    return float(weights @ np.abs(tile[near][rows, columns] - centre) / weights.sum())
