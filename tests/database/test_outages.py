"""A database that drops its connections, refuses to write, or is behind a pooler."""

import socket
from contextlib import ExitStack, contextmanager

import psycopg
import pytest
from sqlalchemy import event, text
from sqlalchemy.exc import OperationalError

from pixelguess.database import engine as engines
from pixelguess.play.tallies import RunTally, untallied
from tests.support import eventually
from tests.support.in_process import in_process
from tests.support.lab import API
from tests.support.load import more_guesses, under_load
from tests.support.postgres import pooled
from tests.support.service import Service

DROP_ALL = """
SELECT count(pg_terminate_backend(pid, 20000)) FROM pg_stat_activity
WHERE datname = current_database() AND pid <> pg_backend_pid()"""
LEFT_BEHIND = """
SELECT name FROM pg_settings WHERE source = 'session'
  AND name NOT IN ('DateStyle', 'TimeZone', 'application_name', 'client_encoding',
    'standard_conforming_strings')
UNION ALL SELECT statement FROM pg_prepared_statements
UNION ALL SELECT pg_listening_channels()"""


@contextmanager
def failing(engine, moment):
    def fail(*_):
        raise OperationalError(moment, None, Exception("the disk is full"))

    event.listen(engine, moment, fail)
    try:
        yield
    finally:
        event.remove(engine, moment, fail)


def test_nobody_notices_that_postgres_has_dropped_its_connections(tmp_path, postgres, monkeypatch):
    url = postgres.new_database()
    with in_process(tmp_path, url) as lab, psycopg.connect(url, autocommit=True) as administrator:
        guest = lab.join(slug := lab.study())
        for step in (guest.solve, lambda: lab.page(f"/s/{slug}"), lambda: lab.join(slug)):
            assert administrator.execute(DROP_ALL).fetchone()[0] > 0
            step()

        # A connection that was lost without a word is found out once it has been quiet.
        with lab.engine.connect() as connection:
            lost = socket.socket(fileno=connection.connection.dbapi_connection.fileno())
        lost.shutdown(socket.SHUT_WR)
        lost.detach()
        monkeypatch.setattr("pixelguess.database.postgres.QUIET_SECONDS", 0)
        guest.finish()


def test_a_participant_gets_a_page_of_their_own_whatever_goes_wrong(new_lab):
    with new_lab() as lab:
        guest = lab.join(slug := lab.study())
        with failing(lab.engine, "begin"):
            page, posted = lab.http.get(f"/s/{slug}"), lab.http.post(guest.withdrawal_link)
        assert (page.status_code, posted.status_code) == (503, 503)
        assert 'http-equiv="refresh"' in page.text
        assert "resend.js" in posted.text
        for wrong in (lab.http.get(f"/s/{slug}/more"), lab.http.post(f"/s/{slug}")):
            assert "There is no study here" in wrong.text
        assert wrong.headers["allow"] == "GET, HEAD"


def test_health_follows_the_guesses_and_leaves_results_current(new_lab):
    with new_lab() as lab:
        guest = lab.join(slug := lab.study())
        lab.results(slug)
        assert lab.http.get("/healthz").status_code == 200
        assert lab.get(f"/studies/{slug}/results")["up_to_date"]
        with failing(lab.engine, "begin"):
            assert guest.send(1, 1, 0).status_code == 503
        assert lab.http.get("/healthz").status_code == 503
        guest.solve()
        assert lab.http.get("/healthz").status_code == 200


def test_a_session_that_could_not_be_stored_ends_like_any_other(new_lab):
    def sign_in():
        with failing(lab.engine, "commit"):
            form = {"name": "ada", "password": "a long password"}
            secret = lab.http.post("/sign-in", data=form, follow_redirects=False).cookies
        assert lab.http.get(f"{API}/studies").status_code == 200
        return {"Cookie": f"pixelguess_session={secret['pixelguess_session']}"}

    with new_lab() as lab:
        lab.colleague("ada")
        changed = "UPDATE account SET password_hash = 'another' WHERE name = 'ada'"
        cookie = sign_in()
        lab.http.post("/sign-out")
        assert lab.http.get(f"{API}/studies", headers=cookie).status_code == 401
        cookie = sign_in()
        with lab.engine.begin() as connection:
            connection.execute(text(changed))
        assert lab.http.get(f"{API}/studies", headers=cookie).status_code == 401


def test_postgres_does_not_read_every_guess_to_find_a_few(tmp_path, postgres):
    with in_process(tmp_path, postgres.new_database()) as lab:
        guest = lab.join(slug := lab.study())
        lab.post(f"/studies/{slug}/simulated", {"participants": 100})
        with engines.transaction(lab.engine) as session:
            session.connection().execute(text(MANY_GUESSES))
            scans = text("SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'guess'")
            before = session.connection().scalar(scans)
            [(_, guesses)] = untallied(session, [RunTally(guest.id, solved=90)])
            assert (len(guesses), session.connection().scalar(scans)) == (10, before)


def test_plans_made_while_tables_were_small_follow_indexes(tmp_path, postgres):
    url = postgres.new_database()
    with in_process(tmp_path, url) as lab, psycopg.connect(url, autocommit=True) as administrator:
        guest = lab.join(lab.study(trials_per_block=30))
        guest.solve()
        administrator.execute("ANALYZE")
        scans = []

        def count(connection):
            scans.append(connection.connection.execute(SCANS).fetchone()[0])

        event.listen(lab.engine, "begin", count)
        event.listen(lab.engine, "commit", count)
        for _ in range(20):
            guest.solve()
        assert scans[0::2] == scans[1::2]
        with lab.engine.connect() as connection:
            assert connection.scalar(text("SHOW enable_seqscan")) == "on"
            prepared = connection.scalars(text("SELECT statement FROM pg_prepared_statements"))
            assert any("INSERT INTO guess" in statement for statement in prepared)


SCANS = """
SELECT sum(seq_scan) FROM pg_stat_xact_user_tables WHERE relname IN ('guess', 'participant')"""
MANY_GUESSES = """
INSERT INTO guess (participant_id, trial, attempt, level, correct, ends_trial, stored_at)
SELECT id, trial, 1, 0, TRUE, TRUE, 0 FROM participant, generate_series(1, 100) AS trial;
ANALYZE guess"""


@pytest.mark.slow
def test_behind_pgbouncer_nothing_fails_and_nothing_leaks(tmp_path, postgres):
    sessions = 4
    with (
        pooled(postgres, postgres.new_database(), sessions) as url,
        Service(tmp_path, url) as service,
    ):
        service.serve()
        lab, started = service.lab(), service.log.read_text()
        with under_load(service, lab) as crowd:
            more_guesses(crowd, 500)
        lab.post("/studies/demo/rehearsals", {"participants": 2})
        eventually(lambda: lab.results("demo", simulated=True)["conditions"][0]["trials"] == 100)
        assert not crowd.failures
        assert service.log.read_text() == started
        with ExitStack() as stack:
            # Each keeps its transaction open, so together they have every session.
            others = [stack.enter_context(psycopg.connect(url)) for _ in range(sessions)]
            assert [row for other in others for row in other.execute(LEFT_BEHIND)] == []
