"""Keeping withdrawals in force when an older backup is restored."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import Row, inspect
from sqlmodel import Session, col, select

from pixelguess.database.backup import reading
from pixelguess.database.tables import Departure, Event, Participant, Study
from pixelguess.errors import Invalid
from pixelguess.play.enrolment import erase
from pixelguess.play.known_ids import WITHDREW


def repeated_from(later: Path) -> Callable[[Session], dict[str, int]]:
    """What erases, from a restored database, all who have withdrawn in the backup `later`."""
    with reading(later) as (source, _):
        log = source.execute(select(Event).order_by(col(Event.id))).all()
        withdrawals = source.execute(select(Study.id, Study.withdrawals)).all()
        has_them = inspect(source).has_table("departure")  # release 0.1.0 had not
        barred = (
            source.execute(select(Departure).filter_by(reason=WITHDREW)).all() if has_them else []
        )

    def repeat(session: Session) -> dict[str, int]:
        _check_continued(session, later, log)
        erased = 0
        for event in (event for event in log if event.action.startswith("withdrew")):
            back = session.get(Participant, int(event.subject.removeprefix("participant ")))
            if back and back.study_id == event.study_id:
                erase(session, back, event.actor, event.action)
                erased += 1
        # Those who also joined after the restored backup have no run in it, but stay out too.
        for row in (row for row in barred if session.get(Study, row.study_id)):
            session.merge(Departure(**row._mapping))
        for id, count in withdrawals:
            if study := session.get(Study, id):
                study.withdrawals = max(study.withdrawals, count)
        return {"withdrawn_again": erased}

    return repeat


def _check_continued(session: Session, later: Path, log: Sequence[Row[Any]]) -> None:
    """Participants' numbers mean other people in another installation, or after another restore."""
    ours = session.exec(select(Event.id, Event.at).order_by(col(Event.id))).all()
    theirs = {(event.id, event.at) for event in log}
    if ours and ours[0] not in theirs:
        raise Invalid(f"{later} is not a later backup of the same installation.")
    if ours and ours[-1] not in theirs:
        raise Invalid(
            f"{later} does not carry on from the backup to be restored: it is older, or was made "
            "after going back to an earlier one. Give the last backup from before you went back."
        )
