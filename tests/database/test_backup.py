import os

import pytest
from sqlmodel import SQLModel

from pixelguess.database.backup import back_up, restore
from pixelguess.database.engine import connect
from pixelguess.errors import Conflict, Invalid
from pixelguess.settings import Settings
from tests.support.lab import Guest, Lab


def contents(engine):
    with engine.connect() as connection:
        return {
            table.name: connection.execute(table.select().order_by(*table.primary_key)).all()
            for table in SQLModel.metadata.sorted_tables
        }


@pytest.fixture
def empty(tmp_path, database_url):
    engine = connect(Settings(data_dir=tmp_path, database_url=database_url))
    yield engine
    engine.dispose()


def test_a_backup_comes_back_whole_in_either_database_and_play_goes_on(
    lab, empty, new_lab, tmp_path
):
    slug = lab.study(title="Größe \N{CAMERA}\\n")
    guest, leaver = lab.join(slug, external_id="007"), lab.join(slug)
    guest.solve(display={"pixel_ratio": 1.1, "resumed": True})
    lab.http.post(leaver.withdrawal_link)
    lab.work()
    backup = tmp_path / "backup.db"
    assert back_up(lab.engine, backup) == restore(empty, backup)
    assert contents(empty) == contents(lab.engine)
    assert backup.stat().st_mode & 0o077 == 0 or os.name == "nt"  # which has no such modes
    with new_lab() as restored:
        assert len(Guest(restored.http, guest.token).finish()) == 4
        assert Lab(restored.http, lab.token).join(slug).id == leaver.id + 1
        assert restored.results(slug)["cells"][0]["trials"] == 5
    with pytest.raises(Conflict, match="already holds data"):
        restore(empty, backup)
    with pytest.raises(Conflict, match="never overwrites"):
        back_up(lab.engine, backup)


def test_a_worker_that_outlives_a_restore_forgets_the_later_guesses(
    sqlite_lab, empty, new_lab, tmp_path
):
    guest = sqlite_lab.join(slug := sqlite_lab.study())
    guest.solve()
    back_up(sqlite_lab.engine, backup := tmp_path / "backup.db")
    guest.finish()
    assert sqlite_lab.results(slug)["cells"][0]["trials"] == 5
    restore(empty, backup)
    with new_lab() as restored:
        [cell] = restored.results(slug)["cells"]
        assert cell["trials"] - cell["machine_finished_trials"] == 1
        assert {row["trial"] for row in restored.table(slug, "guesses")} == {"1"}


def test_a_cut_backup_is_refused(lab, tmp_path):
    lab.study()
    backup, target = tmp_path / "backup.db", connect(Settings(data_dir=tmp_path, database_url=None))
    back_up(lab.engine, backup)
    whole = backup.read_bytes()
    for damaged in (whole[: len(whole) // 2], b"some text", b""):
        backup.write_bytes(damaged)
        with pytest.raises(Invalid, match="not a whole pixelguess backup"):
            restore(target, backup)
    target.dispose()
