"""Each fault on the way in, through a real nginx that has it."""

import json
import select
import socket

import pytest
from typer.testing import CliRunner

import pixelguess as pg
from pixelguess.cli import app
from pixelguess.errors import Invalid
from pixelguess.readiness import proxy, remote
from pixelguess.readiness.connection import Connection
from pixelguess.readiness.way_in import try_way_in
from tests.support import eventually, free_port
from tests.support.deployment import certify, manuals_nginx, run_nginx
from tests.support.in_process import in_process
from tests.support.service import Service

pytestmark = pytest.mark.slow

PASS, HOST = "proxy_pass http://pixelguess;", "proxy_set_header Host $http_host;"
FORWARD = "proxy_set_header X-Forwarded-For $remote_addr;"
CACHE_ALL = " proxy_cache kept; proxy_cache_valid 1m; proxy_ignore_headers Cache-Control;"
NO_TLS = {" ssl;": ";"}
# What is changed in the manual's configuration, the check that must tell, and some of its words.
FAULTS = {
    "no tls": (NO_TLS, "https", "no HTTPS"),
    "unknown authority": ({"/good/": "/unknown/"}, "https", "self-signed"),
    "another name": ({"/good/": "/misnamed/"}, "https", "mismatch"),
    "soon to expire": ({"/good/": "/expiring/"}, "https", "under 2 days"),
    "service stopped": ({PASS: "proxy_pass http://127.0.0.1:{closed};"}, "service", "status 502"),
    "another site": ({PASS: "return 200 Welcome;"}, "service", "not pixelguess"),
    "sign-in in front": (
        {PASS: "return 302 http://127.0.0.1:{elsewhere}/in?secret;"},
        "service",
        "a redirect to http://127.0.0.1:{elsewhere}/in.",
    ),
    "scripts blocked": ({PASS: PASS + r" location ~ \.js$ { return 403; }"}, "page", "blank"),
    "path unknown to the server": (
        {"location / ": "location /lab/ ", PASS: "proxy_pass http://pixelguess/;"},
        "page",
        "scripts elsewhere",
    ),
    "no token": ({PASS: PASS + ' proxy_set_header Authorization "";'}, "headers", "Authorization"),
    "no host, no tls": (NO_TLS | {HOST: ""}, "headers", "Host"),
    "no posts": ({PASS: PASS + " limit_except GET { deny all; }"}, "headers", "status 403"),
    "cached": (
        {PASS: PASS + " proxy_hide_header Cache-Control; expires 1h;"},
        "headers",
        "Cache-Control",
    ),
    "cached regardless": ({PASS: PASS + CACHE_ALL}, "headers", "gives them to others"),
    "another policy": (
        {PASS: PASS + """ add_header Content-Security-Policy "script-src 'none'";"""},
        "page",
        "Content-Security-Policy",
    ),
    "referrer": ({PASS: PASS + " proxy_hide_header Referrer-Policy;"}, "headers", "Referrer"),
    "no host": ({HOST: ""}, "links", "begin with https://pixelguess,"),
    "no scheme": ({"X-Forwarded-Proto $scheme": 'X-Forwarded-Proto ""'}, "links", "with http://"),
    "no query": ({PASS: "proxy_pass http://pixelguess$uri;"}, "links", "recruiter id"),
    "no address": ({FORWARD: ""}, "client_addresses", "does not say"),
    "not believed": ({PASS: PASS + " proxy_bind 127.0.0.2;"}, "client_addresses", "not believe"),
    "forged": ({"$remote_addr": "$proxy_add_x_forwarded_for"}, "client_addresses", "any address"),
    "default limit": ({"client_max_body_size 110m;": ""}, "uploads", "2 MB ends in"),
    "higher limit": ({"110m": "2500k"}, "uploads", "3 MB ends in"),
}
# Those that are wrong in a second way too.
ALSO = {"no host, no tls": {"https"}, "not believed": {"links"}}
ALSO["path unknown to the server"] = {"links"}


