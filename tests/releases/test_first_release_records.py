"""The log, bonus downloads and recruiter ids of release 0.1.0, written here as it wrote them."""

import hashlib
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pixelguess.database.backup import restore
from pixelguess.database.engine import connect
from pixelguess.settings import Settings

# In the sample's study "nested", 13 is a finisher. Copies of their run stand for other people.
COPIED = {"participant": "id", "block": "participant_id", "guess": "participant_id"}
DAY = 86400


def add_finisher(db, id, external_id, nth, later):
    for table, key in COPIED.items():
        db.execute(f"CREATE TEMP TABLE copy AS SELECT * FROM {table} WHERE {key} = 13")
        db.execute(f"UPDATE copy SET {key} = ?", [id])
        if table == "participant":
            changes = "join_digest = id, finished_nth = ?, ended_at = ended_at + ?"
            db.execute(f"UPDATE copy SET {changes}", [nth, later])
        db.executescript(f"INSERT INTO {table} SELECT * FROM copy; DROP TABLE copy")
    db.execute("INSERT INTO recruit VALUES (?, 2, ?)", [id, external_id])


def use_first_release(db):
    [(created,)] = db.execute("SELECT created_at FROM study WHERE id = 2")
    db.execute("UPDATE edition SET protocol = json_set(protocol, '$.bonus_per_point', 0.25)")
    add_finisher(db, 21, "second", nth=2, later=1.5 * DAY)
    add_finisher(db, 22, "Twin", nth=3, later=3 * DAY)
    add_finisher(db, 23, "twin", nth=201, later=0)
    for days, *event in [
        (1, "ann", "exported", "bonus file, part 1", 2),
        (1.1, "ann", "exported", "bonus file, part 1", 2),
        (2, "bob", "exported", "bonus file, part 1", 2),
        (2, "ann", "excluded", "participant 14: distracted: a phone call", 2),
        (2, "ann", "excluded", "participant 19: has a migraine", 2),
        (2, "ann", "exported", "bonus file, part 1", 7),
        (2, "ann", "deleted", "study long-gone", 7),
    ]:
        columns = "at, actor, action, subject, study_id"
        at = created + days * DAY
        db.execute(f"INSERT INTO event ({columns}) VALUES (?, ?, ?, ?, ?)", [at, *event])
    db.execute("UPDATE study SET withdrawals = 3 WHERE id = 2")
    for id in ("5f3a", "C0FFEE", "MiXed"):
        digest = hashlib.sha256(f"2 {created!r} {id}".encode()).hexdigest()
        db.execute("INSERT INTO withdrawn VALUES (2, ?)", [digest])


@pytest.fixture
def upgraded(tmp_path, tmp_path_factory, database_url, new_lab):
    backup = tmp_path_factory.mktemp("backup") / "database.db"
    shutil.copy(Path(__file__).parent / "0001/database.db", backup)
    with closing(sqlite3.connect(backup)) as db, db:
        use_first_release(db)
    engine = connect(Settings(data_dir=tmp_path, database_url=database_url))
    restore(engine, backup)
    engine.dispose()
    with new_lab() as lab:
        yield lab


def test_those_in_a_downloaded_bonus_file_are_not_offered_again(upgraded):
    lab, path = upgraded, "/studies/nested"
    points = float(lab.table("nested", "recruiter-ids")[0]["points"])
    assert points > 0
    lab.post(f"{path}/batches")
    listed = lab.get(f"{path}/bonuses")["batches"]
    batches = [(it["made_by"], it["inferred"], it["downloaded_by"]) for it in listed]
    assert batches == [("ann", True, "bob"), ("bob", True, "bob"), ("admin", False, None)]
    assert {it["recruiter"] for it in listed} == {lab.get(path)["recruiter"]["kind"]}
    assert [it["people"] for it in listed] == [1, 1, 2]
    lab.request("PATCH", path, json={"bonus_per_point": 1})
    files = [lab.request("GET", f"{path}/batches/{n}.csv").text.split() for n in (1, 2, 3)]
    people = [["finished"], ["second"], ["Twin", "twin"]]
    assert files == [[f"{id},{points / 4:.2f}" for id in ids] for ids in people]
    with lab.engine.begin() as connection:
        connection.exec_driver_sql("DELETE FROM participant WHERE id = 13")  # as withdrawal does
    first = lab.get(f"{path}/bonuses")["batches"][0]
    assert (first["people"], first["total"], first["withdrawn"]) == (1, f"{points / 4:.2f}", 1)


def test_the_log_names_studies_and_loses_old_reasons_and_old_ids_hold(upgraded, tmp_path):
    lab = upgraded
    logged = [(it["study"], it["subject"]) for it in lab.get("/events")["items"]]
    assert logged[:4] == [
        ("long-gone", "study long-gone"),
        ("long-gone", "bonus file, part 1"),
        ("nested", "participant 19"),
        ("nested", "participant 14: distracted: a phone call"),
    ]
    assert not [f for f in tmp_path.rglob("*") if f.is_file() and b"migraine" in f.read_bytes()]
    for id in ("5f3a", "5F3A", "c0ffee", "C0ffee", "MiXed"):
        assert lab.apply("nested", external_id=id).status_code == 409
    ids = ("Twin", "twin", "TWIN", "MIDWAY")
    assert [lab.join("nested", external_id=id).id for id in ids] == [22, 23, 22, 14]
