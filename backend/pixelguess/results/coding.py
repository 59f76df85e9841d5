"""Fitting the joint code to one condition and bit depth, and costing its trials as they arrive."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from pixelguess.results.fresh import FEWEST_PLAYED, Fresh
from pixelguess.results.joint_bounds import CellJoint, cell_joint
from pixelguess.results.trial_table import TrialTable
from pixelguess.science.bounds import joint
from pixelguess.science.bounds.joint import Code, Costs, Trials
from pixelguess.science.entropy import Floats
from pixelguess.studies.edition import StudyCell

# More would save only 0.001 bit. Once these have been played the code stays as it is, so a guess
# changes no cell but its own.
FITTED_TRIALS, FITTED_PARTICIPANTS = 5000, 50
BLOCKS_AT_A_TIME = 200
# Gives trials with the model's probabilities for them.
Reader = Callable[[TrialTable], Trials]
# Gives the model's fresh trials in a cell, if it is at hand to play them.
FreshPlayer = Callable[[StudyCell], Fresh | None]


def no_fresh_trials(cell: StudyCell) -> None:
    return None


class CodedBlock:
    """A block's counted trials, at least one, with their `costs` by the `codes` last used."""

    def __init__(self, table: TrialTable) -> None:
        self.table = table
        self.participant, self.number = table["participant"].item(0), table["block"].item(0)
        self.codes: list[Code] = []
        self.costs: Floats = np.empty(0)


@dataclass
class Coding:
    """Only what has changed since the last `update` is worked out again."""

    codes: list[Code] = field(default_factory=list)
    _fitted_to: list[CodedBlock] = field(default_factory=list)
    _fitted: int = 0
    _cells: dict[int, tuple[object, CellJoint]] = field(default_factory=dict)

    def update(
        self,
        blocks: Mapping[StudyCell, Sequence[CodedBlock]],
        read: Reader,
        fresh: FreshPlayer = no_fresh_trials,
    ) -> dict[int, CellJoint]:
        """Every cell has a block, and they are in the order of the participants' ids."""
        everything = list(chain(*blocks.values()))
        if (first := _first(everything)) != self._fitted_to:
            trials = read(_joined(first))
            self._fitted_to, self._fitted, self.codes = first, len(trials), joint.fit(trials)
        due = [block for block in everything if block.codes is not self.codes]
        for start in range(0, len(due), BLOCKS_AT_A_TIME):
            self._cost(due[start : start + BLOCKS_AT_A_TIME], read)
        return {cell.id: self._cell(cell, own, fresh) for cell, own in blocks.items()}

    def _cost(self, blocks: Sequence[CodedBlock], read: Reader) -> None:
        costs = np.array(joint.costs(self.codes, read(_joined(blocks))))
        ends = np.cumsum([len(block.table) for block in blocks])
        for block, own in zip(blocks, np.split(costs, ends[:-1], axis=1), strict=True):
            block.codes, block.costs = self.codes, own.copy()

    def _cell(
        self, cell: StudyCell, blocks: Sequence[CodedBlock], player: FreshPlayer
    ) -> CellJoint:
        enough = sum(len(block.table) for block in blocks[:FEWEST_PLAYED]) >= FEWEST_PLAYED
        fresh = player(cell) if enough else None
        if self._cells.get(cell.id, [None])[0] != (state := (blocks, self.codes, fresh)):
            costs = Costs(*np.hstack([block.costs for block in blocks]))
            found = cell_joint(
                _joined(blocks), costs, self.codes, self._fitted, fresh, cell.picture.bits
            )
            self._cells[cell.id] = state, found
        return self._cells[cell.id][1]


def _first(blocks: Sequence[CodedBlock]) -> list[CodedBlock]:
    """The earliest blocks of the earliest participants, whenever their guesses arrived."""
    people = sorted({block.participant for block in blocks})
    cohort = {id: place // FITTED_PARTICIPANTS for place, id in enumerate(people)}
    chosen, trials = [], 0
    for block in sorted(blocks, key=lambda b: (cohort[b.participant], b.number, b.participant)):
        chosen.append(block)
        if (trials := trials + len(block.table)) >= FITTED_TRIALS:
            break
    return chosen


def _joined(blocks: Iterable[CodedBlock]) -> TrialTable:
    return TrialTable.joined([block.table for block in blocks])
