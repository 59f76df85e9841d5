"""Questions, from the editor to a participant's phone and back."""

from playwright.sync_api import expect

from tests.browser.audit import reaches
from tests.browser.player import PHONE, Player

MARKUP = "<img src=x id=injected>'\"&amp;</textarea></script>"
HAND = {"name": "hand", "text": MARKUP, "kind": "choice", "choices": ["Left", MARKUP]}
MOOD = {"name": "mood", "text": "How was it?", "kind": "scale", "least_label": MARKUP}


def test_a_participant_answers_through_reloads_and_gets_the_code_in_an_outage(open_study, new_page):
    last = MOOD | {"when": "after", "required": True}
    questions = ["age", HAND | {"required": True}, "vision", "comments", last]
    study = open_study(questions=questions, recruiter={"kind": "prolific"}, trials_per_block=1)
    page = new_page(**PHONE)
    player = Player(page).join(url := f"{study.url}?PROLIFIC_PID={'a' * 24}")
    age = reaches(player, "question-age")
    page.get_by_role("textbox", name="How old are you, in years?").fill("thirty")
    page.keyboard.press("Enter")
    expect(age.get_by_role("alert")).to_contain_text("at most 120")
    age.get_by_role("textbox").fill("३१")
    page.wait_for_function("() => Object.values(history.state.notes.draft ?? {})[0] === '३१'")
    page.reload()
    expect(age.get_by_role("textbox")).to_have_value("३१")

    other = Player(page.context.new_page())
    other.page.goto(url)
    other.sees("question-age").get_by_role("textbox").fill("99")
    age.get_by_role("button", name="Continue").tap()
    hand = reaches(player, "question-hand")
    other.page.keyboard.press("Enter")
    other.sees("question-hand")
    other.page.close()

    expect(hand.locator("h1")).to_have_text(MARKUP)
    expect(hand.get_by_role("button")).to_have_text(["Continue"])
    hand.get_by_role("button").tap()
    expect(hand.get_by_role("alert")).to_have_text("Please give an answer.")
    hand.get_by_label(MARKUP, exact=True).last.tap()
    hand.get_by_role("button").tap()
    player.press("question-vision", "skip")
    player.guess(study.truth(player.trial()), "tap")

    comments = reaches(player, "question-comments")
    comments.get_by_role("textbox").fill("漢" * 500 + "\x01" * 499 + "!")
    comments.get_by_role("button", name="Continue").tap()
    mood = reaches(player, "question-mood")
    page.context.set_offline(True)
    mood.get_by_label("4").tap()
    mood.get_by_role("button", name="Continue").tap()
    page.locator("#outage").wait_for()
    player.press("question-mood", "finish")
    expect(player.sees("finished").locator(".code code")).to_have_text(study.code("finished"))
    page.context.set_offline(False)
    page.locator("#outage").wait_for(state="hidden")
    [person] = study.participants()
    given = {"age": 31, "hand": MARKUP, "vision": None, "comments": "漢" * 500 + "!", "mood": 4}
    assert person.answers == given


def test_a_researcher_adds_questions_and_compares_by_one(user):
    page, lab = user.page, user.lab
    slug = lab.draft(questions=[HAND], pictures=[lab.upload(size=32)], trials_per_block=2)
    user.visit(f"/studies/{slug}/edit")
    expect(user.field("Choices")).to_have_value(f"Left\n{MARKUP}")
    user.press("Add age, vision and comments", "Add age, vision and comments", "Add a question")
    rows = page.locator(".question")
    for label, value in {"Question": "Tired?", "Column name": "tired"}.items():
        rows.last.get_by_label(label, exact=True).fill(value)
    rows.last.get_by_label("Answer", exact=True).select_option("scale")
    rows.last.get_by_label("Highest means").fill("Very")
    rows.nth(2).get_by_role("button", name="Remove").click()
    user.press("Add a contrast")
    expect(user.field("Compared with it")).to_have_value(MARKUP)
    user.field("Compare by").select_option("age")
    user.type({"Baseline": "18-40", "Compared with it": "40+"})
    user.sees("Someone could be in both", ".contrast")
    user.type({"Baseline": "18-39"})
    user.audit()
    user.press("Save changes")
    user.arrives(f"/studies/{slug}")
    saved = lab.get(f"/studies/{slug}")
    assert [each["name"] for each in saved["questions"]] == ["hand", "age", "comments", "tired"]
    assert saved["questions"][0]["choices"] == HAND["choices"]
    assert (saved["questions"][3]["most"], saved["questions"][3]["most_label"]) == (5, "Very")
    user.visit(f"/studies/{slug}/edit")
    expect(user.field("Baseline")).to_have_value("18-39")

    lab.post(f"/studies/{slug}/open")
    for age in (20, 50):
        (guest := lab.join(slug)).answer("age", age)
        guest.finish()
    lab.results(slug)
    user.visit(f"/studies/{slug}")
    user.field("Compare by").select_option("age")
    user.type({"Baseline": "under 30", "Compared with it": "50"})
    user.press("Compare")
    user.sees("participants with age “under 30”", "#explore")
    expect(user.field("Compared with it")).to_have_value("50")
