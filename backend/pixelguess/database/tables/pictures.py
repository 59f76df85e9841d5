"""Uploads, and the pictures prepared from them."""

from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from pixelguess.database.tables.columns import (
    FRESH_IDS,
    no_tags,
    now,
    or_zero,
    own_id,
)


class Picture(SQLModel, table=True):
    """A prepared grid of levels, and its 16-bit greys. Preparing again makes another picture."""

    __table_args__ = FRESH_IDS
    id: int = own_id()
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
    tags: dict[str, str] = no_tags()
    region: bytes | None = None
    created_at: float = now()


class Original(SQLModel, table=True):
    """An upload as it came. It may hold a location, so no route ever sends it."""

    digest: str = Field(primary_key=True)
    file_id: int = or_zero()


class FilePart(SQLModel, table=True):
    """A piece of an `Original`, or of a `LooseFile`."""

    file_id: int = Field(primary_key=True)
    number: int = Field(primary_key=True)
    content: bytes
