from typer.testing import CliRunner

from pixelguess.cli import app
from tests.support.lab import API, Lab

PASSWORD = "a long password"


def works(lab):
    return lab.request("GET", "/me").status_code == 200


def test_a_reset_ends_tokens_once_it_is_used(own):
    colleague = own.colleague("vision")
    older, link = (own.post("/accounts/vision/password-link")["link"] for _ in range(2))
    assert own.http.post(link, data={"password": "short"}).status_code == 422
    assert works(colleague)
    assert own.http.post(link, data={"password": "another password"}).status_code == 303
    assert own.http.get(f"{API}/me").json()["name"] == "vision"
    assert not works(colleague)
    assert [own.http.get(it).status_code for it in (older, link)] == [404, 404]


def test_a_first_password_keeps_the_token_from_the_command_line(own):
    link = own.post("/accounts/admin/password-link")["link"]
    assert own.http.post(link, data={"password": PASSWORD}).status_code == 303
    assert works(own)


def test_changing_a_password_ends_links_and_every_token_but_the_one_that_asks(own):
    colleague = own.colleague("vision")
    other = Lab(own.http, colleague.post("/tokens", {})["token"])
    link = own.post("/accounts/vision/password-link")["link"]
    colleague.request("PUT", "/me/password", json={"current": PASSWORD, "new": "a newer password"})
    assert (works(colleague), works(other), own.http.get(link).status_code) == (True, False, 404)


def test_enabling_an_account_again_brings_back_no_token_or_link(own):
    colleague = own.colleague("vision")
    link = own.post("/accounts/vision/password-link")["link"]
    own.request("PUT", "/accounts/vision", json={"administrator": True, "active": True})
    assert works(colleague)
    for active in (False, True):
        own.request("PUT", "/accounts/vision", json={"administrator": True, "active": active})
    assert (works(colleague), own.http.get(link).status_code) == (False, 404)


def test_the_log_has_invitations_tokens_passwords_and_rights_but_no_secret(own):
    colleague = own.colleague("vision")
    token = colleague.post("/tokens", {"label": "R", "read_only": True})
    colleague.request("DELETE", f"/tokens/{token['id']}")
    colleague.request("PUT", "/me/password", json={"current": PASSWORD, "new": "a newer password"})
    own.http.post(own.post("/accounts/vision/password-link")["link"], data={"password": PASSWORD})
    own.request("PUT", "/accounts/vision", json={"administrator": False, "active": False})
    events = own.get("/events")["items"][::-1]
    assert [f"{event['actor']} {event['action']}" for event in events] == [
        "admin invited",
        "vision set a password",
        "vision made a token",
        "vision made a token",
        "vision revoked a token",
        "vision changed a password",
        "admin made a password link",
        "vision reset a password",
        "admin changed rights",
    ]
    assert events[4]["subject"] == f"account vision: token {token['id']}, R, read-only"
    assert events[-1]["subject"] == "account vision: researcher, disabled"
    assert "pg_" not in repr(events)


def test_the_command_line_is_logged_too(own, tmp_path, database_url):
    env = {"PIXELGUESS_DATA_DIR": str(tmp_path), "PIXELGUESS_DATABASE_URL": database_url}
    for command in ("user add vision", "user reset vision", "token create"):
        assert CliRunner().invoke(app, command, env=env).exit_code == 0
    logged = [(event["actor"], event["action"]) for event in own.get("/events")["items"]]
    actions = ["made a token", "made a password link", "invited"]
    assert logged == [("command line", action) for action in actions]


def test_the_log_names_a_study_after_it_is_renamed_and_deleted(own):
    own.table(own.draft(slug="first"), "trials")
    own.request("PATCH", "/studies/first", json={"slug": "second"})
    own.request("DELETE", "/studies/second")
    own.draft(slug="first")
    events = [it for it in own.get("/events")["items"] if it["action"] in ("exported", "deleted")]
    assert [event["study"] for event in events] == ["second", "second"]
    assert '"study">second<' in own.page("/accounts/log")
