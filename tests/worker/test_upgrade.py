"""The jobs that release 0.1.0 left in a database."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from pixelguess.database.backup import restore
from pixelguess.database.engine import connect
from pixelguess.database.tables import Analysis, Measurement
from pixelguess.picture_stats import stored_measures
from pixelguess.picture_stats.sets import analyse_pictures
from pixelguess.settings import Settings
from tests.support.jobs import work
from tests.support.lab import photograph

SAMPLE = Path(__file__).parents[1] / "releases/0001/database.db"
GAVE_UP = "It was tried 3 times. The last time, the worker died while it ran."
FIRST_METHODS = "1 average:1 learned:1 linear:1 median:1 mode:1"
STORED = {
    "predictors": dict.fromkeys(["mode", "average", "median", "linear", "learned"], 1.25),
    **dict.fromkeys(["cross_entropy", "entropy_rate_bound", "spatial_entropy"], 1.5),
    **{"serial_entropy": 2.0, "first_order_entropy": 3.0, "reads_low": []},
}
# status, due_at, attempts, error
JOBS = [
    ("queued", 0, 0, None),
    ("running", 1_700_000_000, 1, None),
    ("failed", None, 3, GAVE_UP),
    ("failed", None, 1, "too small"),
    ("done", None, 1, None),
]


def with_jobs(path, results):
    """Each job has a copy of the sample's first picture, whose id it shares."""
    shutil.copy(SAMPLE, path)
    with closing(sqlite3.connect(path)) as old, old:
        old.execute("CREATE TEMP TABLE copy AS SELECT * FROM picture LIMIT 1")
        for id, job in enumerate(JOBS, 101):
            old.execute("UPDATE copy SET id = ?", [id])
            old.execute("INSERT INTO picture SELECT * FROM copy")
            analysis, measures = results if job[0] == "done" else (None, None)
            columns = "id, status, due_at, attempts, error, result"
            old.execute(
                f"INSERT INTO analysis ({columns}, owner_id, kind, title, settings, created_at) "
                "SELECT ?, ?, ?, ?, ?, ?, owner_id, 'picture', 'old', '{}', 1 FROM copy",
                [id, *job, analysis],
            )
            old.execute("INSERT INTO analysedpicture VALUES (?, 0, ?)", [id, id])
            values = [id, *job, measures]
            old.execute(f"INSERT INTO measurement ({columns}) VALUES (?, ?, ?, ?, ?, ?)", values)
    return path


def test_jobs_in_every_state_carry_over(tmp_path, database_url, new_lab, monkeypatch):
    """At first as if the methods were still those of that release."""
    monkeypatch.setattr(stored_measures, "version", lambda: FIRST_METHODS)
    analysed = analyse_pictures([("old", photograph(0, 32))]).model_dump_json()
    engine = connect(Settings(data_dir=tmp_path, database_url=database_url))
    restore(engine, with_jobs(tmp_path / "old.db", (analysed, json.dumps(STORED))))
    engine.dispose()
    ids = range(101, 106)
    with new_lab() as lab:
        for table, path in ((Analysis, "/analyses/{}"), (Measurement, "/pictures/{}/measures")):
            before = [lab.get(path.format(id)) for id in ids]
            assert [(job["status"], job["error"], job["server_fault"]) for job in before] == [
                *[("queued", None, False)] * 2,
                ("failed", GAVE_UP, True),
                ("failed", "too small", False),
                ("done", None, False),
            ]
            work(lab.engine, table, ids)
            after = [lab.get(path.format(id)) for id in ids]
            assert [job["status"] for job in after[:2]] == ["done", "done"]
            assert after[2:] == before[2:]
        assert lab.get("/analyses/105")["result"] == json.loads(analysed)
        assert lab.get("/pictures/105/measures")["measures"] == STORED
        monkeypatch.undo()
        assert lab.get("/pictures/105/measures")["status"] == "queued"
        work(lab.engine, Measurement, ids)
        again = lab.get("/pictures/105/measures")["measures"]
        assert again["cross_entropy"] != STORED["cross_entropy"]
