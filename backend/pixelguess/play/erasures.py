"""Keeping withdrawals in force when an older backup is restored."""

from collections.abc import Callable
from pathlib import Path

from sqlmodel import Session, col, select

from pixelguess.database.backup import reading
from pixelguess.database.tables import Event, Participant
from pixelguess.errors import Invalid
from pixelguess.play.enrolment import erase


def repeated_from(later: Path) -> Callable[[Session], dict[str, int]]:
    """What erases, from a restored database, all who have withdrawn in the backup `later`."""
    with reading(later) as (source, _):
        log = source.execute(select(Event).order_by(col(Event.id))).all()

    def repeat(session: Session) -> dict[str, int]:
        last = session.exec(select(Event).order_by(col(Event.id).desc())).first()
        # Participants' numbers mean nothing in another installation.
        if last and (last.id, last.at) not in {(event.id, event.at) for event in log}:
            raise Invalid(f"{later} is not a later backup of the same installation.")
        erased = 0
        for event in (event for event in log if event.action.startswith("withdrew")):
            back = session.get(Participant, int(event.subject.removeprefix("participant ")))
            if back and back.study_id == event.study_id:
                erase(session, back, event.actor, event.action)
                erased += 1
        return {"withdrawn_again": erased}

    return repeat
