"""A small neural network that gives each level a probability, from whatever is visible.

It is told which pixels are deleted, which people are not. Its weights are fixed, so a prediction
depends on the visible pixels of one patch and on nothing else in the picture.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from pixelguess.science.checks import level_count
from pixelguess.science.stimuli.masks import Levels

Singles = NDArray[np.float32]
Visible = NDArray[np.bool_]
Weights = Mapping[str, Singles]

RADIUS = 7
SIDE = 2 * RADIUS + 1
NEAR = slice(RADIUS - 4, RADIUS + 5)
LAGS = ((0, 1), (1, 0), (1, 1), (1, -1), (0, 2), (2, 0), (1, 2), (1, -2), (2, 1), (2, -1))
REACHES = (1.3, 2.5, 6)
RESERVE = 1e-4
CHUNK = 128

_DOWN, _RIGHT = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1]
_SQUARED_DISTANCE = (_DOWN**2 + _RIGHT**2).ravel()
_AROUND = (_SQUARED_DISTANCE > 0).reshape(SIDE, SIDE, 1)
# Whole numbers keep the sums exact, so that every machine rounds to the same base level.
_BASE_WEIGHTS = np.ceil(4096 / _SQUARED_DISTANCE.clip(1) ** 2).astype(np.float32)
_SPREAD_WEIGHTS = (1 / _SQUARED_DISTANCE.clip(1)).astype(np.float32)


@dataclass(frozen=True)
class Context:
    """What the network reads, (inputs, trials). It reads and answers in `unit`s from `base`."""

    inputs: Singles
    base: Singles
    unit: Singles


def probabilities(patches: Levels, visible: Visible, bits: int) -> Singles:
    """Each level's probability for the middle of each patch, with shape (trials, 2**bits).

    `patches` and `visible` have shape (side, side, trials), with side = 2·RADIUS + 1. The middle
    pixel and those not visible have no effect. Each row sums to 1 and holds no zero.
    """
    levels = level_count(bits)
    if patches.shape != visible.shape or patches.shape[:-1] != (SIDE, SIDE):
        raise ValueError(
            f"patches and visible must both have shape ({SIDE}, {SIDE}, trials), "
            f"not {patches.shape} and {visible.shape}"
        )
    result = np.empty((patches.shape[-1], levels), np.float32)
    for start in range(0, len(result), CHUNK):
        chunk = slice(start, start + CHUNK)
        result[chunk] = _with_reserve(_over_views(patches[..., chunk], visible[..., chunk], levels))
    return result


def describe(patches: Levels, visible: Visible, top: Singles, negative: Visible) -> Context:
    """The network's inputs. Each trial has its `top` level, and may be a photographic `negative`.

    The nearest 9×9 pixels are given one by one, and the whole patch through its variogram.
    """
    seen = visible & _AROUND
    shown = patches * seen
    known, values = _rows(seen), _rows(shown)
    support = _BASE_WEIGHTS @ known
    base = np.where(support > 0, np.rint(_BASE_WEIGHTS @ values / support.clip(1)), top // 2)
    offsets = (values - base) * known
    unit = 0.4 + _SPREAD_WEIGHTS @ np.abs(offsets) / (_SPREAD_WEIGHTS @ known).clip(1e-3)
    near = offsets.reshape(seen.shape)[NEAR, NEAR] / unit
    summary = [
        np.log(unit),
        np.log2(top + 1) / 2 - 2,
        4 * base / top - 2,
        2 * np.exp(-base / unit / 2),
        2 * np.exp((base - top) / unit / 2),
        2 - np.log1p(support) / 5,
        2 - 2 * known.mean(axis=0),
        negative - np.float32(0.5),
    ]
    variogram = [np.log(0.05 + _mean_steps(shown, seen, lag) / unit) + 1 for lag in LAGS]
    inputs = np.vstack([_rows(near.clip(-8, 8)), _rows(~seen[NEAR, NEAR]), *variogram, *summary])
    return Context(inputs, base, unit)


def network(inputs: Singles, weights: Weights) -> Singles:
    """A residual stack of gated layers. Its output describes a mixture of logistics."""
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


def _over_views(patches: Levels, visible: Visible, levels: int) -> Singles:
    """The mean prediction for the patch, its mirror image and their negatives: (levels, trials)."""
    if (patches * (visible & _AROUND)).max() >= levels:
        raise ValueError(f"visible levels must lie between 0 and {levels - 1}")
    mirrored = np.dstack([patches, patches[:, ::-1]])
    views = np.dstack([mirrored, levels - 1 - mirrored])
    negative = np.repeat([False, True], mirrored.shape[-1])
    top = np.full(len(negative), levels - 1, np.float32)
    context = describe(views, np.dstack([visible, visible[:, ::-1]] * 2), top, negative)
    masses = _mixture(network(context.inputs, _shipped_weights()), context, levels)
    plain, mirror, inverse, both = np.split(masses, 4, axis=1)
    return np.asarray(np.mean([plain, mirror, inverse[::-1], both[::-1]], axis=0))


def _mixture(output: Singles, context: Context, levels: int) -> Singles:
    """The mixture's mass within half a step of each level. The end levels take the tails."""
    logits, means, log_scales = np.split(output, 3)
    shares = np.exp(logits - logits.max(axis=0))
    edges = np.arange(levels + 1, dtype=np.float32)[:, None, None] - 0.5
    edges[[0, -1], 0, 0] = -np.inf, np.inf
    steepness = np.exp(-log_scales.clip(-6, 6)) / context.unit
    odds = np.exp(((edges - (context.base + means * context.unit)) * steepness).clip(-30, 30))
    above = 1 / (1 + odds)
    # A plain difference of the distribution function would cancel to noise in the upper tail.
    masses = np.diff(odds, axis=0) * above[1:] * above[:-1]
    return np.asarray(np.einsum("lkt,kt->lt", masses, shares / shares.sum(axis=0)))


def _with_reserve(masses: Singles) -> Singles:
    """Keep a little for every level, falling away from the mean, so that far levels never tie."""
    levels = np.arange(len(masses), dtype=np.float32)
    reserve = 1 / (1 + np.abs(levels[:, None] - levels @ masses))
    mixed = masses + RESERVE * reserve / reserve.sum(axis=0)
    return np.asarray(mixed / mixed.sum(axis=0)).T


def _mean_steps(shown: Levels, seen: Visible, lag: tuple[int, int]) -> Singles:
    """The mean absolute difference of visible pixels `lag` apart, within each of REACHES."""
    here, there, weights = _pairs(lag)
    both = seen[here] & seen[there]
    steps = np.maximum(shown[here], shown[there]) - np.minimum(shown[here], shown[there])
    return np.asarray(weights @ _rows(steps * both) / (weights @ _rows(both) + 1e-3))


@cache
def _pairs(lag: tuple[int, int]) -> tuple[tuple[slice, ...], tuple[slice, ...], Singles]:
    """Where the pairs start and end, and their Gaussian weights by distance from the target."""
    here = tuple(slice(max(-step, 0), SIDE - max(step, 0)) for step in lag)
    there = tuple(slice(max(step, 0), SIDE - max(-step, 0)) for step in lag)
    squared = (_DOWN[here] + lag[0] / 2) ** 2 + (_RIGHT[here] + lag[1] / 2) ** 2
    weights = [np.exp(-squared.ravel() / (2 * reach**2)) for reach in REACHES]
    return here, there, np.array(weights, np.float32)


def _rows(patches: Levels | Visible | Singles) -> Singles:
    return patches.astype(np.float32, copy=False).reshape(-1, patches.shape[-1])
