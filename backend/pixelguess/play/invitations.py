"""Observers whom a researcher has invited. The key in their own link always finds their run."""

from collections.abc import Iterable

from sqlmodel import Session, col, select

from pixelguess.accounts.credentials import digest
from pixelguess.database.tables import Invitation

KEY_BYTES = 16
KEY = f"^[0-9a-f]{{{2 * KEY_BYTES}}}$"


def by_digest(session: Session, study_id: int, keys: Iterable[str | None]) -> dict[str, Invitation]:
    """A key's digest names the run that it began, as any `join_key`'s does."""
    if not (given := [key for key in keys if key]):
        return {}
    found = select(Invitation).filter_by(study_id=study_id).where(col(Invitation.key).in_(given))
    return {digest(each.key): each for each in session.exec(found)}


def passed_on(invitation: Invitation | None) -> dict[str, str | None]:
    """The columns of a new participant that come from it."""
    label, condition = (invitation.label, invitation.condition) if invitation else (None, None)
    return {"label": label, "assigned_condition": condition}
