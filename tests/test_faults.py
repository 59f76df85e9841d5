"""Faults under load. Each test ends by comparing acknowledged guesses with stored ones."""

import asyncio
import random
import resource
import time
from contextlib import contextmanager

import psutil
import pytest
from sqlalchemy import text

from tests.support import eventually, free_port
from tests.support.load import more_guesses, stored_guesses, under_load
from tests.support.postgres import Postgres
from tests.support.service import Service, child, stop

pytestmark = pytest.mark.slow


def test_killing_the_web_process_and_the_worker_and_then_restarting_everything(service):
    server = service.serve()
    with under_load(service, service.lab()) as crowd:
        for word in ("spawn_main", "pixelguess worker"):
            child(server, word).kill()
            more_guesses(crowd)
        stop(server)
        server = service.serve()
        more_guesses(crowd)
        worker = child(server, "pixelguess worker")
        server.kill()
        worker.kill()
        time.sleep(1)
        service.serve()
    assert crowd.failures


def test_killing_postgres(tmp_path, postgres):
    with Postgres() as doomed, Service(tmp_path, doomed.new_database()) as service:
        service.serve()
        with under_load(service, service.lab()) as crowd:
            postmaster = psutil.Process(doomed.pid)
            everyone = [postmaster, *postmaster.children()]
            for process in everyone:
                process.kill()
            eventually(lambda: crowd.failures[503])
            psutil.wait_procs(everyone, timeout=20)
            doomed.start()


def test_connections_dropped_after_the_commit(service):
    service.serve()
    port, rng = free_port(), random.Random(0)

    async def relay(from_player, to_player):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", service.port)

        async def forward(source, sink, loss):
            while (data := await source.read(2**16)) and rng.random() >= loss:
                sink.write(data)
            to_player.close(), to_server.close()

        both = forward(from_player, to_server, 0), forward(from_server, to_player, 0.05)
        await asyncio.gather(*both, return_exceptions=True)

    lab = service.lab()
    with under_load(
        service, lab, port, beside=lambda: asyncio.start_server(relay, "127.0.0.1", port)
    ) as crowd:
        eventually(lambda: crowd.failures.total() > 30)


def test_a_full_disk(service):
    server = service.serve()
    with under_load(service, service.lab()) as crowd, disk_full(service, server):
        eventually(lambda: crowd.failures[503] > 40)
        held = len(crowd.acknowledged)
        eventually(lambda: crowd.failures[503] > 80)
        assert len(crowd.acknowledged) == held


@contextmanager
def disk_full(service, server):
    """SQLite's writes fail in the kernel. Postgres raises the error that a full disk gives."""
    if not service.database_url:
        web = child(server, "spawn_main")
        web.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        yield
        web.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        return
    with refusing(service, "guess", "disk_full"):
        yield


@contextmanager
def refusing(service, table, error="raise_exception"):
    if service.database_url:
        create = f"""
            CREATE FUNCTION refuse() RETURNS trigger AS $$ BEGIN RAISE {error}; END $$
            LANGUAGE plpgsql;
            CREATE TRIGGER refuse BEFORE INSERT ON {table} EXECUTE FUNCTION refuse()"""
        drop = f"DROP TRIGGER refuse ON {table}"
    else:
        create = (
            f"CREATE TRIGGER refuse BEFORE INSERT ON {table} BEGIN SELECT RAISE(ABORT, 'no'); END"
        )
        drop = "DROP TRIGGER refuse"
    with service.database() as database:
        database.execute(text(create))
    yield
    with service.database() as database:
        database.execute(text(drop))


def test_a_job_that_always_fails(service):
    service.serve()
    lab = service.lab()
    with under_load(service, lab) as crowd, refusing(service, "result"):
        eventually(lambda: service.log.read_text().count("INSERT INTO result") >= 2)
        assert not lab.get(f"/studies/{crowd.slug}/results")["up_to_date"]
        metrics = lab.http.get("/metrics", headers={"Authorization": f"Bearer {lab.token}"}).text
        assert lab.get(f"/studies/{crowd.slug}/jobs")["results"]["server_fault"]
        assert "pixelguess_stale_studies 0" not in metrics
        assert "pixelguess_guesses_stored_total 0" not in metrics
    assert not crowd.failures


def test_two_servers_starting_at_once_on_an_empty_database(service):
    ports = service.port, free_port()
    servers = [service.start("serve", "--port", port) for port in ports]
    for server, port in zip(servers, ports, strict=True):
        service.wait_until_ready(server, port)
    lab = service.lab()
    assert (lab.get("/studies")["total"], lab.get("/pictures")["total"]) == (1, 9)
    with under_load(service, lab, ports[1]):
        stop(servers[0])
        lab.http.base_url = f"http://127.0.0.1:{ports[1]}"


def test_a_backup_made_under_load_restores_into_either_database(
    service, postgres, tmp_path_factory
):
    service.serve()
    lab, backup = service.lab(), service.folder / "backup.db"
    with under_load(service, lab) as crowd:
        before = len(crowd.acknowledged)
        service.run("backup", backup)
    assert not crowd.failures
    url = None if service.database_url else postgres.new_database()
    with Service(tmp_path_factory.mktemp("restored"), url) as restored:
        restored.run("restore", backup)
        kept = set(stored_guesses(restored))
    assert set(crowd.acknowledged[:before]) <= kept <= set(crowd.acknowledged)
