import pytest
from sqlalchemy import text

from tests.support.lab import API, Lab

PASSWORD = "a long password"


def sign_in(lab, name, password=PASSWORD, query=""):
    return lab.http.post(f"/sign-in{query}", data={"name": name, "password": password})


def signed_in(lab):
    return lab.http.get(f"{API}/me").status_code == 200


def test_an_invitation_works_once_and_there_is_no_default_password(own):
    assert [sign_in(own, "admin", word).status_code for word in ("", "admin")] == [401, 401]
    link = own.post("/accounts", {"name": "Vision"})["link"]
    assert own.http.post(link, data={"password": "short"}).status_code == 422
    reply = own.http.post(link, data={"password": PASSWORD})
    assert "HttpOnly" in reply.headers["set-cookie"]
    assert own.http.get(f"{API}/me").json()["name"] == "vision"
    assert own.http.post(link, data={"password": "another password"}).status_code == 404


def test_signing_out_or_a_reset_revokes_the_session_on_the_server(own):
    own.colleague("vision")
    sign_in(own, " VISION ")
    cookies = dict(own.http.cookies)
    own.http.post("/sign-out")
    own.http.cookies = cookies
    assert not signed_in(own)
    own.http.cookies.clear()
    sign_in(own, "vision")
    cookies = dict(own.http.cookies)
    own.http.post(own.post("/accounts/vision/password-link")["link"], data={"password": "x" * 12})
    own.http.cookies = cookies
    assert not signed_in(own)
    assert sign_in(own, "vision").status_code == 401


def test_changing_a_password_takes_the_current_one(own):
    colleague, change = own.colleague("vision"), {"current": "not it", "new": "a newer password"}
    assert colleague.request("PUT", "/me/password", json=change).status_code == 422
    assert sign_in(own, "vision").status_code == 303
    colleague.request("PUT", "/me/password", json=change | {"current": PASSWORD})
    assert not signed_in(own)
    assert sign_in(own, "vision", change["new"]).status_code == 303


def test_sign_in_is_rate_limited_and_leads_only_into_this_site(own):
    own.colleague("vision")
    places = [sign_in(own, "vision", query=f"?next={n}") for n in ("/pictures", "//evil.example")]
    assert [reply.headers["location"] for reply in places] == ["/pictures", "/"]
    assert [sign_in(own, "vision", "wrong").status_code for _ in range(9)] == [401] * 8 + [429]


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "https://evil.example"},
    ],
)
def test_another_site_cannot_use_a_signed_in_browser(own, headers):
    own.colleague("vision")
    sign_in(own, "vision")
    assert own.http.post(f"{API}/tokens", json={}, headers=headers).status_code == 403
    assert own.http.post("/sign-out", headers=headers).status_code == 403
    assert signed_in(own)


def test_tokens_are_hashed_can_be_read_only_and_can_be_revoked(lab):
    made = lab.post("/tokens", {"label": "analysis", "read_only": True})
    reader = Lab(lab.http, made["token"])
    with lab.engine.connect() as connection:
        assert made["token"] not in repr(connection.execute(text("SELECT * FROM credential")).all())
    assert made["token"] not in repr(reader.get("/tokens"))
    assert reader.request("POST", "/tokens", json={}).status_code == 403
    assert lab.colleague().request("DELETE", f"/tokens/{made['id']}").status_code == 404
    lab.request("DELETE", f"/tokens/{made['id']}")
    assert reader.request("GET", "/me").status_code == 401


def test_a_link_or_a_cookie_is_no_api_token(own):
    link = own.post("/accounts", {"name": "vision"})["link"]
    assert Lab(own.http, link.split("/")[-1]).request("GET", "/me").status_code == 401
    assert own.http.get(f"/password/{own.token}").status_code == 404


def test_a_disabled_account_is_locked_out_and_one_administrator_always_remains(own):
    colleague, off = own.colleague("vision"), {"administrator": False, "active": False}
    assert own.request("PUT", "/accounts/vision", json=off).status_code == 200
    assert colleague.request("GET", "/me").status_code == sign_in(own, "vision").status_code == 401
    assert own.request("PUT", "/accounts/admin", json=off).status_code == 409
    assert own.get("/me")["administrator"]


def test_sharing_a_study_shares_its_pictures_until_it_ends(lab):
    owner, other = lab.colleague(), lab.colleague()
    picture, name = owner.upload(), other.get("/me")["name"]
    slug = owner.study(pictures=[picture])

    def seen():
        return other.get("/studies")["total"], other.get("/pictures")["total"]

    assert seen() == (0, 0)
    theirs = {"slug": "theirs", "title": "T", "pictures": [picture]}
    assert other.request("POST", "/studies", json=theirs).status_code == 422
    owner.request("PUT", f"/studies/{slug}/members/{name}", json={"role": "viewer"})
    assert seen() == (1, 1)
    assert other.request("POST", "/studies", json=theirs).status_code == 422
    itself = f"/studies/{slug}/members/{owner.get('/me')['name']}"
    assert owner.request("DELETE", itself).status_code == 409
    owner.request("DELETE", f"/studies/{slug}/members/{name}")
    assert seen() == (0, 0)
