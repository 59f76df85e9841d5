"""Having predictors play one block, or every pixel of a picture."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from pixelguess.progress import counting
from pixelguess.science.bounds.shannon import Bounds, bounds
from pixelguess.science.checks import Source, checked_levels, level_count
from pixelguess.science.entropy import histogram
from pixelguess.science.predictors import PREDICTORS, named
from pixelguess.science.predictors.models import Model, Shown, answers, guesses_and_costs
from pixelguess.science.predictors.view import Played, Predictor, View, view_of
from pixelguess.science.stimuli.masks import Fill, Levels, Mask, Offsets

PATCH_BYTES = 2**23


@dataclass(frozen=True)
class Score(Bounds):
    """`cross_entropy` is a tighter upper bound, from a predictor that gives probabilities."""

    cross_entropy: float | None


def play(levels: Levels, mask: Mask, names: Collection[str] = PREDICTORS) -> dict[str, Played]:
    """The named predictors' play on a block's trials, seeing what the player saw."""
    picture, players = checked_levels(levels, mask.bits), {name: named(name) for name in names}
    if picture.shape != (mask.size, mask.size):
        raise ValueError(f"a mask of size {mask.size} does not fit levels of shape {picture.shape}")
    if mask.bits > 7:
        raise ValueError("a block is played at 7 bits or fewer, so that a guess number fits a byte")

    truth, hole = picture.ravel()[mask.targets].astype(np.int16), mask.viewing.hole

    @cache
    def view(looks: Callable[[int, int], Offsets]) -> View:
        return View(*mask.patches(picture, looks(mask.size, hole)), mask.bits, mask.seed, hole)

    return {name: one.play(view(one.looks), truth) for name, one in players.items()}


def score(
    levels: Source,
    predictor: str | Model,
    bits: int = 4,
    deleted: float = 0,
    fill: Fill = "noise",
    seed: int = 0,
    hole: int = 0,
    trials: int | None = None,
) -> Score:
    """A predictor's bounds on the erasure entropy, over every pixel that has all eight neighbours.

    A random fraction `deleted` of the picture is first replaced, by uniform `"noise"` or by
    `"black"`. With one `seed`, the pixels deleted at a smaller fraction stay deleted at a larger.
    A `hole` hides everything within that many pixels of each target in turn.

    `predictor` is a name, or a model of your own. A slow model can play only so many `trials`.
    """
    picture = checked_levels(levels, bits)
    if not (hole == int(hole) and 0 <= hole < min(picture.shape) / 2):
        raise ValueError(f"hole must be a whole number under half the picture's side, not {hole}")
    shown, visible = _delete(picture, bits, deleted, fill, seed)
    if not isinstance(predictor, str):
        places = _some_pixels(picture, trials, seed)
        each = (_hiding(shown, visible, y, x, int(bits), int(hole)) for y, x in places)
        return _model_score(predictor, each, len(places), picture, bits)
    if trials is not None:
        raise ValueError("trials is for a model of your own; a named predictor plays every pixel")
    player = named(predictor)
    truth = picture[1:-1, 1:-1].astype(np.int16)
    counts, cost = np.zeros(level_count(bits), np.int64), 0.0
    for rows, view in _views(shown, visible, player, int(bits), seed, int(hole)):
        played = player.play(view, truth[rows].ravel())
        counts += histogram(played.guess_numbers - 1, shape=counts.shape)
        cost += 0 if played.costs is None else float(played.costs.sum())
    cross_entropy = cost / truth.size if player.gives_probabilities else None
    return Score(**vars(bounds(counts, bits)), cross_entropy=cross_entropy)


def _views(
    shown: Levels, visible: NDArray[np.bool_], player: Predictor, bits: int, seed: int, hole: int
) -> Iterator[tuple[slice, View]]:
    """The interior, a band of rows at a time, so that a large picture takes little memory."""
    points = player.looks(max(shown.shape), hole)
    height = PATCH_BYTES // points[0].size // shown.shape[1] + 1
    for top in range(0, len(shown) - 2, height):
        band = slice(top + 1, min(top + 1 + height, len(shown) - 1)), slice(1, -1)
        view = view_of(shown, bits, points, band, visible, hole, f"{seed} {top}".encode())
        yield slice(top, top + height), view


def _some_pixels(picture: Levels, count: int | None, seed: int) -> list[list[int]]:
    """The y and x of all that have eight neighbours, or of `count` of them."""
    places = np.argwhere(np.ones_like(picture[1:-1, 1:-1])) + 1
    if count is not None:
        if count != int(count) or count < 1:
            raise ValueError(f"trials must be a whole number of at least 1, not {count}")
        places = np.random.default_rng([seed, 1]).permutation(places)[: int(count)]
    return list(places.tolist())


def _hiding(
    shown: Levels, visible: NDArray[np.bool_], y: int, x: int, bits: int, hole: int
) -> Shown:
    tile, seen = shown.copy(), visible.copy()
    hidden = np.s_[max(y - hole, 0) : y + hole + 1, max(x - hole, 0) : x + hole + 1]
    tile[hidden], seen[hidden] = 2**bits // 2, False
    return Shown(tile, seen, y, x, bits)


def _model_score(
    model: Model, trials: Iterator[Shown], total: int, picture: Levels, bits: int
) -> Score:
    counts, cost = np.zeros(level_count(bits), np.int64), 0.0
    with counting("Pixels", total) as advance:
        for some, given in answers(model, trials):
            truth = np.array([picture[trial.y, trial.x] for trial in some], np.int16)
            guess_numbers, costs = guesses_and_costs(given, truth)
            counts += histogram(guess_numbers - 1, shape=counts.shape)
            cost += float(costs.sum())
            advance(len(some))
    return Score(**vars(bounds(counts, bits)), cross_entropy=cost / total)


def _delete(
    picture: Levels, bits: int, fraction: float, fill: Fill, seed: int
) -> tuple[Levels, NDArray[np.bool_]]:
    """What is shown, and where that is the truth."""
    if not 0 <= fraction <= 1:
        raise ValueError(f"deleted must be a fraction from 0 to 1, not {fraction}")
    if fill not in ("noise", "black"):
        raise ValueError(f"fill must be 'noise' or 'black', not {fill!r}")
    if fraction == 0:
        return picture, np.ones(picture.shape, bool)
    rng = np.random.default_rng(seed)
    gone = rng.permutation(picture.size).reshape(picture.shape) < int(fraction * picture.size + 0.5)
    filling = rng.integers(level_count(bits) if fill == "noise" else 1, size=picture.shape)
    return np.where(gone, filling, picture).astype(np.uint8), ~gone
