"""Backups. A backup is a SQLite file, whichever database it came from or goes back into."""

import tempfile
from collections.abc import Iterator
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
    _open_despite_full_disk(engine)
    with snapshot(engine) as session, tempfile.TemporaryDirectory(dir=path.parent) as folder:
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


def restore(engine: Engine, path: Path) -> dict[str, int]:
    """Fill an empty database from a backup, wholly or not at all."""
    with _opened(path.resolve(strict=True)) as source, exclusive(engine) as session:
        version, target = _version_of_backup(source, path), session.connection()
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
    return counts


def _version_of_backup(source: Connection, path: Path) -> str:
    try:
        whole = source.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
        if whole and (version := schema_version(source)):
            return version
    except exc.DatabaseError as error:
        raise Invalid(f"{path} is not a whole pixelguess backup: {error.orig}") from error
    raise Invalid(f"{path} is not a whole pixelguess backup.")
