"""Bonus batches, whose lines never change, and what has been done on Prolific."""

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
    """A line of a batch. In an inferred one, `points` is None, for all of a finished run's.

    `payout_id` names the payout that has paid it, or may have.
    """

    participant_id: int = part_of("participant", key=True)
    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE", primary_key=True, index=True)
    points: float | None = Field(sa_type=Double)
    rate: float = Field(sa_type=Double)
    payout_id: int | None = None


class Payout(SQLModel, table=True):
    """One request to Prolific to pay lines of a batch. It is stored before it is sent."""

    __table_args__ = FRESH_IDS
    id: int = own_id()
    batch_id: int = part_of("batch")
    prolific_study: str
    people: int
    bonuses: str
    total: str
    sent_at: float = now()
    sent_by: str
    outcome: str = "unknown"
    settled_by: str | None = None


class ProlificStudy(SQLModel, table=True):
    """A study on Prolific that sends people to this one."""

    study_id: int = part_of("study", key=True)
    prolific_id: str = Field(primary_key=True)
    linked_at: float = now()
    linked_by: str
