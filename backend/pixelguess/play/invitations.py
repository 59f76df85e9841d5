"""Observers whom a researcher has invited. The key in their own link always finds their run."""

import re
from collections.abc import Iterable

from sqlmodel import Session, col, select

from pixelguess.accounts.credentials import digest
from pixelguess.database.tables import Invitation, Participant
from pixelguess.play import assignment
from pixelguess.play.standing import obstacle
from pixelguess.play.visits import Visit
from pixelguess.studies import lifecycle
from pixelguess.studies.edition import load
from pixelguess.studies.recruiting import NO_RECRUITER

KEY_BYTES = 16
KEY = f"^[0-9a-f]{{{2 * KEY_BYTES}}}$"


def by_digest(session: Session, study_id: int, keys: Iterable[str | None]) -> dict[str, Invitation]:
    """A key's digest names the run that it began, as any `join_key`'s does."""
    if not (given := [key for key in keys if key]):
        return {}
    found = select(Invitation).filter_by(study_id=study_id).where(col(Invitation.key).in_(given))
    return {digest(each.key): each for each in session.exec(found)}


def name_of(invitation: Invitation, person: Participant | None) -> str:
    return (person or invitation).label or f"Invitation {invitation.id}"


def was_invited(session: Session, participant: int) -> bool:
    return bool(session.exec(select(Invitation.id).filter_by(participant_id=participant)).first())


def visit(session: Session, slug: str, key: str) -> tuple[Visit, str] | None:
    """Where the holder of a key stands, and their name. None if it is not one of this study's."""
    row = lifecycle.find(session, slug)
    found = by_digest(session, row.id, [key]) if row and re.fullmatch(KEY, key) else {}
    if not row or not found:
        return None
    study, invitation = load(session, row), found[digest(key)]
    joined = session.get(Participant, id) if (id := invitation.participant_id) else None
    standing = (
        "joined"
        if joined
        else obstacle(row.status, assignment.free_places(session, study), None, False)
    )
    return Visit(study, NO_RECRUITER, standing=standing), name_of(invitation, joined)


def passed_on(invitation: Invitation | None) -> dict[str, str | None]:
    """The columns of a new participant that come from it."""
    label, condition = (invitation.label, invitation.condition) if invitation else (None, None)
    return {"label": label, "assigned_condition": condition}