@pytest.fixture(scope="module")
def elsewhere():
    """A port that nothing may call."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


@pytest.fixture(scope="module")
def sites(live, elsewhere, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nginx")
    certify(folder / "unknown")
    trusted = [certify(folder / "good"), certify(folder / "expiring", days=2)]
    trusted.append(certify(folder / "misnamed", name="DNS:other.test"))
    (folder / "roots.pem").write_text("".join(path.read_text() for path in trusted))
    manual = manuals_nginx(folder / "good").replace("/lab/pixels/", "/")
    blocks, urls = [f"upstream pixelguess {{ server {live.url.removeprefix('http://')}; }}"], {}
    blocks.append(f"proxy_cache_path {folder}/kept keys_zone=kept:1m;")
    for name, (changes, *_) in ({"sound": ({},)} | FAULTS).items():
        address = f"127.0.0.1:{free_port()}"
        block = manual[manual.index("server {") :].replace("listen 443", f"listen {address}")
        for old, new in changes.items():
            assert old in block
            block = block.replace(old, filled(new, elsewhere))
        blocks.append(block)
        scheme, path = "https" if " ssl;" in block else "http", "/lab" * ("/lab/" in block)
        urls[name] = f"{scheme}://{address}{path}"
    with Service(folder) as service, pytest.MonkeyPatch.context() as patch:
        run_nginx(service, "\n".join(blocks))
        eventually((folder / "nginx.pid").exists)
        patch.setenv("SSL_CERT_FILE", str(folder / "roots.pem"))
        patch.setattr(proxy, "MEGABYTES", (2, 3))
        yield urls


def filled(text, elsewhere):
    port = str(elsewhere.getsockname()[1])
    return text.replace("{elsewhere}", port).replace("{closed}", str(free_port()))


def was_called(listener):
    return bool(select.select([listener], [], [], 0)[0])


def faults(findings):
    """But for the address, which is loopback, and this machine's own disk."""
    rows = (dict(finding) for finding in findings)
    bad = {row["check"]: row for row in rows if row["verdict"] in ("problem", "warning")}
    return {name: row for name, row in bad.items() if name not in ("address", "disk")}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_by_its_own_check_and_by_no_other(live, sites, elsewhere, name):
    with Connection(sites[name]) as http:
        found = faults(try_way_in(http, "demo", live.token))
    _, check, words = FAULTS[name]
    assert set(found) == {check} | ALSO.get(name, set())
    assert filled(words, elsewhere) in found[check]["message"]
    assert found[check]["remedy"]
    assert not was_called(elsewhere)


def test_the_manuals_proxy_passes_and_no_place_is_taken(live, sites, elsewhere, monkeypatch):
    slug = live.study(max_participants=1, recruiter={"kind": "prolific"}, texts={"consent": "Ours"})
    live.results(slug)
    before = live.get(f"/studies/{slug}/progress")
    monkeypatch.setenv("HTTPS_PROXY", filled("http://127.0.0.1:{elsewhere}", elsewhere))
    monkeypatch.setenv("no_proxy", "")
    link = f"{sites['sound']}/s/{slug}?PROLIFIC_PID=someone"
    done = CliRunner().invoke(app, ["check", link, "--token", live.token, "--json"])
    verdicts = {row["check"]: row["verdict"] for row in json.loads(done.stdout)}
    assert (done.exit_code, verdicts.pop("address")) == (1, "problem")
    assert verdicts.pop("disk") != "unchecked"
    assert list(verdicts.values()) == ["ok"] * 11
    assert live.get(f"/studies/{slug}/progress") == before
    assert not was_called(elsewhere)

    stranger = CliRunner().invoke(app, ["check", link]).stdout
    assert "1 problem, 0 warnings, 8 not checked." in stranger
    assert "GB" not in stranger
    assert set(faults(remote.check(f"{sites['sound']}/s/{live.draft()}"))) == {"places"}
    mistyped = remote.check(link, "mistyped")
    assert set(faults(mistyped)) == {"links"}
    assert [finding.check for finding in mistyped if "token" in finding.message] == ["links"]


def test_a_token_may_have_spaces_round_it_and_no_error_repeats_it(live):
    with pg.Client(live.url, f" {live.token}\n") as client:
        assert client.studies()
    for use in (pg.Client, remote.check):
        for pasted in (f"Bearer {live.token}", f"{live.token}\nmore", f"“{live.token}”"):
            with pytest.raises(Invalid, match="not an API token") as refusal:
                use(live.url, pasted)
            assert live.token not in str(refusal.value)


def test_an_address_where_nothing_answers_or_that_has_no_tls(live):
    assert (
        "No answer"
        in faults(remote.check(f"https://127.0.0.1:{free_port()}"))["service"]["message"]
    )
    found = remote.check(live.url.replace("http:", "https:"), live.token)
    assert set(faults(found)) == {"https"}
    assert [finding.verdict for finding in found[2:]] == ["unchecked"] * 8


def test_the_server_finds_the_same_at_its_own_address(live, sites, tmp_path_factory, monkeypatch):
    """A second server on the same database stands for one that has this setting."""
    data = tmp_path_factory.getbasetemp() / "live0" / "data"
    live.results("demo")
    monkeypatch.setattr("pixelguess.readiness.inside.WORKER_SECONDS", 10)
    with in_process(data, None, public_url=sites["default limit"]) as lab:
        own = lab.post("/studies/demo/check")["findings"]
    outside = remote.check(f"{sites['default limit']}/s/demo", live.token)
    assert set(faults(own)) == {"uploads", "consent"}
    assert [row["verdict"] for row in own] == [finding.verdict for finding in outside]


def test_the_server_tells_another_installation_from_itself(sites, tmp_path):
    with in_process(tmp_path, None, public_url=sites["sound"]) as lab:
        assert "another installation" in faults(lab.post("/check")["findings"])["links"]["remedy"]


def test_without_a_public_address_the_server_calls_none(live, elsewhere):
    host = {"Host": filled("127.0.0.1:{elsewhere}", elsewhere)}
    found = live.request("POST", "/check", headers=host).json()
    assert [row["verdict"] for row in found["findings"][2:8]] == ["unchecked"] * 6
    assert not was_called(elsewhere)
