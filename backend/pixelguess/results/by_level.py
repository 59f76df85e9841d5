"""The columns of the trial table that have a number for every level.

They are too wide to be copied about with its rows, so they stay with the runs and are looked up.
Each function takes scored trials of one condition and bit depth.
"""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from pixelguess.results.played_run import PlayedRun
from pixelguess.results.trial_table import TrialTable
from pixelguess.science.bounds.joint import NOT_TRIED, Bets, Guesses, Trials
from pixelguess.science.entropy import Floats

Runs = Mapping[int, PlayedRun]


def learned_probabilities(runs: Runs, table: TrialTable) -> Floats:
    """The model must have played these trials."""
    return _looked_up(runs, table, lambda run, block: run.probabilities(block)).astype(float)


def with_answers(runs: Runs, table: TrialTable, probabilities: Floats) -> Trials:
    """People's own guesses or bets, without what the model did to finish a trial."""
    truth, pixel = table["truth"].astype(np.int64), table["target"].astype(np.int64)
    if runs[table["participant"][0]].bets(table["block"][0]):
        stakes = _looked_up(runs, table, lambda run, block: run.stakes(block))
        return Bets(probabilities, stakes, truth, pixel)
    number, tried = np.arange(probabilities.shape[1]), np.zeros(probabilities.shape, np.int16)
    tried[number < table["guess_count"][:, None]] = table.levels
    tried[number >= (table["guess_count"] - table["machine_guesses"])[:, None]] = NOT_TRIED
    return Guesses(probabilities, tried, truth, pixel)


def _looked_up(
    runs: Runs, table: TrialTable, of_block: Callable[[PlayedRun, int], NDArray[np.generic]]
) -> NDArray[np.int16]:
    starts = table.block_starts()
    blocks = zip(
        table["participant"][starts].tolist(), table["block"][starts].tolist(), strict=True
    )
    places = np.split(table["place"], starts[1:])
    return np.concatenate(
        [of_block(runs[id], block)[at] for (id, block), at in zip(blocks, places, strict=True)]
    )
