"""Every route, with every role."""

import re

from fastapi.routing import iter_route_contexts

from pixelguess.accounts.access import administrator, signed_in
from pixelguess.picture_stats.routes import analysis_owner
from pixelguess.pictures.access import picture_owner, picture_viewer
from pixelguess.play.routes import participant_token
from pixelguess.readiness.echo import checker
from pixelguess.studies.access import study_owner, study_viewer
from pixelguess.web.dependencies import public
from tests.support.lab import bearer

RANKS = ["nobody", "participant", "stranger", "viewer", "owner", "administrator"]
# The strictest permission that a route declares decides who gets through.
LOWEST_RANK = {
    administrator: "administrator",
    study_owner: "owner",
    picture_owner: "owner",
    analysis_owner: "owner",
    study_viewer: "viewer",
    picture_viewer: "viewer",
    signed_in: "stranger",
    checker: "stranger",
    participant_token: "participant",
    public: "nobody",
}
OPEN_TO_ALL = {
    "/api/v1/published/{slug}",
    "/api/v1/published/{slug}/contrast",
    "/api/v1/studies/{slug}/departures",
    "/api/v1/studies/{slug}/exits/{exit}",
    "/api/v1/studies/{slug}/participants",
    "/docs",
    "/healthz",
    "/password/{link}",
    "/published/{slug}",
    "/sign-in",
    "/sign-out",
    "/static/{path:path}",
    "/{start:link_start}/{path:path}",
}


def declared(dependant):
    return {dependant.call}.union(*map(declared, dependant.dependencies))


def routes(lab):
    for route in iter_route_contexts(lab.http.app.routes):
        if route.path != "/openapi.json":
            calls = declared(route.dependant)
            lowest = next((rank for call, rank in LOWEST_RANK.items() if call in calls), None)
            yield from ((method, route.path, lowest) for method in sorted(route.methods))


def test_every_route_declares_who_may_call_it(lab):
    assert [route for route in routes(lab) if route[2] is None] == []
    assert {path for _, path, lowest in routes(lab) if lowest == "nobody"} == OPEN_TO_ALL


def test_viewers_change_nothing_and_strangers_reach_no_study_or_picture(lab):
    for method, path, lowest in routes(lab):
        if re.search("{slug}|{picture_id}", path) and path not in OPEN_TO_ALL:
            assert lowest in (("viewer", "owner") if method == "GET" else ("owner",)), path
        assert lowest == "owner" or "{analysis_id}" not in path, path


def test_each_role_gets_through_exactly_where_it_should(new_lab):
    with new_lab() as lab:
        labs = {rank: lab.colleague(rank) for rank in ("stranger", "viewer", "owner")}
        labs["administrator"] = lab
        readers = {
            rank: it.post("/tokens", {"read_only": True})["token"] for rank, it in labs.items()
        }
        values = None
        for method, path, lowest in routes(lab):
            if lowest not in ("nobody", "participant"):
                values = values or things_to_ask_for(labs["owner"])
                url = re.sub(
                    r"\{(\w+)\}", lambda name, v=values: str(v.get(name[1], "viewer")), path
                )
                walk(labs, readers, values["guest"], method, url, RANKS.index(lowest))
                values = None if method == "DELETE" else values


def things_to_ask_for(owner):
    picture = owner.upload(size=32)
    slug = owner.study(pictures=[picture])
    owner.request("PUT", f"/studies/{slug}/members/viewer", json={"role": "viewer"})
    guest = owner.join(slug)
    values = {"slug": slug, "picture_id": picture, "participant_id": guest.id, "table": "guesses"}
    values["analysis_id"] = owner.post("/analyses", {"pictures": [picture]})["id"]
    return values | {"token_id": owner.post("/tokens", {})["id"], "batch_number": 1, "guest": guest}


def walk(labs, readers, guest, method, path, lowest):
    tokens = {"nobody": "", "participant": guest.token} | {r: it.token for r, it in labs.items()}

    def reply_to(token):
        headers = bearer(token) if token else {}
        return guest.http.request(method, path, headers=headers, follow_redirects=False)

    for rank in RANKS[:lowest]:
        reply = reply_to(tokens[rank])
        hidden = reply.status_code == 404 and (rank == "stranger" or "/analyses/" in path)
        to_sign_in = reply.headers.get("location", "").startswith("/sign-in")
        assert reply.status_code in (401, 403) or hidden or to_sign_in, (method, path, rank)
    assert (reply_to(readers[RANKS[lowest]]).status_code == 403) == (method != "GET"), path
    for rank in RANKS[lowest:]:
        assert reply_to(tokens[rank]).status_code not in (401, 403, 500), (method, path, rank)
