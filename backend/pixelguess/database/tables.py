"""Every table. Times are seconds since the Unix epoch."""

import time
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Connection,
    Double,
    Integer,
    SmallInteger,
    UniqueConstraint,
    event,
    false,
)
from sqlmodel import Field, SQLModel, col, delete, select

SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}
# Caches are keyed by id, so SQLite must not hand out the id of a deleted row again.
_FRESH_IDS = {"sqlite_autoincrement": True}


def _id() -> Any:
    return Field(default=None, primary_key=True)


def _now() -> Any:
    return Field(default_factory=time.time, sa_type=Double)


def _or_zero(kind: type[Integer] = Integer) -> Any:
    return Field(default=0, sa_type=kind, sa_column_kwargs={"server_default": "0"})


def _version() -> Any:
    """Names the methods by which a row was derived. The worker redoes a row that has another."""
    return Field(default="", sa_column_kwargs={"server_default": ""})


def _part_of(table: str, *, key: bool = False) -> Any:
    """A reference to the row that this one is deleted with."""
    return Field(foreign_key=f"{table}.id", ondelete="CASCADE", primary_key=key, index=not key)


class Account(SQLModel, table=True):
    __table_args__ = _FRESH_IDS
    id: int = _id()
    name: str = Field(unique=True)
    password_hash: str | None = None
    administrator: bool = False
    active: bool = True


class Credential(SQLModel, table=True):
    """An API token, a browser session or a one-time link. Only its hash is kept."""

    __table_args__ = _FRESH_IDS
    id: int = _id()
    account_id: int = _part_of("account")
    kind: str
    digest: str = Field(unique=True)
    label: str = ""
    read_only: bool = False
    created_at: float = _now()
    expires_at: float | None = Field(default=None, sa_type=Double)


class Event(SQLModel, table=True):
    """The log of exports, exclusions and deletions. It outlives what it speaks of."""

    __table_args__ = _FRESH_IDS
    id: int = _id()
    at: float = _now()
    actor: str
    action: str
    subject: str
    study_id: int | None = Field(default=None, index=True)


class Picture(SQLModel, table=True):
    """A prepared grid of levels, and its 16-bit greys. Preparing again makes another picture."""

    __table_args__ = _FRESH_IDS
    id: int = _id()
    owner_id: int = Field(foreign_key="account.id", index=True)
    name: str
    source: str = ""
    licence: str = ""
    size: int
    bits: int
    levels: bytes
    greys: bytes
    checksum: str = Field(index=True)
    original_digest: str | None = Field(default=None, foreign_key="original.digest", index=True)
    preparation: dict[str, Any] = Field(sa_type=JSON)
    created_at: float = _now()


class Original(SQLModel, table=True):
    """An upload as it came. It may hold a location, so no route ever sends it."""

    digest: str = Field(primary_key=True)
    content: bytes


class Study(SQLModel, table=True):
    """`edition` counts edits. `revision` counts every change that results must follow.

    `finishers` counts those with a recruiter id, and so gives each a lasting place in a bonus file.
    """

    __table_args__ = _FRESH_IDS
    id: int = _id()
    slug: str = Field(unique=True)
    status: str = "draft"
    edition: int = 1
    revision: int = Field(default=0, sa_type=BigInteger)
    withdrawals: int = 0
    finishers: int = 0
    created_at: float = _now()
    edited_at: float = _now()
    opened_at: float | None = Field(default=None, sa_type=Double)


class Edition(SQLModel, table=True):
    """A study's protocol after each edit, so that every version of its consent text is kept."""

    study_id: int = _part_of("study", key=True)
    number: int = Field(primary_key=True)
    protocol: dict[str, Any] = Field(sa_type=JSON)
    created_at: float = _now()


class Member(SQLModel, table=True):
    study_id: int = _part_of("study", key=True)
    account_id: int = _part_of("account", key=True)
    role: str


class Cell(SQLModel, table=True):
    __table_args__ = _FRESH_IDS
    id: int = _id()
    study_id: int = _part_of("study")
    picture_id: int = Field(foreign_key="picture.id", index=True)
    condition: str


class Participant(SQLModel, table=True):
    """`secret` signs the participant's tokens, and `seed` draws their catch trials.

    `edition` is the study's when they joined. Runs from release 0.1.0 are not `catch_first`.
    """

    __table_args__ = (UniqueConstraint("study_id", "join_digest"), _FRESH_IDS)
    id: int = _id()
    study_id: int = Field(foreign_key="study.id", ondelete="CASCADE")
    kind: str
    secret: bytes
    seed: bytes
    join_digest: str
    catch_first: bool = Field(default=True, sa_column_kwargs={"server_default": false()})
    edition: int = _or_zero()
    consent_version: str
    joined_at: float = _now()
    seen_at: float = _now()
    next_check: str | None = None
    check_attempt: int = 1
    exit: str | None = None
    ended_at: float | None = Field(default=None, sa_type=Double)
    finished_nth: int | None = None
    excluded_by_researcher: bool | None = None
    researcher_reason: str | None = None


