"""A finisher's entropy and redundancy, beside the class's, the machines' and the paper's.

Every figure is from runs that have ended. None can therefore follow a trial that is on somebody's
screen, and unlike published results they need not be held back.
"""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from pixelguess.database.tables import Participant, Study
from pixelguess.games import descriptions
from pixelguess.play.run import RunBlock
from pixelguess.reports.tables import PUBLISHED, as_in_the_paper
from pixelguess.results.loading import read_new_guesses, stored_trials
from pixelguess.results.predictions import cost_to, guesses_by
from pixelguess.results.stored import stored_sums
from pixelguess.results.trial_table import TrialTable
from pixelguess.science.bounds import shannon
from pixelguess.science.bounds.crossed import COST, HISTOGRAM, TRIALS
from pixelguess.science.bounds.jackknife import Sampling
from pixelguess.science.bounds.shannon import Interval
from pixelguess.science.entropy import Floats
from pixelguess.science.predictors import MODEL, REFERENCE
from pixelguess.studies.edition import LoadedStudy, StudyCell, load

# With fewer, "the class" would be somebody's own score.
FEWEST_OTHERS = 3
FEW_TRIALS = 30
# By cell id, and then by participant: their row of the cell's sums.
Finishers = dict[int, dict[int, Floats]]


class Score(BaseModel):
    entropy: float = Field(description="An upper bound in bits; for bets, their cross-entropy")
    redundancy: float = Field(description="From 0 to 1")

    @classmethod
    def of(cls, entropy: float, bits: int) -> Self:
        """Bad bets can cost more than blind ones, which shows no redundancy at all."""
        return cls(entropy=entropy, redundancy=max(1 - entropy / bits, 0))


class Others(BaseModel):
    score: Score
    participants: int
    same_pictures: bool = Field(description="Otherwise, on any picture of the same condition")


class Comparison(BaseModel):
    """A run's blocks of one condition and bit depth."""

    blocks: list[int]
    bits: int
    trials: int
    few_trials: bool
    own: Score
    own_interval: Interval
    others: Others | None = Field(description="With a `class` debrief, once enough have finished")
    machines: dict[str, Score] = Field(description="On the very same trials")
    paper: dict[str, Score] = Field(description="Its observers, only where the task is theirs")


def comparisons(session: Session, row: Study, participant: int) -> list[Comparison]:
    study = load(session, row)
    if study.protocol.debrief == "score":
        return []
    trials = stored_trials(session, study, Participant.id == participant)
    read_new_guesses(session, trials)
    trials.play_predictors()
    table, alike = trials.table(), dict[tuple[str, int], list[RunBlock]]()
    for block in trials.runs[participant].run.blocks:
        alike.setdefault((block.cell.condition.name, block.cell.picture.bits), []).append(block)
    others = _finishers(session, row, participant) if study.protocol.debrief == "class" else {}
    scored = table.where(table["target"] >= 0)
    return [_comparison(study, blocks, scored, others) for blocks in alike.values()]


def _comparison(
    study: LoadedStudy, blocks: Sequence[RunBlock], scored: TrialTable, others: Finishers
) -> Comparison:
    cell, numbers = blocks[0].cell, [block.number for block in blocks]
    table, bits = scored.where(np.isin(scored["block"], numbers)), cell.picture.bits
    own, machines = _bounds(cell, table)
    papers = descriptions.is_the_papers(cell.condition) and as_in_the_paper(cell.condition, bits)
    return Comparison(
        blocks=numbers,
        bits=bits,
        trials=len(table),
        few_trials=len(table) < FEW_TRIALS,
        own=Score.of(own.estimate, bits),
        own_interval=own,
        others=next(_others(study, [block.cell for block in blocks], others), None),
        machines={name: Score.of(bound.estimate, bits) for name, bound in machines.items()},
        paper={who: Score.of(mean, bits) for who, mean in PUBLISHED["upper"].items() if papers},
    )


def _bounds(cell: StudyCell, table: TrialTable) -> tuple[Interval, dict[str, Interval]]:
    """Bets are set beside the machine that can bet, and guesses beside the machines' guesses."""
    bits = cell.picture.bits

    def of_bets(column: str) -> Interval:
        return shannon.cross_entropy(table[column], Sampling(table["participant"]), bits)

    def of_guesses(column: str) -> Interval:
        return shannon.bounds(np.bincount(table[column] - 1), bits).upper

    if cell.move.gives_probabilities:
        return of_bets("bet_cost"), {MODEL.name: of_bets(cost_to(MODEL.name))}
    machines = {name: of_guesses(guesses_by(name)) for name in (REFERENCE.name, MODEL.name)}
    return of_guesses("guess_count"), machines


def _finishers(session: Session, row: Study, besides: int) -> Finishers:
    """The stored sums hold nobody who is excluded."""
    ended = select(Participant.id).filter_by(study_id=row.id, kind="person", exit="finished")
    ids = set(session.exec(ended.where(col(Participant.id) != besides)))
    sums = stored_sums(session, row, simulated=False)[0]
    return {
        cell: {id: own for id, own in zip(it.participants, it.rows, strict=True) if id in ids}
        for cell, it in sums.items()
    }


def _others(study: LoadedStudy, cells: list[StudyCell], finishers: Finishers) -> Iterator[Others]:
    """The fairest comparison first. Pictures differ more than people, so each has equal weight."""
    first, bits = cells[0], cells[0].picture.bits
    same = [list(finishers.get(cell.id, {}).items()) for cell in cells]
    balanced = [block for turn in zip(*same, strict=False) for block in turn]
    any_picture = [
        block
        for cell in study.cells.values()
        if cell.condition is first.condition and cell.picture.bits == bits
        for block in finishers.get(cell.id, {}).items()
    ]
    for blocks in (balanced, any_picture):
        if (people := len(dict(blocks))) >= FEWEST_OTHERS:
            total = np.sum([sums for _, sums in blocks], axis=0)
            if first.move.gives_probabilities:
                entropy = total[COST] / total[TRIALS]
            else:
                entropy = shannon.bounds(total[HISTOGRAM].astype(int), bits).upper.estimate
            score = Score.of(entropy, bits)
            yield Others(score=score, participants=people, same_pictures=blocks is balanced)
