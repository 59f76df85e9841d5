"""The costly columns of the trial table: what each predictor makes of the blocks that people got.

Each is stored for a whole block, under its name and a version. One that is missing, or of another
version, is worked out again.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from pixelguess.play.run import RunBlock
from pixelguess.science.predictors import PREDICTORS
from pixelguess.science.predictors.scoring import play

KNOWN = "known_pixels"


class StoredColumn(NamedTuple):
    """`blank` stands in a catch trial, and until the block has been played."""

    version: int
    dtype: str
    blank: float


def guesses_by(predictor: str) -> str:
    return f"guesses_{predictor}"


def cost_to(predictor: str) -> str:
    return f"cost_{predictor}"


def stored_columns() -> dict[str, StoredColumn]:
    columns = {KNOWN: StoredColumn(1, "<i4", -1)}
    for name, predictor in PREDICTORS.items():
        columns[guesses_by(name)] = StoredColumn(predictor.version, "u1", 0)
        if predictor.gives_probabilities:
            columns[cost_to(name)] = StoredColumn(predictor.version, "<f4", np.nan)
    return columns


def work_out(block: RunBlock, wanted: Collection[str]) -> dict[str, bytes]:
    """Only the predictors whose columns are `wanted` play."""
    mask, columns = block.mask, stored_columns()
    found: dict[str, object] = {KNOWN: mask.known()} if KNOWN in wanted else {}
    if names := [n for n in PREDICTORS if guesses_by(n) in wanted or cost_to(n) in wanted]:
        for name, played in play(block.cell.board.levels, mask, names).items():
            found |= {guesses_by(name): played.guess_numbers, cost_to(name): played.costs}
    return {name: np.asarray(found[name], columns[name].dtype).tobytes() for name in wanted}
