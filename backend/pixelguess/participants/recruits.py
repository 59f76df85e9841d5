"""Everyone who came with a recruiter id, with their points at this moment."""

from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from pixelguess.database.tables import Participant, Recruit, Tally
from pixelguess.participants.listing import Stage, stage
from pixelguess.play import tallies
from pixelguess.play.run import load_runs
from pixelguess.play.tallies import RunTally
from pixelguess.studies.edition import LoadedStudy
from pixelguess.studies.recruiting import RecruiterKind


@dataclass(frozen=True)
class Recruited:
    participant: Participant
    recruit: Recruit
    recruiter: RecruiterKind
    stage: Stage
    solved_trials: int
    points: float


def recruited(session: Session, study: LoadedStudy, *where: Any) -> list[Recruited]:
    """In the order of joining. `where` holds conditions on `Participant`."""
    where = (Participant.study_id == study.id, *where)
    query = select(Participant, Recruit, stage(study)).join(Recruit).where(*where)
    rows = session.exec(query.order_by(col(Participant.id))).all()
    scores = _scores(session, study, [person.id for person, _, _ in rows], where)
    return [
        Recruited(
            person,
            recruit,
            study.recruiter_of(person).kind,
            reached,
            scores[person.id].solved,
            scores[person.id].points,
        )
        for person, recruit, reached in rows
    ]


def _scores(
    session: Session, study: LoadedStudy, ids: list[int], where: tuple[Any, ...]
) -> dict[int, RunTally]:
    """The worker's count of trials and points, plus any that it has yet to see."""
    stored = select(Tally.participant_id, Tally.solved, Tally.points).join(Participant)
    rows = session.exec(stored.where(Tally.version == tallies.VERSION, *where))
    known = {id: RunTally(id, solved, points=points) for id, solved, points in rows}
    scores = {id: known.get(id) or RunTally(id) for id in ids}
    later = dict(tallies.untallied(session, scores.values()))
    for id, run in (load_runs(session, study, *where) if later else {}).items():
        if id in later:
            scores[id] = tallies.extend(scores[id], run, later[id])
    return scores
