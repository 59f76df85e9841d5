"""The live view and the participants."""

import pytest
from playwright.sync_api import expect

from tests.browser.player import Player
from tests.browser.researcher import MARKUP, User
from tests.support import eventually


def test_a_study_is_previewed_rehearsed_run_and_deleted(user):
    slug, page = user.lab.draft(title=MARKUP, conditions=[{"name": MARKUP}]), user.page
    user.visit(f"/studies/{slug}")
    user.audit()
    user.press("Preview")
    Player(page).consent()
    Player(page).solve()

    user.visit(f"/studies/{slug}")
    user.press("Rehearse")
    user.type({"Simulated participants": 6})
    user.press("Start the rehearsal")
    user.sees("Programs made these guesses")
    user.sees("6 simulated participants, 1 scene.", "#answer-sentence")
    page.get_by_role("link", name="Each picture").click()
    expect(page.locator("[data-column=trials]")).to_have_text("30 6 participants")
    expect(page.locator("#bounds")).not_to_contain_text("these observers only")
    page.locator("#maps img").scroll_into_view_if_needed()
    expect(page.locator("#maps img")).not_to_have_js_property("naturalWidth", 0)
    user.audit()
    assert user.lab.results(slug)["cells"][0]["trials"] == 0
    user.press("Clear simulated data", "Clear them")
    expect(user.fact("Consented")).to_have_text("0")

    user.press("Check")
    user.sees("The consent text is still the template", "#check")
    expect(page.locator("#check li", has_text="Worker")).to_contain_text("It is running.")
    user.audit()
    user.press("Done", "Open")
    user.sees("Only this machine can open a link to 127.0.0.1.", "#open")
    user.press("Cancel")

    for presses, status in [
        (["Open", "Open the study"], "open"),
        (["Pause"], "paused"),
        (["Resume"], "open"),
        (["Close", "Close the study"], "closed"),
    ]:
        user.press(*presses)
        expect(page.locator("#status")).to_have_text(status)
        page.wait_for_load_state()
    user.visit("/")
    user.sees(MARKUP)
    user.audit()
    page.get_by_role("link", name=MARKUP).click()
    user.arrives(f"/studies/{slug}")
    user.press("Delete", "Delete the study and its data")
    user.arrives("/")
    assert user.lab.get("/studies")["total"] == 0


def test_the_live_view_follows_play_without_disturbing_the_researcher(user):
    slug, page = user.lab.study(), user.page
    user.visit(f"/studies/{slug}?view=pictures")
    user.press("Rehearse")
    user.type({"Simulated participants": 77})
    thumbnail = page.query_selector("#cells img")

    user.lab.join(slug).finish()
    guest = user.lab.join(slug)
    truth = user.lab.levels(user.lab.get(f"/studies/{slug}")["pictures"][0])
    guest.guess(truth[guest.trial["y"], guest.trial["x"]] ^ 1)
    for way_out in ("no_consent", "no_consent", "full"):
        user.lab.post(f"/studies/{slug}/exits/{way_out}")
    expect(page.locator("[data-column=trials]")).to_have_text(
        "6 2 participants 1 finished by the model"
    )
    flow = {"Consented": 2, "Playing": 1, "Finished": 1, "No consent": 2, "Study full": 1}
    for term, count in flow.items():
        expect(user.fact(term)).to_have_text(str(count))
    expect(user.field("Simulated participants")).to_be_focused()
    expect(user.field("Simulated participants")).to_have_value("77")
    assert thumbnail.evaluate("image => image.isConnected")

    page.context.set_offline(True)
    user.sees("may be out of date")
    page.context.set_offline(False)
    expect(page.locator("#offline")).to_be_hidden()


def test_the_live_view_pages_its_cells_and_tells_of_a_stopped_worker(open_study, new_page):
    site = open_study().lab
    user = User(site, new_page())
    slug = user.lab.study(conditions=[{"name": f"c{number}"} for number in range(5)])
    user.lab.join(slug).solve()
    user.visit(f"/studies/{slug}?view=pictures&limit=2&offset=2")
    expect(user.page.locator("#cells tbody th small")).to_have_text(
        ["c2 (1 % deleted)", "c3 (1 % deleted)"]
    )
    expect(user.page.locator("#worker")).to_have_text("Catching up")
    warning = user.page.get_by_text("The worker is not keeping up")
    expect(warning).to_be_hidden()
    warning.evaluate("warning => warning.getAnimations()[0].finish()")
    expect(warning).to_be_visible()