class ExitCount(SQLModel, table=True):
    """How often the page showed an exit. Nothing else is kept about those who never consented."""

    study_id: int = _part_of("study", key=True)
    exit: str = Field(primary_key=True)
    count: int = Field(sa_type=BigInteger)


class Recruit(SQLModel, table=True):
    """Recruiter ids, kept apart from the data."""

    __table_args__ = (UniqueConstraint("study_id", "external_id"),)
    participant_id: int = _part_of("participant", key=True)
    study_id: int
    external_id: str


class Withdrawn(SQLModel, table=True):
    """A salted hash of the recruiter id of someone who has seen pictures and withdrawn."""

    study_id: int = _part_of("study", key=True)
    digest: str = Field(primary_key=True)


class Block(SQLModel, table=True):
    participant_id: int = _part_of("participant", key=True)
    number: int = Field(primary_key=True)
    cell_id: int = _part_of("cell")
    seed: bytes


class Guess(SQLModel, table=True):
    """Append-only. The key is the guess's place in its run, so a race has one winner."""

    __table_args__ = {"sqlite_with_rowid": False}
    participant_id: int = _part_of("participant", key=True)
    trial: int = Field(primary_key=True)
    attempt: int = Field(primary_key=True, sa_type=SmallInteger)
    level: int = Field(sa_type=SmallInteger)
    stakes: str | None = None
    correct: bool
    ends_trial: bool
    elapsed_ms: int | None = None
    stored_at: float = _now()
    scale: int | None = None
    pixel_ratio: float | None = Field(default=None, sa_type=Double)
    pixel_mm: float | None = Field(default=None, sa_type=Double)
    viewport_width: int | None = None
    viewport_height: int | None = None
    input: str | None = None
    away_ms: int | None = None
    resumed: bool | None = None


class Job(SQLModel):
    """Work for the worker from `due_at` on. Running or failing moves that on; the end clears it.

    `done` and `total` count the steps of the `stage` that it is at.
    """

    id: int
    status: str = "queued"
    due_at: float | None = Field(default=0, sa_type=Double, index=True)
    attempts: int = 0
    stage: str | None = None
    done: int | None = None
    total: int | None = None
    error: str | None = None
    server_fault: bool = Field(default=False, sa_column_kwargs={"server_default": false()})


class Rehearsal(Job, table=True):
    """`players` are the ids of the simulated participants whom the worker plays."""

    __table_args__ = _FRESH_IDS
    id: int = _id()
    study_id: int = _part_of("study")
    first_player_id: int = _part_of("participant")  # so that it is deleted with them
    players: list[int] = Field(sa_type=JSON)


class Analysis(Job, table=True):
    """Scene statistics and spatial entropy of the originals of one picture, a set or a pair."""

    __table_args__ = _FRESH_IDS
    id: int = _id()
    owner_id: int = _part_of("account")
    kind: str
    title: str
    settings: dict[str, Any] = Field(sa_type=JSON)
    created_at: float = _now()
    result: str | None = None


class AnalysedPicture(SQLModel, table=True):
    analysis_id: int = _part_of("analysis", key=True)
    place: int = Field(primary_key=True)
    picture_id: int = Field(foreign_key="picture.id", index=True)


@event.listens_for(Picture, "before_delete")
def _delete_analyses_of(_: object, connection: Connection, picture: Picture) -> None:
    """They hold small copies of the original. No foreign key can cascade in this direction."""
    its = select(AnalysedPicture.analysis_id).filter_by(picture_id=picture.id)
    connection.execute(delete(Analysis).where(col(Analysis.id).in_(its)))


# The worker derives the tables below from those above, and can always do so again.


class Tally(SQLModel, table=True):
    """A run's guesses, packed, and what the quality rules make of them."""

    participant_id: int = _part_of("participant", key=True)
    solved: int = 0
    levels: bytes = b""
    guess_counts: bytes = b""
    costs: bytes = b""
    points: float = Field(default=0, sa_type=Double)
    moves: int = 0
    unsolved_guesses: int = 0
    hasty_trials: int = 0
    away_trials: int = 0
    resumed_trials: int = 0
    cheating_evidence: float = Field(default=0, sa_type=Double)
    excluded_by_rule: str | None = None
    version: int = _or_zero()
    revision: int = _or_zero(BigInteger)


class BlockColumn(SQLModel, table=True):
    """One costly column of the trial table, such as a predictor's guesses, for one block."""

    participant_id: int = _part_of("participant", key=True)
    block: int = Field(primary_key=True)
    name: str = Field(primary_key=True)
    version: int
    content: bytes


class Result(SQLModel, table=True):
    """A study's results for one kind of participant, as of `revision`."""

    study_id: int = _part_of("study", key=True)
    kind: str = Field(primary_key=True)
    revision: int = Field(sa_type=BigInteger)
    version: str = _version()
    complete: bool
    body: str
    computed_at: float = _now()


class Refresh(Job, table=True):
    """The job of updating a study's results, whose id it has. There is none until one fails."""

    id: int = _part_of("study", key=True)


class Measurement(Job, table=True):
    """The machines' measures of a prepared picture, whose id it has."""

    id: int = _part_of("picture", key=True)
    version: str = _version()
    result: str | None = None
