"""One cell's results, from its played blocks."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

import numpy as np
from cachetools import LRUCache, cached

from pixelguess.games import Board
from pixelguess.games.moves import COST
from pixelguess.results.machines import COSTS
from pixelguess.results.result_schema import CellResult, MachineResult, PanelResult, WithExcluded
from pixelguess.results.trials import PlayedBlock, Trials, full_panels, panel_bounds
from pixelguess.science.bounds.assisted import Scores, assisted, pixel_scores
from pixelguess.science.bounds.precision import Variance, least_precise
from pixelguess.science.bounds.shannon import Histograms, cross_entropy
from pixelguess.science.entropy import entropy, first_order_entropy, serial_entropy
from pixelguess.science.predictors import PREDICTORS
from pixelguess.studies.edition import StudyCell, StudyPicture

CACHED_CELLS, CACHED_SCORE_BYTES = 5000, 2**27


# Keyed by the blocks' hash, because keeping the blocks would keep every version of the data.
@cached(LRUCache(CACHED_CELLS), lambda cell, blocks: (cell, hash((*blocks,))), threading.Lock())
def cell_result(cell: StudyCell, blocks: Sequence[PlayedBlock]) -> CellResult:
    bits = cell.picture.bits
    everyone = [block for block in blocks if block.guess_counts]
    usable = [block for block in everyone if not block.excluded]
    fields: dict[str, Any] = {
        "picture": cell.picture.id,
        "condition": cell.condition.name,
        "quantity": cell.board.quantity,
        "bits": bits,
        "unfinished_trials": sum(block.unfinished for block in blocks if not block.excluded),
        "histogram": [0] * 2**bits,
        **_picture_measures(cell.picture),
    }
    if usable:
        trials = Trials(usable, bits)
        fields |= _people(cell, trials) | _machines(trials)
    if len(everyone) > len(usable):
        fields["with_excluded"] = _with_excluded(Trials(everyone, bits))
    elif usable:
        fields["with_excluded"] = {name: fields[name] for name in WithExcluded.model_fields}
    if cell.condition.panel > 1 and (panels := full_panels(usable, cell.condition.panel)):
        fields["panel"] = PanelResult(panels=len(panels), **vars(panel_bounds(panels, bits)))
    return CellResult.model_validate(fields)


@lru_cache(maxsize=2048)
def _picture_measures(picture: StudyPicture) -> dict[str, float]:
    return {
        "first_order_entropy": first_order_entropy(picture.levels),
        "serial_entropy": serial_entropy(picture.levels),
    }


def _same_levels(board: Board) -> object:
    return board.picture, board.condition.basis, board.condition.band


@cached(LRUCache(CACHED_SCORE_BYTES, attrgetter("nbytes")), _same_levels, threading.Lock())
def _scores(board: Board) -> Scores:
    return pixel_scores(board.levels, board.bits)


def _people(cell: StudyCell, trials: Trials) -> dict[str, Any]:
    costs = np.frombuffer(b"".join(block.costs for block in trials.blocks), COST)
    scores = _scores(cell.board).take(trials.targets(), axis=0)
    estimate = assisted(trials.histograms.upper, trials.sampling, scores)
    return vars(trials.histograms.bounds()) | {
        "participants": trials.participants,
        "upper_assisted": trials.histograms.upper_interval(estimate),
        "variance": Variance.of(least_precise(estimate, costs, trials.sampling), trials.sampling),
        "cross_entropy": cross_entropy(costs, trials.sampling, trials.bits) if costs.size else None,
    }


def _with_excluded(trials: Trials) -> WithExcluded:
    return WithExcluded(
        participants=trials.participants,
        trials=len(trials.guess_counts),
        upper=trials.histograms.upper_interval(trials.histograms.upper),
    )


def _machines(trials: Trials) -> dict[str, Any]:
    """On the blocks that the predictors have played so far."""
    if not (played := [block for block in trials.blocks if block.machine]):
        return {}
    people = trials if len(played) == len(trials.blocks) else Trials(played, trials.bits)
    records, results = people.machine(), {}
    for name in PREDICTORS:
        results[name] = _against(people, Histograms.of(records[name], people.sampling, people.bits))
        if name in COSTS:
            costs = records[COSTS[name]]
            results[name].cross_entropy = cross_entropy(costs, people.sampling, people.bits)
    return {"known_pixels": records["known"].mean(), "predictors": results}


def _against(people: Trials, machine: Histograms) -> MachineResult:
    return MachineResult(
        histogram=machine.pooled.tolist(),
        upper=machine.upper_interval(machine.upper),
        upper_plugin=float(entropy(machine.pooled)),
        mean_guesses=machine.mean_guesses(),
        difference=people.histograms.minus(machine),
    )
