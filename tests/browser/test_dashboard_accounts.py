"""Signing in, accounts, tokens and sharing."""

from playwright.sync_api import expect

from tests.browser.researcher import MARKUP, PASSWORD, check_access
from tests.support.lab import Lab, checked


def test_a_new_researcher_is_shown_the_way(user):
    for path, advice in [
        ("/", "Your first study"),
        ("/pictures", "No pictures yet"),
        ("/studies/new", "Your library is empty"),
        ("/studies/demo", "There is no study 'demo'"),
        ("/accounts", "Only an administrator"),
    ]:
        user.visit(path)
        user.sees(advice)
        user.audit()
    user.visit("/docs")
    user.sees("/api/v1/design-checks")


def test_signing_in_leads_back_to_the_page_that_was_wanted(user):
    user.visit("/")
    user.press("Sign out")
    user.arrives("/sign-in")
    user.visit("/pictures")
    user.type({"Name": MARKUP, "Password": "wrong"})
    user.press("Sign in")
    user.sees("The name or the password is wrong.")
    user.audit()
    user.type({"Name": user.name, "Password": PASSWORD})
    user.press("Sign in")
    user.arrives("/pictures")


def test_a_study_is_shared_with_a_viewer_who_sees_no_controls(user, new_user):
    viewer, slug = new_user(), user.lab.study()
    guest, [picture] = user.lab.join(slug), user.lab.get(f"/studies/{slug}")["pictures"]
    user.visit(f"/studies/{slug}/sharing")
    user.press("Leave", "Leave the study")
    user.sees("no owner", "#leave")
    user.press("Cancel")
    user.type({"Account name": MARKUP})
    user.press("Add member")
    expect(user.page.locator("#add-member .problem")).to_be_visible()
    user.type({"Account name": viewer.name})
    user.press("Add member")
    user.sees(viewer.name, "#members")
    user.press("Publish the results")
    assert checked(user.lab.http.get(user.field("The same as JSON").input_value()))["cells"]
    assert "available as JSON" in user.lab.http.get(user.field("Public page").input_value()).text

    tabs = ["", "/edit", "/participants", f"/participants/{guest.id}", "/exports", "/sharing"]
    for path in [*(f"/studies/{slug}{tab}" for tab in tabs), f"/pictures/{picture}"]:
        assert viewer.visit(path).ok
        reading = {"Copy", "Save as CSV", "Save as LaTeX"}
        assert set(viewer.page.locator("main button").all_inner_texts()) <= reading
        assert not viewer.page.locator("main form, main input:not([readonly])").count()
    viewer.visit("/studies/new")
    viewer.sees("Your library is empty")

    user.press("Make owner")
    expect(user.page.get_by_role("button", name="Make viewer")).to_have_count(2)
    viewer.visit(f"/studies/{slug}")
    viewer.sees("Pause")
    user.page.locator(f"[id='member-{user.name}']").get_by_text("Make viewer").click()
    user.sees("only another owner can undo this", "#step-down:popover-open")
    user.page.keyboard.press("Escape")
    user.press("Remove")
    viewer.sees("no longer shared with you", "#offline")


def test_a_token_is_shown_once_and_revoked(user):
    user.visit("/account")
    user.type({"Label": MARKUP})
    user.field("Read-only").check()
    user.press("Make a token")
    script = Lab(user.lab.http, user.page.get_by_role("textbox", name="new token").input_value())
    user.press("Copy")
    user.sees("Copied")
    user.audit()
    user.press("Done")
    assert script.get("/me")["name"] == user.name
    assert script.request("POST", "/tokens", json={}).status_code == 403
    user.page.get_by_role("row", name=MARKUP).get_by_role("button", name="Revoke").click()
    user.press("Revoke the token")
    user.sees("Token revoked")
    assert script.request("GET", "/me").status_code == 401


def test_an_administrator_invites_resets_and_disables(new_user, new_page):
    administrator, name, guest = new_user(administrator=True), "a+b@lab.example", new_page()
    secret = administrator.page.get_by_role("textbox", name="One-time link")
    row = administrator.page.get_by_role("row", name=name)
    administrator.visit("/accounts")
    administrator.type({"Name": name})
    administrator.press("Make an invitation link")
    invitation = secret.input_value()
    administrator.press("Done")
    administrator.page.set_viewport_size({"width": 390, "height": 800})
    expect(row).to_be_visible()
    assert administrator.page.locator(".scroll").evaluate("it => it.scrollWidth <= it.clientWidth")
    row.get_by_role("button", name="Reset link").click()
    reset = secret.input_value()
    administrator.press("Done")

    assert guest.goto(invitation).status == 404
    guest.goto(reset)
    for password, outcome in [("short", "A password has 10 to"), (PASSWORD, "Your first study")]:
        guest.get_by_label("Password").fill(password)
        guest.get_by_role("button", name="Set password").click()
        expect(guest.locator("main")).to_contain_text(outcome)
        check_access(guest)

    row.get_by_role("button", name="Disable").click()
    administrator.press("Disable the account")
    expect(row).to_contain_text("disabled")
    administrator.audit()
    guest.reload()
    expect(guest.locator("h1")).to_have_text("Sign in")
    administrator.page.get_by_role("link", name="View the log").click()
    administrator.sees(f"account {name}", "#log")
    administrator.audit()


def test_a_password_is_changed(user):
    user.visit("/account")
    user.press("Change password")
    user.type({"Current password": "not the password", "New password": "another long one"})
    user.press("Change it and sign out")
    expect(user.page.locator("#password .problem")).to_be_visible()
    user.audit()
    user.type({"Current password": PASSWORD})
    user.press("Change it and sign out")
    user.type({"Name": user.name, "Password": "another long one"})
    user.press("Sign in")
    user.sees("Your account")
