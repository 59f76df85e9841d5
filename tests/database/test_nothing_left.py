"""What is deleted must be in no file of the data folder."""

import random
import sqlite3
import time
from contextlib import closing, suppress

import pytest
from sqlalchemy import text
from sqlmodel import col, delete, select

from pixelguess.database import wal
from pixelguess.database.engine import snapshot, transaction
from pixelguess.database.tables import Analysis, LooseFile, Participant, Recruit, Study
from pixelguess.play.enrolment import add_participants
from tests.support import eventually
from tests.support.disk import found_in
from tests.support.in_process import in_process
from tests.support.jobs import work
from tests.support.lab import checked, photograph
from tests.support.service import Service, stop


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.setattr(wal, "EMPTY_EVERY_SECONDS", 0.02)
    with in_process(tmp_path, None) as lab:
        yield lab


def withdrawal(lab):
    guest = lab.join(lab.study(), external_id="leaver-5f3a")
    return "leaver-5f3a", lambda: lab.http.post(guest.withdrawal_link).raise_for_status()


def deleting(lab, path, **params):
    return lambda: checked(lab.request("DELETE", path, params=params))


def study(lab):
    lab.join(slug := lab.study(), external_id="stayer-77c1").finish()
    lab.post(f"/studies/{slug}/close")
    return "stayer-77c1", deleting(lab, f"/studies/{slug}", confirm=slug)


def picture(lab):
    original = photograph(1)
    remove = deleting(lab, f"/pictures/{lab.upload(original)}")
    return original[100:132], lambda: (remove(), work(lab.engine, LooseFile))


def simulated_data(lab):
    slug = lab.study()
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 1})
    with transaction(lab.engine) as session:
        secret = session.exec(select(Participant.secret)).one()
    return secret, deleting(lab, f"/studies/{slug}/simulated")


def analysis(lab):
    id = lab.post("/analyses", {"pictures": [lab.upload()]})["id"]
    with transaction(lab.engine) as session:
        session.get(Analysis, id).result = '"a small copy"'
    return "a small copy", deleting(lab, f"/analyses/{id}")


@pytest.mark.parametrize("kind", [withdrawal, study, picture, simulated_data, analysis])
def test_a_deletion_during_a_long_read_is_wiped_when_the_read_ends(lab, tmp_path, kind):
    player = lab.join(lab.study()) if kind is withdrawal else None
    secret, remove = kind(lab)
    with snapshot(lab.engine) as reading:
        reading.exec(select(Study)).all()
        remove()
        time.sleep(0.1)
        assert found_in(tmp_path, secret)
        assert not player or player.finish()
    eventually(lambda: not found_in(tmp_path, secret), 20)


def test_no_copy_of_an_id_stays_in_the_index(lab, tmp_path):
    rng = random.Random(0)
    lab.study(onboarding=True)
    with transaction(lab.engine) as session:
        row = session.exec(select(Study)).one()
        ids = [int(t.split(".")[0]) for t in add_participants(lab.engine, row.id, "person", 2000)]
        names = {id: f"{rng.getrandbits(96):x}" + "x" * rng.randrange(150) for id in ids}
        session.add_all(
            Recruit(participant_id=id, study_id=row.id, external_id=name)
            for id, name in names.items()
        )
        leavers = rng.sample(ids, 1500)
        session.exec(delete(Participant).where(col(Participant.id).in_(leavers)))
    eventually(lambda: not found_in(tmp_path, *(names[id][:20] for id in leavers)), 20)
    with transaction(lab.engine) as session:
        assert len(session.exec(select(Recruit)).all()) == 500


def test_a_checkpoint_copies_nothing_if_a_writer_can_restart_the_log(lab, tmp_path):
    """The race of SQLite's WAL-reset bug: a write just as a checkpoint of a copied log begins."""
    with lab.engine.connect() as connection:
        assert connection.scalar(text("PRAGMA wal_autocheckpoint")) == 0
        connection.connection.dbapi_connection.backup(copy := sqlite3.connect(tmp_path / "copy"))
    copy.close()
    with (
        closing(wal.WriteAheadLog(str(tmp_path / "copy"))) as log,
        closing(sqlite3.connect(tmp_path / "copy", timeout=0)) as writer,
    ):
        restarted = []

        def write_as_it_begins(_):
            before = salt(tmp_path / "copy-wal")
            with suppress(sqlite3.OperationalError):
                writer.executescript("INSERT INTO spare VALUES (1)")
            restarted.append(salt(tmp_path / "copy-wal") != before)

        writer.executescript("CREATE TABLE spare (x); INSERT INTO spare VALUES (1)")
        log._copier.set_trace_callback(write_as_it_begins)
        with closing(sqlite3.connect(tmp_path / "copy")) as earlier:
            earlier.execute("PRAGMA wal_checkpoint(PASSIVE)")
        assert not log._checkpoint("DEFERRED")
        assert log._checkpoint("IMMEDIATE")
    assert restarted == [True, False]


def salt(log):
    """It changes whenever the log is started afresh."""
    return log.read_bytes()[16:24]


@pytest.mark.slow
def test_a_deletion_is_wiped_after_a_restart_and_the_queue_holds_nothing(tmp_path):
    with Service(tmp_path) as service:
        server, lab, folder = service.serve(), service.lab(), tmp_path / "data"
        guest = lab.join(slug := lab.study(), external_id="leaver-5f3a")
        guest.finish()
        lab.results(slug)
        assert (folder / "jobs.db").exists()
        # It stays open to the end, since the last connection to close would empty the log.
        with closing(sqlite3.connect(folder / "pixelguess.db")) as reader:
            reader.executescript("BEGIN; SELECT * FROM recruit")
            lab.http.post(guest.withdrawal_link).raise_for_status()
            stop(server, patience=0)
            reader.rollback()
            assert found_in(folder, "leaver-5f3a")
            service.serve()
            eventually(lambda: not found_in(folder, "leaver-5f3a"), 20)
