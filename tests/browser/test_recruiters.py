"""The way by hand: from a recruiter's page on another origin, through the study, and back."""

import html
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.lab import checked

READ = "address => fetch(address).then(reply => reply.json(), () => 'blocked')"


class _Page(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits[self.path] = self.headers.get("Referer")
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f'<a href="{html.escape(self.server.link)}">Take part</a>'.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def recruiter():
    """A site whose every page has its `link`. `visits` has each path's referrer."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Page) as site:
        site.url, site.link, site.visits = f"http://127.0.0.1:{site.server_port}", "", {}
        threading.Thread(target=site.serve_forever, args=[0.05], daemon=True).start()
        yield site
        site.shutdown()


@pytest.mark.parametrize(
    ("kind", "id", "fill_in", "pasted", "reached"),
    [
        (
            "prolific",
            "5f0a9310e8dec401be6e9615",
            lambda link, id: link.replace("{{%PROLIFIC_PID%}}", id) + "&STUDY_ID=6a&SESSION_ID=7b",
            "/submissions/complete?cc={code}",
            "/submissions/complete?cc={code}",
        ),
        (
            "sona",
            "004217",
            lambda link, id: link.replace("%SURVEY_CODE%", id),
            "/webstudy_credit.aspx?experiment_id=12&credit_token=9f&survey_code=XXXX",
            "/webstudy_credit.aspx?experiment_id=12&credit_token=9f&survey_code=004217",
        ),
        (
            "connect",
            "0C1F7A52B3D94E6A",
            lambda link, id: f"{link}?participantId={id}&assignmentId=A1&projectId=P1",
            "/participant/project/4d2e/complete",
            "/participant/project/4d2e/complete",
        ),
    ],
    ids=["prolific", "sona", "connect"],
)
def test_a_round_trip(page, player, open_study, recruiter, kind, id, fill_in, pasted, reached):
    exits = {"finished": {"link": recruiter.url + pasted}}
    study = open_study(recruiter={"kind": kind, "exits": exits}, trials_per_block=1)
    path = f"/studies/{study.slug}"
    recruiter.link = fill_in(study.lab.get(path)["link"], id)
    page.goto(recruiter.url)
    page.get_by_role("link").click()
    player.consent()
    player.guess(study.truth(player.trial()))
    player.sees("finished").locator(".return").click()

    reached = reached.format(code=study.code("finished"))
    page.wait_for_url(recruiter.url + reached)
    assert recruiter.visits[reached] is None
    found = study.lab.post(f"{path}/participant-search", {"external_id": id})
    assert found["stage"] == "finished"


def test_another_site_can_read_published_results_and_nothing_else(user, recruiter):
    lab, page = user.lab, user.page.context.new_page()  # signed in, as a researcher may be
    lab.join(slug := lab.study()).finish()
    cells = lab.results(slug)["cells"]
    page.goto(recruiter.url)
    published = f"{lab.url}/api/v1/published/{slug}"
    assert page.evaluate(READ, published) == "blocked"
    checked(lab.request("PATCH", f"/studies/{slug}", json={"published": True}))
    assert page.evaluate(READ, published)["cells"] == cells
    assert page.evaluate(READ, f"{lab.url}/api/v1/studies/{slug}/results") == "blocked"
