"""Studies, their editions, members and cells."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Double,
    false,
)
from sqlmodel import Field, SQLModel

from pixelguess.database.tables.columns import (
    FRESH_IDS,
    no_tags,
    now,
    own_id,
    part_of,
)


class Study(SQLModel, table=True):
    """`edition` counts edits. `revision` counts every change that results must follow.

    `withholds_names` marks results that were published before that made pictures' names public.
    """

    __table_args__ = FRESH_IDS
    id: int = own_id()
    slug: str = Field(unique=True)
    status: str = "draft"
    edition: int = 1
    revision: int = Field(default=0, sa_type=BigInteger)
    withdrawals: int = 0
    withholds_names: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    created_at: float = now()
    edited_at: float = now()
    opened_at: float | None = Field(default=None, sa_type=Double)


class Edition(SQLModel, table=True):
    """A study's protocol after each edit, so that every version of its consent text is kept."""

    study_id: int = part_of("study", key=True)
    number: int = Field(primary_key=True)
    protocol: dict[str, Any] = Field(sa_type=JSON)
    created_at: float = now()


class Member(SQLModel, table=True):
    study_id: int = part_of("study", key=True)
    account_id: int = part_of("account", key=True)
    role: str


class Cell(SQLModel, table=True):
    __table_args__ = FRESH_IDS
    id: int = own_id()
    study_id: int = part_of("study")
    picture_id: int = Field(foreign_key="picture.id", index=True)
    condition: str


class FrozenPicture(SQLModel, table=True):
    """A picture's tags and region as they were when the study opened."""

    study_id: int = part_of("study", key=True)
    picture_id: int = Field(primary_key=True)
    tags: dict[str, str] = no_tags()
    region: bytes | None = None
