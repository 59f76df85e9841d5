"""What people add, and the joint bound, for a cell or a group, from their trials' costs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from pixelguess.results import sums
from pixelguess.results.fresh import Fresh
from pixelguess.results.result_schema import JointBounds
from pixelguess.results.sums import CellSums
from pixelguess.results.trial_table import TrialTable
from pixelguess.science.bounds.crossed import (
    COST,
    SWING,
    TRIALS,
    Means,
    Pool,
    mean_interval,
    uncertainty,
)
from pixelguess.science.bounds.jackknife import Z
from pixelguess.science.bounds.joint import MISSED, Code, Costs
from pixelguess.science.bounds.shannon import Interval
from pixelguess.studies.contrast import PEOPLE_ADD
from pixelguess.studies.edition import LoadedStudy, StudyCell


@dataclass(frozen=True)
class CellJoint:
    """`sums` are by the fields of `JointBounds`, before the fresh trials' `variance` is added.

    `own` is the weight that people's trials have in the model's cross-entropy.
    """

    sums: Mapping[str, CellSums]
    own: float
    variance: float
    bits: int

    @cached_property
    def trials(self) -> float:
        return float(self.sums[PEOPLE_ADD].rows[:, TRIALS].sum())

    @cached_property
    def bounds(self) -> JointBounds:
        found = {name: each.leading for name, each in self.sums.items()}
        return _bounds(found, Z * self.variance**0.5, self.bits)


# By cell id, for the cells that the model has played.
Joints = Mapping[int, CellJoint]


def cell_joint(
    table: TrialTable,
    costs: Costs,
    codes: Sequence[Code],
    fitted: int,
    fresh: Fresh | None,
    bits: int,
) -> CellJoint:
    """The model's cross-entropy is its mean over people's trials and the fresh ones together.

    The bounds are the lengths of these very codes. But people may know more than codes that are
    `fitted` to few trials can use, so the interval of what they add reaches higher.
    """
    sampling, own, alone, variance = table.sampling(), 1.0, costs.alone, 0.0
    if fresh:
        mean, variance = fresh.at([code.power for code in codes])
        own = (pixels := len(sampling.pixel_sizes)) / (pixels + fresh.trials)
        alone = alone - (1 - own) * (costs.tempered - mean)
    values = {PEOPLE_ADD: costs.saved, "model_alone": alone, "upper_joint": alone - costs.saved}
    missed = {PEOPLE_ADD: MISSED / fitted}
    found = {
        name: sums.of_means(table, sampling, each, _swing(name, own, bits), missed.get(name, 0))
        for name, each in values.items()
    }
    return CellJoint(found, own, (1 - own) ** 2 * variance, bits)


def group_joint(study: LoadedStudy, joints: Joints, cells: Sequence[StudyCell]) -> JointBounds:
    """Of cells of one condition and bit depth. One that is played alone gives its very bounds."""
    played, bits = [cell for cell in cells if cell.id in joints], cells[0].picture.bits
    parts = [joints[cell.id] for cell in played]
    if len(parts) <= 1:
        return parts[0].bounds if parts else JointBounds()
    weights, intervals = np.array([part.trials for part in parts]), {}
    own = np.average([part.own for part in parts], weights=weights)
    for name in JointBounds.model_fields:
        held = {cell.id: joints[cell.id].sums[name] for cell in played}
        kind = partial(Means, swing=_swing(name, own, bits))
        pool = sums.pool(study, held, played, kind=kind)
        intervals[name], found = mean_interval([pool])
        if name != PEOPLE_ADD and not found.scenes_freedom:
            intervals[name] = uncertainty([_centred(pool, joints)]).around(pool.bound)
    variance = (weights / weights.sum()) ** 2 @ [part.variance for part in parts]
    # The spread over scenes already holds the luck of each one's fresh trials.
    return _bounds(intervals, 0 if found.scenes_freedom else Z * variance**0.5, bits)


def _centred(pool: Pool, joints: Joints) -> Pool:
    """Where the interval is for these pictures only, how hard the model finds each is no chance."""
    rows = pool.sums.copy()
    alone = [joints[id].sums["model_alone"].leading.estimate for id in pool.cell.tolist()]
    rows[:, COST] -= rows[:, TRIALS] * alone
    return replace(pool, sums=rows)


def _swing(name: str, own: float, bits: int) -> float:
    """A sample that happens to hold no hard pixel understates the model's cost and its spread."""
    return SWING + (name != PEOPLE_ADD) * own * bits


def _bounds(intervals: Mapping[str, Interval], fresh_margin: float, bits: int) -> JointBounds:
    def bound(interval: Interval) -> Interval:
        margin = np.hypot(interval.margin, fresh_margin)
        return Interval(
            *(interval.estimate + np.array([0, -margin, margin])).clip(0, bits).tolist()
        )

    added = intervals[PEOPLE_ADD]
    return JointBounds(
        people_add=replace(added, low=max(added.low, -bits), high=min(added.high, bits)),
        model_alone=bound(intervals["model_alone"]),
        upper_joint=bound(intervals["upper_joint"]),
    )
