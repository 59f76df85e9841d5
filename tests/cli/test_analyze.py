import json

import numpy as np
import pytest
import typer
from PIL import Image
from typer.testing import CliRunner

from pixelguess.cli.analyze import analyze
from pixelguess.pictures import preparing
from pixelguess.science.entropy import serial_entropy
from pixelguess.science.predictors import PREDICTORS
from pixelguess.science.predictors.rate import entropy_rate_bound
from pixelguess.science.predictors.scoring import score
from pixelguess.science.stimuli.fractal import fractal

app = typer.Typer()
app.command()(analyze)
PAPER = "--predictors", "paper"


def run(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(["a.png", "b.png"]):
        Image.fromarray(fractal(150, 8, seed=seed).levels).save(tmp_path / name)
    return tmp_path


def test_a_sweep_gives_what_python_gives_for_each_setting(folder):
    options = ["--size", 48, "--crop", "10,20,100", "--linear", "--json"]
    report = json.loads(run(folder, "--bits", "1,4,8", "--deleted", "0,0.5", *options).stdout)
    assert len(report["pictures"]) == 12
    for row in report["pictures"]:
        levels = preparing.prepare(row["file"], 48, row["bits"], (10, 20, 100), linear=True)
        expected = score(levels, "mode", row["bits"], row["deleted"])
        assert row["entropy"]["mode"] == expected.upper.estimate
        assert row["entropy"]["serial"] == serial_entropy(levels)
    pair = [row["entropy"]["median"] for row in report["pictures"][5::6]]
    mean = report["means"][5]
    assert (mean["bits"], mean["deleted"], mean["pictures"]) == (8, 0.5, 2)
    assert mean["entropy"]["median"] == pytest.approx(np.mean(pair))
    assert mean["standard_error"]["median"] == pytest.approx(np.ptp(pair) / 2)


def test_a_sweep_decodes_each_file_once(folder, monkeypatch):
    calls, prepare = [], preparing.prepare
    monkeypatch.setattr(preparing, "prepare", lambda *given: calls.append(given) or prepare(*given))
    assert run(folder, "--bits", "2,3,4", "--deleted", "0,1", *PAPER).exit_code == 0
    assert len(calls) == 2


def test_the_table_has_a_line_for_each_picture_and_their_mean(folder):
    heading, a, b, _, mean, error = map(str.split, run(folder, *PAPER).stdout.splitlines())
    assert heading[2:7] == ["first-order", "serial", "mode", "average", "median"]
    expected = score(preparing.prepare(folder / "a.png"), "median").upper.estimate
    assert a[-2:] == [f"{expected:.3f}", str(folder / "a.png")]
    assert float(mean[7]) == pytest.approx((float(a[7]) + float(b[7])) / 2, abs=0.001)
    assert (mean[-3:], error[-2:]) == (["mean", "of", "2"], ["standard", "error"])


def test_every_predictor_plays_by_default_and_the_rate_stands_apart(folder):
    report = json.loads(run(folder, "--size", 32, "--json").stdout)
    a, b = report["pictures"]
    levels = preparing.prepare(folder / "a.png", 32)
    assert list(a["entropy"])[2:] == [*PREDICTORS, "learned_cross_entropy"]
    assert a["entropy"]["learned_cross_entropy"] == score(levels, "learned").cross_entropy
    assert a["entropy_rate_bound"] == entropy_rate_bound(levels)
    rates = a["entropy_rate_bound"], b["entropy_rate_bound"]
    [mean] = report["means"]
    assert mean["entropy_rate_bound"] == pytest.approx(np.mean(rates))
    heading, first, *_, error = map(str.split, run(folder, "--size", 32).stdout.splitlines())
    assert heading[-4:] == ["learned", "cross-entropy", "entropy-rate", "picture"]
    assert (first[-2], error[-3]) == (f"{rates[0]:.3f}", f"{np.ptp(rates) / 2:.3f}")


def test_bad_files_are_named_and_do_not_spoil_the_batch(folder):
    (folder / "a0.png").write_bytes(b"not a picture")
    result = run(folder, folder / "missing.png", "--json", *PAPER)
    report = json.loads(result.stdout)
    assert result.exit_code == 1
    assert (len(report["pictures"]), len(report["refused"])) == (2, 2)
    assert "a0.png" in result.stderr
    assert "missing.png" in result.stderr


def test_json_is_whole_when_every_file_is_refused(tmp_path):
    report = json.loads(run(tmp_path / "missing.png", "--json").stdout)
    assert report["pictures"] == report["means"] == []


def test_a_file_name_cannot_steer_the_terminal(folder):
    (folder / "a.png").rename(folder / "a\r\n.png")
    assert r"a\r\n.png" in run(folder, *PAPER).stdout


@pytest.mark.parametrize(
    "option",
    [
        ("--bits", "9"),
        ("--bits", "2.5"),
        ("--deleted", "0,nan"),
        ("--deleted", "50"),
        ("--predictors", "median,psychic"),
        ("--predictors", ""),
    ],
)
def test_a_bad_sweep_is_refused_before_any_work(folder, option):
    result = run(folder, *option)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "commas" in result.stderr


def test_an_empty_folder_is_an_error(tmp_path):
    assert "no pictures" in run(tmp_path).stderr
