"""Training examples: pixels of randomly prepared photographs, under the game's kinds of mask."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter

from pixelguess.pictures.decoding import DecodedPicture, decode
from pixelguess.science.predictors import retina
from pixelguess.science.predictors.features import Context, Singles, describe
from pixelguess.science.predictors.rate import earlier
from pixelguess.science.predictors.retina import Visible
from pixelguess.science.stimuli import holes
from pixelguess.science.stimuli.levels import quantise
from pixelguess.science.stimuli.masks import Levels, Offsets

SIZE = 128
LONGEST_SHORT_SIDE = 800
BIT_SHARES = (0.015, 0.03, 0.06, 0.73, 0.09, 0.04, 0.015, 0.02)
MASK_SHARES = {
    "intact": 0.46,
    "causal": 0.3,
    "deleted": 0.11,
    "hole": 0.08,
    "window": 0.025,
    "annulus": 0.025,
}
MASKS = 30_000
LARGEST_HOLE = 31
NOISE_SHARE = 0.004
PIXELS_FROM_A_PICTURE = 4


@dataclass(frozen=True)
class Batch:
    """`exact` is the truth before it was rounded to a level. `copied` is its chance by copying."""

    context: Context
    truth: Singles
    exact: Singles
    top: Singles
    copied: Singles


class Examples:
    """An endless supply, cut from `crops` random crops of each file and a little white noise."""

    def __init__(self, files: Sequence[Path], crops: int, rng: Generator) -> None:
        photographs = [_crop(grey, rng) for grey in map(_grey, files) for _ in range(crops)]
        noise = rng.integers(256, size=(crops, SIZE, SIZE), dtype=np.uint8)
        # Flat crops teach little, so each is drawn by how often its neighbours differ.
        detail = np.array([np.mean(np.diff(levels >> 4) != 0) for levels in photographs])
        shares = np.r_[(1 - NOISE_SHARE) * detail / detail.sum(), [NOISE_SHARE / crops] * crops]
        self._rng, self._pictures = rng, np.concatenate([photographs, noise])
        self._draws = rng.choice(len(shares), 100 * len(shares), p=shares)
        kinds = rng.choice(list(MASK_SHARES), MASKS, p=list(MASK_SHARES.values()))
        self._holes = (kinds == "hole") * ((LARGEST_HOLE + 1) ** rng.random(MASKS)).astype(int)
        points = [retina.points(SIZE, hole) for hole in range(LARGEST_HOLE + 1)]
        self._points = np.array(points, np.int16)
        self._spacings = np.array([retina.spacing(hole) for hole in self._holes])
        self._masks = np.array(
            [_mask(k, h, points[h], rng) for k, h in zip(kinds, self._holes, strict=True)]
        )

    def batch(self, count: int) -> Batch:
        rng = self._rng
        mask, negative = rng.integers(MASKS, size=count), rng.random(count) < 0.5
        greys, inside = self._read(self._points[self._holes[mask]])
        greys = np.ascontiguousarray(greys.T) ^ negative * np.uint8(255)
        visible = np.ascontiguousarray((inside & self._masks[mask]).T)
        step = (128 >> rng.choice(8, count, p=BIT_SHARES)).astype(np.uint8)
        shown, top = greys >> np.log2(step).astype(np.uint8), (255 // step).astype(np.float32)
        context = describe(shown, visible, top, negative, self._spacings[mask])
        truth, grey = shown[retina.TARGET], greys[retina.TARGET]
        exact = (grey + rng.random(count, np.float32)) / step - 0.5
        copied = np.einsum("pt,pt->t", context.likeness, context.copies == truth)
        return Batch(context, truth.astype(np.float32), exact, top, copied)

    def _read(self, points: Offsets) -> tuple[Levels, Visible]:
        """The 8-bit greys round random pixels, and which are in the picture: (trials, points)."""
        rng, count = self._rng, len(points)
        places = points + rng.integers(SIZE, size=(count, 2, 1), dtype=np.int16)
        rows, columns = places.view(np.uint16).swapaxes(0, 1)
        pictures = rng.choice(self._draws, count // PIXELS_FROM_A_PICTURE)
        flat = SIZE**2 * pictures.repeat(PIXELS_FROM_A_PICTURE)[:, None]
        inside = np.maximum(rows, columns) < SIZE
        return self._pictures.take(flat + (rows * SIZE + columns) * inside), inside


def _grey(file: Path) -> DecodedPicture:
    picture = decode(file.read_bytes())
    height, width = picture.upright.shape[:2]
    scale = min(1, LONGEST_SHORT_SIDE / min(height, width))
    grey = picture.average((0, 0, width, height), round(width * scale), round(height * scale))
    return DecodedPicture(np.rint(grey[..., None] * 65535).astype(np.uint16), 65535)


def _crop(picture: DecodedPicture, rng: Generator) -> Levels:
    """A random box, turn, tone curve, sharpness and grain, prepared at 8 bits as the game would."""
    shape = np.array(picture.samples.shape[:2])
    side = SIZE * (shape.min() / SIZE) ** rng.beta(3, 1)
    height, width = (side * np.exp(rng.normal(0, 0.15, 2))).clip(SIZE, shape).astype(int)
    top, left = rng.integers(shape - (height, width) + 1)
    grey = picture.average((left, top, left + width, top + height), SIZE, SIZE)
    grey = np.rot90(grey, rng.choice(4, p=(0.55, 0.15, 0.15, 0.15)))[:, :: rng.choice((1, -1))]
    grey = grey ** np.exp(rng.normal(0, 0.25))
    if rng.random() < 0.5:
        grey += rng.uniform(-0.3, 0.6) * (grey - gaussian_filter(grey, 0.7))
        grey += rng.normal(0, 10 ** rng.uniform(-4, -2), grey.shape)
    return quantise(grey.clip(0, 1), 8)


def _mask(kind: str, hole: int, points: Offsets, rng: Generator) -> Visible:
    distance = abs(points).max(axis=0)
    few, many = rng.choice((0, 0.01)), 1 - rng.random() ** rng.choice((0.5, 1, 3))
    heavy = kind == "deleted" or (kind != "intact" and rng.random() < 0.2)
    visible = rng.random(len(distance)) >= (many if heavy else few)
    if kind == "causal":
        visible = earlier(points)
    if kind == "window" or (kind != "intact" and rng.random() < 0.03):
        visible &= distance <= hole + rng.geometric(rng.choice((0.4, 0.1)))
    if hole:
        visible &= ~_later_holes(hole, points, rng)
    return visible & (distance > max(hole, kind == "annulus"))


def _later_holes(hole: int, points: Offsets, rng: Generator) -> Visible:
    """Any share of the other places on the target's lattice, and most often a small one."""
    site, within = np.divmod(points + hole, holes.spacing(hole))
    taken = rng.random((32, 32)) < rng.random() ** 4
    return taken[tuple(site % 32)] & (within <= 2 * hole).all(axis=0)
