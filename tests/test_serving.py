"""The real commands, as a user runs them."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest

from tests.support import eventually, free_port
from tests.support.postgres import Postgres
from tests.support.service import Service, child, family, interrupt

ROOT = Path(__file__).parents[1]


def gone(processes):
    return not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes)


@pytest.mark.slow
def test_the_first_run_has_a_demo_to_simulate_export_and_recompute_and_stops_cleanly(service):
    server = service.serve()
    printed, url = service.log.read_text(), f"http://127.0.0.1:{service.port}"
    for link in (f"{url}/s/demo", re.search(rf"{url}/password/\S+", printed)[0]):
        assert link in printed
        assert httpx.get(link).status_code == 200
    if psutil.POSIX:  # Wine does not say whose a socket is
        listening = psutil.Process(server.pid).net_connections("tcp4")
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}

    played = json.loads(service.run("simulate", "-n", 3, "--url", url, "--json").stdout)
    lab = service.lab()
    simulated, people = lab.results("demo", simulated=True), lab.results("demo")
    assert [results["conditions"][0]["trials"] for results in (simulated, people)] == [150, 0]
    assert len(people["cells"]) == 9
    assert all(picture["source"] for picture in lab.get("/pictures")["items"])
    assert lab.get("/tokens")["total"] == 1

    archive, guesses = service.folder / "demo.zip", service.folder / "guesses.csv"
    service.run("export", "demo", "--url", url, "-o", archive)
    service.run("export", "demo", "--url", url, "-o", guesses, "--table", "guesses")
    assert len(guesses.read_text().splitlines()) == 1 + played["guesses"]
    recomputed = json.loads(service.run("recompute", archive, "--simulated", "--json").stdout)
    assert [c["histogram"] for c in recomputed["cells"]] == [
        c["histogram"] for c in simulated["cells"]
    ]

    children = family(server)
    assert interrupt(server, 30) == 0
    assert eventually(lambda: gone(children), 5)
    assert service.log.read_text() == printed


@pytest.mark.slow
def test_serve_replaces_dead_children_and_leaves_none_behind(tmp_path):
    with Service(tmp_path) as service:
        server = service.serve()
        lab = service.lab()
        slug = lab.study()
        guest = lab.join(slug)
        for word in ("pixelguess worker", "spawn_main"):
            child(server, word).kill()
        time.sleep(0.2)
        guest.finish()
        assert lab.results(slug)["cells"][0]["trials"] == 5
        children = family(server)
        server.kill()
        assert eventually(lambda: gone(children), 20)


@pytest.mark.slow
def test_a_web_process_that_dies_during_its_health_check_is_replaced_at_once(tmp_path):
    with Service(tmp_path) as service:
        web = child(service.serve("--no-worker"), "spawn_main")
        web.suspend()
        time.sleep(1.5)  # the checks come twice a second, and each may wait a minute
        web.kill()
        assert httpx.get(f"http://127.0.0.1:{service.port}/healthz", timeout=45).is_success


@pytest.mark.slow
def test_a_worker_ends_with_its_killed_server_while_postgres_is_down(tmp_path, postgres):
    with Postgres() as doomed, Service(tmp_path, doomed.new_database()) as service:
        server, lab = service.serve(), service.lab()
        slug = lab.study(trials_per_block=50)
        lab.post(f"/studies/{slug}/rehearsals", {"participants": 1000})
        eventually(lambda: lab.get(f"/studies/{slug}/jobs")["rehearsals"][0]["progress"])
        postmaster, children = psutil.Process(doomed.pid), family(server)
        service.callback(lambda: [each.kill() for each in children if not gone([each])])
        for process in (everyone := [postmaster, *postmaster.children()]):
            process.kill()
        eventually(lambda: "The sweep failed" in service.log.read_text())
        server.kill()
        assert eventually(lambda: gone(children), 20)
        psutil.wait_procs(everyone, timeout=20)
        doomed.start()


@pytest.mark.slow
def test_a_worker_that_may_not_create_its_schema_names_the_remedy(tmp_path, postgres):
    url = postgres.new_database()
    with psycopg.connect(url, autocommit=True) as administrator:
        administrator.execute("CREATE ROLE tenant LOGIN; GRANT ALL ON SCHEMA public TO tenant")
        with Service(tmp_path, url.replace("postgres@", "tenant@")) as service:
            done = service.run("worker", check=False)
            assert done.returncode == 1
            assert "Traceback" not in done.stderr
            administrator.execute(re.search("CREATE SCHEMA.*;", done.stderr)[0])
            service.serve()
            lab = service.lab()
            lab.join(slug := lab.study()).finish()
            assert lab.results(slug)["cells"][0]["trials"] == 5


def test_logs_hold_no_token_recruiter_id_or_address(tmp_path):
    with Service(tmp_path) as service:
        service.serve("--no-worker")
        lab, start = service.lab(), len(service.log.read_text())
        slug = lab.study(recruiter={"kind": "prolific"})
        lab.http.get(f"/s/{slug}?PROLIFIC_PID=secret-id")
        # A fault in the very statement that carries the id.
        subprocess.run(
            [sys.executable, "-c", DROP_RECRUITS, tmp_path / "data/pixelguess.db"], check=True
        )
        assert lab.apply(slug, external_id="secret-id").status_code == 503
        logged = service.log.read_text()[start:]
    assert "recruit" in logged
    assert not re.search(f"secret-id|{lab.token}|127.0.0.1", logged)


DROP_RECRUITS = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('DROP TABLE recruit')"


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["migrate"], {"database_url": "mysql://user:hunter2@host/db"}, "database_url"),
        (["migrate"], {"database_url": "postgresql://u:hunter2@127.0.0.1:{port}/x"}, "refused"),
        (["simulate"], {}, "--token"),
        (["simulate", "--token", "x", "--url", "http://127.0.0.1:{port}"], {}, "No whole answer"),
        (["user", "reset", "nobody"], {}, "no account named"),
    ],
)
def test_a_command_that_cannot_work_says_why_without_a_traceback(
    tmp_path, arguments, settings, cause
):
    port = free_port()
    with Service(tmp_path, **{k: v.format(port=port) for k, v in settings.items()}) as service:
        done = service.run(*(word.format(port=port) for word in arguments), check=False)
    assert done.returncode == 1
    assert cause in done.stderr
    assert not re.search("Traceback|hunter2", done.stderr)


def test_users_are_added_listed_and_reset_from_the_command_line(tmp_path):
    with Service(tmp_path, public_url="https://example.org/lab/") as service:
        link = service.run("user", "add", "vision", "--administrator").stdout
        assert re.fullmatch(r"https://example.org/lab/password/\S+\n", link)
        listed = json.loads(service.run("user", "list", "--json").stdout)
        assert listed == [{"name": "vision", "administrator": True, "active": True}]
        assert re.fullmatch(r"\S+\n", service.run("token", "create").stdout)


def test_importing_and_asking_for_help_load_nothing_heavy():
    code = "import sys, pixelguess, pixelguess.cli; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True
    ).stdout.split()
    assert "pixelguess.cli" in loaded
    assert not {"numpy", "sqlalchemy", "fastapi", "pydantic"} & set(loaded)


@pytest.mark.slow
def test_the_wheel_runs_the_main_job_outside_the_checkout(tmp_path):
    uv = shutil.which("uv", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    subprocess.run([uv, "build", "--quiet", "--out-dir", tmp_path, ROOT], check=True)
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "installed")
    with Service(tmp_path) as service:
        service.environment["PYTHONPATH"] = str(tmp_path / "installed")
        where = "from pixelguess.settings import RESOURCES; print(RESOURCES)"
        found = subprocess.check_output(
            [sys.executable, "-c", where], env=service.environment, text=True
        )
        assert Path(found.strip()) == tmp_path / "installed/pixelguess"
        service.serve()
        lab = service.lab()
        slug = lab.study()
        script = re.search(r'<script type="module" src="(\S+)"', lab.http.get(f"/s/{slug}").text)[1]
        assert lab.http.get(script).status_code == 200
        lab.join(slug).finish()
        assert lab.results(slug)["cells"][0]["upper"]["estimate"] >= 0
