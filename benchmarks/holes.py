"""Reproduce the figures on holes and regions in docs/games.md: `python -m benchmarks.holes FOLDER`.

FOLDER holds photographs that the learned predictor was not trained on.
"""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import typer
from numpy.random import Generator

from benchmarks.simulations import Accuracy
from pixelguess.games import BOARDS, Board
from pixelguess.games.board import Grid
from pixelguess.games.condition import Condition
from pixelguess.pictures.preparing import picture_files, prepare
from pixelguess.science.bounds.assisted import assisted
from pixelguess.science.bounds.jackknife import Sampling
from pixelguess.science.bounds.shannon import Histograms
from pixelguess.science.entropy import entropy
from pixelguess.science.players import cheating
from pixelguess.science.players.echoes import surprises_echoed
from pixelguess.science.players.observers import from_the_rim, impression, misjudgements
from pixelguess.science.predictors import MODEL
from pixelguess.science.predictors.scoring import play
from pixelguess.science.predictors.view import outwards
from pixelguess.science.stimuli.masks import Levels, Region, possible_targets

BITS, SKILL = 4, 0.7
# From a board, the tile on screen and the target's x and y, to an impression of its level.
Eye = Callable[[Board, Levels, int, int], float]


def board_of(levels: Levels, trials: int, region: Region | None = None, **fields: Any) -> Board:
    condition = Condition(**fields, targets="all" if region is None else "region")
    picture = Grid(levels, levels.astype(np.uint16) << 12, BITS, region=region)
    return BOARDS[condition.board](picture, condition, trials)


def rim(board: Board, tile: Levels, x: int, y: int) -> float:
    """The product's own simulated player."""
    hole = board.viewing.hole
    return from_the_rim(tile, x, y, hole) if hole else impression(tile, x, y, 2**BITS)


def far_surroundings(board: Board, tile: Levels, x: int, y: int) -> float:
    """Copies the place, anywhere in the tile, where the hole's rim is best matched."""
    reach, side = board.viewing.hole + 1, len(tile)
    padded = np.pad(tile, reach, mode="edge").astype(np.int16)
    mismatch = np.zeros((side, side), np.int32)
    for along in range(2 * reach + 1):
        for down, across in (0, along), (2 * reach, along), (along, 0), (along, 2 * reach):
            mismatch += abs(padded[down:, across:][:side, :side] - padded[y + down, x + across])
    near = tuple(slice(max(at - reach, 0), at + reach + 1) for at in (y, x))
    mismatch[near] = mismatch.max()
    return float(tile.flat[mismatch.argmin()])


def through_the_hole(board: Board, tile: Levels, x: int, y: int) -> float:
    """Better than anyone honest: it is shown all of the hole but the target."""
    return impression(board.levels, x, y, 2**BITS)


def looking_up(board: Board, tile: Levels, x: int, y: int) -> float:
    return float(board.levels[y, x])


def is_excluded(eye: Eye, boards: Sequence[Board], rng: Generator) -> bool:
    """For a run with a block on each board, and no crowd to speak for it."""
    numbers, costs, blocks = [], [], []
    for board in boards:
        mask = board.mask(rng.bytes(16))
        x, y, truth = board.targets(mask.targets)
        seen = [eye(board, board.tile(mask, n).levels, x[n], y[n]) for n in range(board.trials)]
        numbers += outwards(np.array(seen), truth.astype(np.int16), BITS).tolist()
        costs += np.asarray(play(board.levels, mask, [MODEL.name])[MODEL.name].costs).tolist()
        blocks.append(board.trials)

    def too_good(insight: Sequence[float]) -> bool:
        allowed = np.repeat(insight, blocks)
        return cheating.evidence(numbers, costs, allowed, len(costs)) > cheating.THRESHOLD

    if not too_good([board.insight for board in boards]):
        return False
    return too_good(list(map(_allowed, boards)))


@cache
def _allowed(board: Board) -> float:
    echoed = surprises_echoed(board.levels, BITS, board.region)
    return max(board.insight, cheating.insight_allowed(echoed))


def accuracy(board: Board, people: int, runs: int, rng: Generator) -> tuple[Accuracy, Accuracy]:
    """Of the plain and the assisted bound, for observers whose play on every pixel is known."""
    places, scores = possible_targets(len(board.levels), board.region), board.pixel_scores()
    seen = np.zeros(board.levels.size)
    seen[places] = [rim(board, board.levels, *board.target(at)[:2]) for at in places.tolist()]

    def guesses(targets: Any) -> Any:
        blurred = seen[targets] + misjudgements(SKILL, 2**BITS, rng, len(targets))
        return outwards(blurred, board.levels.take(targets).astype(np.int16), BITS)

    plain, ours = [], []
    sampling = Sampling(np.repeat(np.arange(people), board.trials))
    for _ in range(runs):
        targets = np.concatenate([board.mask(rng.bytes(16)).targets for _ in range(people)])
        found = Histograms.of(guesses(targets), sampling, BITS)
        plain.append(found.upper_interval(found.upper))
        ours.append(found.upper_interval(assisted(found.upper, sampling, scores[targets])))
    truth = float(entropy(np.bincount(guesses(np.resize(places, 200_000)))))
    return Accuracy.of(plain, truth), Accuracy.of(ours, truth)


def main(folder: Path, runs: int = 150) -> None:
    pictures, rng = (
        [prepare(f) for f in list(picture_files([folder]))[:10]],
        np.random.default_rng(0),
    )
    region = np.zeros((128, 128), bool)
    region[30:70, 30:100] = True
    print("20 people with 8 trials each, on 4 pictures: bias, coverage and margin")
    for hole, where in (1, None), (7, None), (15, None), (None, region), (3, region):
        found = [accuracy(board_of(p, 8, where, hole=hole), 20, runs, rng) for p in pictures[:4]]
        means = np.mean([[(a.bias, a.coverage, a.margin) for a in both] for both in found], axis=0)
        plain, ours = ("{:+.3f} {:.1%} ±{:.2f}".format(*row) for row in means)
        print(f"  hole {hole}, region {where is not None}: plain {plain}, assisted {ours}")
    print("Excluded as cheats, of 10 runs of 10 blocks of 8 trials")
    for hole in 3, 7, 15:
        boards = [board_of(levels, 8, hole=hole) for levels in pictures]
        for eye in rim, far_surroundings, through_the_hole, looking_up:
            excluded = sum(is_excluded(eye, boards, rng) for _ in range(10))
            print(f"  hole {hole}, {eye.__name__}: {excluded}", flush=True)


if __name__ == "__main__":
    typer.run(main)
