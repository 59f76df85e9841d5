import json
import re

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from pixelguess.cli.compare import compare
from tests.picture_stats.files import encoded, grey

app = typer.Typer()
app.command()(compare)


@pytest.fixture
def run(tmp_path):
    paths = tmp_path / "a.png", tmp_path / "b.png"
    for path, shift in zip(paths, (0, 2), strict=True):
        path.write_bytes(encoded(np.roll(grey(), shift, axis=1)))
    return lambda *options: CliRunner().invoke(
        app, [*map(str, (*paths, *options))], catch_exceptions=False
    )


def test_text_and_report_give_the_best_shift(run, tmp_path):
    text = run("--report", tmp_path / "pair.html").stdout
    assert re.search(r"Best shift to the right, pixels +2\n", text)
    assert (tmp_path / "pair.html").read_text().count('<img src="data:image/svg+xml') == 4


def test_json_follows_the_options(run):
    found = json.loads(run("--json", "--reduce", 2, "--bits", 2, "--radius", 1, "--linear").stdout)
    assert found["settings"] == {"linear": True, "reduce": 2, "bits": 2, "radius": 1}
    assert (found["width"], found["levels"], found["search"]["right"]) == (32, 4, 2)
    assert any("edge of the search" in note for note in found["notes"])
