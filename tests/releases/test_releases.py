"""What a release stored opens, whole, in this one."""

import csv
import io
import json
import zipfile
from pathlib import Path

import pytest

from pixelguess.database.backup import restore
from pixelguess.database.engine import connect
from pixelguess.exports.recompute import agrees, recompute
from pixelguess.results import refresh
from pixelguess.settings import RESOURCES, Settings

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))


def assert_same_files(released, reply):
    """Every consent text, picture, guess and trial. Later releases may add columns."""
    with zipfile.ZipFile(released) as then, zipfile.ZipFile(io.BytesIO(reply.content)) as now:
        for name in then.namelist():
            if name.startswith(("consent/", "pictures/")):
                assert then.read(name) == now.read(name)
            if name.startswith("data/") and "results" not in name:
                old, new = (csv.DictReader(io.StringIO(a.read(name).decode())) for a in (then, now))
                names = [column for column in old.fieldnames if "learned" not in column]
                assert [[r[n] for n in names] for r in new] == [[r[n] for n in names] for r in old]


def test_the_present_schema_has_a_sample():
    newest = max((RESOURCES / "migrations/versions").glob("[0-9]*.py"))
    assert RELEASES[-1].name == newest.name.split("_")[0]


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_stored_database_gives_the_same_results_and_play_goes_on(
    release, tmp_path, database_url, new_lab
):
    expected = json.loads((release / "expected.json").read_text())
    engine = connect(Settings(data_dir=tmp_path, database_url=database_url))
    restore(engine, release / "database.db")
    engine.dispose()

    def unchanged(slug, simulated):
        found = lab.results(slug, simulated=simulated)
        return all(agrees(expected[slug][part], found[part]) for part in ("cells", "conditions"))

    with new_lab() as lab:
        assert unchanged("games", True)
        assert unchanged("nested", False)
        assert_same_files(release / "archive.zip", lab.request("GET", "/studies/games/archive.zip"))
        with lab.engine.begin() as connection:
            for derived in ("tally", "blockcolumn", "result"):
                connection.exec_driver_sql(f"DELETE FROM {derived}")
        refresh._tables.clear()
        assert unchanged("games", True)
        assert unchanged("nested", False)
        guest = lab.guest(expected["participant"]["token"])
        assert agrees(expected["participant"]["state"], guest.state)
        assert len(guest.finish()) == 9


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_stored_archive_gives_the_same_results(release):
    summaries, same = recompute(release / "archive.zip")
    assert same
    assert sum(cell.trials for cell in summaries["simulated"].cells) > 100


def test_the_comparison_notices_a_change():
    before = {"cells": [{"upper": 1.5, "histogram": [3, 1]}]}
    assert agrees(before, {"cells": [{"upper": 1.500001, "histogram": [3, 1], "new": 0}]})
    assert not agrees(before, {"cells": [{"upper": 1.501, "histogram": [3, 1]}]})
    assert not agrees(before, {"cells": [{"upper": 1.5, "histogram": [2, 2]}]})
    assert not agrees(before, {"cells": []})
