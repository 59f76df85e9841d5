"""Training examples: patches of randomly prepared photographs, under the game's kinds of mask."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from pixelguess.pictures.decoding import DecodedPicture, decode
from pixelguess.science.predictors.network import RADIUS, SIDE, Context, Singles, Visible, describe
from pixelguess.science.stimuli.levels import quantise
from pixelguess.science.stimuli.masks import Levels

SIZE = 128
LONGEST_SHORT_SIDE = 640
BIT_SHARES = (0.02, 0.04, 0.08, 0.64, 0.1, 0.06, 0.03, 0.03)
MASK_SHARES = {"intact": 0.4, "causal": 0.36, "deleted": 0.16, "window": 0.04, "annulus": 0.04}
MASKS = 50_000


@dataclass(frozen=True)
class Batch:
    context: Context
    truth: Singles
    top: Singles


class Examples:
    """An endless supply, cut from `crops` random crops of each file."""

    def __init__(self, files: Sequence[Path], crops: int, rng: Generator) -> None:
        bits = 1 + rng.choice(8, (len(files), crops), p=BIT_SHARES)
        greys = map(_grey, files)
        pictures = [_crop(grey, b, rng) for grey, row in zip(greys, bits, strict=True) for b in row]
        self._rng = rng
        self._tops = (2 ** bits.ravel() - 1).astype(np.uint8)
        self._patches = _windows(np.array(pictures))
        self._inside = _windows(np.ones((1, SIZE, SIZE), bool))[0]
        kinds = rng.choice(list(MASK_SHARES), MASKS, p=list(MASK_SHARES.values()))
        self._masks = np.array([_mask(kind, rng) for kind in kinds])
        # Flat crops teach little, so each is drawn by how often its neighbours differ.
        detail = np.array([np.mean(np.diff(levels) != 0) for levels in pictures])
        self._draws = rng.choice(len(pictures), 100 * len(pictures), p=detail / detail.sum())

    def batch(self, count: int) -> Batch:
        rng = self._rng
        picture, (y, x) = rng.choice(self._draws, count), rng.integers(SIZE, size=(2, count))
        patches = _trials_last(self._patches[picture, y, x])
        visible = _trials_last(self._inside[y, x] & rng.choice(self._masks, count))
        negative = rng.random(count) < 0.5
        patches ^= self._tops[picture] * negative
        top = self._tops[picture].astype(np.float32)
        truth = patches[RADIUS, RADIUS].astype(np.float32)
        return Batch(describe(patches, visible, top, negative), truth, top)


def _grey(file: Path) -> DecodedPicture:
    picture = decode(file.read_bytes())
    height, width = picture.upright.shape[:2]
    scale = min(1, LONGEST_SHORT_SIDE / min(height, width))
    grey = picture.average((0, 0, width, height), round(width * scale), round(height * scale))
    return DecodedPicture(np.rint(grey[..., None] * 65535).astype(np.uint16), 65535)


def _crop(picture: DecodedPicture, bits: int, rng: Generator) -> Levels:
    """A random box, turn, tone curve, sharpness and grain, prepared as the game prepares."""
    shape = np.array(picture.samples.shape[:2])
    side = SIZE * (shape.min() / SIZE) ** rng.beta(3, 1)
    height, width = (side * np.exp(rng.normal(0, 0.15, 2))).clip(SIZE, shape).astype(int)
    top, left = rng.integers(shape - (height, width) + 1)
    grey = picture.average((left, top, left + width, top + height), SIZE, SIZE)
    grey = np.rot90(grey, rng.choice(4, p=(0.7, 0.1, 0.1, 0.1)))[:, :: rng.choice((1, -1))]
    grey = grey ** np.exp(rng.normal(0, 0.25))
    sharpened = grey + rng.uniform(-0.3, 0.6) * (grey - gaussian_filter(grey, 0.7))
    grain = rng.normal(0, 10 ** rng.uniform(-4, -2), grey.shape)
    return quantise((sharpened + grain).clip(0, 1), bits)


def _mask(kind: str, rng: Generator) -> Visible:
    down, right = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1]
    if kind == "causal":
        return (down < 0) | ((down == 0) & (right * rng.choice((1, -1)) < 0))
    few, many = rng.choice((0, 0.01)), 1 - rng.random() ** rng.choice((0.5, 1, 3))
    heavy = kind == "deleted" or (kind != "intact" and rng.random() < 0.3)
    visible = rng.random((SIDE, SIDE)) >= (many if heavy else few)
    distance = np.maximum(abs(down), abs(right))
    if kind == "window" or (kind == "annulus" and rng.random() < 0.2):
        visible &= distance <= rng.geometric(0.4)
    return visible & (distance > (kind == "annulus"))


def _windows(pictures: NDArray) -> NDArray:
    padded = np.pad(pictures, [(0, 0), (RADIUS, RADIUS), (RADIUS, RADIUS)])
    return sliding_window_view(padded, (SIDE, SIDE), axis=(1, 2))


def _trials_last(patches: NDArray) -> NDArray:
    return np.ascontiguousarray(patches.transpose(1, 2, 0))
