"""The dashboard loses nobody's work, and says what is wrong in plain words."""

from playwright.sync_api import expect


def test_a_save_changes_only_what_was_edited_and_a_clash_is_shown(user):
    lab, page = user.lab, user.page
    slug = lab.study(published=True)
    path = f"/studies/{slug}"
    user.visit(f"{path}/edit")
    lab.request("PATCH", path, json={"texts": {"consent": "Approved"}, "published": False})
    user.type({"Places": 20})
    user.press("Save changes")
    user.arrives(path)
    study = lab.get(path)
    assert (study["texts"], study["published"]) == ({"consent": "Approved"}, False)

    user.visit(f"{path}/edit")
    lab.request("PATCH", path, json={"max_participants": 30})
    user.type({"Places": 40})
    user.press("Save changes")
    user.sees("someone changed the number of places from 20 to 30", ".field:has(#max_participants)")
    user.audit()
    assert lab.get(path)["max_participants"] == 30
    user.press("Save mine over theirs")
    user.arrives(path)
    assert lab.get(path)["max_participants"] == 40

    user.visit(f"{path}/edit")
    lab.request("PATCH", path, json={"max_participants": 50})
    user.type({"Places": 60, "Title": "Mine"})
    user.press("Save changes", "Keep theirs, save the rest")
    user.arrives(path)
    assert (lab.get(path)["max_participants"], lab.get(path)["title"]) == (50, "Mine")

    lab.join(slug)
    user.press("Pause", "Delete")
    user.sees("1 person is still playing", "#delete")
    lab.request("DELETE", path)
    user.sees("This study has been deleted")
    expect(page.locator("#toolbar")).to_be_hidden()


def test_every_way_out_warns_and_a_lapsed_sign_in_keeps_the_form(user, tmp_path):
    page, asked = user.page, []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    slug = user.lab.draft()
    user.visit(f"/studies/{slug}/edit")
    file = user.download("Save to a file")
    user.type({"Places": 7})
    page.get_by_role("link", name="Save to a file").click()
    user.press("Clone")
    page.get_by_role("link", name="Sharing").click(no_wait_after=True)
    expect(page.locator("#clone")).to_be_hidden()

    cookies = page.context.cookies()
    page.context.clear_cookies()
    user.press("Save changes")
    user.sees("You have been signed out", ".sticky [role=alert]")
    expect(page.get_by_role("link", name="Sign in again")).to_have_attribute("target", "_blank")
    page.context.add_cookies(cookies)
    user.press("Save changes")
    user.arrives(f"/studies/{slug}")
    assert user.lab.get(f"/studies/{slug}")["max_participants"] == 7

    user.visit("/studies/new")
    user.type({"Title": "Mine"})
    page.get_by_label("Load from a file").set_input_files(file)
    expect(user.field("Title")).to_have_value("Mine")
    assert asked == ["confirm", "confirm", "beforeunload", "confirm"]


def test_names_follow_their_values_codes_their_recruiter_and_faults_their_field(user):
    page, taken = user.page, user.lab.draft()
    page.on("dialog", lambda question: question.accept())
    user.visit("/studies/new")
    user.press("All")
    name = user.field("Name")
    page.get_by_label("The neighbourhood experiment").check()
    page.get_by_text("Options").first.click()
    user.type({"Window": 2})
    expect(name.first).to_have_value("24 neighbours")
    page.get_by_label("Other basis elements").check()
    page.get_by_text("Options").nth(1).click()
    user.field("Band").select_option("v2")
    expect(name.nth(1)).to_have_value("Haar v2")
    page.get_by_label("Each participant plays one fraction").check()
    name.first.fill("sparse")
    user.field("Deleted (%)").first.fill("2")
    user.field("Deleted (%)").nth(1).fill("0")
    user.sees("Deleted must be more than 0 %.", ".condition:nth-of-type(2)")
    user.field("Deleted (%)").nth(1).fill("15")
    expect(name.nth(1)).to_have_value("15 %")
    expect(name.first).to_have_value("sparse")

    user.type({"Bonus per point": 0.01})
    user.sees("a bonus could not be paid", ".field:has(#bonus_per_point)")
    page.get_by_role("radio", name="Connect").check()
    expect(user.field("Finished code")).to_have_value("")
    user.type({"Finished code": "OWN", "Finished link": "https://example.org/done"})
    boxes = [user.field(f"Finished {part}") for part in ("code", "link")]
    page.get_by_role("radio", name="SONA").check()
    assert [box.input_value() in ("", "OWN") for box in boxes] == [False, True]
    page.get_by_role("radio", name="Connect").check()
    assert [box.input_value() for box in boxes] == ["OWN", "https://example.org/done"]
    page.get_by_role("radio", name="Prolific").check()
    expect(boxes[1]).to_have_value("")
    code = user.field("Finished code").input_value()
    expect(page.locator(".beside")).to_have_count(0)
    user.type({"Title": "T", "Link name": taken})
    user.press("Create the draft")
    user.sees(f"The link name '{taken}' is taken", ".field:has(#slug)")
    expect(user.field("Link name")).to_be_focused()
    user.type({"Link name": user.name})
    user.press("Create the draft")
    user.arrives(f"/studies/{user.name}")
    assert user.lab.get(f"/studies/{user.name}")["recruiter"]["exits"]["finished"]["code"] == code

    user.press("Rehearse")
    user.field("Simulated participants").fill("5000")
    user.press("Start the rehearsal")
    user.sees("Simulated participants must be at most 1,000.", "#rehearse")


def test_a_double_click_acts_once(user):
    user.visit("/account")
    before = user.lab.get("/tokens")["total"]
    user.page.get_by_role("button", name="Make a token").dblclick(delay=150)
    user.press("Done")
    assert user.lab.get("/tokens")["total"] == before + 1
