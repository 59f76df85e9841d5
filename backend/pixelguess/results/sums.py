"""The few sums, for each participant and cell, from which every group's bound follows.

The worker stores them beside the results, so a contrast can be explored without the trial table.
They know nothing of tags or scenes, which can change without a guess.
"""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np

from pixelguess.results.result_schema import CellResult
from pixelguess.results.trial_table import TrialTable
from pixelguess.science.bounds.assisted import FEWEST_PIXELS
from pixelguess.science.bounds.crossed import (
    COST,
    HISTOGRAM,
    LUCK,
    NOISE,
    PIXELS,
    SHORTFALL,
    TRIALS,
    Pool,
)
from pixelguess.science.bounds.jackknife import Jackknife, Sampling
from pixelguess.science.bounds.joint import FLOOR
from pixelguess.science.bounds.pooling import log_guesses
from pixelguess.science.bounds.shannon import Interval
from pixelguess.science.entropy import Counts, Floats, histogram
from pixelguess.studies.edition import LoadedStudy, StudyCell


@dataclass(frozen=True)
class CellSums:
    """`rows` has the columns of `science.bounds.crossed`, for each of the `participants`.

    `general` says whether the cell's own interval, `leading`, speaks for people in general.
    `added` has the same for what people add, once the model has played the cell.
    """

    participants: Counts
    rows: Floats
    leading: Interval
    machine_finished: int
    general: bool
    added: "CellSums | None" = None


# By cell id, for the cells that have a trial.
Sums = Mapping[int, CellSums]


def of_guesses(
    table: TrialTable, sampling: Sampling, luck: Jackknife, result: CellResult
) -> CellSums:
    """`luck` is in the trials' mean `log_guesses`."""
    logs, noise = log_guesses(table["guess_count"]), len(table) / luck.pixels
    if luck.pixels >= FEWEST_PIXELS and np.ptp(logs):
        left = (sampling.mean(logs) - luck).variance_over_pixels
        noise = min(left * len(table) / logs.var(ddof=1), noise)
    columns = {LUCK: sampling.values(luck), NOISE: np.full(len(table), noise)}
    found, who = _summed(table, sampling, result.leading, columns, 2**result.bits)
    shape = found.rows[:, HISTOGRAM].shape
    found.rows[:, HISTOGRAM] = histogram(who, table["guess_count"] - 1, shape=shape)
    return found


def of_bets(table: TrialTable, sampling: Sampling, result: CellResult) -> CellSums:
    costs = table["bet_cost"].astype(float)
    columns = {COST: costs, NOISE: _noise(sampling, costs, sampling.mean(costs))}
    return _summed(table, sampling, result.leading, columns, 2**result.bits)[0]


def of_means(
    table: TrialTable, sampling: Sampling, values: Floats, swing: float, shortfall: float = 0
) -> CellSums:
    """Of one value for each trial, for `Means` with this `swing`."""
    mean = sampling.mean(values)
    # One pixel has no jackknife, and no cost can be off by more than the floor's 20 bits.
    margin = min(mean.margin(swing / mean.pixels), -np.log2(FLOOR))
    interval = Interval(*(mean.value + np.array([0, -margin, margin + shortfall])).tolist())
    columns = {COST: values, NOISE: _noise(sampling, values, mean)}
    columns[SHORTFALL] = np.full(len(values), shortfall)
    return _summed(table, sampling, interval, columns)[0]


def _noise(sampling: Sampling, values: Floats, mean: Jackknife) -> Floats:
    """A few trials cannot say how much they vary, so their whole values are taken for noise."""
    if mean.pixels >= FEWEST_PIXELS:
        return np.full(len(values), len(values) * mean.variance_over_pixels)
    return np.asarray(values**2 * sampling.pixel_sizes[sampling.pixel])


def _summed(
    table: TrialTable,
    sampling: Sampling,
    leading: Interval | None,
    columns: dict[int, Floats],
    levels: int = 0,
) -> tuple[CellSums, Counts]:
    """With each trial's row. `columns` has values for each trial."""
    participants, who = np.unique(table["participant"], return_inverse=True)
    rows = np.zeros((len(participants), HISTOGRAM.start + levels))
    pixels = 1 / sampling.pixel_sizes[sampling.pixel]
    for column, values in {TRIALS: None, PIXELS: pixels, **columns}.items():
        rows[:, column] = np.bincount(who, values)
    assert leading
    facts = leading, int(np.count_nonzero(table["machine_guesses"])), bool(sampling.freedom)
    return CellSums(participants.astype(np.int64), rows, *facts), who


def pool(
    study: LoadedStudy,
    sums: Sums,
    cells: Sequence[StudyCell],
    weight: float = 1,
    kind: Callable[..., Pool] = Pool,
) -> Pool:
    """Of cells that have trials, and one bit depth."""
    parts = [sums[cell.id] for cell in cells]
    sizes = [len(part.participants) for part in parts]
    return kind(
        participant=np.concatenate([part.participants for part in parts]),
        scene=np.repeat([study.scenes[cell.picture] for cell in cells], sizes),
        cell=np.repeat([cell.id for cell in cells], sizes),
        sums=np.concatenate([part.rows for part in parts]),
        weight=weight,
    )


def among(sums: Sums, participants: Sequence[int]) -> Sums:
    """These people's rows alone. A cell's `leading` and the like remain everyone's."""
    kept = ((id, each, np.isin(each.participants, participants)) for id, each in sums.items())
    return {
        id: replace(each, participants=each.participants[own], rows=each.rows[own])
        for id, each, own in kept
        if own.any()
    }


def of_people_add(sums: Sums) -> Sums:
    return {id: each.added for id, each in sums.items() if each.added}


def packed(sums: Sums) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, **_arrays(sums, ""), **_arrays(of_people_add(sums), "added_"))
    return file.getvalue()


def _arrays(sums: Sums, prefix: str) -> dict[str, Any]:
    parts = sums.values()
    arrays = {
        "cells": [(id, *s.rows.shape, s.machine_finished, s.general) for id, s in sums.items()],
        "leading": [astuple(each.leading) for each in parts],
        "participants": _joined([each.participants for each in parts], np.uint32),
        "floats": _joined([each.rows[:, : HISTOGRAM.start] for each in parts], np.float64),
        "counts": _joined([each.rows[:, HISTOGRAM] for each in parts], np.uint16),
    }
    return {prefix + name: array for name, array in arrays.items()}


def unpacked(content: bytes) -> Sums:
    with np.load(io.BytesIO(content)) as file:
        sums, added = _read(file.get), _read(lambda name: file[f"added_{name}"])
    return {id: replace(each, added=added.get(id)) for id, each in sums.items()}


def _read(array: Callable[[str], Any]) -> Sums:
    cells, leading = array("cells").reshape(-1, 5).astype(int), array("leading").tolist()
    ids, people, width, finished, general = cells.T
    participants = np.split(array("participants").astype(np.int64), people.cumsum())
    floats = np.split(array("floats").reshape(-1, HISTOGRAM.start), people.cumsum())
    counts = np.split(array("counts"), (people * (width - HISTOGRAM.start)).cumsum())
    return {
        id: CellSums(
            participants[at],
            np.hstack([floats[at], counts[at].reshape(people[at], -1)]),
            Interval(*leading[at]),
            int(finished[at]),
            bool(general[at]),
        )
        for at, id in enumerate(ids.tolist())
    }


def _joined(parts: Sequence[Counts | Floats], dtype: type) -> Floats:
    return np.concatenate([[], *(part.ravel() for part in parts)]).astype(dtype)
