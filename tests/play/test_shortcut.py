"""Nobody can tell the short cut from the ordinary route, except by its speed."""

import json
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient
from prometheus_client import REGISTRY
from sqlalchemy import exc

from pixelguess.errors import Busy
from tests.support.lab import API, bearer

GUESS = {"trial": 1, "attempt": 1, "level": 3}
# The short cut takes only the plain content type.
WAYS = {"short cut": "application/json", "ordinary": "application/json; charset=utf-8"}


@pytest.fixture
def both_ways(lab, monkeypatch, caplog):
    """Sends one request each way, checks that they come to the same, and gives what that is."""
    play, token = lab.http.app.state.play, lab.join(lab.study(pictures=[lab.upload(size=32)])).token
    guess, ways_run = play.guess, []

    def noted(request, *arguments):
        ways_run.append("ordinary" if "route" in request.scope else "short cut")
        return guess(request, *arguments)

    def refusals():
        [metric] = (each for each in REGISTRY.collect() if each.name == "pixelguess_refusals")
        return sum(sample.value for sample in metric.samples if sample.name.endswith("_total"))

    def send(way, body, headers, http):
        before, headers = refusals(), bearer(token) | {"Content-Type": WAYS[way]} | headers
        ways_run.clear()
        caplog.clear()
        reply = http.post(f"{API}/play/guesses", content=body, headers=headers)
        assert set(ways_run) <= {way}
        return SimpleNamespace(
            status=reply.status_code,
            headers=reply.headers.raw,
            body=reply.content,
            runs=len(ways_run),
            refusals=refusals() - before,
            logged=[record.message for record in caplog.records if "pixelguess" in record.name],
        )

    def compare(body=GUESS, headers=None, http=lab.http):
        body = body if isinstance(body, str) else json.dumps(body)
        quick, ordinary = (send(way, body, headers or {}, http) for way in WAYS)
        assert quick == ordinary
        assert b"content-security-policy" in dict(quick.headers)
        return quick

    monkeypatch.setattr(play, "guess", noted)
    return compare


def test_verdicts_and_refusals_are_the_same_and_run_at_most_once(both_ways):
    for body, headers, status, runs in [
        (GUESS, {}, 200, 1),
        (GUESS, {"Sec-Fetch-Site": "same-origin"}, 200, 1),
        (GUESS, {"Origin": "http://testserver"}, 200, 1),
        (GUESS, {"Sec-Fetch-Site": "cross-site"}, 403, 0),
        (GUESS, {"Origin": "https://elsewhere.example"}, 403, 0),
        (GUESS, bearer("1.ab"), 401, 1),
        (GUESS, {"Authorization": "Basic abc"}, 401, 0),
        (GUESS | {"trial": 3}, {}, 409, 1),
        (GUESS | {"level": 16}, {}, 422, 1),
        (GUESS | {"level": "3"}, {}, 422, 0),
        ("{", {}, 422, 0),
        (" " * 16_000 + json.dumps(GUESS), {}, 413, 0),
    ]:
        outcome = both_ways(body, headers)
        assert (outcome.status, outcome.runs) == (status, runs), (body, headers)


def fail_commits(lab, monkeypatch, error):
    def submit(_):
        raise error

    monkeypatch.setattr(lab.http.app.state.play.guesses, "submit", submit)


@pytest.mark.parametrize(
    ("error", "status", "logged"),
    [
        (Busy("Full."), 503, []),
        (exc.IntegrityError("", {}, Exception("taken")), 409, []),
        (
            exc.OperationalError("", {}, Exception("gone")),
            503,
            ["The database is unavailable: gone"],
        ),
    ],
)
def test_a_failed_commit_is_tried_counted_and_logged_once(
    lab, both_ways, monkeypatch, error, status, logged
):
    fail_commits(lab, monkeypatch, error)
    outcome = both_ways()
    assert (outcome.status, outcome.runs, outcome.refusals) == (status, 1, 1)
    assert outcome.logged == logged


def test_a_bug_is_answered_and_reaches_the_servers_log(lab, both_ways, monkeypatch):
    fail_commits(lab, monkeypatch, KeyError("a bug"))
    outcome = both_ways(http=TestClient(lab.http.app, raise_server_exceptions=False))
    assert (outcome.status, outcome.runs, outcome.refusals) == (500, 1, 1)
    with pytest.raises(KeyError, match="a bug"):
        lab.join(lab.study()).send(1, 1, 3)


def test_arriving_is_the_same_both_ways(lab):
    slug, key = lab.study(onboarding=True), {"consent": True, "join_key": "k" * 20}

    def alike(path, body, headers=None):
        quick, ordinary = (
            lab.http.post(API + path, json=body, headers={"Content-Type": way} | (headers or {}))
            for way in WAYS.values()
        )
        assert (quick.headers.raw, quick.content) == (ordinary.headers.raw, ordinary.content)
        assert quick.status_code == ordinary.status_code
        return quick

    joined = alike(f"/studies/{slug}/participants", key)
    assert (joined.status_code, joined.json()["next"]["check"]) == (201, "display")
    assert alike("/studies/none/participants", key).status_code == 404
    assert alike(f"/studies/{slug}/participants", {"consent": 1}).status_code == 422
    elsewhere = {"Sec-Fetch-Site": "cross-site"}
    assert alike(f"/studies/{slug}/participants", key, elsewhere).status_code == 403
    for check, passed, attempt in [("display", False, 1), ("display", True, 2)]:
        body = {"check": check, "attempt": attempt, "passed": passed}
        state = alike("/play/checks", body, bearer(joined.json()["token"])).json()
    assert state == {"state": "onboarding", "check": "comprehension", "attempt": 1}
    quick, ordinary = lab.http.get(f"/s/{slug}"), lab.http.get(f"/S/{slug}")
    assert (quick.headers.raw, quick.text) == (ordinary.headers.raw, ordinary.text)
