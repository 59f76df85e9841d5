"""A pilot study by simulated players, for planning before any person has played."""

import numpy as np

from pixelguess.games import Board, Move
from pixelguess.games.moves import COST
from pixelguess.science.bounds.assisted import assisted
from pixelguess.science.bounds.jackknife import Sampling
from pixelguess.science.bounds.precision import least_precise
from pixelguess.science.bounds.shannon import Histograms

PIXELS, MOST_BLOCKS, MOST_MEMBERS, SKILL = 600, 20, 3, 0.5


def pilot_variance(board: Board, move: Move) -> float:
    """The variance of the leading bound times the number of pixels, for players of middling skill.

    A larger panel than `MOST_MEMBERS` is taken for one of that size, which errs on the safe side.
    """
    board = type(board)(board.picture, board.condition, min(board.most_trials(), 100))
    rng, members = np.random.default_rng(0), min(board.condition.panel, MOST_MEMBERS)
    targets, numbers, costs = [], [], b""
    for seed in range(min(-(-PIXELS // board.trials), MOST_BLOCKS)):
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
    return estimate.pixels * estimate.variance_over_pixels
