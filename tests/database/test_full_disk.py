"""A real file system with no room left."""

import io
import sqlite3
import zipfile
from contextlib import ExitStack, closing

import httpx
import pytest

from tests.support import eventually
from tests.support.disk import fill, ran_in_own_namespace, small_disk
from tests.support.lab import API
from tests.support.postgres import Postgres
from tests.support.service import Service, stop

pytestmark = pytest.mark.slow


def first_refusal(disk, lab, slug):
    """Play on, taking whatever room comes free, until a guess finds none."""
    guest = lab.join(slug)

    def refused():
        fill(disk)
        try:
            guest.solve()
        except AssertionError as error:
            return str(error).startswith("503")

    eventually(refused)
    return guest


def guesses_in(backup):
    with closing(sqlite3.connect(backup)) as connection:
        return connection.execute("SELECT count(*) FROM guess").fetchone()[0]


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_the_data_can_be_rescued_and_the_service_recovers(request, tmp_path, kind):
    if kind == "postgres":
        request.getfixturevalue("postgres")
    if ran_in_own_namespace(request):
        return
    with ExitStack() as stack:
        disk, url = stack.enter_context(small_disk(128)), None
        if kind == "postgres":
            url = stack.enter_context(Postgres(parent=disk)).url()
        service = stack.enter_context(Service(tmp_path, url))
        (disk / "data").mkdir()
        (tmp_path / "data").symlink_to(disk / "data")
        service.environment["TMPDIR"] = str(disk)
        server, lab = service.serve(), service.lab()
        lab.colleague("rescuer", administrator=True)
        slug = lab.study(trials_per_block=150)
        lab.results("demo")

        guest = first_refusal(disk, lab, slug)
        assert lab.http.get("/healthz").status_code == 503
        browser = stack.enter_context(httpx.Client(base_url=lab.url))
        stored = len(lab.table(slug, "guesses"))
        fill(disk)
        form = {"name": "rescuer", "password": "a long password"}
        assert browser.post("/sign-in", data=form).status_code == 303
        assert browser.get(f"/studies/{slug}/exports").status_code == 200

        def rescue():
            fill(disk)
            for name in ("results.csv", "trials.csv", "participants.csv", "archive.zip"):
                reply = browser.get(f"{API}/studies/{slug}/{name}").raise_for_status()
            assert zipfile.ZipFile(io.BytesIO(reply.content)).testzip() is None
            return "could not log this yet: rescuer exported archive.zip" in service.log.read_text()

        # Postgres has room in each table's last page for a while.
        rescues = next(n for n in range(1, 100) if rescue())
        service.run("backup", tmp_path / "backup.db")
        assert guesses_in(tmp_path / "backup.db") == stored

        (disk / "filler").unlink()
        guest.reload()
        guest.solve()
        assert lab.http.get("/healthz").status_code == 200
        assert lab.results(slug)["up_to_date"]

        def logged():
            events = lab.get(f"/studies/{slug}/events", limit=1000)["items"]
            return sum(event["subject"] == "archive.zip" for event in events)

        eventually(lambda: logged() == rescues)

        stored = len(lab.table(slug, "guesses"))
        stop(server)
        fill(disk)
        service.run("backup", tmp_path / "after.db")
        assert guesses_in(tmp_path / "after.db") == stored
