"""The manual says what the product does."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import pixelguess as pg
from pixelguess.accounts import accounts, pages
from pixelguess.app import LARGEST_BODY, create_app
from pixelguess.cli import app
from pixelguess.exports import columns
from pixelguess.games.condition import Condition
from pixelguess.models.plays import MOST_PLAYS_IN_A_PART
from pixelguess.models.uploads import MOST_MODELS
from pixelguess.planning import rehearsal_routes
from pixelguess.play import routes
from pixelguess.readiness import routes as checks
from pixelguess.settings import Settings
from pixelguess.studies import protocol
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.questions import LONGEST_ANSWER, MOST_QUESTIONS
from tests.support import missing
from tests.support.lab import photograph

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("api", [f"`{command}`" for command in typer.main.get_command(app).commands]),
        ("api", [f"pg.{name}" for name in dir(pg)]),
        ("deployment", [f"`PIXELGUESS_{name.upper()}`" for name in Settings.model_fields]),
        (
            "running-a-study",
            [f"`{name}`" for name in Condition.model_fields.keys() - {"name", "uncover"}],
        ),
    ],
    ids=["commands", "functions", "settings", "conditions"],
)
def test_everything_public_is_documented(name, words):
    assert words
    assert [word for word in words if word not in page(name)] == []


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for path in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", path.read_text()):
            assert (path.parent / link).exists(), (path.name, link)
    assert [p.name for p in PAGES[1:] if f"docs/{p.name}" not in PAGES[0].read_text()] == []


def test_links_to_a_section_find_its_heading():
    for path in PAGES:
        for name, section in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", path.read_text()):
            text = (path.parent / (name or path.name)).read_text().lower()
            headings = re.findall(r"^#+ (.+)", text, re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
            assert section in anchors, (path.name, name, section)


def test_documented_routes_exist():
    served = {
        (method.upper(), re.sub(r"\{\w+\}|svg$", "*", path.removeprefix("/api/v1")))
        for path, operations in create_app().openapi()["paths"].items()
        for method in operations
    }
    text = "".join(path.read_text() for path in PAGES)
    found = re.findall(r"`(GET|POST|PUT|PATCH|DELETE) (/[^`? ]+)", text)
    written = {(method, re.sub(r"\{\w+\}|svg$", "*", path)) for method, path in found}
    assert len(written) > 10
    assert written - served == {("GET", "/healthz"), ("GET", "/metrics")}


def test_a_request_that_is_too_large_is_told_the_real_limit(lab):
    reply = lab.request("POST", "/play/guesses", content=bytes(routes.LARGEST_BODY + 1))
    assert f"request {routes.LARGEST_BODY // 1000} KB" in reply.json()["detail"]


def test_the_table_of_limits_has_the_products_own():
    schema = Protocol.model_json_schema()["properties"]
    limits = {
        "A study": [
            schema["pictures"]["maxItems"],
            schema["conditions"]["maxItems"],
            protocol.MOST_CELLS,
        ],
        "A run, over all its sittings": [
            schema["blocks_per_participant"]["maximum"],
            schema["trials_per_block"]["maximum"],
            protocol.MOST_TRIALS_IN_A_RUN,
        ],
        "A participant's request; any other": [routes.LARGEST_BODY // 1000, LARGEST_BODY // 10**6],
        "A name or title; a participant's text": [
            schema["title"]["maxLength"],
            schema["texts"]["additionalProperties"]["maxLength"],
        ],
        "A study's questions; a free-text answer": [MOST_QUESTIONS, LONGEST_ANSWER],
        "A study's models; plays in one upload": [MOST_MODELS, MOST_PLAYS_IN_A_PART],
        "A rehearsal on the server": [rehearsal_routes.MOST_REHEARSED_TRIALS],
        "Arrivals from one address": [Settings.model_fields["enrolments_per_minute"].default],
        "Checks": [checks.CHECKS_A_MINUTE, checks.AT_ONCE],
        "Sign-ins": [accounts.TRIES_A_MINUTE, pages.SIGN_INS_PER_ADDRESS],
    }
    rows = dict(
        re.findall(r"^\| (.+) \| (.+) \|$", page("api").split("## Limits")[1], re.MULTILINE)
    )
    for name, values in limits.items():
        assert [int(n) for n in re.findall(r"\d+", rows[name].replace(",", ""))] == values


def dictionary():
    described = set()
    for table, meanings in columns.tables().items():
        yield f"\n## {table}\n"
        if shared := [f"`{name}`" for name in meanings if name in described]:
            yield f"{', '.join(shared)} as above, and:\n"
        yield "| column | meaning |\n|---|---|"
        for name, meaning in meanings.items():
            is_an_end = re.sub("_(low|high)$", "", name) in meanings.keys() - {name}
            if name not in described and not is_an_end:
                yield f"| `{name}`{' ±' * (f'{name}_low' in meanings)} | {meaning} |"
        described |= set(meanings)


def test_the_data_dictionary_is_the_exports_own():
    """Run with REWRITE_DOCS=1 to bring the page up to date."""
    path = ROOT / "docs/data-dictionary.md"
    expected = path.read_text().split("\n## ")[0] + "\n".join(dictionary()) + "\n"
    if os.environ.get("REWRITE_DOCS"):
        path.write_text(expected)
    assert path.read_text() == expected


@pytest.mark.parametrize(
    ("language", "program", "made"),
    [("sh", ["bash", "-eo", "pipefail"], "guesses.csv"), ("python", [sys.executable], "woods.zip")],
)
def test_the_examples_run(live, tmp_path, language, program, made):
    (tmp_path / "photo.jpg").write_bytes(photograph(0))
    code = "".join(re.findall(f"```{language}\n(.*?)```", page("api"), re.DOTALL))
    environment = os.environ | {"PIXELGUESS_PUBLIC_URL": live.url, "PIXELGUESS_TOKEN": live.token}
    done = subprocess.run(
        [*program, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "upper_assisted" in done.stdout
    assert (tmp_path / made).stat().st_size


@pytest.mark.slow
def test_the_r_example_keeps_the_trials_that_count(live, tmp_path):
    program = shutil.which("Rscript") or missing("R")
    slug = live.study(pictures=[live.upload(name="größer")], catch_trials=1)
    counts = live.join(slug).finish()[1:]
    [code] = re.findall("```r\n(.*?)```", page("api"), re.DOTALL)
    (tmp_path / "example.R").write_text(code.replace("/faces/", f"/{slug}/"))
    access = {"PIXELGUESS_PUBLIC_URL": live.url, "PIXELGUESS_TOKEN": live.token}
    environment = os.environ | access | {"LC_ALL": "C.UTF-8"}
    done = subprocess.run(
        [program, "example.R"], cwd=tmp_path, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    name, mean = done.stdout.decode().split()[-2:]
    assert (name, float(mean)) == ("größer", pytest.approx(sum(counts) / 5))
