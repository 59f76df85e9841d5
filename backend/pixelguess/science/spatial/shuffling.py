"""From order to noise. Shuffling keeps the histogram, so only a spatial measure should notice."""

from collections.abc import Iterator

import numpy as np

from pixelguess.science.checks import Source, level_count
from pixelguess.science.spatial.comparison import Measures, spatial_measures
from pixelguess.science.spatial.pairs import as_levels
from pixelguess.science.stimuli.masks import Levels

STEPS = 60
SHARE = 0.05


def ramp(bits: int = 8, side: int = 256) -> Levels:
    """(row + column) mod L: a flat histogram, yet one pixel fixes all others, so ISE is 0."""
    return np.asarray(np.indices((side, side)).sum(axis=0) % level_count(bits), np.uint8)


def shuffled(levels: Source, seed: int = 0) -> Iterator[Levels]:
    """The picture, then each of 60 steps in which a random 5 % of its pixels change places."""
    picture, rng = as_levels(levels), np.random.default_rng(seed)
    yield picture
    for _ in range(STEPS):
        chosen = rng.choice(picture.size, round(SHARE * picture.size), replace=False)
        picture = picture.copy()
        picture.flat[chosen] = picture.flat[rng.permutation(chosen)]
        yield picture


def shuffling_experiment(levels: Source, bits: int, seed: int = 0) -> list[Measures]:
    return [spatial_measures(picture, bits) for picture in shuffled(levels, seed)]
