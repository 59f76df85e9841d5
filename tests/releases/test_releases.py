"""What a release stored opens, whole, in this one."""

import csv
import io
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from pixelguess.cli import app
from pixelguess.database.backup import restore
from pixelguess.database.engine import connect
from pixelguess.exports import differences
from pixelguess.exports.recompute import recompute
from pixelguess.results import refresh
from pixelguess.settings import RESOURCES, Settings
from pixelguess.studies import edition, texts
from tests.support.lab import checked

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
# The figures of a cell that later methods give otherwise, even where every run is whole.
MENDED = {
    "0001": {"redundancy_lower", "redundancy_upper"},
    # By the retrained predictor.
    "0003": {"lower_refuted", "redundancy_upper", "model_alone", "people_add", "upper_joint"},
}


def cells(rows, names):
    spelt = {"True": "TRUE", "False": "FALSE"}
    return [[spelt.get(row[name], row[name]) for name in names] for row in rows]


def assert_same_files(released, reply):
    """Every consent text, picture, guess and trial. Later releases may add columns."""
    with zipfile.ZipFile(released) as then, zipfile.ZipFile(io.BytesIO(reply.content)) as now:
        for name in then.namelist():
            if name.endswith(".png"):  # each system's zlib packs the same pixels in its own way
                assert np.array_equal(*(Image.open(io.BytesIO(a.read(name))) for a in (then, now)))
            elif name.startswith(("consent/", "pictures/")):
                assert then.read(name) == now.read(name)
            if name.startswith("data/") and "results" not in name:
                old, new = (csv.DictReader(io.StringIO(a.read(name).decode())) for a in (then, now))
                names = [column for column in old.fieldnames if "learned" not in column]
                assert cells(new, names) == cells(old, names)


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

    def moved(slug, simulated):
        then = {part: expected[slug][part] for part in ("cells", "conditions")}
        now = lab.results(slug, simulated=simulated)
        return differences.differences(then, now, expected.get("methods", 1))

    def assert_only_mended_figures_move():
        """Nobody left the study of games, and one person left the other after a single trial."""
        of_cells = [each for each in moved("games", True) if each.place.startswith("picture")]
        assert {each.figure.split(".")[0] for each in of_cells} <= MENDED.get(release.name, set())
        assert all(each.why for each in moved("games", True) + moved("nested", False))
        counts = [(d.archived, d.now) for d in moved("nested", False) if d.figure == "trials"]
        assert counts == ([(6, 7)] * 2 if release.name == "0001" else [])

    with new_lab() as lab:
        assert_only_mended_figures_move()
        assert_same_files(release / "archive.zip", lab.request("GET", "/studies/games/archive.zip"))
        with lab.engine.begin() as connection:
            for derived in ("tally", "blockcolumn", "result"):
                connection.exec_driver_sql(f"DELETE FROM {derived}")
        refresh._tables.clear()
        assert_only_mended_figures_move()
        methods = lab.get("/studies/games/report", simulated=True)["methods"]
        spread = "They were spread throughout the run." in methods
        assert spread == (release.name == "0001") != ("They came before the first" in methods)
        assert ("began under pixelguess 0.1.0" in methods) == (release.name == "0001")
        assert ("run and analysed with" in methods) == (release.name != "0001")
        guest = lab.guest(expected["participant"]["token"])
        assert list(differences.changed(expected["participant"]["state"], guest.state)) == []
        assert len(guest.finish()) == 9


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_stored_archive_gives_the_same_results(release):
    found = recompute(release / "archive.zip")
    assert found.agrees
    of_cells = [d for d in found.differences["simulated"] if d.place.startswith("picture")]
    assert {each.figure.split(".")[0] for each in of_cells} == MENDED.get(release.name, set())
    assert sum(cell.trials for cell in found.summaries["simulated"].cells) > 100


