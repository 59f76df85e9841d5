import csv
import io
import json
import re
import zipfile

import pytest
from sqlalchemy.exc import NoResultFound
from typer.testing import CliRunner

from pixelguess.cli import app
from pixelguess.exports import columns, tables
from pixelguess.exports.recompute import recompute
from tests.support.lab import checked

FORMULA = '=HYPERLINK("x"), <b>'


@pytest.fixture(scope="module")
def study(lab):
    """A finished, an excluded, an unfinished, an empty, a withdrawn and two stand-in runs."""
    pictures = [lab.upload(name="=1+1.png"), lab.upload(bits=3)]
    slug = lab.study(
        pictures=pictures,
        conditions=[{"name": FORMULA}, {"name": "007", "window": 2}],
        blocks_per_participant=2,
        catch_trials=2,
    )
    good, bad, quitter, _, leaver = (lab.join(slug, external_id=f"secret{n}") for n in range(5))
    good.finish(display={"scale": 4, "pixel_ratio": 1.25, "input": "touch", "resumed": False})
    bad.finish(), leaver.finish(), quitter.solve()
    quitter.guess((int(quitter.tile[quitter.trial["y"], quitter.trial["x"] - 1]) + 4) % 8)
    exclusion = {"excluded": True, "reason": FORMULA}
    checked(lab.request("PUT", f"/studies/{slug}/participants/{bad.id}/exclusion", json=exclusion))
    lab.http.post(leaver.withdrawal_link)
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 1})
    lab.guest(lab.post(f"/studies/{slug}/previews")["link"].split("=")[1]).finish()
    return slug


def download(lab, slug, folder):
    path = folder / "archive.zip"
    path.write_bytes(lab.request("GET", f"/studies/{slug}/archive.zip").content)
    return path


def scored(rows, simulated="FALSE"):
    wanted = {"excluded": "FALSE", "catch": "FALSE", "simulated": simulated}
    return [row for row in rows if wanted.items() <= row.items()]


def test_tables_are_whole_even_before_the_worker_has_run(lab, study, monkeypatch):
    before = [lab.table(study, name) for name in ("guesses", "trials", "participants")]
    lab.work()
    monkeypatch.setattr(tables, "TRIALS_IN_A_PART", 1)
    assert [lab.table(study, name) for name in ("guesses", "trials", "participants")] == before


def test_counts_agree_between_rest_and_every_table(lab, study):
    cells = lab.results(study)["cells"]
    guesses, trials, people, results = (lab.table(study, n) for n in list(columns.tables())[:4])
    assert len(guesses) == sum(int(t["guess_count"]) for t in trials)
    assert len(guesses) == sum(int(person["guesses"]) for person in people)
    assert [person["kind"] for person in people] == ["person"] * 4 + ["simulated", "preview"]
    assert lab.get(f"/studies/{study}/progress")["consented"] == 4
    assert sum(t["simulated"] == "TRUE" and t["catch"] == "FALSE" for t in trials) == 10
    for cell, row in zip(cells, results, strict=False):
        ours = [
            g
            for g in scored(guesses)
            if (g["picture"], g["condition"]) == (row["picture"], row["condition"])
        ]
        solved = [int(guess["attempt"]) for guess in ours if guess["correct"] == "TRUE"]
        assert [solved.count(n) for n in range(1, 2 ** cell["bits"] + 1)] == cell["histogram"]
        assert row["histogram"].split() == list(map(str, cell["histogram"]))
        assert row["upper_high"] == (str(cell["upper"]["high"]) if solved else "")
        assert row["median_upper"] == (
            str(cell["predictors"]["median"]["upper"]["estimate"]) if solved else ""
        )
    unfinished = sum(trial["solved"] == "FALSE" for trial in scored(trials))
    assert unfinished == sum(cell["unfinished_trials"] for cell in cells)


