"""docs/going-online.md: real Caddy, ACME and Postgres, as plain processes on loopback."""

import json
import os
import re
import socket
import ssl
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import psycopg
import pytest

from pixelguess.client import Client
from tests.support import eventually, free_port
from tests.support.deployment import ROOT, certify, compose, program
from tests.support.in_process import in_process
from tests.support.lab import API, Guest
from tests.support.load import stored_guesses
from tests.support.postgres import Postgres, postgres_binaries
from tests.support.service import Service, stop

pytestmark = pytest.mark.slow

DOMAIN, RECRUIT, LEAVER = "study.pixelguess.test", "5f3recruit9c", "6a4leaver0d"


@pytest.fixture
def resolved_here(monkeypatch):
    real = socket.getaddrinfo

    def look_up(host, *rest, **options):
        return real("127.0.0.1" if host == DOMAIN else host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)


def start_authority(service, http_port, https_port):
    """Pebble, with a DNS server that leads every name to loopback. Gives its address and root."""
    acme, management, dns = (f"127.0.0.1:{free_port()}" for _ in range(3))
    own = certify(service.folder / "pebble")
    settings = {
        "listenAddress": acme,
        "managementListenAddress": management,
        "certificate": str(own),
        "privateKey": str(own.with_name("key.pem")),
        "httpPort": http_port,
        "tlsPort": https_port,
        "certificateValidityPeriod": 90 * 86400,
    }
    (config := own.with_name("config.json")).write_text(json.dumps({"pebble": settings}))
    service.environment |= {"PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0"}
    only_dns = ["-http01=", "-https01=", "-tlsalpn01=", "-defaultIPv6=", f"-dns01={dns}"]
    names = [program("pebble-challtestsrv"), f"-management=127.0.0.1:{free_port()}"]
    service.start(*only_dns, program=names)
    service.start("-config", config, "-dnsserver", dns, program=[program("pebble")])

    def root():
        with suppress(httpx.TransportError):
            trusted = ssl.create_default_context(cafile=own)
            return httpx.get(f"https://{management}/roots/0", verify=trusted).text

    own.with_name("root.pem").write_text(eventually(root))
    return f"https://{acme}/dir", own, own.with_name("root.pem")


def start_caddy(edge, upstream, http_port, https_port):
    """The shipped Caddyfile, with other ports, Pebble for its only authority, and early renewal."""
    directory, pebbles_own, root = start_authority(edge, http_port, https_port)
    local = f"""{{
        default_bind 127.0.0.1
        http_port {http_port}
        https_port {https_port}
        storage file_system {edge.folder}/caddy
        persist_config off
        ocsp_stapling off
        renew_interval 2s
        renewal_window_ratio 0.99999999
        cert_issuer acme {{
            dir {directory}
            test_dir {directory}
            trusted_roots {pebbles_own}
        }}
    """
    shipped = (ROOT / "Caddyfile").read_text().replace("web:8000", f"127.0.0.1:{upstream}")
    (file := edge.folder / "Caddyfile").write_text(shipped.replace("\n{\n", f"\n{local}\n", 1))
    # Whatever is not for loopback would go to a proxy that does not exist.
    nowhere = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{free_port()}")
    homes = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(edge.folder))
    edge.environment |= nowhere | homes | {"NO_PROXY": "127.0.0.1", "PIXELGUESS_DOMAIN": DOMAIN}
    adapt = [program("caddy"), "adapt", "--config", file]
    apps = json.loads(subprocess.check_output(adapt, env=edge.environment))["apps"]
    [policy] = apps["tls"]["automation"]["policies"]
    assert [issuer["ca"] for issuer in policy["issuers"]] == [directory]
    edge.start("run", "--config", file, program=[program("caddy")])
    return root


def serial(port, trusted):
    with (
        suppress(OSError),
        socket.create_connection(("127.0.0.1", port)) as plain,
        trusted.wrap_socket(plain, server_hostname=DOMAIN) as secure,
    ):
        return secure.getpeercert()["serialNumber"]


