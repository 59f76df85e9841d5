"""What the worker derives from the other tables, and can always derive again."""

from sqlalchemy import BigInteger, Double
from sqlmodel import Field, SQLModel

from pixelguess.database.tables.columns import methods_version, now, or_zero, part_of
from pixelguess.database.tables.jobs import Job


class Tally(SQLModel, table=True):
    """A run's guesses, packed, and what the quality rules make of them."""

    participant_id: int = part_of("participant", key=True)
    solved: int = 0
    levels: bytes = b""
    guess_counts: bytes = b""
    costs: bytes = b""
    stakes: bytes | None = None
    points: float = Field(default=0, sa_type=Double)
    moves: int = 0
    unsolved_guesses: int = 0
    hasty_trials: int = 0
    away_trials: int = 0
    resumed_trials: int = 0
    cheating_evidence: float = Field(default=0, sa_type=Double)
    excluded_by_rule: str | None = None
    version: int = or_zero()
    revision: int = or_zero(BigInteger)


class BlockColumn(SQLModel, table=True):
    """One costly column of the trial table, such as a predictor's guesses, for one block."""

    participant_id: int = part_of("participant", key=True)
    block: int = Field(primary_key=True)
    name: str = Field(primary_key=True)
    version: int
    content: bytes


class FreshPlay(SQLModel, table=True):
    """What the model's own blocks of a cell cost it. `version` names all that they rest on."""

    cell_id: int = part_of("cell", key=True)
    version: str
    content: bytes


class Result(SQLModel, table=True):
    """A study's results for one kind of participant, as of `revision`.

    `body` is JSON under zlib. For 2,000 cells it is 6 MB plain, and is written every second.
    """

    study_id: int = part_of("study", key=True)
    kind: str = Field(primary_key=True)
    revision: int = Field(sa_type=BigInteger)
    version: str = methods_version()
    complete: bool
    body: bytes | None
    sums: bytes | None = None
    computed_at: float = now()


class Refresh(Job, table=True):
    """The job of updating a study's results, whose id it has. There is none until one fails."""

    id: int = part_of("study", key=True)


class Measurement(Job, table=True):
    """The machines' measures of a prepared picture, whose id it has."""

    id: int = part_of("picture", key=True)
    version: str = methods_version()
    result: str | None = None