def test_each_guess_has_its_pixel_its_truth_and_its_display(lab, study):
    guesses = lab.table(study, "guesses")
    levels = {id: lab.levels(id) for id in {guess["picture"] for guess in guesses}}
    for guess in guesses:
        assert (guess["level"] == guess["truth"]) == (guess["correct"] == "TRUE")
        if guess["catch"] == "FALSE":
            assert levels[guess["picture"]][int(guess["y"]), int(guess["x"])] == int(guess["truth"])
    shown = {
        key: guesses[0][key] for key in ("scale", "pixel_ratio", "input", "resumed", "away_ms")
    }
    assert list(shown.values()) == ["4", "1.25", "touch", "FALSE", ""]


def test_the_archive_is_in_psych_ds_layout_with_no_ids_codes_or_formulas(lab, study, tmp_path):
    with zipfile.ZipFile(download(lab, study, tmp_path)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    description = json.loads(files["dataset_description.json"])
    assert description["@type"] == "Dataset"
    assert all(variable["description"] for variable in description["variableMeasured"])
    used = set()
    for name in (name for name in files if name.startswith("data/")):
        assert re.fullmatch(r"data/([a-z]+-[a-zA-Z0-9]+)(_[a-z]+-[a-zA-Z0-9]+)*_data\.csv", name)
        header, *rows = csv.reader(io.StringIO(files[name].decode()))
        used |= set(header)
        assert {len(row) for row in rows} == {len(header)}
        assert not [cell for row in rows for cell in row if cell.startswith("=")]
    assert used == {variable["name"] for variable in description["variableMeasured"]}
    code = lab.get(f"/studies/{study}")["recruiter"]["exits"]["finished"]["code"]
    assert not re.search(f"secret[0-9]|{code}".encode(), b"".join(files.values()))
    assert len([name for name in files if name.startswith("consent/")]) == 1
    guesses = files[f"data/study-{study}_table-guesses_data.csv"]
    assert guesses == lab.request("GET", f"/studies/{study}/guesses.csv").content


def test_the_archive_alone_gives_the_dashboards_numbers(lab, study, tmp_path):
    path = download(lab, study, tmp_path)
    done = CliRunner().invoke(app, ["recompute", str(path), "--json"])
    assert done.exit_code == 0
    assert json.loads(done.stdout)["cells"] == lab.results(study)["cells"]
    assert "007" in CliRunner().invoke(app, ["recompute", str(path)]).stdout


def test_a_changed_or_cut_archive_is_refused(lab, study, tmp_path):
    path, changed = download(lab, study, tmp_path), tmp_path / "changed.zip"
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name) + (b"\n" if "guesses" in name else b""))
    with pytest.raises(ValueError, match=r"guesses_data\.csv has changed"):
        recompute(changed)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ValueError, match="not a whole pixelguess archive"):
        recompute(path)


def test_the_archive_is_one_snapshot_while_play_goes_on(lab, tmp_path, monkeypatch):
    slug = lab.study()
    guest, trials = lab.join(slug), tables.trials
    guest.solve()

    def after_more_play(*arguments):
        guest.finish()
        return trials(*arguments)

    monkeypatch.setitem(tables.BY_PARTICIPANT, "trials", after_more_play)
    found = recompute(download(lab, slug, tmp_path))
    [cell] = found.summaries["person"].cells
    assert (cell.trials, cell.machine_finished_trials, found.agrees) == (2, 1, True)
    assert lab.results(slug)["cells"][0]["trials"] == 5


def test_a_table_whose_study_is_deleted_midway_does_not_end_as_if_whole(lab, monkeypatch):
    slug, guesses = lab.study(), tables.guesses
    lab.join(slug).finish(), lab.join(slug).finish()
    lab.post(f"/studies/{slug}/close")

    def then_deleted(*arguments):
        rows = guesses(*arguments)
        lab.request("DELETE", f"/studies/{slug}")
        return rows

    monkeypatch.setattr(tables, "TRIALS_IN_A_PART", 1)
    monkeypatch.setitem(tables.BY_PARTICIPANT, "guesses", then_deleted)
    with pytest.raises(NoResultFound):
        lab.request("GET", f"/studies/{slug}/guesses.csv")


def test_exports_are_logged(lab):
    slug = lab.study()
    assert lab.table(slug, "guesses") == []
    [event, _opened] = lab.get(f"/studies/{slug}/events")["items"]
    assert (event["actor"], event["action"], event["subject"]) == (
        "admin",
        "exported",
        "guesses.csv",
    )
