"""A researcher's model on fresh trials: those that the learned predictor plays in the results."""

import math

import numpy as np

from pixelguess.progress import counting
from pixelguess.replay.trials import seen
from pixelguess.results.fresh import Fresh, fresh_masks
from pixelguess.science.predictors.models import Model, Shown, answers
from pixelguess.studies.edition import StudyCell

MOST_FRESH = 50_000


def play_fresh(model: Model, wanted: int, cell: StudyCell) -> Fresh | None:
    """In whole blocks, since the trials of one become easier as it goes on."""
    if not wanted:
        return None
    board, given = cell.board, []
    blocks = math.ceil(max(wanted, 2) / board.trials)
    trials = (
        Shown(**seen(board, mask, index))
        for mask in fresh_masks(board, blocks)
        for index in range(len(mask.targets))
    )
    with counting("Fresh trials", blocks * board.trials) as advance:
        for some, rows in answers(model, trials):
            given.append(rows)
            advance(len(some))
    truth = [board.levels.take(mask.targets) for mask in fresh_masks(board, blocks)]
    return Fresh.of(np.concatenate(given), np.concatenate(truth).astype(np.int64))
