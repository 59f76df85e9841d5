"""The study editor and its planner."""

import json

from playwright.sync_api import expect

from pixelguess.games.condition import Condition
from pixelguess.studies.presets import TEMPLATES
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.questions import Question
from pixelguess.studies.recruiting import Recruiter
from pixelguess.studies.stated_display import StatedDisplay
from tests.browser.researcher import MARKUP, shows


def test_the_editor_previews_a_design_and_catches_an_impossible_one(user):
    picture, page = user.lab.upload(name="kept.png"), user.page
    user.lab.upload(name="other.png")
    user.visit("/studies/new")
    user.type({"Title": f"Café {user.name}", "Filter pictures by name": "KEP"})
    user.press("All")
    user.type({"Catch trials": 6})
    page.get_by_label("Deletion sweep within participants").check()
    user.sees("8 blocks need 8 different pictures, and the study has 1 picture", "#fault")
    expect(page.locator("#confound")).to_be_hidden()
    user.field("Nested").check()
    expect(user.fact("Trials each")).to_have_text("206")
    user.sees("order is confounded", "#confound")
    page.get_by_label("The neighbourhood experiment").check()
    expect(user.fact("Trials each")).to_have_text("106")
    page.get_by_label("The paper’s own design").check()
    expect(user.field("Catch trials")).to_have_value("0")
    page.get_by_label("The neighbourhood experiment").check()
    expect(user.field("Close-up")).to_be_checked()
    expect(user.fact("Trials each")).to_have_text("110")

    user.press("Add a condition")
    user.field("Name").last.fill(MARKUP)
    user.field("Deleted (%)").last.fill("0.1")
    user.sees("has 16 deleted pixels to guess in kept.png", "#fault")
    user.press("Create the draft")
    user.audit()
    user.field("Deleted (%)").last.fill("7")
    page.get_by_text("Options").last.click()
    user.field("Fill").last.select_option("black")
    shows(user, "#tile", f"/pictures/{picture}/tile.png", deleted=0.07, fill="black")
    page.get_by_role("button", name="Remove").first.click()
    expect(user.fact("Cells")).to_have_text("4")

    page.get_by_role("radio", name="Prolific").check()
    page.get_by_text("The consent form:").click()
    user.type({"Finished code": "DONE1", "consent": MARKUP, "Places": 30})
    link = user.field("Link to paste").input_value()
    user.press("Create the draft")
    user.arrives(f"/studies/cafe-{user.name}")

    study = user.lab.get(f"/studies/cafe-{user.name}")
    *kept, added = study["conditions"]
    assert kept == TEMPLATES["neighbourhood"].design["conditions"][1:]
    assert (added["name"], added["deleted"], added["fill"]) == (MARKUP, 0.07, "black")
    assert (study["pictures"], study["nested"], study["max_participants"]) == ([picture], False, 30)
    assert study["texts"] == {"consent": MARKUP}
    assert study["recruiter"]["exits"]["finished"]["code"] == "DONE1"
    assert study["link"] == link
    assert "?PROLIFIC_PID=" in link


def test_saving_loading_and_cloning_lose_nothing(user, tmp_path):
    lab, page = user.lab, user.page
    one, two, three = (lab.upload(bits=1) for _ in range(3))
    slug = lab.draft(
        title=MARKUP,
        pictures=[two, one, three],
        conditions=[
            {"name": MARKUP, "deleted": 0.29, "window": 3, "fill": "black"},
            {"annulus": True, "panel": 2},
            {"name": "bets", "game": "betting", "uncover": True},
            {"name": "band", "basis": "dct", "band": "3,5"},
        ],
        contrasts=[{"by": "condition", "a": "main", "b": MARKUP}],
        closeup=False,
        stop_at_margin=0.07,
        bonus_per_point=0.015,
        pixel_mm=2.5,
        recruiter={
            "kind": "connect",
            "parameter": "who",
            "exits": {"finished": {"link": "https://example.org/done"}},
        },
        language="de",
        texts={"continue": MARKUP, "break": "\nZwei\nZeilen", "waiting": ""},
    )
    original = lab.get(f"/studies/{slug}/protocol.json")

    def same_as_original(name):
        assert lab.get(f"/studies/{name}/protocol.json") == original | {"slug": name}

    user.visit(f"/studies/{slug}/edit")
    file = user.download("Save to a file")
    user.press("Save changes")
    user.arrives(f"/studies/{slug}")
    same_as_original(slug)

    user.visit("/studies/new")
    chooser = page.get_by_label("Load from a file")
    (other := tmp_path / "other.json").write_text("{")
    chooser.set_input_files(other)
    user.sees("other.json is not a study file")
    other.write_text(json.dumps(original | {"title": "größer"}, ensure_ascii=False), "cp1252")
    chooser.set_input_files(other)
    user.sees("Save other.json as UTF-8")
    other.write_text(json.dumps(original | {"picture_checksums": ["0" * 64] * 3}))
    chooser.set_input_files(other)
    user.sees("Picture 1 of the file is not in your library")
    chooser.set_input_files(file)
    expect(user.field("Title")).to_have_value(MARKUP)
    user.press("Create the draft")
    user.sees("is taken")
    user.type({"Link name": f"{slug}-2"})
    user.press("Create the draft")
    user.arrives(f"/studies/{slug}-2")
    same_as_original(f"{slug}-2")

    lab.post(f"/studies/{slug}/open")
    user.visit(f"/studies/{slug}/edit")
    user.sees("The design froze")
    expect(user.field("Trials per block")).to_have_count(0)
    user.audit()
    user.press("Clone", "Make the clone")
    user.arrives(f"/studies/{slug}-copy/edit")
    clone = lab.get(f"/studies/{slug}-copy/protocol.json")
    assert clone == original | {"slug": f"{slug}-copy", "exclude_studies": [slug]}
    user.visit(f"/studies/{slug}/edit")
    user.type({"Places": 9})
    user.press("Save changes")
    expect(user.fact("Finished")).to_have_text("0 of 9")


