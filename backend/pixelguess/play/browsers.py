"""The scenes that a browser has been given before: avoiding them, and noting when that fails.

The browser keeps a mark for each picture of its runs, and sends the marks whenever it may be given
another run. They are never stored here. A mark says nothing of what the picture shows.
"""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, StringConstraints
from sqlmodel import Session, col, update

from pixelguess.database.tables import Participant
from pixelguess.play import assignment
from pixelguess.play.run import Run
from pixelguess.studies.edition import LoadedStudy

MET_AGAIN = "met a scene again"
# So many fit in a participant's request. The page keeps as many.
MOST_MARKS = 200
Seen = Annotated[
    list[Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{12}$")]],
    Field(max_length=MOST_MARKS, description="The tiles' `scenes` from earlier runs; not stored"),
]


def give_runs(
    session: Session, study: LoadedStudy, ready: Sequence[tuple[Participant, Seen]]
) -> list[Run]:
    """For participants of one kind. The caller holds the study's lock."""
    seen = {one.id: _scenes(study, set(marks)) for one, marks in ready if marks}
    runs = assignment.assign(session, study, [one for one, _ in ready], seen)
    for (participant, _), run in zip(ready, runs, strict=True):
        given = (study.scenes[study.cells[cell].picture] for cell, _ in run.plan)
        if participant.id in seen and seen[participant.id].intersection(given):
            _note_meeting_again(session, study, participant)
    return runs


def _scenes(study: LoadedStudy, marks: set[str]) -> set[int]:
    return {scene for picture, scene in study.scenes.items() if picture.mark in marks}


def _note_meeting_again(session: Session, study: LoadedStudy, participant: Participant) -> None:
    """Where a browser is one person's, they may know the answers, so the run does not count.

    That is settled before the first guess, so it cannot bias a bound. A researcher can undo it.
    """
    theirs = update(Participant).where(col(Participant.id) == participant.id)
    session.connection().execute(theirs.values(met_again=True))
    if study.recruiter_of(participant).own_devices and participant.excluded_by_researcher is None:
        exclusion = theirs.values(excluded_by_researcher=True, researcher_reason=MET_AGAIN)
        session.connection().execute(exclusion)
