"""Schemathesis over the whole API. Set SCHEMATHESIS_SECONDS for a longer run."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]
CONFIG = """
headers = {{ Authorization = "Bearer {researcher}" }}

[dictionaries]
slugs = {{ values = ["{open}", "{draft}"] }}
names = {{ values = ["other", "main", "bounds", "guesses", "deletion"] }}
ids = {{ values = [1, 2] }}

[parameters]
"path.slug" = {{ dictionary = "slugs", probability = 0.8 }}
"path.name" = {{ dictionary = "names", probability = 0.8 }}
"path.picture_id" = {{ dictionary = "ids", probability = 0.8 }}
"path.participant_id" = {{ dictionary = "ids", probability = 0.8 }}

[[operations]]
include-name = "DELETE /api/v1/studies/{{slug}}"
parameters = {{ slug = "{doomed}" }}

# Each would wait ten seconds for the worker, and its only input is a switch.
[[operations]]
include-path-regex = "/check$"
enabled = false

[[operations]]
include-path-regex = "^/api/v1/play"
headers = {{ Authorization = "Bearer {participant}" }}
"""


def test_no_input_gives_a_500_or_a_reply_outside_the_schema(service):
    service.serve("--no-worker")
    lab = service.lab()
    # Revoking some other token must not end the run early.
    researcher = lab.colleague("fuzzer", administrator=True)
    lab.post("/accounts", {"name": "other"})
    slug = lab.study(published=True, bonus_per_point=0.1)
    lab.join(slug, external_id="finisher").finish()
    config = CONFIG.format(
        researcher=researcher.token,
        participant=lab.join(slug).token,
        open=slug,
        draft=lab.draft(),
        doomed=lab.draft(),
    )
    (service.folder / "schemathesis.toml").write_text(config)
    seconds = os.environ.get("SCHEMATHESIS_SECONDS")
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{lab.url}/openapi.json"]
    command += ["--checks", ",".join(CHECKS), "--seed", "1", "--max-examples", "8"]
    command += ["--phases", "fuzzing", *(["--max-time", seconds] if seconds else [])]
    command += ["--suppress-health-check", "all", "--generation-database", "none"]
    done = subprocess.run(command, cwd=service.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:] + service.log.read_text()[-4000:]
    assert researcher.get("/me")["name"] == "fuzzer"
