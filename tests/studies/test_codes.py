"""Completion codes and return links belong to one study, and to its owners."""

import pytest

from pixelguess.studies.recruiting import Recruiter
from tests.support.lab import bearer

CREDIT = "https://x.sona-systems.com/webstudy_credit.aspx?credit_token=SECRET&survey_code=XXXX"
PROLIFIC = "https://app.prolific.com/submissions/complete?cc="
REDIRECT = "https://connect.cloudresearch.com/participant/project/SECRET/complete"


def leaving_by(kind, link=None, code=None):
    return {"kind": kind, "exits": {"finished": {"link": link, "code": code}}}


def edit(lab, slug, **patch):
    return lab.request("PATCH", f"/studies/{slug}", json=patch)


@pytest.mark.parametrize(
    "recruiter",
    [
        leaving_by("prolific", PROLIFIC + "SECRET", "SECRET"),
        leaving_by("prolific", PROLIFIC + "SECRET"),
        leaving_by("open", "https://example.org/?code=SECRET", "SECRET"),
        leaving_by("sona", CREDIT),
        leaving_by("connect", REDIRECT, "SECRET"),
    ],
)
def test_no_copy_of_a_study_pays_for_the_original(lab, recruiter):
    slug = lab.study(recruiter=recruiter)
    original = lab.get(f"/studies/{slug}")["recruiter"]
    file = lab.get(f"/studies/{slug}/protocol.json")
    old_file = file | {"recruiter": original}
    copies = [
        file,
        lab.post(f"/studies/{slug}/clone", {"slug": f"{slug}-1"}),
        lab.post("/studies", file | {"slug": f"{slug}-2"}),
        lab.post("/studies", old_file | {"slug": f"{slug}-3"}),
        lab.post("/study-files", old_file),
    ]
    codes = {"SECRET", *(way_out["code"] for way_out in original["exits"].values())} - {None}
    assert not [code for code in codes if code in str(copies)]
    assert {copy["recruiter"]["kind"] for copy in copies} == {recruiter["kind"]}
    own = file | {"slug": f"{slug}-4", "recruiter": leaving_by("prolific", code=slug)}
    assert lab.post("/studies", own)["recruiter"]["exits"]["finished"]["code"] == slug


def test_a_viewer_finds_no_code_or_link_on_any_route_or_page(lab):
    slug = lab.study(recruiter=leaving_by("open", "https://example.org/SECRET1", "SECRET2"))
    edit(lab, slug, recruiter={"exits": {"full": {"code": "SECRET3"}}})
    viewer = lab.colleague(f"viewer-{slug}")
    lab.request("PUT", f"/studies/{slug}/members/viewer-{slug}", json={"role": "viewer"})
    routes = lab.http.get("/openapi.json").json()["paths"]
    paths = [path.replace("{slug}", slug) for path in routes if "get" in routes[path]]
    paths = [path for path in paths if "/studies" in path and "{" not in path]
    paths += [f"/studies/{slug}{tab}" for tab in ("", "/edit", "/sharing", "/report")]
    replies = {path: lab.http.get(path, headers=bearer(viewer.token)) for path in paths}
    assert sum(reply.is_success for reply in replies.values()) > 12
    assert not [path for path, reply in replies.items() if b"SECRET" in reply.content]
    assert "SECRET2" in str(lab.get(f"/studies/{slug}"))


@pytest.mark.parametrize(("kind", "link"), [("sona", CREDIT), ("connect", REDIRECT)])
def test_a_study_cannot_be_open_with_no_way_back_to_its_recruiter(lab, kind, link):
    slug = lab.draft(recruiter={"kind": kind})
    assert "finished link" in lab.request("POST", f"/studies/{slug}/open").json()["detail"]
    edit(lab, slug, recruiter=leaving_by(kind, link))
    lab.post(f"/studies/{slug}/open")
    assert edit(lab, slug, recruiter=leaving_by(kind)).status_code == 422


def test_connect_is_shown_no_code_but_its_own(lab):
    slug = lab.draft()
    edit(lab, slug, recruiter=leaving_by("connect", REDIRECT))
    assert lab.post(f"/studies/{slug}/open")["link"].endswith(f"/s/{slug}")
    assert lab.http.get(f"/s/{slug}", params={"participantId": "someone"}).is_success
    guest = lab.join(slug, external_id="someone")
    guest.finish()
    assert guest.state["exit"] == {"reason": "finished", "code": None, "link": REDIRECT}
    for stored, shown in {"ACDE3479": None, "9F0B12C5D8": "9F0B12C5D8"}.items():
        assert Recruiter(**leaving_by("connect", code=stored)).exit("finished", "").code == shown


def test_those_who_are_playing_keep_their_link_when_the_recruiter_changes(lab):
    def page(**query):
        return lab.http.get(f"/s/{slug}", params=query)

    slug = lab.study()
    by_open_link = lab.join(slug)
    edit(lab, slug, recruiter={"kind": "prolific"})
    by_prolific = lab.join(slug, external_id="early")
    edit(lab, slug, recruiter=leaving_by("sona", CREDIT))
    assert '"external_id": null' in page().text
    by_open_link.finish(), by_prolific.finish()
    assert by_open_link.state["exit"]["link"] is None
    assert by_prolific.state["exit"]["link"].startswith(PROLIFIC)
    assert '"external_id": "early"' in page(PROLIFIC_PID="early").text
    assert '"external_id": "1234"' in page(id="1234").text
    assert [page().status_code, page(PROLIFIC_PID="late").status_code] == [400, 400]


def test_everyone_leaves_by_the_recruiter_that_sent_them_however_often_it_changes(lab):
    slug = lab.study(recruiter=leaving_by("prolific", code="FIRST"), trials_per_block=1)
    guests = [lab.join(slug, external_id="a")]
    changes = leaving_by("sona", CREDIT), {"kind": "prolific"}, leaving_by("connect", REDIRECT)
    for id, recruiter in zip("bcde", [*changes, {"kind": "prolific"}], strict=True):
        last = edit(lab, slug, recruiter=recruiter).json()["recruiter"]["exits"]["finished"]
        guests.append(lab.join(slug, external_id=id))
    for guest in guests:
        guest.finish()
    assert [guest.state["exit"]["link"] for guest in guests] == [
        PROLIFIC + "FIRST",
        CREDIT.replace("XXXX", "b"),
        PROLIFIC + "FIRST",
        REDIRECT,
        PROLIFIC + last["code"],
    ]


def test_a_new_recruiter_takes_over_no_link_and_connect_shares_no_code(lab):
    def finished(**recruiter):
        return edit(lab, slug, recruiter=recruiter).json()["recruiter"]["exits"]["finished"]

    slug = lab.study(recruiter=leaving_by("prolific", PROLIFIC + "OLD", "OLD"))
    as_read = lab.get(f"/studies/{slug}")["recruiter"]
    for kind in ("sona", "connect"):
        for patch in ({"kind": kind}, as_read | {"kind": kind}, leaving_by(kind, PROLIFIC + "X")):
            assert "finished link" in edit(lab, slug, recruiter=patch).json()["detail"]
    exits = {"finished": {"link": REDIRECT}}
    assert finished(kind="connect", exits=exits) == {"code": None, "link": REDIRECT}
    finished(exits={"finished": {"code": "CONNECTS"}})
    now = finished(kind="open")
    assert now["link"] is None
    assert now["code"] not in (None, "CONNECTS")
    finished(exits={"finished": {"link": CREDIT}})
    assert finished(kind="sona")["link"] == CREDIT, "it was pasted before SONA was chosen"
