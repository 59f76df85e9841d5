"""Versions of a prepared picture that keep some of its properties and destroy others.

| transform | keeps | changes |
|---|---|---|
| `inverted` (turned by 180°), `mirrored`, `negative` | the entropy | how familiar it looks |
| `phase_scrambled` | the histogram, and nearly the amplitude spectrum | edges and objects |
| `block_scrambled` | the histogram, and all within each 8×8 block | where the blocks are |
"""

from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from pixelguess.science.stimuli.bands import BLOCK, Greys
from pixelguess.science.stimuli.masks import Levels

Transform = Literal["inverted", "mirrored", "negative", "phase_scrambled", "block_scrambled"]
SCRAMBLES: tuple[Transform, ...] = ("phase_scrambled", "block_scrambled")
Grid = TypeVar("Grid", bound=NDArray[Any])


def transformed(
    transform: Transform, levels: Levels, greys: Greys, bits: int, seed: int
) -> tuple[Levels, Greys]:
    """A square picture's levels, and the 16-bit greys from which they were cut."""
    if transform == "negative":
        return np.uint8(2**bits - 1) - levels, ~greys
    if transform == "phase_scrambled":
        ranks = _ranks(_with_random_phases(greys, seed))
        return np.sort(levels, axis=None)[ranks], np.sort(greys, axis=None)[ranks]
    return moved(transform, levels, seed), moved(transform, greys, seed)


def moved(transform: Transform, grid: Grid, seed: int) -> Grid:
    """Each value at the place to which `transform` takes its pixel. Some move no pixel."""
    return grid.ravel()[_sources(transform, len(grid), seed)]  # type: ignore[return-value]


def moved_back(transform: Transform, grid: Grid, seed: int) -> Grid:
    back = _sources(transform, len(grid), seed).argsort(axis=None).reshape(grid.shape)
    return grid.ravel()[back]  # type: ignore[return-value]


def _sources(transform: Transform, size: int, seed: int) -> NDArray[np.intp]:
    """For each place, the number of the pixel that comes to it."""
    places = np.arange(size**2).reshape(size, size)
    if transform == "block_scrambled":
        return _with_blocks_shuffled(places, seed)
    return {"inverted": places[::-1, ::-1], "mirrored": places[:, ::-1]}.get(transform, places)


def _with_blocks_shuffled(places: NDArray[np.intp], seed: int) -> NDArray[np.intp]:
    """Where the size is no multiple of 8, the narrow blocks of an edge swap with each other."""
    rng, result = np.random.default_rng(seed), places.copy()
    whole, rest = np.s_[: len(places) // BLOCK * BLOCK], np.s_[len(places) // BLOCK * BLOCK :]
    for area in ((whole, whole), (whole, rest), (rest, whole)):
        if (part := places[area]).size:
            height, width = (min(length, BLOCK) for length in part.shape)
            blocks = part.reshape(len(part) // height, height, -1, width).swapaxes(1, 2)
            shuffled = rng.permutation(blocks.reshape(-1, height, width))
            result[area] = shuffled.reshape(blocks.shape).swapaxes(1, 2).reshape(part.shape)
    return result


def _with_random_phases(greys: Greys, seed: int) -> NDArray[np.float64]:
    """The phases are those of white noise, whose symmetry keeps the picture real."""
    phases = np.angle(np.fft.rfft2(np.random.default_rng(seed).standard_normal(greys.shape)))
    return np.fft.irfft2(np.abs(np.fft.rfft2(greys)) * np.exp(1j * phases), greys.shape)


def _ranks(values: NDArray[Any]) -> NDArray[np.intp]:
    return values.ravel().argsort(kind="stable").argsort().reshape(values.shape)
