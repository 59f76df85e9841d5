import csv
import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from pixelguess.cli import app
from pixelguess.client import _text
from pixelguess.exports import csv_arrays, csv_text
from pixelguess.exports.recompute import recompute
from tests.support.lab import checked, png

FORMULA, AWKWARD = "=1+1", 'naïve, "quoted"'


@pytest.fixture(scope="module")
def study(lab):
    """Two crops of a file that are declared apart, each with a region and an inverted version."""
    first = lab.upload(size=32, crop="0,0,128")
    second = lab.post(f"/pictures/{first}/versions", {"size": 32, "crop": "128,128,128"})["id"]
    region = png(255 * (np.indices((32, 32))[0] < 16))
    tags = [{"scene": "a", "trial": FORMULA, AWKWARD: "-15"}, {"scene": "b", "trial": AWKWARD}]
    for id, own in zip((first, second), tags, strict=True):
        checked(lab.request("PUT", f"/pictures/{id}/tags", json=own))
        checked(lab.request("PUT", f"/pictures/{id}/region", content=region))
    inverted = [
        lab.post(f"/pictures/{id}/versions", {"transform": "inverted"})["id"]
        for id in (first, second)
    ]
    slug = lab.study(
        pictures=[first, second, *inverted],
        conditions=[{"deleted": 0.1, "targets": "region"}],
        contrasts=[{"by": "trial", "a": FORMULA, "b": AWKWARD}],
        blocks_per_participant=2,
    )
    for _ in range(4):
        lab.join(slug).finish()
    lab.work()
    content = lab.request("GET", f"/studies/{slug}/archive.zip").content
    return slug, (first, second, inverted), content


def test_every_table_that_names_a_picture_has_its_scene_and_tags_as_text(lab, study):
    slug, (first, second, inverted), content = study
    names = ["scene", "tag_trial", f"tag_{AWKWARD}", "tag_version"]
    expected = {
        (str(first), str(first), "'=1+1", "'-15", "original"),
        (str(second), str(second), AWKWARD, "", "original"),
        (str(inverted[0]), str(first), "'=1+1", "'-15", "inverted"),
        (str(inverted[1]), str(second), AWKWARD, "", "inverted"),
    }
    tables = [lab.table(slug, name) for name in ("guesses", "trials", "results")]
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in ("blocks", "pictures"):
            text = archive.read(f"data/study-{slug}_table-{name}_data.csv").decode()
            tables.append(list(csv.DictReader(io.StringIO(text))))
    for rows in tables:
        assert {tuple(row[name] for name in ["picture", *names]) for row in rows} == expected


def test_contrasts_are_recomputed_and_one_that_was_altered_is_found(lab, study, tmp_path):
    slug, _, content = study
    (path := tmp_path / "archive.zip").write_bytes(content)
    found, [shown] = recompute(path), lab.results(slug)["contrasts"]
    assert found.differences == {"person": [], "simulated": []}
    assert vars(found.summaries["person"].contrasts[0].difference) == pytest.approx(
        shown["difference"]
    )
    question, answer, *_ = CliRunner().invoke(app, ["recompute", str(path)]).stdout.splitlines()
    assert question == f"Planned contrast by trial: {AWKWARD} − {FORMULA}"
    assert "{estimate:.3f} [{low:.3f}, {high:.3f}]".format(**shown["difference"]) in answer
    with zipfile.ZipFile(io.BytesIO(content)) as whole, zipfile.ZipFile(path, "w") as altered:
        results = json.loads(whole.read("results.json"))
        results["person"]["contrasts"][0]["difference"]["low"] += 0.01
        changed = {"results.json": json.dumps(results), "SHA256SUMS": ""}
        for name in whole.namelist():
            altered.writestr(name, changed.get(name, whole.read(name)))
    [difference] = recompute(path).differences["person"]
    assert (difference.figure, difference.why) == ("difference.low", None)
    assert FORMULA in difference.place


def test_a_bet_and_an_odd_display_are_exported_as_they_were_sent(lab):
    guest = lab.join(slug := lab.study(conditions=[{"game": "betting"}]))
    display = {"pixel_ratio": 1 / 3, "pixel_mm": 2.0, "away_ms": 2**31 - 1, "closeup_scale": 9}
    checked(guest.send(1, 1, 0, stakes=[256] * 16, elapsed_ms=None, display=display))
    [row] = lab.table(slug, "guesses")
    assert {name: row[name] for name in display} == {k: str(v) for k, v in display.items()}
    assert (row["stakes"], row["elapsed_ms"], row["input"]) == (" ".join(["256"] * 16), "", "")


HALFWAY = st.integers(10**12, 4 * 10**12).map(lambda ms: (ms + 0.5) / 1000)


@given(st.lists(st.floats(1e9, 4e9) | HALFWAY | st.sampled_from([1.8e9 + 0.0625, 1799999999.9996])))
def test_times_are_rounded_as_python_rounds_them(times):
    written = csv_arrays.lines([csv_arrays.to_the_millisecond(np.array(times))])
    assert written.decode() == "".join(f"{each:.3f}\n" for each in times)


@given(st.text("'=+-@\t a", min_size=1))
def test_the_client_gets_back_the_very_text_that_was_kept_from_spreadsheets(text):
    [[cell]] = csv.reader([csv_text.lines([[text]])])
    assert not cell.startswith(tuple("=+-@\t"))
    assert _text(cell) == text
