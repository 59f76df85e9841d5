"""Connections, and the few things that SQLite and Postgres spell differently."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from sqlalchemy import URL, Engine, Table, TextClause, create_engine, event, make_url, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlmodel import Session, SQLModel

from pixelguess.database import postgres, sqlite_lock
from pixelguess.settings import Settings

POOL_SIZE = 16
_PRAGMAS = (
    "journal_mode=WAL",
    "foreign_keys=ON",
    # A commit is on the disk itself. On macOS, a plain fsync leaves it in the drive's cache.
    "synchronous=FULL",
    "fullfsync=ON",
    "checkpoint_fullfsync=ON",
    # What is deleted leaves no copy. `wal.py` makes the checkpoints, and says why.
    "secure_delete=ON",
    "wal_autocheckpoint=0",
    "journal_size_limit=0",
    "temp_store=MEMORY",  # so that reading needs no room on a disk
)
_SETUP_LOCK = 0x70697867


def database_url(settings: Settings, file: str = "pixelguess.db") -> URL:
    if settings.database_url:
        return make_url(settings.database_url).set(drivername="postgresql+psycopg")
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    return URL.create("sqlite", database=str(settings.data_dir.resolve() / file))


def connect(settings: Settings) -> Engine:
    url = database_url(settings)
    embedded = url.get_backend_name() == "sqlite"
    engine = create_engine(
        url,
        pool_size=POOL_SIZE,
        max_overflow=POOL_SIZE,  # for a snapshot taken beside a request's own session
        pool_use_lifo=True,
        hide_parameters=True,  # they hold recruiter ids, and errors reach the log
        connect_args={"timeout": sqlite_lock.PATIENCE_SECONDS} if embedded else postgres.OPTIONS,
    )
    if embedded:
        event.listen(engine, "connect", lambda connection, _: configure_sqlite(connection))
        sqlite_lock.look_often(engine)
    else:
        postgres.configure(engine)
    return engine


def configure_sqlite(connection: sqlite3.Connection) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def is_sqlite(engine: Engine) -> bool:
    return engine.dialect.name == "sqlite"


@contextmanager
def transaction(engine: Engine) -> Iterator[Session]:
    """A session that commits when the block ends without an error."""
    with Session(engine, expire_on_commit=False) as session, session.begin():
        yield session


@contextmanager
def snapshot(engine: Engine) -> Iterator[Session]:
    """A session that reads the database as it stood at one moment, and blocks no writer."""
    with Session(engine) as session:
        begin = "BEGIN" if is_sqlite(engine) else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        session.connection().execute(text(begin))
        yield session


@contextmanager
def exclusive(engine: Engine) -> Iterator[Session]:
    """A transaction for set-up work, which only one process at a time can be in."""
    with transaction(engine) as session:
        lock = f"SELECT pg_advisory_xact_lock({_SETUP_LOCK})"
        session.connection().execute(text("BEGIN IMMEDIATE" if is_sqlite(engine) else lock))
        yield session


def table_of(model: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[str(model.__tablename__)]


def upsert(session: Session, model: type[SQLModel]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that can take an ON CONFLICT clause."""
    dialect = sqlite if session.get_bind().dialect.name == "sqlite" else postgresql
    return dialect.insert(table_of(model))  # type: ignore[no-any-return]


def json_rows(engine: Engine, columns: Mapping[str, str]) -> str:
    """SQL that reads the parameter `:rows`, a JSON array of objects, as a table.

    `columns` maps names to SQL types. One statement then serves a batch of any size.
    """
    if is_sqlite(engine):
        fields = ", ".join(f"json_extract(value, '$.{name}') AS {name}" for name in columns)
        return f"(SELECT {fields} FROM json_each(:rows))"
    fields = ", ".join(f"{name} {kind}" for name, kind in columns.items())
    return f"(SELECT * FROM json_to_recordset(CAST(:rows AS json)) AS fields({fields}))"


def looked_up(engine: Engine, table: str, where: str) -> str:
    """SQL that joins `table` by a look-up for each row so far, such as those of `json_rows`.

    Postgres takes any batch for 100 rows, and would rather read the whole table. OFFSET stops that.
    """
    if is_sqlite(engine):
        return f"JOIN {table} ON {where}"
    return f"CROSS JOIN LATERAL (SELECT * FROM {table} WHERE {where} OFFSET 0) AS {table}"


def then_by_index(engine: Engine, update: TextClause) -> TextClause:
    """`update`, which also makes the rest of its transaction follow indexes, in the same trip.

    A plan that Postgres keeps, as it does for a foreign key, would otherwise scan a table that was
    small, and go on doing so as a launch fills it.
    """
    setting = " RETURNING set_config('enable_seqscan', 'off', TRUE)"
    return update if is_sqlite(engine) else text(update.text + setting)
