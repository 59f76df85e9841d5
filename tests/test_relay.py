"""A web process hands researchers' requests to the dashboard process, and nobody can tell."""

import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from tests.support import eventually
from tests.support.lab import API, bearer
from tests.support.service import Service, family

PREFIX = "/lab"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("relay")) as service:
        service.environment["PIXELGUESS_PUBLIC_URL"] = f"http://127.0.0.1:{service.port}{PREFIX}"
        service.server = service.serve("--no-worker")
        yield service, service.lab()


def dashboard_of(service):
    """The child that listens on another port than the site's."""

    def listens_elsewhere(process):
        sockets = process.net_connections("tcp")
        return any(s.status == psutil.CONN_LISTEN and s.laddr.port != service.port for s in sockets)

    return eventually(lambda: next(filter(listens_elsewhere, family(service.server)), None))


def test_replies_come_through_as_they_were_made(served):
    service, lab = served
    slug = lab.study(title="Ünïcode & more")
    for prefix in ("", PREFIX):
        reply = lab.http.get(f"{prefix}{API}/studies/{slug}", headers=bearer(lab.token))
        assert reply.json()["title"] == "Ünïcode & more"
        assert len(reply.headers.multi_items()) == len(reply.headers)
    # Joining and listing share a path, and only one of them is the crowd's.
    lab.join(slug).finish()
    assert lab.get(f"/studies/{slug}/participants", limit=1)["limit"] == 1
    assert len(lab.table(slug, "trials")) == 5
    tag = lab.request("GET", f"/studies/{slug}/results").headers["etag"]
    again = lab.request("GET", f"/studies/{slug}/results", headers={"If-None-Match": tag})
    assert again.status_code == 304
    assert lab.request("POST", "/studies", content=iter([bytes(2_000_000)])).status_code == 413
    assert 'pixelguess_refusals_total{status="413"} 1.0' in lab.page("/metrics")
    assert f"{API}/studies" in httpx.get(f"{lab.url}/openapi.json").json()["paths"]
    with socket.create_connection(("127.0.0.1", service.port)) as plain:
        plain.sendall(b"GET /sign-in HTTP/1.0\r\n\r\n")
        assert plain.recv(100).startswith(b"HTTP/1.1 200")


def test_people_play_while_the_dashboard_hangs_and_it_is_replaced_when_it_dies(served):
    service, lab = served
    slug, dashboard = lab.study(), dashboard_of(service)
    with ThreadPoolExecutor() as pool:
        dashboard.suspend()
        try:
            waiting = pool.submit(lab.get, f"/studies/{slug}")
            assert lab.http.get(f"{PREFIX}/s/{slug}").is_success
            assert len(lab.join(slug).finish()) == 5
            assert not waiting.done()
        finally:
            dashboard.kill()
        assert waiting.result()["slug"] == slug
