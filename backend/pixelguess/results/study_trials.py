"""A study's trial table, which grows a block at a time. No database is involved."""

import math
import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pixelguess.play.enrolment import Kind
from pixelguess.results import predictions
from pixelguess.results.cells import cell_result
from pixelguess.results.played_run import PlayedRun
from pixelguess.results.refutation import PictureBounds, refute
from pixelguess.results.result_schema import CellResult, Summary
from pixelguess.results.summary import summarise
from pixelguess.results.sums import CellSums, Sums
from pixelguess.results.trial_table import TrialTable
from pixelguess.studies.edition import LoadedStudy

KINDS: tuple[Kind, Kind] = ("person", "simulated")


class _WorkedOut(NamedTuple):
    blocks: list[TrialTable]
    result: CellResult
    sums: CellSums | None


@dataclass
class StudyTrials:
    """`runs` holds some or all of the study's, in the order of the participants' ids."""

    study: LoadedStudy
    runs: dict[int, PlayedRun] = field(default_factory=dict)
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
        sums = {id: cell.sums for id, cell in cells.items() if cell.sums}
        participants = set().union(*(each.participants.tolist() for each in sums.values()))
        summary = summarise(edition, {id: cell.result for id, cell in cells.items()}, sums)
        summary.participants = len(participants)
        summary.spared_participants = sum(self.runs[id].tally.spared for id in participants)
        return summary, sums

    def _cell(self, kind: str, id: int, blocks: list[TrialTable]) -> _WorkedOut:
        """Worked out again only if one of its blocks has changed."""
        known = self._cells.get((kind, id))
        if known is None or known.blocks != blocks:
            found = cell_result(self.study.cells[id], TrialTable.joined(blocks))
            known = self._cells[kind, id] = _WorkedOut(blocks, *found)
        return known
