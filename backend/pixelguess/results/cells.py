"""One cell's results, from its rows of the trial table."""

import threading
from itertools import chain
from operator import attrgetter
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache, cached

from pixelguess.games.board import Grid
from pixelguess.results import sums
from pixelguess.results.panels import panel_result
from pixelguess.results.predictions import KNOWN, cost_to, guesses_by
from pixelguess.results.result_schema import CellResult, JointBounds, MachineResult, WithExcluded
from pixelguess.results.trial_table import LeftOut, TrialTable
from pixelguess.science.bounds.assisted import Scores, assisted
from pixelguess.science.bounds.jackknife import Jackknife, Sampling
from pixelguess.science.bounds.pooling import log_guesses
from pixelguess.science.bounds.precision import Variance, least_precise
from pixelguess.science.bounds.shannon import Histograms, cross_entropy, redundancy, refutes
from pixelguess.science.entropy import entropy, first_order_entropy, serial_entropy
from pixelguess.science.predictors import PREDICTORS
from pixelguess.science.predictors.view import Predictor
from pixelguess.studies.edition import StudyCell

CACHED_SCORE_BYTES = 2**27


class Sample:
    """Some trials, at least one, with what every estimate from them shares."""

    def __init__(self, table: TrialTable, bits: int) -> None:
        self.table, self.bits = table, bits
        self.sampling: Sampling = table.sampling()
        self.people = Histograms.of(table["guess_count"], self.sampling, bits)

    def where(self, chosen: Any) -> Self:
        return self if chosen.all() else type(self)(self.table.where(chosen), self.bits)


def cell_result(cell: StudyCell, table: TrialTable) -> tuple[CellResult, sums.CellSums | None]:
    """With the sums that its groups need, once it has a trial."""
    bits, reason = cell.picture.bits, table["left_out"]
    fields: dict[str, Any] = {
        "picture": cell.picture.id,
        "condition": cell.condition.name,
        "quantity": cell.board.quantity,
        "bits": bits,
        "unfinished_trials": np.count_nonzero((reason == LeftOut.WAITING) & ~table["excluded"]),
        "histogram": [0] * 2**bits,
        **_picture_measures(cell.picture.shared or cell.picture),
    }
    if scored := table.where(reason <= LeftOut.EXCLUDED):
        everyone = Sample(scored, bits)
        fields["with_excluded"] = _with_excluded(everyone)
        if scored.counts.any():
            return _with_bounds(cell, everyone.where(scored.counts), fields)
    return CellResult.model_validate(fields), None


def _with_bounds(
    cell: StudyCell, sample: Sample, fields: dict[str, Any]
) -> tuple[CellResult, sums.CellSums]:
    table, people = sample.table, sample.people
    scores = _scores(cell).take(table["target"], axis=0)
    estimate = assisted(people.upper, sample.sampling, scores)
    logs = sample.sampling.mean(log_guesses(table["guess_count"]))
    luck = logs - assisted(logs, sample.sampling, scores)
    fields |= _people(cell, sample, estimate) | {"predictors": machines(sample), "luck": luck.value}
    known = table[KNOWN][table[KNOWN] >= 0]
    fields["known_pixels"] = known.mean() if known.size else None
    fields["panel"] = panel_result(table, cell.condition.panel, sample.bits)
    result = _with_redundancy(CellResult.model_validate(fields), cell.move.leads)
    if cell.move.gives_probabilities:
        return result, sums.of_bets(table, sample.sampling, result)
    return result, sums.of_guesses(table, sample.sampling, luck, result)


def with_joint(result: CellResult, joint: JointBounds) -> CellResult:
    """The tightest bound can refute a lower bound that the others let stand."""
    assert joint.upper_joint
    assert result.lower
    refuted = refutes(joint.upper_joint.estimate, result.lower.estimate)
    verdict = {"lower_refuted": True, "redundancy_upper": None} if refuted else {}
    return result.model_copy(update=dict(joint) | verdict)


def _with_redundancy(result: CellResult, leads: str) -> CellResult:
    """Redundancy follows from the bound that is quoted, and never from a refuted one."""
    if result.lower:
        others = [(m.upper, m.cross_entropy) for m in result.predictors.values()]
        panel = result.panel.upper if result.panel else None
        own = result.upper, result.upper_assisted, result.cross_entropy, panel
        uppers = filter(None, chain(own, *others))
        result.lower_refuted = refutes(min(u.estimate for u in uppers), result.lower.estimate)
        result.leading = getattr(result, leads)
        result.redundancy_lower = redundancy(getattr(result, leads), result.bits)
        result.redundancy_upper = None if result.lower_refuted else result.redundancy_upper
    return result


@cached(WeakKeyDictionary(), lambda picture: picture, threading.Lock())
def _picture_measures(picture: Grid) -> dict[str, float]:
    return {
        "first_order_entropy": first_order_entropy(picture.levels),
        "serial_entropy": serial_entropy(picture.levels),
    }


def _same_scores(cell: StudyCell) -> object:
    """The same in every edition of a study."""
    condition, region = cell.condition, cell.board.region
    where = condition.hole, region is None or hash(region.tobytes())
    return cell.picture.shared or cell.picture, condition.basis, condition.band, where


@cached(LRUCache(CACHED_SCORE_BYTES, attrgetter("nbytes")), _same_scores, threading.Lock())
def _scores(cell: StudyCell) -> Scores:
    return cell.board.pixel_scores()


def _people(cell: StudyCell, sample: Sample, estimate: Jackknife) -> dict[str, Any]:
    table, sampling, people = sample.table, sample.sampling, sample.people
    costs = table["bet_cost"] if cell.move.gives_probabilities else np.empty(0)
    return vars(people.bounds()) | {
        "participants": len(table.participants()),
        "machine_finished_trials": np.count_nonzero(table["machine_guesses"]),
        "upper_assisted": people.upper_interval(estimate),
        "variance": Variance.of(least_precise(estimate, costs, sampling), sampling),
        "cross_entropy": cross_entropy(costs, sampling, sample.bits) if costs.size else None,
    }


def _with_excluded(sample: Sample) -> WithExcluded:
    return WithExcluded(
        participants=len(sample.table.participants()),
        trials=len(sample.table),
        upper=sample.people.upper_interval(sample.people.upper),
    )


def machines(sample: Sample) -> dict[str, MachineResult]:
    """Each predictor on the blocks that it has played so far."""
    results, shared = {}, dict[bytes, Sample]()
    for name, predictor in PREDICTORS.items():
        if (played := sample.table[guesses_by(name)] > 0).any():
            if (same := played.tobytes()) not in shared:
                shared[same] = sample.where(played)
            results[name] = _against(shared[same], predictor)
    return results


def _against(sample: Sample, predictor: Predictor) -> MachineResult:
    table, sampling, name = sample.table, sample.sampling, predictor.name
    machine = Histograms.of(table[guesses_by(name)], sampling, sample.bits)
    result = MachineResult(
        histogram=machine.pooled.tolist(),
        upper=machine.upper_interval(machine.upper),
        upper_plugin=float(entropy(machine.pooled)),
        mean_guesses=machine.mean_guesses(),
        difference=sample.people.minus(machine),
    )
    if predictor.gives_probabilities:
        result.cross_entropy = cross_entropy(table[cost_to(name)], sampling, sample.bits)
    return result
