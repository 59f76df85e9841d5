"""Participants, and all that they did."""

from typing import Any

from sqlalchemy import BigInteger, Double, Index, SmallInteger, UniqueConstraint, false
from sqlmodel import Field, SQLModel

from pixelguess.database.tables.columns import (
    FRESH_IDS,
    no_tags,
    now,
    or_empty,
    or_false,
    or_zero,
    own_id,
    part_of,
)


class Participant(SQLModel, table=True):
    """`secret` signs the participant's tokens, and `seed` draws their catch trials.

    `edition` is the study's when they joined. Runs from release 0.1.0 are not `catch_first`.
    In a `shared_browser` someone had joined the study before. Whoever `met_again` was given a
    scene that their browser had been given before. The run may have several sittings.
    """

    __table_args__ = (UniqueConstraint("study_id", "join_digest"), FRESH_IDS)
    id: int = own_id()
    study_id: int = Field(foreign_key="study.id", ondelete="CASCADE")
    kind: str
    secret: bytes
    seed: bytes
    join_digest: str
    catch_first: bool = Field(default=True, sa_column_kwargs={"server_default": false()})
    edition: int = or_zero()
    consent_version: str
    joined_at: float = now()
    seen_at: float = now()
    next_check: str | None = None
    check_attempt: int = 1
    exit: str | None = None
    ended_at: float | None = Field(default=None, sa_type=Double)
    excluded_by_researcher: bool | None = None
    researcher_reason: str | None = None
    shared_browser: bool = or_false()
    met_again: bool = or_false()
    # By the question's name. None is a question that was skipped.
    answers: dict[str, Any] = no_tags()
    sittings_done: int = or_zero()
    label: str | None = None
    assigned_condition: str | None = None


class Invitation(SQLModel, table=True):
    """An observer's own way in. Its `label` moves to their run when they consent."""

    __table_args__ = FRESH_IDS
    id: int = own_id()
    study_id: int = part_of("study")
    key: str = Field(unique=True)
    label: str | None
    condition: str | None
    participant_id: int | None = Field(
        default=None, foreign_key="participant.id", ondelete="CASCADE", index=True
    )


class ExitCount(SQLModel, table=True):
    """How often the page showed one of its own exits."""

    study_id: int = part_of("study", key=True)
    exit: str = Field(primary_key=True)
    count: int = Field(sa_type=BigInteger)


class Recruit(SQLModel, table=True):
    """Recruiter ids, kept apart from the data. `folded_id` is the id without its letter case.

    It is not unique, because release 0.1.0 took ids that differ only in case for two people.
    """

    __table_args__ = (
        UniqueConstraint("study_id", "external_id"),
        Index(None, "study_id", "folded_id"),
    )
    participant_id: int = part_of("participant", key=True)
    study_id: int
    external_id: str
    folded_id: str = or_empty()
    left_out_of_bonus: bool = or_false()


class Departure(SQLModel, table=True):
    """A salted hash of a recruiter id that cannot join: it withdrew, or asked for an exit's code.

    `reason` is "withdrew" or the exit's name.
    """

    study_id: int = part_of("study", key=True)
    digest: str = Field(primary_key=True)
    reason: str


class Block(SQLModel, table=True):
    participant_id: int = part_of("participant", key=True)
    number: int = Field(primary_key=True)
    cell_id: int = part_of("cell")
    seed: bytes


class Guess(SQLModel, table=True):
    """Append-only. The key is the guess's place in its run, so a race has one winner."""

    __table_args__ = {"sqlite_with_rowid": False}
    participant_id: int = part_of("participant", key=True)
    trial: int = Field(primary_key=True)
    attempt: int = Field(primary_key=True, sa_type=SmallInteger)
    level: int = Field(sa_type=SmallInteger)
    stakes: str | None = None
    correct: bool
    ends_trial: bool
    elapsed_ms: int | None = None
    stored_at: float = now()
    scale: int | None = None
    closeup_scale: int | None = None
    pixel_ratio: float | None = Field(default=None, sa_type=Double)
    pixel_mm: float | None = Field(default=None, sa_type=Double)
    viewport_width: int | None = None
    viewport_height: int | None = None
    input: str | None = None
    away_ms: int | None = None
    resumed: bool | None = None
