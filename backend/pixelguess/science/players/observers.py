"""Simulated observers, for tests, demonstrations and benchmarks. They see only the tile."""

import numpy as np

from pixelguess.science.entropy import Floats
from pixelguess.science.stimuli.masks import Levels

NEIGHBOURS = ((1, 1), (1, 2), (1, 3), (2, 1), (2, 3), (3, 1), (3, 2), (3, 3))


def guess_order(
    tile: Levels,
    x: int,
    y: int,
    bits: int,
    rng: np.random.Generator,
    skill: float | None = 0.5,
    hole: int = 0,
) -> list[int]:
    """Every level, in the order in which a simulated observer would try them on pixel (x, y).

    An honest observer, of `skill` from 0 to 1, forms an impression of the missing grey and works
    outwards from it. With less skill the impression is noisier, and now and then careless. With
    `skill=None` the observer is a random clicker. Round a `hole`, it goes by the rim.
    """
    if skill is None:
        return list(map(int, rng.permutation(2**bits)))
    seen = from_the_rim(tile, x, y, hole) if hole else impression(tile, x, y, 2**bits)
    return outwards_from(seen, bits, rng, skill)


def outwards_from(
    impression: float, bits: int, rng: np.random.Generator, skill: float
) -> list[int]:
    """Every level by its distance from an impression, which a lack of skill blurs."""
    if not 0 <= skill <= 1:
        raise ValueError(f"skill must be from 0 to 1, or None for a random clicker, not {skill}")
    seen = impression + float(misjudgements(skill, 2**bits, rng))
    return sorted(range(2**bits), key=lambda level: abs(level - seen))


def misjudgements(
    skill: float, count: int, rng: np.random.Generator, trials: int | None = None
) -> Floats:
    """How far off an observer's impression is, in levels, on one trial or on several."""
    careless = rng.random(trials) < 0.01 + 0.03 * (1 - skill)
    blur = np.where(careless, 1.5, 0.05 + 0.35 * (1 - skill)) * count / 16
    return np.asarray(blur * rng.standard_normal(trials))


def impression(tile: Levels, x: int, y: int, count: int) -> float:
    """Continue the shading across and down, trusting each direction as far as it is even."""
    square = tile.take(range(y - 2, y + 3), 0, mode="clip").take(
        range(x - 2, x + 3), 1, mode="clip"
    )
    rows: list[list[int]] = square.tolist()
    if not any(rows[row][column] for row, column in NEIGHBOURS):
        # Black neighbours may be an annulus, so go by the ring outside them.
        return float(np.sort(square, axis=None)[-8])
    nw, n, ne, w, e, sw, s, se = (_despeckled(rows, *place, count) for place in NEIGHBOURS)
    across = (w + e) / 2 + (2 * (n + s) - nw - ne - sw - se) / 8
    down = (n + s) / 2 + (2 * (w + e) - nw - ne - sw - se) / 8
    doubt_across, doubt_down = (count / 8 + abs(w - e)) ** 2, (count / 8 + abs(n - s)) ** 2
    return (across * doubt_down + down * doubt_across) / (doubt_across + doubt_down)


def from_the_rim(tile: Levels, x: int, y: int, hole: int) -> float:
    """The median of the pixels that border a hole, with more weight on the nearer ones."""
    rows, columns = (
        np.arange(max(at - hole - 1, 0), min(at + hole + 2, len(tile))) for at in (y, x)
    )
    down, across = abs(rows[:, None] - y), abs(columns - x)
    rim = np.maximum(down, across) > hole
    weights = (down**2 + across**2)[rim] ** -3.0
    below = np.bincount(tile[np.ix_(rows, columns)][rim], weights).cumsum()
    return float(np.searchsorted(below, below[-1] / 2))


def _despeckled(rows: list[list[int]], row: int, column: int, count: int) -> int:
    """A pixel that stands out from those round it is taken for a deleted one, and read past."""
    around = sorted(
        level for line in rows[row - 1 : row + 2] for level in line[column - 1 : column + 2]
    )
    level, usual = rows[row][column], around[4]
    return usual if abs(level - usual) > max(count / 5, 1) else level
