"""The exits that the page shows by itself: counting them, and giving an id one of their codes."""

from pydantic import BaseModel, Field
from sqlmodel import Session

from pixelguess.database.engine import upsert
from pixelguess.database.tables import ExitCount, Study
from pixelguess.play import known_ids
from pixelguess.play.standing import TurnedAway
from pixelguess.play.states import WayOut, way_out
from pixelguess.studies import lifecycle
from pixelguess.studies.edition import load
from pixelguess.studies.recruiting import EarlyExit, PageExit


class Leaving(BaseModel, extra="forbid"):
    exit: EarlyExit
    external_id: str = Field(max_length=200, description="The recruiter's id")


def count(session: Session, slug: str, exit: PageExit) -> None:
    first = upsert(session, ExitCount).values(
        study_id=_public(session, slug).id, exit=exit, count=1
    )
    one_more = {"count": ExitCount.count + 1}
    session.exec(first.on_conflict_do_update(index_elements=["study_id", "exit"], set_=one_more))


def leave(session: Session, slug: str, leaving: Leaving) -> WayOut:
    """It takes the lock under which people join, so that an id cannot do both at once."""
    row, id = _public(session, slug), leaving.external_id
    recruiter = load(session, row).protocol.recruiter
    recruiter.check_id(id)
    lifecycle.hold(session, row.id)
    if known_ids.joined(session, row.id, [id]):
        raise TurnedAway("joined")
    reason = known_ids.departed(session, row, [id]).get(id, leaving.exit)
    if reason == known_ids.WITHDREW:
        raise TurnedAway("withdrew")
    known_ids.record_departure(session, row, id, reason)
    return way_out(recruiter, reason, id)


def _public(session: Session, slug: str) -> Study:
    if not (study := lifecycle.find(session, slug)) or study.status == "draft":
        raise lifecycle.no_such_study(slug)
    return study
