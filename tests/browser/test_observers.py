"""A lab: observers who take turns at one computer, and who come back for another sitting."""

import csv

from playwright.sync_api import expect

from tests.browser.player import Player
from tests.browser.researcher import PASSWORD, User, check_access

# A formula to a spreadsheet, and markup to a page.
HOSTILE = "=1+1<img src=x id=injected>{{7*7}}\",'"
STORED = "JSON.stringify([{...localStorage}, {...sessionStorage}, document.cookie])"


def sit(user, player, label, sitting):
    """From the experimenter's button to the next experimenter's page."""
    page = user.page
    user.press(f"Start here: {label}")
    expect(page.locator("#observer")).to_have_text(label)
    if sitting == 1:
        player.consent()
    else:
        expect(player.sees("sitting-next")).to_contain_text("Next is sitting 2 of 2")
        player.press("sitting-next")
    if (label, sitting) == ("DJK", 2):
        player.sees("board")
        page.reload()
        player.press("resume")
    expect(player.sees("board")).to_contain_text("Pixel 1 of 2")
    page.wait_for_function("() => document.fullscreenElement")
    assert page.request.get(f"{user.url}/api/v1/studies").status == 401
    trials = player.play_block()
    end = player.sees("sitting-done" if sitting == 1 else "finished")
    expect(end).to_contain_text("Please tell the experimenter", use_inner_text=True)
    expect(end.locator("button, code").locator("visible=true")).to_have_count(0)
    assert page.evaluate(STORED) == '[{},{},""]'
    if first := (label, sitting) == ("DJK", 1):
        (other_tab := page.context.new_page()).goto(page.url)
        Player(other_tab).sees("sitting-next")
    user.press("For the experimenter: next observer")
    if first:
        other_tab.wait_for_url("about:blank")
        other_tab.close()
        for _ in range(2):  # to the observer's page, and to the dashboard before it
            page.wait_for_url("**/sign-in?*")
            page.go_back()
            assert "/sign-in" in page.url
        user.visit("/studies/two-days/kiosk")
    user.type({"Name": user.name, "Password": PASSWORD})
    user.press("Sign in")
    user.arrives("/studies/two-days/kiosk")
    return len(trials)


def test_two_observers_play_two_sittings_at_one_computer_and_get_the_papers_table(user):
    lab, page, player = user.lab, user.page, Player(user.page)
    pictures = [lab.upload(name=name) for name in ("leaves", "woods")]
    design = lab.get("/templates")["paper"]["design"]
    lab.study(
        **design | {"blocks_per_participant": 1, "trials_per_block": 2},
        slug="two-days",
        pictures=pictures,
    )
    user.visit("/studies/two-days/observers")
    for label, condition in (("DJK", "noise"), (HOSTILE, "black")):
        user.type({"Label, such as initials": label})
        user.field("Condition").select_option(condition)
        user.press("Add an observer")
        user.sees(label, "#invited")

    assert [sit(user, player, who, n) for n in (1, 2) for who in ("DJK", HOSTILE)] == [2] * 4
    user.audit()

    lab.results("two-days")
    user.visit("/studies/two-days/observers")
    table = page.locator("#by-observer")
    expect(table.locator("thead th")).to_have_text(["Guesser", "leaves", "woods", "Mean"])
    rows = table.locator("tr[data-participant]")
    expect(rows.locator("th")).to_have_text(["DJK (noise)", f"{HOSTILE} (black)"])
    for row, observer in zip(
        rows.all(), lab.get("/studies/two-days/observers")["items"], strict=True
    ):
        values = [f"{each['upper_plugin']:.2f}" for each in observer["pictures"]]
        assert (observer["trials"], row.locator("td").all_inner_texts()[:2]) == (4, values)
    page.wait_for_function("() => document.querySelector('#learning img').naturalWidth > 0")
    user.audit()

    with page.expect_download() as saved:
        table.get_by_role("button", name="Save as CSV").click()
    lines = list(csv.reader(saved.value.path().read_text("utf-8-sig").splitlines()))
    assert f"'{HOSTILE} (black)" in lines[2]
    people = lab.table("two-days", "participants")
    assert [(it["label"], it["flags"], it["stage"]) for it in people] == [
        ("DJK", "resumed", "finished"),
        (f"'{HOSTILE}", "", "finished"),
    ]
    for path in ("report?full=true", "participants", f"participants/{people[1]['participant']}"):
        user.visit(f"/studies/two-days/{path}")
        user.sees(HOSTILE)
        assert not page.locator("#injected").count()


