"""The log of who exported, decided, changed or deleted what."""

from datetime import datetime

from pydantic import BaseModel, Field, model_validator
from sqlmodel import Session

from pixelguess.database.tables import Account, Event, Participant, Reason


class EventInfo(BaseModel):
    at: datetime
    actor: str
    action: str
    subject: str
    study: str | None = Field(description="The study's slug; for a deleted study, its last one")

    @model_validator(mode="before")
    @classmethod
    def _from_row(cls, event: object) -> object:
        if not isinstance(event, Event):
            return event
        subject = f"{event.subject}: {event.reason.text}" if event.reason else event.subject
        return event.model_dump() | {"subject": subject, "study": event.study and event.study.slug}


def record(
    session: Session, actor: Account, action: str, subject: str, study_id: int | None = None
) -> None:
    record_as(session, actor.name, action, subject, study_id)


def record_as(
    session: Session, actor: str, action: str, subject: str, study_id: int | None = None
) -> Event:
    """For an actor who may have no account: a participant, the worker or the command line."""
    session.add(event := Event(actor=actor, action=action, subject=subject, study_id=study_id))
    return event


def record_decision(
    session: Session, actor: Account, action: str, about: Participant, reason: str | None = None
) -> None:
    """The reason is in the log for only as long as the participant is in the study."""
    event = record_as(session, actor.name, action, f"participant {about.id}", about.study_id)
    if reason:
        event.reason = Reason(participant_id=about.id, text=reason)
