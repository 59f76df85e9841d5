"""What people add to any model that has given probabilities for their trials."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pixelguess.results.by_level import with_answers
from pixelguess.results.coding import CodedBlock, Coding, FreshPlayer, no_fresh_trials
from pixelguess.results.contrasts import NO_ANSWERS, contrast_of
from pixelguess.results.joint_bounds import CellJoint, group_joint
from pixelguess.results.result_schema import ContrastResult, FittedCodes, JointBounds
from pixelguess.results.study_trials import StudyTrials
from pixelguess.results.trial_table import TrialTable
from pixelguess.science.bounds.joint import Trials, costs
from pixelguess.science.entropy import Floats
from pixelguess.studies.answer_groups import AnswersOf
from pixelguess.studies.contrast import PEOPLE_ADD, Contrast
from pixelguess.studies.edition import LoadedStudy, StudyCell


@dataclass(frozen=True)
class Added:
    """`cells` are by id. Those of several conditions can be put together, to contrast them."""

    bounds: JointBounds
    cells: dict[int, CellJoint]

    def contrast(
        self, study: LoadedStudy, contrast: Contrast, answers: AnswersOf = NO_ANSWERS
    ) -> ContrastResult:
        sums = {id: cell.sums[PEOPLE_ADD] for id, cell in self.cells.items()}
        return contrast_of(
            study, sums, contrast.model_copy(update={"measure": PEOPLE_ADD}), answers
        )


def added(
    trials: StudyTrials,
    table: TrialTable,
    probabilities: Floats,
    fresh: FreshPlayer = no_fresh_trials,
) -> Added:
    """`table` has some counted rows of `trials`, of one condition and bit depth, in their order.

    Without `fresh` trials, `upper_joint` is the mean joint cost of these.
    """
    keys, blocks = _keys(table), dict[StudyCell, list[CodedBlock]]()

    def read(some: TrialTable) -> Trials:
        return with_answers(trials.runs, some, probabilities[np.searchsorted(keys, _keys(some))])

    for block in table.blocks():
        blocks.setdefault(trials.study.cells[block["cell"][0]], []).append(CodedBlock(block))
    cells = Coding().update(blocks, read, fresh)
    return Added(group_joint(trials.study, cells, list(blocks)), cells)


def saved_by_trial(
    trials: StudyTrials, table: TrialTable, codes: Sequence[FittedCodes]
) -> tuple[TrialTable, Floats]:
    """Those of one cell's trials that the learned predictor has played, and what each saved it."""
    if played := [block for block in table.blocks() if trials.can_code(block)]:
        table = TrialTable.joined(played)
        cell = trials.study.cells[table["cell"][0]]
        for each in codes:
            if (each.condition, each.bits) == (cell.condition.name, cell.picture.bits):
                return table, costs(each.folds, trials.with_the_model(table)).saved
    return TrialTable.joined([]), np.empty(0)


def _keys(table: TrialTable) -> Floats:
    return np.asarray(table["participant"].astype(np.int64) << 32 | table["trial"])
