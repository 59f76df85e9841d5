"""The documented set-ups: docker-compose.yml, and two machines behind nginx under a sub-path."""

import html
import json
import os
import re
import ssl
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support import eventually, free_port
from tests.support.deployment import ROOT, certify, compose, manuals_nginx, run_nginx
from tests.support.lab import bearer
from tests.support.load import more_guesses, under_load
from tests.support.service import Service

pytestmark = pytest.mark.slow


def test_compose_has_no_default_password_and_its_images_are_not_root():
    assert "POSTGRES_PASSWORD" in compose().stderr
    assert re.search("^USER pixelguess$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)


def test_a_domain_adds_caddy_and_without_one_all_is_as_before():
    def setup(**variables):
        whole = json.loads(compose(POSTGRES_PASSWORD="x", **variables).stdout)
        assert whole["volumes"]["database"]["name"] == "pixelguess_database"
        running = {
            name: service
            for name, service in whole["services"].items()
            if service.get("deploy", {}).get("replicas", 1)
        }
        ports = [port for service in running.values() for port in service.get("ports", ())]
        public = {port["published"] for port in ports if port.get("host_ip") != "127.0.0.1"}
        return running["web"]["environment"]["PIXELGUESS_PUBLIC_URL"], public

    assert setup() == ("", set())
    assert setup(PIXELGUESS_PUBLIC_URL="https://a.test/lab") == ("https://a.test/lab", set())
    assert setup(PIXELGUESS_DOMAIN="a.test") == ("https://a.test", {"80", "443"})


def test_the_commands_and_health_checks_in_compose_work_as_plain_processes(tmp_path, postgres):
    services = json.loads(compose(POSTGRES_PASSWORD="x").stdout)["services"]
    assert services["postgres"]["volumes"][0]["type"] == "volume"
    with Service(tmp_path, postgres.new_database()) as service:
        service.environment["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        # What a container keeps to itself, a plain process has to be given.
        own = {
            "0.0.0.0": "127.0.0.1",
            "8000": str(service.port),
            "/tmp/heartbeat": f"{tmp_path}/beat",
        }

        def local(words):
            return [
                re.sub("|".join(map(re.escape, own)), lambda found: own[found[0]], w) for w in words
            ]

        def healthy(name):
            kind, *check = local(services[name]["healthcheck"]["test"])
            done = subprocess.run(
                check, shell=kind == "CMD-SHELL", env=service.environment, capture_output=True
            )
            return done.returncode == 0

        assert not any(map(healthy, ("web", "worker")))
        for name in ("web", "worker"):
            assert services[name]["environment"]["PIXELGUESS_DATABASE_URL"].startswith(
                "postgresql://"
            )
            service.start(*local(services[name]["command"]), program=())
        eventually(lambda: healthy("web") and healthy("worker"))
        lab = service.lab()
        slug = lab.study()
        lab.join(slug).finish()
        assert lab.results(slug)["cells"][0]["trials"] == 5


def start_nginx(service, port, upstreams):
    """The manual's own configuration, with TLS on one port and without it on the next."""
    certify(service.folder)
    site = manuals_nginx(service.folder).replace(
        "listen 443 ssl;", f"listen 127.0.0.1:{port[0]} ssl; listen 127.0.0.1:{port[1]};"
    )
    for name, upstream in zip(("web1.internal", "web2.internal"), upstreams, strict=True):
        site = site.replace(f"{name}:8000", f"127.0.0.1:{upstream}")
    run_nginx(service, site)


def test_two_machines_behind_nginx_under_a_sub_path(tmp_path_factory, postgres):
    url, ports = postgres.new_database(), (free_port(), free_port())
    public = f"https://127.0.0.1:{ports[0]}/lab/pixels"
    one, two = (
        Service(tmp_path_factory.mktemp("machine"), url, public_url=public) for _ in range(2)
    )
    with one, two:
        servers = [machine.serve() for machine in (one, two)]
        start_nginx(one, ports, (one.port, two.port))
        trusted = ssl.create_default_context(cafile=one.folder / "fullchain.pem")
        lab = one.lab(public, verify=trusted)
        with under_load(one, lab, ports[1], "/lab/pixels") as crowd:
            for machine in (one, two):
                metrics = httpx.get(
                    f"http://127.0.0.1:{machine.port}/metrics", headers=bearer(lab.token)
                )
                assert re.search(r"guesses_stored_total [1-9]", metrics.text)
            every_link_works(lab, public, crowd.slug)
            servers[1].kill()
            more_guesses(crowd)
        assert not (two.folder / "data").exists()


def every_link_works(lab, public, slug):
    assert lab.get(f"/studies/{slug}")["link"] == f"{public}/s/{slug}"
    assert lab.join("demo").withdrawal_link.startswith(f"{public}/s/demo/withdraw/")
    assert lab.http.get("/pictures").headers["location"] == "/lab/pixels/sign-in?next=%2Fpictures"
    assert lab.http.get("/openapi.json").json()["servers"] == [{"url": "/lab/pixels"}]
    invitation = lab.post("/accounts", {"name": "remote", "administrator": True})["link"]
    cookie = lab.http.post(invitation, data={"password": "a long password"}).headers["set-cookie"]
    assert {"Secure", "Path=/lab/pixels"} <= set(cookie.split("; "))
    waiting, seen = {"/lab/pixels/", f"/lab/pixels/s/{slug}", "/lab/pixels/docs"}, set()
    while waiting:
        seen.add(path := waiting.pop())
        assert path.startswith("/lab/pixels/")
        reply = lab.http.get(lab.http.base_url.join(path))
        assert reply.status_code == 200, path
        if reply.headers["content-type"].startswith("text/html"):
            links = {
                html.unescape(link) for link in re.findall(r'(?:href|src)="(/[^"#]*)', reply.text)
            }
            waiting |= {link for link in links if "/demo" not in link} - seen
    assert len(seen) > 30
    lab.http.cookies.clear()
