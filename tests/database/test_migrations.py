from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text
from sqlmodel import SQLModel

from pixelguess.database.engine import connect
from pixelguess.database.migrate import migrate
from pixelguess.errors import Conflict
from pixelguess.settings import Settings


@pytest.fixture
def engine(tmp_path, database_url):
    engine = connect(Settings(data_dir=tmp_path, database_url=database_url))
    yield engine
    engine.dispose()


def test_several_processes_migrating_at_once_give_exactly_the_declared_tables(service):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: service.run("migrate"), range(3)))
    migrated = connect(
        Settings(data_dir=service.folder / "data", database_url=service.database_url)
    )
    with migrated.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []
    migrated.dispose()


def test_a_database_from_a_newer_release_is_refused_untouched(engine):
    with engine.begin() as connection:
        connection.execute(text("CREATE TABLE alembic_version (version_num varchar(32))"))
        connection.execute(text("INSERT INTO alembic_version VALUES ('9999')"))
    with pytest.raises(Conflict, match="newer pixelguess"):
        migrate(engine)
    assert inspect(engine).get_table_names() == ["alembic_version"]


def test_sqlite_is_durable_and_private(tmp_path):
    engine = connect(Settings(data_dir=tmp_path / "new", database_url=None))
    with engine.connect() as connection:
        pragmas = ("journal_mode", "synchronous", "foreign_keys", "secure_delete")
        assert [connection.scalar(text(f"PRAGMA {p}")) for p in pragmas] == ["wal", 2, 1, 1]
        on_macos = ("fullfsync", "checkpoint_fullfsync")
        assert [connection.scalar(text(f"PRAGMA {p}")) for p in on_macos] == [1, 1]
    engine.dispose()
    assert (tmp_path / "new").stat().st_mode & 0o077 == 0
