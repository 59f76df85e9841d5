"""The costly columns of the trial table: what each predictor makes of the blocks that people got.

Each is stored for a whole block, under its name and a version. One that is missing, or of another
version, is worked out again.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from pixelguess.play.run import RunBlock
from pixelguess.science.predictors import MODEL, PREDICTORS
from pixelguess.science.predictors.scoring import play

KNOWN = "known_pixels"
# The model's, of every level in each trial. They finish trials, and stay out of the table's rows.
PROBABILITIES, PROBABILITY = f"probabilities_{MODEL.name}", "<f4"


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


def versions() -> dict[str, int]:
    """Of all that is stored for a block."""
    columns = {name: column.version for name, column in stored_columns().items()}
    return columns | {PROBABILITIES: columns[guesses_by(MODEL.name)]}


def work_out(block: RunBlock, wanted: Collection[str]) -> dict[str, bytes]:
    """Only the predictors whose columns are `wanted` play."""
    mask, dtypes = block.mask, {name: c.dtype for name, c in stored_columns().items()}
    found: dict[str, object] = {KNOWN: mask.known()} if KNOWN in wanted else {}
    names = {name for name in PREDICTORS if guesses_by(name) in wanted or cost_to(name) in wanted}
    if names := names | ({MODEL.name} if PROBABILITIES in wanted else set()):
        for name, played in play(block.cell.board.levels, mask, names).items():
            found |= {guesses_by(name): played.guess_numbers, cost_to(name): played.costs}
            found |= {PROBABILITIES: played.probabilities} if name == MODEL.name else {}
    return {
        name: np.asarray(found[name], dtypes.get(name, PROBABILITY)).tobytes() for name in wanted
    }
