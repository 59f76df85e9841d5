"""A condition's results, pooled from those of its cells."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pixelguess.games import BOARDS, MOVES, descriptions
from pixelguess.games.condition import Condition
from pixelguess.results.result_schema import (
    CellResult,
    ConditionResult,
    GroupResult,
    JointBounds,
    Mean,
    PooledResult,
)
from pixelguess.science.bounds.pooling import (
    bits_per_log_guess,
    lower_parts,
    upper_parts,
    weighted_mean,
)
from pixelguess.science.bounds.shannon import refutes
from pixelguess.science.predictors import PREDICTORS
from pixelguess.studies.contrast import CONDITION

_AVERAGED = (
    "upper_plugin",
    "mean_guesses",
    "known_pixels",
    "first_order_entropy",
    "serial_entropy",
)
# A cell's own results, a predictor's or a panel's: anything with a `histogram` and an `upper`.
Guessers = Sequence[Any]


def condition_result(
    condition: Condition, cells: Sequence[CellResult], groups: Sequence[GroupResult]
) -> ConditionResult:
    played, leads = [cell for cell in cells if cell.trials], MOVES[condition.move].leads
    own = {g.bits: g for g in groups if (g.by, g.value) == (CONDITION, condition.name)}
    pooled = [
        _pooled([cell for cell in played if cell.bits == bits], leads, own[bits])
        for bits in sorted({cell.bits for cell in played})
    ]
    return ConditionResult(
        **(dict(pooled[0]) if len(pooled) == 1 else _counts(played) | {"by_depth": pooled}),
        condition=condition.name,
        quantity=BOARDS[condition.board].quantity,
        deleted=condition.deleted,
        about=descriptions.about(condition),
    )


def _counts(cells: Sequence[CellResult]) -> dict[str, Any]:
    by_guess_number = zip_longest(*(cell.histogram for cell in cells), fillvalue=0)
    return {
        "pictures": len(cells),
        "trials": sum(cell.trials for cell in cells),
        "machine_finished_trials": sum(cell.machine_finished_trials for cell in cells),
        "histogram": [sum(counts) for counts in by_guess_number],
    }


def _pooled(cells: Sequence[CellResult], leads: str, joint: JointBounds) -> PooledResult:
    bits, pixels = cells[0].bits, sum(cell.variance.pixels for cell in cells if cell.variance)
    sharing = sum(cell.trials for cell in cells) / pixels
    result = PooledResult(
        **_counts(cells),
        **{field: _average(cells, field) for field in (*_AVERAGED, "cross_entropy")},
        **_predictors(cells, sharing),
        **{name: getattr(joint, name) for name in JointBounds.model_fields},
        bits=bits,
        upper=_upper(cells, bits, sharing),
        upper_assisted=_upper(cells, bits, sharing, _luck(cells)),
        panel_upper=_upper([cell.panel for cell in cells if cell.panel], bits),
        lower=(lower := _mean(cells, lower_parts(np.array([cell.histogram for cell in cells])))),
    )
    own = result.upper, result.upper_assisted, result.cross_entropy, result.panel_upper
    uppers = filter(
        None, [*own, *result.predictors.values(), *result.predictors_cross_entropy.values()]
    )
    least = min(upper.mean for upper in uppers)
    least = min(least, joint.upper_joint.estimate) if joint.upper_joint else least
    result.lower_refuted = any(cell.lower_refuted for cell in cells) or refutes(least, lower.mean)
    result.leading = getattr(result, leads)
    result.redundancy_lower = _redundancy(getattr(result, leads), bits)
    result.redundancy_upper = None if result.lower_refuted else _redundancy(lower, bits)
    return result


def _luck(cells: Sequence[CellResult]) -> ArrayLike:
    if len(cells) == 1:
        return _estimate(cells[0].upper) - _estimate(cells[0].upper_assisted)
    slope = bits_per_log_guess(np.sum([cell.histogram for cell in cells], axis=0))
    return [float(slope) * cell.luck for cell in cells]


def _predictors(cells: Sequence[CellResult], sharing: float) -> dict[str, Any]:
    found: dict[str, dict[str, Mean | None]] = {}
    for name in PREDICTORS:
        if played := [cell.predictors[name] for cell in cells if name in cell.predictors]:
            found[name] = {
                "predictors": _upper(played, cells[0].bits, sharing),
                "predictors_plugin": _average(played, "upper_plugin"),
                "predictors_cross_entropy": _average(played, "cross_entropy"),
            }
    return {
        field: {name: means[field] for name, means in found.items() if means[field]}
        for field in next(iter(found.values()), {})
    }


def _upper(guessers: Guessers, bits: int, sharing: float = 1, luck: ArrayLike = 0) -> Mean | None:
    """`luck` is what the assisted estimate takes off each picture's bound."""
    if not guessers:
        return None
    histograms = np.array([each.histogram for each in guessers])
    parts = upper_parts(histograms, sharing) if len(guessers) > 1 else [guessers[0].upper.estimate]
    found = _mean(guessers, np.subtract(parts, luck))
    return Mean(mean=np.clip(found.mean, 0, bits), standard_error=found.standard_error)


def _average(guessers: Guessers, field: str) -> Mean | None:
    have = [each for each in guessers if getattr(each, field) is not None]
    return _mean(have, [_estimate(getattr(each, field)) for each in have]) if have else None


def _mean(guessers: Guessers, values: ArrayLike) -> Mean:
    mean, error = weighted_mean(values, [sum(each.histogram) for each in guessers])
    return Mean(mean=mean, standard_error=error)


def _estimate(value: Any) -> float:
    return float(getattr(value, "estimate", value))


def _redundancy(bound: Mean, bits: int) -> Mean:
    error = bound.standard_error
    return Mean(mean=1 - bound.mean / bits, standard_error=error and error / bits)
