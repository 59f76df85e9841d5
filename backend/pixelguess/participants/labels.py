"""What researchers call an observer. A label can identify someone, so it is never logged."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field
from sqlmodel import Session, col, select

from pixelguess.database.tables import Invitation, Participant, Study
from pixelguess.errors import Conflict
from pixelguess.fields import Line
from pixelguess.studies import lifecycle

LONGEST_LABEL = 40


class Labelled(BaseModel, extra="forbid"):
    label: (
        Annotated[Line, Field(max_length=LONGEST_LABEL), AfterValidator(lambda it: it or None)]
        | None
    ) = Field(
        None, description="Such as initials. It is in tables and exports, and is never published"
    )


def claim(session: Session, study: Study, label: str | None, holder: int = 0) -> None:
    """Take the study's lock, and refuse a label that anyone but the participant `holder` has."""
    if label and re.fullmatch(r"(participant|invitation) \d+", label, re.IGNORECASE):
        raise Conflict.about("label", f"“{label}” is how someone without a label is shown.")
    lifecycle.touch(session, study.id)
    session.connection().execute(lifecycle.UNTOUCH, {"id": study.id})
    joined = (
        select(Participant.label).filter_by(study_id=study.id).where(col(Participant.id) != holder)
    )
    invited = select(Invitation.label).filter_by(study_id=study.id)
    taken = session.scalars(joined.union(invited))
    if label and label.casefold() in {each.casefold() for each in taken if each}:
        raise Conflict.about("label", f"Another observer of this study is labelled “{label}”.")
