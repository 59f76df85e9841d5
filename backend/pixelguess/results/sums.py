"""The few sums, for each participant and cell, from which every group's bound follows.

The worker stores them beside the results, so a contrast can be explored without the trial table.
They know nothing of tags or scenes, which can change without a guess.
"""

import io
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from pixelguess.results.result_schema import CellResult
from pixelguess.results.trial_table import TrialTable
from pixelguess.science.bounds.assisted import FEWEST_PIXELS
from pixelguess.science.bounds.crossed import COST, HISTOGRAM, LUCK, NOISE, PIXELS, TRIALS, Pool
from pixelguess.science.bounds.jackknife import Jackknife, Sampling
from pixelguess.science.bounds.pooling import log_guesses
from pixelguess.science.bounds.shannon import Interval
from pixelguess.science.entropy import Counts, Floats, histogram
from pixelguess.studies.edition import LoadedStudy, StudyCell


@dataclass(frozen=True)
class CellSums:
    """`rows` has the columns of `science.bounds.crossed`, for each of the `participants`.

    `general` says whether the cell's own interval, `leading`, speaks for people in general.
    """

    participants: Counts
    rows: Floats
    leading: Interval
    machine_finished: int
    general: bool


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
    found, who = _summed(table, sampling, result, columns)
    shape = found.rows[:, HISTOGRAM].shape
    found.rows[:, HISTOGRAM] = histogram(who, table["guess_count"] - 1, shape=shape)
    return found


def of_bets(table: TrialTable, sampling: Sampling, result: CellResult) -> CellSums:
    """A few bets cannot say how much they vary, so their whole costs are taken for noise."""
    costs = table["bet_cost"].astype(float)
    noise = costs**2 * sampling.pixel_sizes[sampling.pixel]
    if len(sampling.pixel_sizes) >= FEWEST_PIXELS:
        noise[:] = len(table) * sampling.mean(costs).variance_over_pixels
    return _summed(table, sampling, result, {COST: costs, NOISE: noise})[0]


def _summed(
    table: TrialTable, sampling: Sampling, result: CellResult, columns: dict[int, Floats]
) -> tuple[CellSums, Counts]:
    """With each trial's row. `columns` has values for each trial."""
    participants, who = np.unique(table["participant"], return_inverse=True)
    rows = np.zeros((len(participants), HISTOGRAM.start + 2**result.bits))
    pixels = 1 / sampling.pixel_sizes[sampling.pixel]
    for column, values in {TRIALS: None, PIXELS: pixels, **columns}.items():
        rows[:, column] = np.bincount(who, values)
    assert result.leading
    facts = result.leading, result.machine_finished_trials, bool(sampling.freedom)
    return CellSums(participants.astype(np.int64), rows, *facts), who


def pool(study: LoadedStudy, sums: Sums, cells: Sequence[StudyCell], weight: float = 1) -> Pool:
    """Of cells that have trials, and one bit depth."""
    parts = [sums[cell.id] for cell in cells]
    sizes = [len(part.participants) for part in parts]
    return Pool(
        participant=np.concatenate([part.participants for part in parts]),
        scene=np.repeat([study.scenes[cell.picture] for cell in cells], sizes),
        cell=np.repeat([cell.id for cell in cells], sizes),
        sums=np.concatenate([part.rows for part in parts]),
        weight=weight,
    )


def packed(sums: Sums) -> bytes:
    parts, file = sums.values(), io.BytesIO()
    np.savez_compressed(
        file,
        cells=[(id, *s.rows.shape, s.machine_finished, s.general) for id, s in sums.items()],
        leading=[astuple(each.leading) for each in parts],
        participants=_joined([each.participants for each in parts], np.uint32),
        floats=_joined([each.rows[:, : HISTOGRAM.start] for each in parts], np.float64),
        counts=_joined([each.rows[:, HISTOGRAM] for each in parts], np.uint16),
    )
    return file.getvalue()


def unpacked(content: bytes) -> Sums:
    with np.load(io.BytesIO(content)) as file:
        cells, leading = file["cells"].reshape(-1, 5).astype(int), file["leading"].tolist()
        ids, people, width, finished, general = cells.T
        participants = np.split(file["participants"].astype(np.int64), people.cumsum())
        floats = np.split(file["floats"].reshape(-1, HISTOGRAM.start), people.cumsum())
        counts = np.split(file["counts"], (people * (width - HISTOGRAM.start)).cumsum())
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