def test_the_editor_has_a_control_for_every_field_and_shows_a_newcomer_few(user):
    user.lab.draft()  # with a picture to choose, and a study to exclude
    user.visit("/studies/new")
    expect(user.page.locator(".condition [name]:visible")).to_have_count(3)
    user.press("Add a condition", "Add a question", "Add a contrast")
    names = user.page.locator("#editor [name]").evaluate_all("all => all.map(one => one.name)")
    paths = [name.replace("[]", "").split(".") for name in names]
    assert {path[0] for path in paths} == {*Protocol.model_fields, "versions"}
    parts = {"conditions": Condition, "recruiter": Recruiter}
    for parent, model in (parts | {"questions": Question, "display": StatedDisplay}).items():
        assert {path[1] for path in paths if path[0] == parent} == set(model.model_fields)


def test_each_game_is_set_up_by_hand_and_its_own_tile_is_shown(user):
    picture, page = user.lab.upload(bits=2), user.page
    tile = f"/pictures/{picture}/tile.png"
    user.visit("/studies/new")
    user.type({"Title": user.name})
    user.press("All")
    page.get_by_text("Options").click()
    user.type({"Window": 2, "Panel": 3})
    user.field("Basis").select_option("dct")
    expect(user.field("Band")).to_have_value("0,1")
    expect(user.field("Window")).to_have_count(0)
    user.field("Basis").select_option("haar")
    user.field("Band").select_option("h3")
    user.sees("basis haar, band h3, panel 3", ".condition summary")
    # The 100 targets are more than 1 % of this band's 16 × 16 coefficients.
    shows(user, "#tile", tile, basis="haar", band="h3", deleted=100 / 256)
    user.audit()
    page.get_by_text("Options").click()

    user.press("Add a condition")
    user.field("Game").last.select_option("betting")
    page.get_by_text("Options").last.click()
    user.field("Uncover").check()
    shows(user, "#tile", tile, game="uncovering")
    expect(user.field("Deleted (%)")).to_have_count(1)
    user.press("Create the draft")
    user.arrives(f"/studies/{user.name}")
    assert user.lab.get(f"/studies/{user.name}")["conditions"] == [
        Condition(basis="haar", band="h3", panel=3).model_dump(),
        Condition(name="condition 2", game="betting", uncover=True).model_dump(),
    ]


def test_every_template_reaches_the_server_as_it_is(user):
    for _ in range(16):
        user.lab.upload(bits=2)
    user.visit("/studies/new")
    user.press("All")
    for template in reversed(TEMPLATES.values()):

        def carries_it(reply, wanted=template.design["conditions"]):
            sent = "/design-checks" in reply.url and reply.request.post_data_json
            return sent and [Condition(**one).model_dump() for one in sent["conditions"]] == wanted

        with user.page.expect_response(carries_it) as check:
            user.page.locator(".choice", has_text=template.description).click()
        assert check.value.ok
    user.type({"Name": "my own"})
    user.page.once("dialog", lambda question: question.dismiss())
    user.page.locator(".choice", has_text=TEMPLATES["sweep"].description).click()
    expect(user.field("Name")).to_have_value("my own")
    expect(
        user.page.locator(".choice", has_text=template.description).locator("input")
    ).to_be_checked()


def test_the_planner_goes_by_the_pictures_and_then_by_the_people(user):
    lab, page = user.lab, user.page
    slug = lab.draft()

    def shows_plan(plan, assumed):
        expect(user.fact("Trials")).to_have_text(f"{plan['trials']:,}")
        expect(user.fact("Participants")).to_have_text(f"{plan['participants']:,}")
        expect(user.fact("Minutes in all")).to_have_text(f"{plan['minutes']:,}")
        expect(user.fact("Cost")).to_have_text(f"{plan['cost']:,.0f}")
        expect(page.locator("#plan").get_by_text("assumed").locator("visible=true")).to_have_count(
            assumed
        )

    def plan_for(**wanted):
        user.visit(f"/studies/{slug}/edit")
        page.get_by_text("Plan how many places").click()
        user.type({"Wanted interval (± bits)": 0})
        user.sees("Wanted interval must be at least 0.005.", "#plan-fault")
        user.type({"Wanted interval (± bits)": wanted["margin"], "Hourly rate": 600})
        return lab.get(f"/studies/{slug}/plan", hourly_rate=600, **wanted)

    plan = plan_for(margin=0.2)
    shows_plan(plan, assumed=3)
    user.audit()
    user.press(f"Fill in {plan['places']} places", "Save changes")
    user.arrives(f"/studies/{slug}")
    assert lab.get(f"/studies/{slug}")["max_participants"] == plan["places"]

    lab.post(f"/studies/{slug}/open")
    for _ in range(5):
        lab.join(slug).finish()
    lab.results(slug)
    shows_plan(plan_for(margin=0.3), assumed=1)
    user.sees("measured", "[data-input=seconds_per_trial]")