def test_a_domain_gives_https_quiet_logs_and_backups_that_restore(
    tmp_path_factory, monkeypatch, resolved_here
):
    services = json.loads(compose(POSTGRES_PASSWORD="x", PIXELGUESS_DOMAIN=DOMAIN).stdout)
    services, http_port, https_port = services["services"], free_port(), free_port()
    site = f"{services['web']['environment']['PIXELGUESS_PUBLIC_URL']}:{https_port}"
    options = " ".join(services["postgres"]["command"][1:])
    with Postgres(f"{options} -c fsync=off") as postgres:
        with psycopg.connect(postgres.url(), autocommit=True) as connection:
            connection.execute("CREATE ROLE pixelguess SUPERUSER LOGIN")
            connection.execute("CREATE DATABASE pixelguess")
        url, folder = postgres.url("pixelguess"), tmp_path_factory.mktemp("server")
        with (
            Service(folder, url, public_url=site, enrolments_per_minute=3) as service,
            Service(tmp_path_factory.mktemp("edge")) as edge,
        ):
            believed = services["web"]["environment"]["FORWARDED_ALLOW_IPS"]
            service.environment["FORWARDED_ALLOW_IPS"] = believed
            root = start_caddy(edge, service.port, http_port, https_port)
            web, trusted = service.serve(), ssl.create_default_context(cafile=root)
            first = eventually(lambda: serial(https_port, trusted))
            monkeypatch.setenv("SSL_CERT_FILE", str(root))
            lab = service.lab(site, verify=trusted)
            slug = lab.study(recruiter={"kind": "prolific"}, texts={"consent": "Our own."})
            link = f"{site}/s/{slug}?PROLIFIC_PID={RECRUIT}"

            plain = httpx.get(f"http://{DOMAIN}:{http_port}/s/{slug}?PROLIFIC_PID={RECRUIT}")
            assert httpx.URL(plain.headers["location"]).copy_with(port=https_port) == link
            the_site_is_sound(lab, slug, trusted)
            guest, leaver = (lab.join(slug, external_id=id) for id in (RECRUIT, LEAVER))
            guest.solve()
            back_up_nightly(service, services["backup"])
            assert lab.http.post(leaver.withdrawal_link).is_success
            assert eventually(lambda: serial(https_port, trusted) not in (first, None))

            with psycopg.connect(url) as connection, pytest.raises(psycopg.IntegrityError):
                connection.execute(f"INSERT INTO recruit (external_id) VALUES ('{RECRUIT}')")
            stop(web, patience=0)
            assert lab.http.get(link, headers={"Referer": link}).status_code == 502
            caddys = eventually(lambda: re.search("http.log.error.*", edge.log.read_text()))[0]
            assert str(service.port) in caddys
            assert "_ip" not in caddys
            logs = [path.read_text() for path in (edge.log, service.log, postgres.folder / "log")]
            assert "violates not-null constraint" in logs[-1]
            assert [log for log in logs if RECRUIT in log or LEAVER in log] == []

            go_back_a_night(service, postgres)
            with in_process(folder, url) as restored:
                [row] = restored.table(slug, "participants")
                assert int(row["participant"]) == guest.id
                assert len(Guest(restored.http, guest.token).finish()) == 4


def the_site_is_sound(lab, slug, trusted):
    lab.results(slug)  # so that the worker has started
    with Client(lab.url, lab.token) as client:
        found = {row["check"]: row for row in client.check(slug)}
    assert found["uploads"]["message"] == "100 MB gets through."
    del found["disk"]  # which is this machine's
    assert {name: row["verdict"] for name, row in found.items() if row["verdict"] != "ok"} == {
        "address": "warning"
    }
    invitation = lab.post("/accounts", {"name": "remote"})["link"]
    cookie = lab.http.post(invitation, data={"password": "a long password"}).headers["set-cookie"]
    assert {"Secure", "HttpOnly"} <= set(cookie.split("; "))
    lab.http.cookies.clear()

    def arrivals(source, count):
        transport = httpx.HTTPTransport(verify=trusted, local_address=source)
        with httpx.Client(transport=transport, base_url=lab.url + API) as http:
            claims = ({"X-Forwarded-For": f"192.0.2.{n}"} for n in range(count))
            path = f"/studies/{slug}/exits/device"
            return [http.post(path, headers=claim).status_code for claim in claims]

    assert arrivals("127.0.0.2", 4) == [204, 204, 204, 429]
    assert arrivals("127.0.0.3", 1) == [204]


def in_shell(service, commands):
    """With a folder for the volume, and each container's command run as it is."""
    docker = """docker() {
        case $2 in exec) shift 3 ;; run) shift 4 ;; *) return ;; esac
        [ "$1" = backup ] && shift
        "$@"
    }
    """
    commands = commands.replace("/backups", str(service.folder / "backups"))
    commands = commands.replace("/tmp/saved.db", str(service.folder / "inside.db"))
    path = f"{Path(sys.executable).parent}:{postgres_binaries()}:{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "-ec", docker + commands],
        env=service.environment | {"PATH": path},
        cwd=service.folder,
        stdout=subprocess.PIPE,
        text=True,
    )


def back_up_nightly(service, backup):
    (folder := service.folder / "backups").mkdir()
    (folder / "pixelguess-2020-01-01-030000.db").touch()
    os.utime(folder / "pixelguess-2020-01-01-030000.db", (0, 0))
    _, is_healthy = backup["healthcheck"]["test"]
    assert in_shell(service, is_healthy).returncode == 1
    nightly = service.start(*(folder if w == "/backups" else w for w in backup["command"][1:]))
    eventually(lambda: in_shell(service, is_healthy).returncode == 0)
    stop(nightly, patience=0)


def go_back_a_night(service, postgres):
    """By the manual's commands. Then the backup of that night alone, on a new server."""
    manual = (ROOT / "docs/going-online.md").read_text().split("## Restoring")[1]
    listing, restoring, moving = re.findall("```sh\n(.*?)```", manual, re.DOTALL)[:3]
    service.environment |= {"PGHOST": "127.0.0.1", "PGPORT": str(postgres.port)}
    earlier, present = re.findall(r"^pixelguess-.*db$", in_shell(service, listing).stdout, re.M)[
        -2:
    ]
    restoring = restoring.replace("PRESENT", present)
    kept = stored_guesses(service)
    assert in_shell(service, restoring).returncode  # with a name that is no backup's
    assert stored_guesses(service) == kept
    done = in_shell(service, restoring.replace("EARLIER", earlier))
    assert "1 withdrawal applied again" in done.stdout
    (service.folder / "backups" / earlier).rename(service.folder / "saved.db")
    service.environment["PIXELGUESS_DATABASE_URL"] = postgres.new_database()
    assert "2 studies" in in_shell(service, moving).stdout
