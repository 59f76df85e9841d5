import re

import pytest
import typer
from typer.testing import CliRunner

from pixelguess.cli.stats import stats
from pixelguess.picture_stats.analysis_results import PictureSetAnalysis
from pixelguess.picture_stats.options import PictureSettings
from pixelguess.picture_stats.sets import analyse_pictures
from tests.picture_stats.files import encoded, grey

app = typer.Typer(rich_markup_mode=None)
app.command()(stats)


def run(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "a.png").write_bytes(encoded(grey(128)))
    return path


def test_json_is_the_analysis_with_every_option(file):
    options = "--linear --reduce 2 --bits 3 --side 64 --floor 0.01 --fit-range 2 20"
    outcome = run(file, "--json", "--degrees-per-pixel", 0.1, *options.split())
    settings = PictureSettings(
        linear=True, reduce=2, bits=3, side=64, floor=0.01, fit_range=(2, 20), degrees_per_pixel=0.1
    )
    found = PictureSetAnalysis.model_validate_json(outcome.stdout)
    assert found == analyse_pictures([(str(file), file)], settings)
    assert found.scenes.spectrum.fit_range == (2, 20)


def test_a_bad_file_is_named_and_the_rest_is_reported(file, tmp_path):
    (tmp_path / "broken\x1b.png").write_bytes(file.read_bytes()[:200])
    page = tmp_path / "report.html"
    outcome = run(tmp_path, "--reduce", 2, "--report", page)
    assert outcome.exit_code == 1
    assert "broken\\x1b.png" in outcome.stderr
    assert re.search(r"η, over 4 to 16 cycles per picture +−?\d\.\d+ +0.19", outcome.stdout)
    assert "reduced by 2, 16 levels" in outcome.stdout
    html = page.read_text()
    assert re.findall(r'(?:src|href)="(.{18})', html) == ["data:image/svg+xml"] * 15
    assert "the file is truncated" in html


def test_nothing_readable_gives_no_report(tmp_path):
    outcome = run(tmp_path / "none.png", "--report", tmp_path / "report.html")
    assert (outcome.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "none.png: the file is missing" in outcome.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--reduce 0", "--reduce"),
        ("--floor nan", "--floor"),
        ("--fit-range 4 500", "between 1 and 128"),
        ("--report photo.png", "must end in .html"),
        ("--report nowhere/report.html", "no folder"),
    ],
)
def test_bad_options_are_refused_at_once(file, options, cause):
    outcome = run(file, *options.split())
    assert outcome.exit_code == 2
    assert cause in outcome.stderr
