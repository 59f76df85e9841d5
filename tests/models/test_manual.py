"""The examples in the manual's page on models run as they are written."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pixelguess.cli import app
from tests.models.played import archive_of, client_of, play
from tests.support.lab import photograph

PAGE = (Path(__file__).parents[2] / "docs/models.md").read_text()


@pytest.fixture
def slug(sqlite_lab, tmp_path, monkeypatch):
    """In a folder with its archive. Every client talks to the lab."""
    lab = sqlite_lab
    slug = lab.study(pictures=[lab.upload(size=48)], trials_per_block=20)
    play(lab, slug)
    lab.work()
    monkeypatch.chdir(tmp_path)
    Path("archive.zip").write_bytes(archive_of(lab, slug).getvalue())
    Path("photo.jpg").write_bytes(photograph(0))
    clients = [client_of(lab)]
    monkeypatch.setattr("pixelguess.client.Client", lambda *_: clients[0])
    monkeypatch.setattr(clients[0], "_wait_for_worker", lambda *_: lab.work())
    monkeypatch.setenv("PIXELGUESS_PUBLIC_URL", lab.url)
    monkeypatch.setenv("PIXELGUESS_TOKEN", lab.token)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return slug


def test_the_inpainter_is_set_against_the_players_in_under_fifteen_lines(slug, capsys):
    first, *others = re.findall("```python\n(.*?)```", PAGE.replace("faces", slug), re.DOTALL)
    assert len(first.splitlines()) < 15
    exec(first, names := {})
    row = names["row"]
    assert (row["trials"], row["cross_entropy"]["estimate"] < 2.5) == (20, True)
    assert row["people_add"]["low"] < 0 < row["people_add"]["high"]
    exec("".join(others), names)
    assert "main inpainter {'estimate'" in capsys.readouterr().out


def test_the_commands(slug, sqlite_lab):
    def run(*words):
        return CliRunner().invoke(app, words, catch_exceptions=False).stdout

    Path("mine.py").write_text("def model(*trial):\n    return [1] * 2 ** trial[4]\n")
    [commands] = re.findall("```sh\n(.*?)```", PAGE.replace("faces", slug), re.DOTALL)
    benchmark, added, scored = (run(*shlex.split(line)[1:]) for line in commands.splitlines())
    assert re.search(r"main: 20 trials.*cross_entropy +4\.000", benchmark, re.DOTALL)
    assert "played 20 trials" in added
    assert sqlite_lab.get(f"/studies/{slug}/models")["items"][0]["name"] == "inpainter"
    assert re.search(r"mine:model.* 4\.000 +photo.jpg", scored, re.DOTALL)
    [row] = json.loads(run("benchmark", "archive.zip", "./mine.py:model", "--json"))
    assert row["trials"] == 20
    for name, words in {
        "mine": "module:function",
        "mine:x": "no attribute",
        "y:x": "No mod",
    }.items():
        with pytest.raises(ValueError, match=words):
            run("benchmark", "archive.zip", name)


def test_a_file_is_loaded_by_its_path_and_what_it_prints_is_kept_out_of_the_json(slug):
    def run(name):
        words = ["benchmark", "archive.zip", name, "--json"]
        return CliRunner().invoke(app, words, catch_exceptions=False).stdout

    Path("pixelguess").mkdir()
    for file in ("pixelguess/random.py", "my-model.v2.py"):
        Path(file).write_text(
            "print('Loaded')\nmodel = lambda *_: [1] * 16\nbad = lambda *_: 1 / 0"
        )
        assert json.loads(run(f"{file}:model"))[0]["trials"] == 20
    Path("unloadable.py").write_text("\nweights")
    for name, words in {
        "pixelguess/random.py:bad": "random.py, line 3",
        "unloadable:model": "NameError.*unloadable.py, line 2",
        "elsewhere/unloadable.py:model": "No such file",
        "medain": "median",
    }.items():
        with pytest.raises(ValueError, match=words):
            run(name)
