"""The machine predictors' play on the very blocks that participants were given."""

import numpy as np

from pixelguess.play.run import RunBlock
from pixelguess.science.predictors import PREDICTORS
from pixelguess.science.predictors.scoring import play

COSTS = {name: f"cost_{name}" for name, one in PREDICTORS.items() if one.gives_probabilities}
# One record for each trial of a block. A migration that changes it empties machineplay.
TRIAL = np.dtype(
    [
        ("target", "<u4"),
        ("known", "<u4"),
        *((name, "u1") for name in PREDICTORS),
        *((field, "<f4") for field in COSTS.values()),
    ]
)


def play_block(block: RunBlock) -> bytes:
    mask = block.mask
    trials = np.zeros(mask.trials, TRIAL)
    trials["target"], trials["known"] = mask.targets, mask.known()
    for name, played in play(block.cell.board.levels, mask).items():
        trials[name] = played.guess_numbers
        if name in COSTS:
            trials[COSTS[name]] = played.costs
    return trials.tobytes()
