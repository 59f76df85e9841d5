"""A pilot study by simulated players, for planning before any person has played."""

import threading
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from cachetools import LRUCache, cached

from pixelguess.games.moves import COST
from pixelguess.science.bounds.assisted import assisted
from pixelguess.science.bounds.jackknife import Sampling
from pixelguess.science.bounds.precision import least_precise
from pixelguess.science.bounds.shannon import Histograms
from pixelguess.studies.edition import StudyCell

PIXELS, MOST_BLOCKS, MOST_MEMBERS, SKILL = 600, 20, 3, 0.5
T = TypeVar("T")


class Pilot(NamedTuple):
    """`variance` is the leading bound's, times the number of `pixels`."""

    bound: float
    variance: float
    pixels: int


def spread_out(items: Sequence[T], most: int) -> list[T]:
    """No more than can be piloted in about a second, from all over the design."""
    count = min(len(items), most)
    return [items[(2 * n + 1) * len(items) // (2 * count)] for n in range(count)]


def _what_is_played(cell: StudyCell, pixels: int = PIXELS) -> tuple[object, ...]:
    board, game = cell.board, cell.condition.model_dump_json(exclude={"name"})
    region = board.region is None or hash(board.region.tobytes())
    return hash(board.levels.tobytes()), board.bits, board.viewing, region, game, pixels


@cached(LRUCache(4096), _what_is_played, threading.Lock())
def piloted(cell: StudyCell, pixels: int = PIXELS) -> Pilot:
    """By players of middling skill.

    A larger panel than `MOST_MEMBERS` is taken for one of that size, which errs on the safe side.
    """
    board, move = cell.board, cell.move
    board = type(board)(board.picture, board.condition, min(board.most_trials(), 100))
    rng, members = np.random.default_rng(0), min(board.condition.panel, MOST_MEMBERS)
    targets, numbers, costs = [], [], b""
    for seed in range(min(-(-pixels // board.trials), MOST_BLOCKS)):
        mask = board.mask(bytes([seed]))
        for solved, place in enumerate(mask.targets.tolist()):
            tile, (x, y, truth) = board.tile(mask, solved), board.target(place)
            for _ in range(members):
                order = board.simulated_order(tile, x, y, rng, SKILL)
                numbers.append(1 + order.index(truth))
                costs += move.costs(move.simulated(order)[0].get("stakes"), truth)
            targets.append(place)
    pixel = np.repeat(np.arange(len(targets)), members)
    sampling = Sampling(np.zeros_like(pixel), pixel)
    scores = board.pixel_scores()[np.take(targets, pixel)]
    estimate = assisted(Histograms.of(numbers, sampling, board.bits).upper, sampling, scores)
    estimate = least_precise(estimate, np.frombuffer(costs, COST), sampling)
    return Pilot(estimate.value, estimate.pixels * estimate.variance_over_pixels, estimate.pixels)
