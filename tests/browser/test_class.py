"""A class plays and sees its results; then the follow-up study turns its members away."""

from playwright.sync_api import expect

from tests.browser.audit import audit, reaches
from tests.browser.player import PHONE, Player

LINES = """(cell, text) => {
  cell.textContent = text;
  const range = document.createRange();
  range.selectNodeContents(cell);
  return range.getClientRects().length;
}"""


def test_a_follow_up_knows_a_browser_that_joined_under_the_first_release(page, player, open_study):
    pilot = open_study()
    player.join(pilot.url).trial()
    # That release kept the key to a run, but no list of studies.
    page.evaluate("""() => Object.keys(localStorage)
        .filter(key => !key.startsWith("pixelguess ["))
        .forEach(key => localStorage.removeItem(key))""")
    page.goto(f"{pilot.lab.url}/s/{pilot.lab.study(exclude_studies=[pilot.slug])}")
    assert player.screen() == "earlier"


def test_a_class_and_its_follow_up(user, new_page):
    lab, student = user.lab, Player(new_page(**PHONE))
    slug = lab.study(trials_per_block=2, debrief="class", published=True)
    student.join(f"{lab.url}/s/{slug}").trial()
    student.play_block()
    rows = student.page.locator("#entropies tbody tr")
    expect(rows).to_have_count(5)
    for _ in range(3):
        lab.join(slug).finish()
    lab.results(slug)
    student.page.click("#entropies button")
    expect(rows.nth(1)).to_contain_text("3 others in the class, on the same pictures")
    audit(student.page)

    user.page.goto(f"{lab.url}/studies/{slug}/edit")
    user.page.click("#clone-opener")
    user.page.click("text=Make the clone")
    user.page.wait_for_url(f"**/{slug}-copy/edit")
    expect(user.page.get_by_role("checkbox", name=slug, exact=True)).to_be_checked()
    lab.post(f"/studies/{slug}-copy/open")

    # On an open link a browser can change hands, so its visitor is asked.
    student.page.goto(f"{lab.url}/s/{slug}-copy")
    student.press("earlier", "me")
    reaches(student, "took-part")
    student.page.reload()
    student.press("earlier", "other")
    student.sees("consent")

    # On Prolific it is one person's, who is sent back with a code.
    paid = lab.study(exclude_studies=[slug], recruiter={"kind": "prolific"})
    student.page.goto(f"{lab.url}/s/{paid}?PROLIFIC_PID=new")
    student.press("took-part", "full")
    code = lab.get(f"/studies/{paid}")["recruiter"]["exits"]["full"]["code"]
    expect(student.sees("left").locator("code")).to_have_text(code)
    assert lab.get(f"/studies/{paid}/progress")["page_exits"]["took_part"] == 1

    student.page.goto(f"{lab.url}/published/{slug}")
    expect(student.page.locator("#basis")).to_contain_text("8 trials by 4 people")
    name = student.page.locator("tbody th").last
    assert name.evaluate(LINES, "astronaut.png") == 1
    assert student.page.locator(".scroll").evaluate("it => it.scrollWidth == it.clientWidth")
    audit(student.page)
