"""Work that researchers give to the worker."""

from typing import Any

from sqlalchemy import (
    JSON,
    Connection,
    Double,
    event,
)
from sqlmodel import Field, SQLModel, col, delete, select

from pixelguess.database.tables.columns import (
    FRESH_IDS,
    now,
    or_false,
    own_id,
    part_of,
)
from pixelguess.database.tables.pictures import Picture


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
    server_fault: bool = or_false()


class Rehearsal(Job, table=True):
    """`players` are the ids of the simulated participants whom the worker plays."""

    __table_args__ = FRESH_IDS
    id: int = own_id()
    study_id: int = part_of("study")
    first_player_id: int = part_of("participant")  # so that it is deleted with them
    players: list[int] = Field(sa_type=JSON)
    effect: dict[str, Any] | None = Field(None, sa_type=JSON)  # if one is planted in them


class LooseFile(Job, table=True):
    """Parts that belong to no original, yet or any more. Every file's id is given out here."""

    __table_args__ = FRESH_IDS
    id: int = own_id()


class Deletion(Job, table=True):
    """The wiping of a deleted study, whose id it has. Its runs were `played_in` it or another."""

    id: int = part_of("study", key=True)
    played_in: int


class Analysis(Job, table=True):
    """Scene statistics and spatial entropy of the originals of one picture, a set or a pair."""

    __table_args__ = FRESH_IDS
    id: int = own_id()
    owner_id: int = part_of("account")
    kind: str
    title: str
    settings: dict[str, Any] = Field(sa_type=JSON)
    created_at: float = now()
    result: str | None = None


class AnalysedPicture(SQLModel, table=True):
    analysis_id: int = part_of("analysis", key=True)
    place: int = Field(primary_key=True)
    picture_id: int = Field(foreign_key="picture.id", index=True)


@event.listens_for(Picture, "before_delete")
def _delete_analyses_of(_: object, connection: Connection, picture: Picture) -> None:
    """They hold small copies of the original. No foreign key can cascade in this direction."""
    its = select(AnalysedPicture.analysis_id).filter_by(picture_id=picture.id)
    connection.execute(delete(Analysis).where(col(Analysis.id).in_(its)))
