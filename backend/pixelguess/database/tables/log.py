"""The log of who did what. It outlives what it speaks of."""

from sqlalchemy import Connection, event
from sqlmodel import Field, Relationship, SQLModel, insert, update

from pixelguess.database.tables.columns import FRESH_IDS, now, own_id, part_of
from pixelguess.database.tables.studies import Study


class Reason(SQLModel, table=True):
    """What a researcher wrote about a participant. Unlike its event, it is deleted with them."""

    event_id: int = part_of("event", key=True)
    participant_id: int = part_of("participant")
    text: str


class StudyName(SQLModel, table=True):
    """A study's latest slug, which stays when the study is deleted."""

    id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    slug: str


class Event(SQLModel, table=True):
    __table_args__ = FRESH_IDS
    id: int = own_id()
    at: float = now()
    actor: str
    action: str
    subject: str
    study_id: int | None = Field(default=None, index=True)
    reason: Reason | None = Relationship(sa_relationship_kwargs={"lazy": "selectin"})
    study: StudyName | None = Relationship(
        sa_relationship_kwargs={
            "primaryjoin": "foreign(Event.study_id) == StudyName.id",
            "viewonly": True,
        }
    )


@event.listens_for(Study, "after_insert")
def _name(_: object, connection: Connection, study: Study) -> None:
    connection.execute(insert(StudyName).values(id=study.id, slug=study.slug))


@event.listens_for(Study, "after_update")
def _rename(_: object, connection: Connection, study: Study) -> None:
    connection.execute(update(StudyName).filter_by(id=study.id).values(slug=study.slug))
