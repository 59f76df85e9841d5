"""The kinds of column that tables share."""

import time
from typing import Any

from sqlalchemy import JSON, Double, Integer, false
from sqlmodel import Field, SQLModel

SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}
# Caches are keyed by id, so SQLite must not hand out the id of a deleted row again.
FRESH_IDS = {"sqlite_autoincrement": True}


def own_id() -> Any:
    return Field(default=None, primary_key=True)


def now() -> Any:
    return Field(default_factory=time.time, sa_type=Double)


def or_zero(kind: type[Integer] = Integer) -> Any:
    return Field(default=0, sa_type=kind, sa_column_kwargs={"server_default": "0"})


def or_empty() -> Any:
    return Field(default="", sa_column_kwargs={"server_default": ""})


def or_false() -> Any:
    return Field(default=False, sa_column_kwargs={"server_default": false()})


def no_tags() -> Any:
    return Field(default_factory=dict, sa_type=JSON, sa_column_kwargs={"server_default": "{}"})


def methods_version() -> Any:
    """Names the methods by which a row was derived. The worker redoes a row that has another."""
    return or_empty()


def part_of(table: str, *, key: bool = False) -> Any:
    """A reference to the row that this one is deleted with."""
    return Field(foreign_key=f"{table}.id", ondelete="CASCADE", primary_key=key, index=not key)