def test_an_observer_who_left_before_the_last_question_is_started_there(user):
    lab, player = user.lab, Player(user.page)
    slug = lab.study(questions=["comments"], trials_per_block=1)
    lab.join(
        slug, invitation=lab.post(f"/studies/{slug}/invitations", {"label": "AB"})["key"]
    ).finish()
    user.visit(f"/studies/{slug}/kiosk")
    user.press("Start here: AB")
    player.sees("question-comments").get_by_role("textbox").fill("Tiring")
    user.press("Continue")
    player.sees("finished")
    assert lab.table(slug, "participants")[0]["answer_comments"] == "Tiring"


def test_a_withdrawal_link_is_opened_at_a_kiosk_only_to_be_used_up(user):
    lab, page, player, opened = user.lab, user.page, Player(user.page), []
    slug = lab.study()
    name = lab.post(f"/studies/{slug}/invitations", {})["name"]
    user.visit(f"/studies/{slug}/kiosk")
    user.press(f"Start here: {name}")
    page.context.on("request", lambda it: "/withdraw/" in it.url and opened.append(it.method))
    player.consent()
    link = player.sees("board").get_by_role("link", name="Withdraw")
    for button in ("left", "middle"):
        link.click(button=button)
        check_access(page)
        page.get_by_role("button", name="Back to the task").click()
    assert (opened, len(lab.table(slug, "participants"))) == ([], 1)
    link.click()
    page.get_by_role("button", name="Delete my data").click()
    expect(page.locator("h1")).to_have_text("Your data have been deleted")
    assert (opened, lab.table(slug, "participants")) == (["POST"], [])


def test_after_a_withdrawal_at_a_kiosk_the_experimenter_goes_on_to_the_next_observer(user):
    lab, page = user.lab, user.page
    slug = lab.study()
    lab.post(f"/studies/{slug}/invitations", {"label": "AB"})
    user.visit(f"/studies/{slug}/kiosk")
    user.press("Start here: AB")
    Player(page).consent()
    link = Player(page).sees("board").get_by_role("link", name="Withdraw")
    (other_tab := page.context.new_page()).goto(page.url)
    Player(other_tab).sees("resume")
    link.focus()
    for key in ("Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    user.sees("You have withdrawn from the study. Please tell the experimenter.")
    other_tab.wait_for_url("about:blank")
    check_access(page)
    user.press("For the experimenter: next observer")
    user.arrives(r"/sign-in\?next=.*kiosk")
    assert page.context.cookies() == []


def test_back_shows_nothing_of_the_dashboard_once_an_observer_has_the_browser(site, launch):
    """Chromium keeps the page that a sign-in led to, in a cache that Playwright turns off."""
    with launch(window=True, ignore_default_args=["--disable-back-forward-cache"]) as browser:
        user = User(site, page := browser.new_page())
        slug = user.lab.study(pictures=[user.lab.upload(name="leaves")])
        name = user.lab.post(f"/studies/{slug}/invitations", {})["name"]
        page.context.clear_cookies()
        user.visit("/pictures")
        user.type({"Name": user.name, "Password": PASSWORD})
        user.press("Sign in")
        user.sees("leaves")
        user.visit(f"/studies/{slug}/kiosk")
        user.press(f"Start here: {name}")
        Player(page).sees("consent")
        page.evaluate("history.go(-2)")
        page.wait_for_url("**/sign-in?next=*pictures")


def test_a_recruit_gets_a_code_for_a_sitting_and_comes_back_in_another_browser(
    open_study, new_page
):
    study = open_study(
        picture_count=2, sessions=2, trials_per_block=1, recruiter={"kind": "prolific"}
    )
    link = f"{study.url}?PROLIFIC_PID=ann"
    first = Player(new_page())
    first.page.goto(link)
    expect(first.sees("consent")).to_contain_text("The study has 2 sittings")
    first.consent()
    first.play_block()
    code = first.sees("sitting-done").locator("code").inner_text()
    assert code not in ("", study.code("finished"))
    assert code in study.lab.page(f"/studies/{study.slug}/observers")
    check_access(first.page)
    first.page.reload()
    expect(first.sees("sitting-done")).to_contain_text("You have done 1 of 2 sittings")

    second = Player(new_page())
    second.page.goto(link)
    second.press("sitting-next", "later")
    expect(second.sees("sitting-done")).to_contain_text(code)
    second.press("sitting-done")
    second.play_block()
    expect(second.sees("finished")).to_contain_text(study.code("finished"))
    assert len(study.participants()) == 1
