"""Backups. A backup is a SQLite file, whichever database it came from or goes back into."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import (
    JSON,
    URL,
    Connection,
    Engine,
    MetaData,
    Text,
    cast,
    create_engine,
    event,
    exc,
    select,
)
from sqlmodel import Session

from pixelguess.database import bulk
from pixelguess.database.engine import exclusive, snapshot
from pixelguess.database.migrate import schema_version, upgrade
from pixelguess.errors import Conflict, Invalid

ROWS_AT_A_TIME = {"original": 1, "filepart": 20, "picture": 100, "analysis": 10, "result": 10}


@contextmanager
def _opened(path: Path) -> Iterator[Connection]:
    engine = create_engine(URL.create("sqlite", database=str(path)))
    try:
        with engine.begin() as connection:
            yield connection
    finally:
        engine.dispose()


def _tables(connection: Connection) -> MetaData:
    """As they are in this database, which may be from an earlier release."""
    tables = MetaData()
    tables.reflect(connection)
    return tables


def _copy(source: Connection, target: Connection, version: str) -> dict[str, int]:
    upgrade(target, version)
    counts = {}
    for table in _tables(source).sorted_tables:
        if table.name != "alembic_version":
            columns = [cast(c, Text) if isinstance(c.type, JSON) else c for c in table.c]
            streamed = {"yield_per": ROWS_AT_A_TIME.get(table.name, 5000)}
            rows = source.execute(select(*columns), execution_options=streamed)
            counts[table.name] = sum(bulk.insert(target, table, part) for part in rows.partitions())
    bulk.set_id_counters(target, bulk.id_counters(source))
    return counts


def back_up(engine: Engine, path: Path) -> dict[str, int]:
    """Copy one snapshot, without holding up a running study. Gives each table's row count."""
    if path.exists():
        raise Conflict(f"{path} exists already, and a backup never overwrites.")
    if not path.parent.is_dir():
        raise Invalid(f"There is no folder {path.parent} to put the backup in.")
    _open_despite_full_disk(engine)
    # Named after the backup, so that what a killed one leaves behind can be told.
    beside = tempfile.TemporaryDirectory(".partial", f"{path.name}.", path.parent)
    with beside as folder, snapshot(engine) as session:
        source, partial = session.connection(), Path(folder) / "partial"
        if not (version := schema_version(source)):
            raise Invalid("There is no pixelguess database here to back up.")
        partial.touch(mode=0o600)
        with _opened(partial) as target:
            counts = _copy(source, target, version)
        partial.replace(path)
    return counts


def _open_despite_full_disk(engine: Engine) -> None:
    """The first to open a SQLite database makes a small file beside it, unless it works alone."""
    try:
        engine.connect().close()
    except exc.OperationalError as error:
        if getattr(error.orig, "sqlite_errorname", None) != "SQLITE_IOERR_SHMSIZE":
            raise
        alone = "PRAGMA locking_mode=EXCLUSIVE"
        event.listen(engine, "connect", lambda opened, _: opened.execute(alone), insert=True)


@contextmanager
def reading(path: Path) -> Iterator[tuple[Connection, str]]:
    """A whole backup, and the version of its schema."""
    with _opened(path.resolve(strict=True)) as source:
        yield source, _version_of_backup(source, path)


def restore(
    engine: Engine, path: Path, then: Callable[[Session], dict[str, int]] | None = None
) -> dict[str, int]:
    """Fill an empty database from a backup and do `then` to it, wholly or not at all."""
    with reading(path) as (source, version), exclusive(engine) as session:
        target = session.connection()
        tables = _tables(target)
        kept = (table for table in tables.sorted_tables if table.name != "alembic_version")
        if any(target.execute(table.select().limit(1)).first() for table in kept):
            raise Conflict(
                "The database already holds data. Restore into a new PIXELGUESS_DATA_DIR or an "
                "empty Postgres database, before the first `serve`."
            )
        tables.drop_all(target)
        counts = _copy(source, target, version)
        upgrade(target)
        return counts | (then(session) if then else {})


def _version_of_backup(source: Connection, path: Path) -> str:
    try:
        whole = source.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
        if whole and (version := schema_version(source)):
            return version
    except exc.DatabaseError as error:
        raise Invalid(f"{path} is not a whole pixelguess backup: {error.orig}") from error
    raise Invalid(f"{path} is not a whole pixelguess backup.")