def test_a_study_of_the_first_release_keeps_its_consent_but_a_clone_gets_the_present_template(
    tmp_path, database_url, new_lab
):
    engine = connect(Settings(data_dir=tmp_path, database_url=database_url))
    restore(engine, RELEASES[0] / "database.db")
    engine.dispose()

    def consent_of_a_clone(slug):
        return lab.post("/studies/nested/clone", {"slug": slug})["texts"]["consent"]

    with new_lab() as lab:
        assert consent_of_a_clone("again") == texts.DEFAULTS["consent"]
        old = lab.get("/studies/nested")["texts"]["consent"]
        assert old != texts.DEFAULTS["consent"]
        own = {"consent": f"{old} Write to the laboratory."}
        assert lab.request("PATCH", "/studies/nested", json={"texts": own}).is_success
        assert consent_of_a_clone("own") == own["consent"]


def test_results_that_the_first_release_published_keep_their_pictures_names_private(
    tmp_path, database_url, new_lab
):
    shutil.copyfile(RELEASES[0] / "database.db", backup := tmp_path / "backup.db")
    with closing(sqlite3.connect(backup)) as database, database:
        database.execute(
            "UPDATE edition SET protocol = json_set(protocol, '$.published', json('true'))"
        )
    engine = connect(Settings(data_dir=tmp_path, database_url=database_url))
    restore(engine, backup)
    engine.dispose()
    edition.cache.clear()  # it holds the sample's protocol as it was
    with new_lab() as lab:
        assert lab.get("/published/games")["picture_names"] == {}
        assert "names are withheld" in lab.page("/studies/games/sharing")
        for published in (False, True):
            checked(lab.request("PATCH", "/studies/games", json={"published": published}))
        assert lab.get("/published/games")["picture_names"] == {"1": "photo.png"}


def test_recompute_shows_the_first_releases_figures_beside_the_mended_ones():
    path = RELEASES[0] / "archive.zip"
    done = CliRunner().invoke(app, ["recompute", str(path), "--simulated"])
    then = json.loads(zipfile.ZipFile(path).read("results.json"))["simulated"]["cells"][0]
    now = recompute(path).summaries["simulated"].cells[0]
    old, new = then["redundancy_lower"]["estimate"], now.redundancy_lower.estimate
    assert done.exit_code == 0
    assert f"redundancy_lower {old:.3f} {new:.3f} (1)" in (words := " ".join(done.stdout.split()))
    assert "(1) The least redundancy now follows from the upper bound that is quoted." in words


def test_a_change_that_no_mended_method_accounts_for_is_noticed():
    cell = {"picture": 1, "condition": "c", "machine_finished_trials": 0}

    def reasons(methods=1, **now):
        before = {"cells": [{"upper": 1.5, "histogram": [3, 1]}]}
        after = {"cells": [cell | before["cells"][0] | now]}
        return [each.why for each in differences.differences(before, after, methods)]

    assert reasons(upper=1.500001, new=0) == []
    assert reasons(upper=1.501) == [None]
    assert reasons(histogram=[2, 2]) == [None, None]
    assert reasons(upper=1.6, machine_finished_trials=1) == [differences.FINISHED]
    cell["redundancy_lower"] = 0.7
    [both] = differences.differences(
        {"cells": [cell]},
        {"cells": [cell | {"redundancy_lower": 0.6, "machine_finished_trials": 1}]},
        1,
    )[1:]
    assert both.why == f"{differences.BY_FIELD['redundancy_lower']} {differences.FINISHED}"
    assert reasons(methods=2, upper=1.6, machine_finished_trials=1) == [None]
    assert [d.why for d in differences.differences({"cells": [cell]}, {"cells": []}, 1)] == [None]


def test_a_stored_observer_keeps_their_label_and_answer_and_has_their_next_sitting(
    tmp_path, database_url, new_lab
):
    engine = connect(Settings(data_dir=tmp_path, database_url=database_url))
    restore(engine, Path(__file__).parent / "0004/database.db")
    engine.dispose()
    with new_lab() as lab:
        [row] = lab.table("observed", "participants")
        assert (row["label"], row["answer_age"], row["stage"]) == ("A", "31", "between_sittings")
        [invitation] = lab.get("/studies/observed/invitations")["items"]
        lab.join("observed", invitation=invitation["key"]).finish()
        met = {(trial["sitting"], trial["picture"]) for trial in lab.table("observed", "trials")}
        assert len(met) == len(dict(met)) == len({picture for _, picture in met}) == 2
