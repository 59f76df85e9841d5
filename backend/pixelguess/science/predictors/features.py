"""What the network is told about the points that it looks at. Trials run along the last axis."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pixelguess.science.predictors import retina
from pixelguess.science.predictors.retina import PATCH, RADIUS, SIDE, SQUARED_DISTANCE, Visible
from pixelguess.science.stimuli.masks import Levels

Singles = NDArray[np.float32]

NEAR = np.flatnonzero((SQUARED_DISTANCE > 0) & (SQUARED_DISTANCE <= 32))
LAGS = ((0, 1), (1, 0), (1, 1), (1, -1), (0, 2), (2, 0), (1, 2), (1, -2), (2, 1), (2, -1))
REACHES = (1.3, 2.5, 6)
NEIGHBOURS = ((-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, 1), (-1, 1), (1, -1))
WIDEST_SPACING = 11  # Training meets none wider.
INNER = slice(1, -1), slice(1, -1)

# Whole numbers keep the sums exact, so that every machine rounds to the same base level.
_BASE_WEIGHTS = np.ceil(4096 / SQUARED_DISTANCE.clip(1) ** 2).astype(np.float32)
_SPREAD_WEIGHTS = (1 / SQUARED_DISTANCE.clip(1)).astype(np.float32)
_CLOSENESS = (4 + SQUARED_DISTANCE.astype(np.float32)).reshape(SIDE, SIDE, 1)[INNER] ** -0.5


@dataclass(frozen=True)
class Context:
    """The network reads `inputs`, and answers in `unit`s from `base`.

    It may also copy one of the `copies`, levels in the patch, each with a chance of its `likeness`.
    """

    inputs: Singles
    base: Singles
    unit: Singles
    copies: Levels
    likeness: Singles


def describe(
    shown: Levels, visible: Visible, top: Singles, negative: Visible, spacing: ArrayLike
) -> Context:
    """Each trial has its `top` level and its patch's `spacing`, and may be a `negative`."""
    seen = visible & retina.AROUND
    shown = shown * seen
    known, values = _singles(seen[PATCH]), _singles(shown[PATCH])
    support = _BASE_WEIGHTS @ known
    base = np.where(support > 0, np.rint(_BASE_WEIGHTS @ values / support.clip(1)), top // 2)
    offsets = (values - base) * known
    unit = 0.4 + _SPREAD_WEIGHTS @ np.abs(offsets) / (_SPREAD_WEIGHTS @ known).clip(1e-3)
    shown, seen, flips = retina.turned(shown, seen, offsets)
    scaled = (_singles(shown) - base) / unit * seen
    patch, in_patch = _square(shown), _square(seen)
    likeness, of_matches = _matches(patch, in_patch, _square(scaled), unit)
    summary = [
        np.log(unit),
        np.log2(top + 1) / 2 - 2,
        4 * base / top - 2,
        2 * np.exp(-base / unit / 2),
        2 * np.exp((base - top) / unit / 2),
        2 - np.log1p(support) / 5,
        2 - 2 * known.mean(axis=0),
        np.broadcast_to(np.log(np.minimum(spacing, WIDEST_SPACING)), base.shape),
        np.array([negative, flips[0], flips[2]]) - 0.5,
    ]
    variogram = [np.log(0.05 + _mean_steps(patch, in_patch, lag) / unit) + 1 for lag in LAGS]
    near = scaled[NEAR].clip(-8, 8), ~seen[NEAR]
    rows = [*near, *variogram, *of_matches, *_rings(scaled, seen), *summary]
    return Context(np.vstack(rows, dtype=np.float32), base, unit, _rows(patch[INNER]), likeness)


def _rings(scaled: Singles, seen: Visible) -> list[Singles]:
    """Each far sector's mean level; and each ring's contrast, and how much of it is hidden."""
    shape = retina.RINGS, retina.SECTORS, len(retina.SLOPES), -1
    far, count = scaled[SIDE**2 :].reshape(shape), _singles(seen[SIDE**2 :]).reshape(shape).sum(2)
    means, in_ring = far.sum(axis=2) / (count + 0.5), count.sum(axis=1)
    contrast = np.abs(far).sum(axis=(1, 2)) / (in_ring + 0.5)
    hidden = 1 - in_ring / (shape[1] * shape[2])
    return [np.arcsinh(_rows(means)) / 4, np.log1p(contrast) - 1, hidden - 0.5]


def _matches(
    patch: Levels, seen: Visible, scaled: Singles, unit: Singles
) -> tuple[Singles, list[Singles]]:
    """How like the target's neighbours each pixel's are, and what the most alike pixels show."""
    closeness = 1 / (0.3 + _mismatch(patch, seen, unit))
    cubed = closeness * closeness * closeness
    weights = cubed * cubed * _CLOSENESS * seen[INNER]
    total = weights.sum(axis=(0, 1)) + 1e-30
    weights /= total

    def mean(plane: Singles | Visible) -> Singles:
        return np.asarray(np.einsum("yxt,yxt->t", weights, plane))

    theirs = scaled[INNER]
    level = mean(theirs)
    misfit = [
        (mean(_shifted(scaled, down, right)) - scaled[RADIUS + down, RADIUS + right]).clip(-2, 2)
        for down, right in NEIGHBOURS
    ]
    return _rows(weights), [
        level.clip(-8, 8),
        np.log(0.02 + mean(np.abs(theirs - level))) + 1,
        np.log(0.01 + total) / 3 - 1,
        np.log(0.01 + mean(weights)) + 3,
        2 * mean(theirs > 0),
        2 * mean(theirs < 0),
        2 * np.array(misfit),
    ]


def _mismatch(patch: Levels, seen: Visible, unit: Singles) -> Singles:
    """The mean gap, in units, from the target's visible neighbours. A hidden one counts as 1."""
    gaps, missing = np.zeros((2, *patch[INNER].shape), np.int16)
    asked = np.zeros_like(unit)
    for down, right in NEIGHBOURS:
        own, theirs = (RADIUS + down, RADIUS + right), _shifted(seen, down, right)
        weight = seen[own] * np.int16(1 if down and right else 2)
        gaps += _gap(_shifted(patch, down, right), patch[own]) * theirs * weight
        missing += ~theirs * weight
        asked += weight
    return np.asarray((gaps / unit + missing) / asked.clip(1))


def _mean_steps(patch: Levels, seen: Visible, lag: tuple[int, int]) -> Singles:
    """The mean absolute difference of visible pixels `lag` apart, within each of REACHES."""
    here, there, weights = _pairs(lag)
    both = seen[here] & seen[there]
    steps = _singles(_rows(_gap(patch[here], patch[there]) * both))
    return np.asarray(weights @ steps / (weights @ _singles(_rows(both)) + 1e-3))


@cache
def _pairs(lag: tuple[int, int]) -> tuple[tuple[slice, ...], tuple[slice, ...], Singles]:
    """Where the pairs start and end, within 7 steps of the target, and their Gaussian weights."""
    here = tuple(slice(2 + max(-step, 0), SIDE - 2 - max(step, 0)) for step in lag)
    there = tuple(slice(2 + max(step, 0), SIDE - 2 - max(-step, 0)) for step in lag)
    squared = (retina.DOWN[here] + lag[0] / 2) ** 2 + (retina.RIGHT[here] + lag[1] / 2) ** 2
    weights = [np.exp(-squared.ravel() / (2 * reach**2)) for reach in REACHES]
    return here, there, np.array(weights, np.float32)


def _square(points: NDArray[Any]) -> NDArray[Any]:
    return points[PATCH].reshape(SIDE, SIDE, -1)


def _shifted(patch: NDArray[Any], down: int, right: int) -> NDArray[Any]:
    return patch[1 + down : SIDE - 1 + down, 1 + right : SIDE - 1 + right]


def _gap(a: Levels, b: Levels) -> Levels:
    return np.maximum(a, b) - np.minimum(a, b)


def _singles(array: Levels | Visible) -> Singles:
    return array.astype(np.float32)


def _rows(array: NDArray[Any]) -> NDArray[Any]:
    return array.reshape(-1, array.shape[-1])
