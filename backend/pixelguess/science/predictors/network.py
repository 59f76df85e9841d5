"""A small neural network that gives each level a probability, from whatever is visible.

It is told which pixels are deleted, which people are not. Its weights are fixed, so a prediction
depends on the visible pixels of one trial and on nothing else.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from pixelguess.science.checks import level_count
from pixelguess.science.predictors import retina
from pixelguess.science.predictors.features import Context, Singles, describe
from pixelguess.science.predictors.retina import Visible
from pixelguess.science.predictors.view import View
from pixelguess.science.stimuli.masks import Levels

Weights = Mapping[str, Singles]

LOGISTICS = 3
RESERVE = 1e-4
CHUNK = 256


def probabilities(view: View) -> Singles:
    """Each level's probability, with shape (trials, 2**bits), from a view of `retina.points`.

    The target and the pixels not visible have no effect. Each row sums to 1 and holds no zero.
    """
    levels, patches, visible = level_count(view.bits), view.patches, view.visible
    if patches.shape != visible.shape or patches.shape[:-1] != (retina.POINTS,):
        raise ValueError(
            f"patches and visible must both have shape ({retina.POINTS}, trials), "
            f"not {patches.shape} and {visible.shape}"
        )
    result = np.empty((patches.shape[-1], levels), np.float32)
    for start in range(0, len(result), CHUNK):
        chunk = slice(start, start + CHUNK)
        masses = _with_negative(patches[:, chunk], visible[:, chunk], levels, view.hole)
        result[chunk] = _with_reserve(masses)
    return result


def network(inputs: Singles, weights: Weights) -> Singles:
    """A residual stack of gated layers. Its output describes a mixture."""
    state = weights["first"] @ inputs + weights["first_bias"][:, None]
    for up, down in zip(weights["up"], weights["down"], strict=True):
        normalised = state / np.sqrt(np.square(state).mean(axis=0) + 1e-3)
        gate, value = np.split(up @ normalised, 2)
        state += down @ (np.maximum(gate, 0) * value)
    return weights["last"] @ state + weights["last_bias"][:, None]


@cache
def _shipped_weights() -> Weights:
    with files(__package__).joinpath("learned.npz").open("rb") as file, np.load(file) as stored:
        return {name: array.astype(np.float32) for name, array in stored.items()}


def _with_negative(patches: Levels, visible: Visible, levels: int, hole: int) -> Singles:
    """The mean prediction for the picture and its negative, with shape (levels, trials)."""
    if (patches * (visible & retina.AROUND)).max() >= levels:
        raise ValueError(f"visible levels must lie between 0 and {levels - 1}")
    both = np.hstack([patches, levels - 1 - patches])
    negative = np.repeat([False, True], patches.shape[-1])
    top = np.full(len(negative), levels - 1, np.float32)
    context = describe(both, np.hstack([visible] * 2), top, negative, retina.spacing(hole))
    masses = _mixture(network(context.inputs, _shipped_weights()), context, levels)
    plain, inverse = np.split(masses, 2, axis=1)
    return np.asarray((plain + inverse[::-1]) / 2)


def _mixture(output: Singles, context: Context, levels: int) -> Singles:
    """Of some logistic distributions, a copy of a like place, and all levels alike."""
    logits, means, log_scales = np.split(output, [-2 * LOGISTICS, -LOGISTICS])
    shares = np.exp(logits - logits.max(axis=0))
    shares /= shares.sum(axis=0)
    smooth = np.einsum("lkt,kt->lt", _logistics(means, log_scales, context, levels), shares[:-2])
    return np.asarray(smooth + shares[-2] * _copied(context, levels) + shares[-1] / levels)


def _logistics(means: Singles, log_scales: Singles, context: Context, levels: int) -> Singles:
    """Each one's mass within half a step of each level. The end levels take the tails."""
    edges = np.arange(levels + 1, dtype=np.float32)[:, None, None] - 0.5
    edges[[0, -1], 0, 0] = -np.inf, np.inf
    steepness = np.exp(-log_scales.clip(-6, 6)) / context.unit
    odds = np.exp(((edges - (context.base + means * context.unit)) * steepness).clip(-30, 30))
    above = 1 / (1 + odds)
    # A plain difference of the distribution function would cancel to noise in the upper tail.
    return np.asarray(np.diff(odds, axis=0) * above[1:] * above[:-1])


def _copied(context: Context, levels: int) -> Singles:
    trials = len(context.base)
    cells = context.copies + levels * np.arange(trials)
    chances = np.bincount(cells.ravel(), context.likeness.ravel(), levels * trials)
    return chances.reshape(trials, levels).T.astype(np.float32)


def _with_reserve(masses: Singles) -> Singles:
    """Keep a little for every level, falling away from the mean, so that far levels never tie."""
    levels = np.arange(len(masses), dtype=np.float32)
    reserve = 1 / (1 + np.abs(levels[:, None] - levels @ masses))
    mixed = masses + RESERVE * reserve / reserve.sum(axis=0)
    return np.asarray(mixed / mixed.sum(axis=0)).T
