"""Reading the trial table from the database. Derived rows of another version are passed over."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from sqlmodel import Session, col, select

from pixelguess.database.engine import table_of
from pixelguess.database.tables import Block, BlockColumn, Cell, FreshPlay, Participant, Tally
from pixelguess.play import tallies
from pixelguess.play.run import load_runs
from pixelguess.play.tallies import RunTally
from pixelguess.results import predictions, verdicts
from pixelguess.results.played_run import PlayedRun
from pixelguess.results.study_trials import StudyTrials
from pixelguess.studies.answer_groups import AnswersOf
from pixelguess.studies.contrast import Contrast
from pixelguess.studies.edition import LoadedStudy

RUNS_AT_A_TIME = 200
_TALLY_COLUMNS = [table_of(Tally).c[field.name] for field in fields(RunTally)]


def tallied_trials(session: Session, study: LoadedStudy, *where: Any) -> StudyTrials:
    """The same as `stored_trials`, with the predictors' columns left blank."""
    runs, ours = load_runs(session, study, *where), col(Participant.study_id) == study.id
    tallied = (col(Tally.participant_id) == Participant.id) & (Tally.version == tallies.VERSION)
    people = select(Participant.id, Participant.kind, col(Participant.excluded_by_researcher))
    query = people.add_columns(*_TALLY_COLUMNS).outerjoin(Tally, tallied).where(ours, *where)
    played = {
        id: PlayedRun(runs[id], kind, RunTally(*tally) if tally[0] else RunTally(id), decision)
        for id, kind, decision, *tally in session.connection().execute(query)
        if id in runs
    }
    trials = StudyTrials(study, dict(sorted(played.items())))
    _read_answers(session, trials, *where)
    return trials


def answers_to(
    session: Session, study: LoadedStudy, contrasts: Iterable[Contrast], *where: Any
) -> AnswersOf:
    """Everyone's, if any of the contrasts is by a question."""
    if not any(study.protocol.question(contrast.by) for contrast in contrasts):
        return {}
    given = select(Participant.id, Participant.answers).filter_by(study_id=study.id)
    return dict(session.exec(given.where(*where)).all())


def _read_answers(session: Session, trials: StudyTrials, *where: Any) -> None:
    answers = answers_to(session, trials.study, trials.study.protocol.contrasts, *where)
    for id in answers.keys() & trials.runs.keys():
        trials.runs[id].answers = answers[id]


def stored_trials(session: Session, study: LoadedStudy, *where: Any) -> StudyTrials:
    """Of the participants who match `where`, as the worker last left them."""
    trials, ours = tallied_trials(session, study, *where), col(Participant.study_id) == study.id
    played, versions = trials.runs, predictions.versions()
    columns = table_of(BlockColumn).select().join(Participant).where(ours, *where)
    for id, block, name, version, content in session.connection().execute(columns):
        if id in played and versions.get(name) == version:
            played[id].columns.setdefault(block, {})[name] = content
    return trials


def current_trials(session: Session, study: LoadedStudy, *where: Any) -> StudyTrials:
    """The same as the worker will leave them, even while it is behind."""

    def caught_up(*where: Any) -> StudyTrials:
        trials = stored_trials(session, study, *where)
        read_new_guesses(session, trials)
        trials.play_predictors()
        return trials

    def witnesses(kind: str, cells: frozenset[int]) -> StudyTrials:
        given = select(Participant.id).join(Block).where(col(Block.cell_id).in_(cells))
        first = given.where(Participant.kind == kind).distinct().order_by(col(Participant.id))
        return caught_up(
            col(Participant.id).in_(session.exec(first.limit(verdicts.WITNESSES)).all())
        )

    verdicts.judge(trials := caught_up(*where), witnesses if where else None)
    read_fresh(session, trials)
    return trials


def read_fresh(session: Session, trials: StudyTrials) -> None:
    rows = session.exec(select(FreshPlay).join(Cell).where(Cell.study_id == trials.study.id))
    trials.fresh.stored = {row.cell_id: (row.version, row.content) for row in rows}


def read_participants(session: Session, trials: StudyTrials) -> None:
    """Add the runs that have begun, drop the withdrawn, and take researchers' decisions."""
    begun = select(Participant.id, col(Participant.excluded_by_researcher)).join(Block)
    begun = begun.where(Participant.study_id == trials.study.id, Block.number == 1)
    decisions = dict(session.exec(begun.order_by(col(Participant.id))).all())
    new = sorted(decisions.keys() - trials.runs.keys())
    for start in range(0, len(new), RUNS_AT_A_TIME):
        these = col(Participant.id).in_(new[start : start + RUNS_AT_A_TIME])
        trials.runs |= stored_trials(session, trials.study, these).runs
    trials.runs = {id: trials.runs[id] for id in decisions if id in trials.runs}
    for id, played in trials.runs.items():
        played.decision = decisions[id]
    _read_answers(session, trials)


def read_new_guesses(session: Session, trials: StudyTrials) -> list[RunTally]:
    """Bring the tallies up to the moment, and give those that changed."""
    unfinished = [p.tally for p in trials.runs.values() if p.tally.solved < p.run.length]
    changed = []
    for start in range(0, len(unfinished), RUNS_AT_A_TIME):
        for id, guesses in tallies.untallied(session, unfinished[start : start + RUNS_AT_A_TIME]):
            played = trials.runs[id]
            before, played.tally = played.tally, tallies.extend(played.tally, played.run, guesses)
            if played.tally != before:
                changed.append(played.tally)
    return changed
