"""What the check finds in a study and its server, and how it reads an address."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlmodel import select

from pixelguess.accounts import accounts, credentials
from pixelguess.database.engine import transaction
from pixelguess.database.tables import LooseFile
from pixelguess.errors import Invalid
from pixelguess.readiness import inside, routes
from pixelguess.readiness.addresses import of_address
from pixelguess.readiness.findings import CHECKS
from pixelguess.readiness.remote import read_link
from pixelguess.settings import Settings
from tests.support.disk import ran_in_own_namespace, small_disk
from tests.support.lab import Lab

ROOT = Path(__file__).parents[2]
SONA = "https://lab.sona-systems.test/webstudy_credit.aspx?experiment_id=1&survey_code=XXXX"


@pytest.fixture(autouse=True)
def _many_checks(monkeypatch):
    monkeypatch.setattr(routes, "CHECKS_A_MINUTE", 1000)


def verdict(lab, slug, check):
    found = lab.post(f"/studies/{slug}/check")["findings"]
    assert [row["check"] for row in found] == list(CHECKS)
    return next(row["verdict"] for row in found if row["check"] == check)


def test_a_stopped_worker_is_found_and_no_job_is_left(lab, monkeypatch):
    def jobs():
        with transaction(lab.engine) as session:
            return session.exec(select(LooseFile.id)).all()

    monkeypatch.setattr(inside, "WORKER_SECONDS", 0.15)
    slug, before = lab.draft(), jobs()
    assert verdict(lab, slug, "worker") == "problem"
    assert jobs() == before


def test_the_consent_template_of_every_release_is_known(sqlite_lab):
    lab, picture = sqlite_lab, [sqlite_lab.upload()]
    assert verdict(lab, lab.draft(pictures=picture), "consent") == "problem"
    for sample in (ROOT / "tests/releases").glob("*/database.db"):
        with closing(sqlite3.connect(f"file:{sample}?immutable=1", uri=True)) as database:
            [stored] = database.execute("SELECT protocol FROM edition").fetchone()
        text = json.loads(stored)["texts"]["consent"].replace("\n", "\r\n")
        for ending, expected in [(" ", "problem"), ("Write to the laboratory.", "ok")]:
            slug = lab.draft(pictures=picture, texts={"consent": text + ending})
            assert verdict(lab, slug, "consent") == expected, sample


@pytest.mark.parametrize(
    ("recruiter", "expected"),
    [
        ({"kind": "open"}, "ok"),
        ({"kind": "open", "parameter": "worker"}, "warning"),
        ({"kind": "prolific"}, "ok"),
        ({"kind": "prolific", "exits": {"finished": {"link": SONA}}}, "problem"),
        ({"kind": "sona"}, "problem"),
        ({"kind": "sona", "exits": {"finished": {"link": SONA}}}, "ok"),
        ({"kind": "connect"}, "problem"),
    ],
)
def test_the_way_back(sqlite_lab, recruiter, expected):
    assert verdict(sqlite_lab, sqlite_lab.draft(recruiter=recruiter), "return_link") == expected


def test_a_study_that_nobody_can_join(lab):
    slug = lab.study(max_participants=1)
    assert verdict(lab, slug, "places") == "ok"
    lab.post(f"/studies/{slug}/pause")
    assert verdict(lab, slug, "places") == "problem"
    lab.post(f"/studies/{slug}/open")
    lab.join(slug)
    assert verdict(lab, slug, "places") == "problem"


@pytest.mark.slow
def test_little_disk(request):
    if not ran_in_own_namespace(request):
        for megabytes, expected in [(100, "problem"), (1000, "warning"), (3000, "ok")]:
            with small_disk(megabytes) as disk:
                found = inside.of_disk(Settings(data_dir=disk, database_url=None))
            assert found.verdict == expected


def test_the_servers_own_ticket_opens_nothing_else(sqlite_lab):
    with transaction(sqlite_lab.engine) as session:
        ticket, _ = credentials.issue(session, accounts.first_administrator(session), "check")
    holder = Lab(sqlite_lab.http, ticket)
    assert holder.request("PUT", "/check/upload", content=b"abc").json() == {"bytes": 3}
    for method, path in [("GET", "/studies"), ("POST", "/tokens"), ("POST", "/check")]:
        assert holder.request(method, path).status_code == 401


def test_checks_are_limited(sqlite_lab, monkeypatch):
    monkeypatch.setattr(routes, "CHECKS_A_MINUTE", 4)
    lab = sqlite_lab.colleague()
    assert [lab.request("POST", "/check").status_code for _ in range(5)] == [200] * 4 + [429]


@pytest.mark.parametrize(
    ("expected", "hosts"),
    [
        ("problem", "localhost LocalHost. a.localhost 127.0.0.1 127.9.9.9 0.0.0.0 [::1]"),
        ("problem", "[::ffff:127.0.0.1]"),
        ("warning", "labpc labpc.local 10.1.2.3 172.16.0.1 192.168.1.2 100.64.0.1 [fd00::1]"),
        ("ok", "study.example.org localhost.example.org 172.32.0.1"),
    ],
)
def test_who_can_reach_an_address_is_told_without_calling_it(expected, hosts):
    assert {of_address(f"http://{host}:8000").verdict for host in hosts.split()} == {expected}


@given(
    site=st.sampled_from(["http://a.test", "https://a.test:8443/lab/pixels", "https://s/sites"]),
    page=st.sampled_from(["", "/s/{}", "/studies/{}", "/studies/{}/edit", "/s/{}/withdraw/1.ab"]),
    slug=st.from_regex(r"[a-z0-9][a-z0-9_-]{0,9}", fullmatch=True),
    ending=st.sampled_from(["", "/", "?PROLIFIC_PID={{%PROLIFIC_PID%}}", "?id=/s/other", "#top\n"]),
)
def test_any_link_to_a_study_gives_its_site_and_name(site, page, slug, ending):
    assert read_link(site + page.format(slug) + ending) == (site, slug if page else None)


@pytest.mark.parametrize(
    "link",
    ["a.test", "ftp://a.test", "https://", "https://me:pw@a.test", "http://a:99999", "http://["],
)
def test_what_is_no_link_is_refused(link):
    with pytest.raises(Invalid, match="whole link"):
        read_link(link)


@pytest.mark.parametrize("url", ["https://https://a.test", "a.test", "https://a.test ", "https://"])
def test_a_public_address_that_no_browser_could_open_is_refused(url):
    with pytest.raises(ValueError, match="the name alone"):
        Settings(public_url=url)
