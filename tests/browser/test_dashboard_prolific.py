from playwright.sync_api import expect

from tests.browser.player import PHONE
from tests.browser.researcher import MARKUP, check_access
from tests.support.on_prolific import OnProlific
from tests.support.prolific import TOKEN, pid


def test_from_the_draft_to_the_bonuses(user, prolific):
    study, page = OnProlific(user.lab, prolific), user.page
    user.visit(study.path)
    page.get_by_role("link", name="Prolific", exact=True).click()
    user.type({"Minutes": 10})
    for label, keys in {"Reward": "1,5", "Pay if screened out": "0,25", "Places": "1,000"}.items():
        user.field(label).clear()
        user.field(label).press_sequentially(keys)
    expect(user.field("Places")).to_have_value("1000")
    user.type({"Places": 30})
    user.audit()
    user.press("Show the cost")
    assert not page.locator("[aria-busy]").count()
    user.sees("Paste your Prolific token first", "#draft")
    user.type({"Prolific API token": f" {TOKEN} "})
    user.press("Show the cost")
    user.sees("Total\t70.00", "#cost")
    assert prolific.studies == {}
    page.get_by_role("button", name="Create the draft").dblclick()
    user.sees("Added by", "#linked")
    [(study.there, draft)] = prolific.studies.items()
    assert (draft["reward"], draft["device_compatibility"]) == (150, ["desktop"])

    study.finisher(1)
    study.submit(2, exit=MARKUP)
    study.person("made-up")
    user.press("Compare")
    user.sees(MARKUP, "[data-finding=code_without_run]")
    user.sees("made-up", "[data-finding=just_arrived]")
    expect(user.fact("Ready to approve")).to_have_text("1")
    study.finisher(3, 3)  # not among those whom the researcher has seen
    user.press("Approve finishers", "Approve them")
    user.sees("Prolific is approving", "#toast")
    statuses = [row["status"] for row in prolific.submissions[study.there]]
    assert statuses == ["APPROVED", "AWAITING REVIEW", "AWAITING REVIEW"]

    user.press("Make a batch", "Make the batch", "Show the total")
    user.sees("Total\t1.12", "#pay")
    user.sees("leaves out 1 id", "#pay")
    prolific.fail("/pay/", 504, after_acting=True)
    user.press("Pay")
    user.sees("It may have been paid", "#pay")
    user.press("Cancel", "Compare")
    user.sees("outcome unknown", "#batch-1")
    user.sees("A code with no run", "#comparison")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    check_access(page)
    page.set_viewport_size(PHONE["viewport"])
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    user.press("It was paid", "Record that")
    user.sees(f"looked up by {user.name}", "#batch-1")
    assert prolific.paid == {pid(1): 50, pid(3): 30}

    assert TOKEN not in page.url + page.content() + str(page.context.storage_state())
    page.reload()
    expect(user.field("Prolific API token")).to_have_value("")
    user.visit(f"{study.path}/participants")
    user.sees("1.12 with fees", "#batches")
