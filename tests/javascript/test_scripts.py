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


def test_scripts_and_styles_are_under_50_kb_gzipped(sqlite_lab):
    paths = [f"/static/task/{f.relative_to(SCRIPTS).as_posix()}" for f in SCRIPTS.rglob("*.*")]
    served = [sqlite_lab.http.get(path).raise_for_status().content for path in paths]
    assert 10_000 < sum(len(gzip.compress(each)) for each in served) < 50_000


def test_a_script_is_served_without_its_annotations_and_can_be_cached(sqlite_lab):
    reply = sqlite_lab.http.get("/static/task/games.js")
    written = (SCRIPTS / "games.js").read_text()
    assert "@typedef" in written
    assert "@typedef" not in reply.text
    assert reply.text.count("\n") == written.count("\n")
    assert reply.headers["content-type"] == "text/javascript; charset=utf-8"
    again = sqlite_lab.http.get(reply.url, headers={"if-none-match": reply.headers["etag"]})
    assert again.status_code == 304


def test_scripts_say_only_texts_that_exist():
    source = "".join(script.read_text() for script in SCRIPTS.rglob("*.js"))
    said = {f"live_{key}" for key in re.findall(r'(?:say|wording\(\w+\))\("(\w+)"', source)}
    assert len(said) > 5
    assert said <= DEFAULTS.keys()
