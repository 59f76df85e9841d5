"""Holding runs to the study's two exclusion rules, by their rows of the trial table."""

import threading
from collections.abc import Callable
from functools import cache
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from pixelguess.games import Board
from pixelguess.participants.exclusion import FAILED_CATCH_TRIALS, TOO_GOOD
from pixelguess.play.tallies import RunTally
from pixelguess.results.played_run import PlayedRun
from pixelguess.results.predictions import cost_to
from pixelguess.results.study_trials import StudyTrials
from pixelguess.results.trial_table import TrialTable
from pixelguess.science.players import attention, cheating
from pixelguess.science.players.echoes import surprises_echoed
from pixelguess.science.predictors import MODEL
from pixelguess.studies.edition import StudyCell

# So many of the first to be given a cell, or a condition, show what anyone can see there.
WITNESSES = 40
_COST = cost_to(MODEL.name)
# From a kind of participant and some cells, to a table that holds at least their witnesses.
WitnessFinder = Callable[[str, frozenset[int]], StudyTrials]


def judge(trials: StudyTrials, find: WitnessFinder | None = None) -> list[RunTally]:
    """Set each run's verdict, and give the tallies that this changed.

    `find` is for a table that holds only some of the study's runs.
    """

    @cache
    def seen(kind: str, cells: frozenset[int]) -> float:
        return _surprises_seen(find(kind, cells) if find else trials, kind, cells)

    def allowed(kind: str, cell: StudyCell) -> float:
        alike = frozenset(
            c.id for c in trials.study.cells.values() if c.condition is cell.condition
        )
        share = max(_echoed(cell.board), seen(kind, frozenset([cell.id])), seen(kind, alike))
        return max(cell.board.insight, cheating.insight_allowed(share))

    changed = []
    for played in trials.runs.values():
        tally = played.tally
        before = tally.cheating_evidence, tally.excluded_by_rule
        _set_verdict(played, allowed)
        if before != (tally.cheating_evidence, tally.excluded_by_rule):
            changed.append(tally)
    return changed


def _set_verdict(played: PlayedRun, allowed: Callable[[str, StudyCell], float]) -> None:
    tally, stage = played.tally, (played.tally.solved, sum(map(len, played.columns.values())))
    if played.judged_at != stage:
        played.judged_at = stage
        tally.excluded_by_rule = FAILED_CATCH_TRIALS if _is_careless(played) else None
        if played.run.study.protocol.exclude_cheats:
            tally.cheating_evidence = _evidence(played, lambda cell: cell.board.insight)
    # What others can see is costly to find, and can only speak for a player, so it comes last.
    if (
        tally.excluded_by_rule != FAILED_CATCH_TRIALS
        and tally.cheating_evidence > cheating.THRESHOLD
    ):
        evidence = _evidence(played, lambda cell: allowed(played.kind, cell))
        tally.excluded_by_rule = TOO_GOOD if evidence > cheating.THRESHOLD else None


def _is_careless(played: PlayedRun) -> bool:
    counts = played.tally.guess_counts
    met = [counts[number - 1] for number in played.run.catch_numbers if number <= len(counts)]
    return attention.fails_catch_trials(met)


def _telling(tables: list[TrialTable]) -> TrialTable:
    """The scored trials that the participant solved, once the model has played them."""
    table = TrialTable.joined(tables)
    return table.where(table["solved"] & ~np.isnan(table[_COST]))


def _evidence(played: PlayedRun, insight: Callable[[StudyCell], float]) -> float:
    table = _telling([table for _, table in played.tables()])
    by_block = np.array([insight(block.cell) for block in played.blocks_begun()])
    allowed = by_block[table["block"] - 1]
    return cheating.evidence(table["guess_count"], table[_COST], allowed, played.run.length)


def _surprises_seen(trials: StudyTrials, kind: str, cells: frozenset[int]) -> float:
    given = (
        played
        for played in trials.runs.values()
        if played.kind == kind and any(cell in cells for cell, _ in played.run.plan)
    )
    heard = (p for p in islice(given, WITNESSES) if not p.decision and not _is_careless(p))
    table = _telling([table for p in heard for cell, table in p.tables() if cell in cells])
    return cheating.surprises_seen(table["participant"], table["guess_count"], table[_COST])


@cached(WeakKeyDictionary(), lambda board: board, threading.Lock())
def _echoed(board: Board) -> float:
    """A window hides the rest of the picture, so nothing can be read off from there."""
    return 0 if board.viewing.window else surprises_echoed(board.levels, board.bits, board.region)
