"""A study's trial table, which grows a block at a time. No database is involved."""

import math
import time
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from pixelguess.play.enrolment import Kind
from pixelguess.results import predictions
from pixelguess.results.by_level import learned_probabilities, with_answers
from pixelguess.results.cells import cell_result, with_joint
from pixelguess.results.coding import CodedBlock, Coding
from pixelguess.results.fresh import FreshTrials
from pixelguess.results.joint_bounds import CellJoint
from pixelguess.results.played_run import PlayedRun
from pixelguess.results.refutation import PictureBounds, refute
from pixelguess.results.result_schema import CellResult, FittedCodes, Summary
from pixelguess.results.summary import summarise
from pixelguess.results.sums import CellSums, Sums
from pixelguess.results.trial_table import TrialTable
from pixelguess.science.bounds.joint import Trials
from pixelguess.science.predictors import MODEL
from pixelguess.studies.contrast import PEOPLE_ADD
from pixelguess.studies.edition import LoadedStudy, StudyCell

KINDS: tuple[Kind, Kind] = ("person", "simulated")


class _WorkedOut(NamedTuple):
    blocks: list[TrialTable]
    result: CellResult
    sums: CellSums | None
    # For each of the blocks, its trials that count, if the model has played any.
    coded: dict[TrialTable, CodedBlock | None]


@dataclass
class StudyTrials:
    """`runs` holds some or all of the study's, in the order of the participants' ids."""

    study: LoadedStudy
    runs: dict[int, PlayedRun] = field(default_factory=dict)
    fresh: FreshTrials = field(default_factory=FreshTrials)
    _codings: dict[tuple[str, str, int], Coding] = field(default_factory=dict)
    _cells: dict[tuple[str, int], _WorkedOut] = field(default_factory=dict)

    def table(self) -> TrialTable:
        return TrialTable.joined([table for run in self.runs.values() for _, table in run.tables()])

    def play_predictors(self, seconds: float = math.inf) -> tuple[list[dict[str, Any]], bool]:
        """Fill in the stored columns that begun blocks lack, for a limited time.

        Gives the new rows of `BlockColumn`, and whether nothing is left to do.
        """
        deadline, new = time.monotonic() + seconds, list[dict[str, Any]]()
        versions = predictions.versions()
        for id, run in self.runs.items():
            for block in run.blocks_begun():
                held = run.columns.setdefault(block.number, {})
                if len(held) == len(versions):
                    continue
                if new and time.monotonic() > deadline:
                    return new, False
                held |= (found := predictions.work_out(block, versions.keys() - held.keys()))
                key = {"participant_id": id, "block": block.number}
                new += [
                    {**key, "name": name, "version": versions[name], "content": content}
                    for name, content in found.items()
                ]
        return new, True

    def summaries(self, bounds: PictureBounds) -> dict[str, Summary]:
        summaries: dict[str, Summary] = {kind: self.summary(kind) for kind in KINDS}
        for summary in summaries.values():
            refute(summary, self.study, bounds)
        return summaries

    def summary(self, kind: str) -> Summary:
        return self.summary_and_sums(kind, self.study)[0]

    def summary_and_sums(self, kind: str, edition: LoadedStudy) -> tuple[Summary, Sums]:
        """`edition` has the same cells as the table's study, and perhaps later names and tags."""
        blocks: dict[int, list[TrialTable]] = {id: [] for id in self.study.cells}
        for run in self.runs.values():
            if run.kind == kind:
                for cell, table in run.tables():
                    blocks[cell].append(table)
        cells = {id: self._cell(kind, id, blocks[id]) for id in blocks}
        results = {id: cell.result for id, cell in cells.items()}
        sums = {id: cell.sums for id, cell in cells.items() if cell.sums}
        joints, codes = self._joints(kind, cells)
        for id, joint in joints.items():
            results[id] = with_joint(results[id], joint.bounds)
            sums[id] = replace(sums[id], added=joint.sums[PEOPLE_ADD])
        participants = set().union(*(each.participants.tolist() for each in sums.values()))
        answers = {id: self.runs[id].answers for id in participants}
        summary = summarise(edition, results, sums, joints, answers)
        summary.codes = codes
        summary.participants = len(participants)
        summary.spared_participants = sum(self.runs[id].tally.spared for id in participants)
        return summary, sums

    def _cell(self, kind: str, id: int, blocks: list[TrialTable]) -> _WorkedOut:
        """Worked out again only if one of its blocks has changed."""
        known = self._cells.get((kind, id))
        if known is None or known.blocks != blocks:
            found = cell_result(self.study.cells[id], TrialTable.joined(blocks))
            before = known.coded if known else {}
            coded = {it: before[it] if it in before else self._coded(it) for it in blocks}
            known = self._cells[kind, id] = _WorkedOut(blocks, *found, coded)
        return known

    def _joints(
        self, kind: str, cells: dict[int, _WorkedOut]
    ) -> tuple[dict[int, CellJoint], list[FittedCodes]]:
        alike: dict[tuple[str, int], dict[StudyCell, list[CodedBlock]]] = {}
        for id, cell in self.study.cells.items():
            if blocks := list(filter(None, cells[id].coded.values())):
                alike.setdefault((cell.condition.name, cell.picture.bits), {})[cell] = blocks
        joints, codes = dict[int, CellJoint](), []
        for (name, bits), own in alike.items():
            coding = self._codings.setdefault((kind, name, bits), Coding())
            joints |= coding.update(own, self.with_the_model, partial(self.fresh.of, self.study))
            facts = {"condition": name, "bits": bits, "model_version": MODEL.version}
            codes.append(FittedCodes(**facts, folds=coding.codes))
        return joints, codes

    def with_the_model(self, table: TrialTable) -> Trials:
        return with_answers(self.runs, table, learned_probabilities(self.runs, table))

    def can_code(self, block: TrialTable) -> bool:
        """Whether there are trials, and the model has played them."""
        if not block:
            return False
        columns = self.runs[block["participant"][0]].columns.get(block["block"][0], ())
        return predictions.PROBABILITIES in columns

    def _coded(self, block: TrialTable) -> CodedBlock | None:
        return CodedBlock(table) if self.can_code(table := block.counted()) else None