def test_participants_are_found_excluded_paid_and_exported(user):
    lab, page = user.lab, user.page
    slug = lab.study(recruiter={"kind": "prolific"}, bonus_per_point=0.5, trials_per_block=10)
    user.visit(f"/studies/{slug}/participants")
    user.sees("Nobody has joined yet")
    truth = lab.levels(lab.get(f"/studies/{slug}")["pictures"][0])
    guest = lab.join(slug, external_id="000123")
    while guest.state["state"] == "playing":
        guest.guess(truth[guest.trial["y"], guest.trial["x"]], elapsed_ms=100)
    lab.results(slug)

    page.reload()
    user.sees("fast", "#participants")
    user.type({"Look up a recruiter id": "123"})
    user.press("Find")
    user.sees("Nobody with that recruiter id")
    user.audit()
    user.type({"Look up a recruiter id": "000123"})
    user.press("Find")
    user.arrives(f"/studies/{slug}/participants/{guest.id}")
    user.type({"Reason": MARKUP})
    user.press("Record the decision")
    user.sees(f"By a researcher: {MARKUP}")
    user.audit()

    user.visit(f"/studies/{slug}?view=estimates")
    expect(page.locator("[data-column=trials]")).to_have_text("0")
    user.sees("0.00", "[data-column=with_excluded]")
    expect(user.fact("Excluded")).to_have_text("1")
    user.visit(f"/studies/{slug}/participants")
    user.press("Make a batch", "Make the batch")
    assert user.download("Batch 1").read_text() == "000123,5.00\n"
    page.get_by_role("link", name=f"Participant {guest.id}").click()
    page.wait_for_load_state()
    user.type({"Reason": "A mistake"})
    user.press("Record the decision")
    expect(user.fact("In the results")).to_have_text("included By a researcher: A mistake")
    user.press("Leave it to the rules")
    expect(user.fact("In the results")).to_have_text("included")

    page.get_by_role("link", name="Exports").click()
    for name, rows in {"guesses": 10, "trials": 10, "participants": 1}.items():
        assert len(user.download(f"{name}.csv").read_text().splitlines()) == 1 + rows
    assert "upper" in user.download("results.csv").read_text()
    assert user.download("archive.zip").read_bytes().startswith(b"PK")
    user.audit()
    page.get_by_role("link", name="Sharing").click()
    user.sees(f"participant {guest.id}: {MARKUP}", "#log")
    user.sees("archive.zip", "#log")
    user.audit()


def test_each_bound_is_named_and_shown_only_if_the_design_has_it(user):
    lab, page = user.lab, user.page
    conditions = [
        {"name": "pair", "panel": 2},
        {"name": "next", "game": "betting", "uncover": True},
        {"name": "band", "basis": "haar"},
    ]
    slug = lab.draft(conditions=conditions, trials_per_block=10)
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 6})
    eventually(
        lambda: lab.get(f"/studies/{slug}/progress", simulated=True)["stages"]["finished"] > 5
    )
    pair, bets, band = cells = lab.results(slug, simulated=True)["cells"]
    user.visit(f"/studies/{slug}?simulated=true&view=estimates")

    def column(name):
        return expect(page.locator(f"#cells [data-column={name}]"))

    def worded(*bounds):
        return ["{estimate:.2f} {low:.2f} to {high:.2f}".format(**bound) for bound in bounds]

    column("quantity").to_have_text(["erasure entropy", "entropy rate", "coefficient entropy"])
    leading = pair["upper_assisted"], bets["cross_entropy"], band["upper_assisted"]
    column("leading").to_contain_text(worded(*leading))
    column("upper").to_have_text(worded(*(cell["upper"] for cell in cells)))
    column("panel").to_contain_text([*worded(pair["panel"]["upper"]), "–", "–"])
    user.audit()
    page.get_by_role("link", name="Each picture").click()
    expect(page.locator("#maps img")).to_have_count(3)
    column("leading").to_contain_text(worded(*leading))
    for name in ("upper", "panel", "lower", "difference"):
        column(name).to_have_count(0)

    user.visit(f"/studies/{slug}/participants?simulated=true")
    shown = page.locator("[data-column=points]").all_inner_texts()
    everyone = lab.get(f"/studies/{slug}/participants", kind="simulated")["items"]
    points = [float(text.replace("−", "-")) for text in shown]
    assert points == pytest.approx([one["points"] for one in everyone], abs=0.051)

    user.visit(f"/studies/{lab.draft()}?view=estimates")
    user.sees("Bounds on the erasure entropy")
    for name in ("quantity", "panel", "with_excluded"):
        column(name).to_have_count(0)
