"""The task's scripts, without a browser."""

import gzip
import re
import shutil
import subprocess
from pathlib import Path

from pixelguess.settings import RESOURCES
from pixelguess.studies.texts import DEFAULTS
from tests.support import missing

SCRIPTS = RESOURCES / "frontend/static/task"


def test_the_pure_modules_pass_their_tests_in_node():
    node = shutil.which("node") or missing("Node.js")
    files = sorted(Path(__file__).parent.glob("*.test.js"))
    run = subprocess.run([node, "--test", *files], capture_output=True, text=True, timeout=120)
    assert files
    assert run.returncode == 0, run.stdout + run.stderr


def test_scripts_and_styles_are_under_50_kb_gzipped():
    assert 10_000 < sum(len(gzip.compress(f.read_bytes())) for f in SCRIPTS.rglob("*.*")) < 50_000


def test_scripts_say_only_texts_that_exist():
    source = "".join(script.read_text() for script in SCRIPTS.rglob("*.js"))
    said = {f"live_{key}" for key in re.findall(r'(?:say|wording\(\w+\))\("(\w+)"', source)}
    assert len(said) > 5
    assert said <= DEFAULTS.keys()
