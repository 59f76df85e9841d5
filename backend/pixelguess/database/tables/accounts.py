"""Researchers, and how they prove who they are."""

from sqlalchemy import Double
from sqlmodel import Field, SQLModel

from pixelguess.database.tables.columns import FRESH_IDS, now, own_id, part_of


class Account(SQLModel, table=True):
    __table_args__ = FRESH_IDS
    id: int = own_id()
    name: str = Field(unique=True)
    password_hash: str | None = None
    administrator: bool = False
    active: bool = True


class Credential(SQLModel, table=True):
    """An API token, a browser session or a one-time link. Only its hash is kept."""

    __table_args__ = FRESH_IDS
    id: int = own_id()
    account_id: int = part_of("account")
    kind: str
    digest: str = Field(unique=True)
    label: str = ""
    read_only: bool = False
    created_at: float = now()
    expires_at: float | None = Field(default=None, sa_type=Double)
