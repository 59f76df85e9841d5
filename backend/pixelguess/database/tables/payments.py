"""Bonuses that have been put in a file. What a batch holds never changes."""

from sqlalchemy import Double, UniqueConstraint
from sqlmodel import Field, SQLModel

from pixelguess.database.tables.columns import FRESH_IDS, now, own_id, part_of


class Batch(SQLModel, table=True):
    """One bonus file. An `inferred` one stands for a download in the log of release 0.1.0.

    `people` and `total`, a decimal, are as it was made, and so outlast withdrawals. `recruiter` is
    None for an inferred batch that mixes recruiters.
    """

    __table_args__ = (UniqueConstraint("study_id", "number"), FRESH_IDS)
    id: int = own_id()
    study_id: int = Field(foreign_key="study.id", ondelete="CASCADE")
    number: int
    made_at: float = now()
    made_by: str
    inferred: bool = False
    recruiter: str | None
    people: int
    total: str
    downloaded_at: float | None = Field(None, sa_type=Double)
    downloaded_by: str | None = None


class Payment(SQLModel, table=True):
    """A line of a batch. In an inferred one, `points` is None, for all of a finished run's."""

    participant_id: int = part_of("participant", key=True)
    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE", primary_key=True, index=True)
    points: float | None = Field(sa_type=Double)
    rate: float = Field(sa_type=Double)
