from playwright.sync_api import expect

from tests.support import eventually
from tests.support.lab import checked
from tests.support.paying import PaidStudy


def test_bonuses_are_paid_in_batches_without_the_researchers_own_test(user):
    study, page = PaidStudy(user.lab, recruiter={"kind": "prolific"}), user.page
    own, _ = study.person("my-test"), study.person("000123", 3)
    study.person("stopped", 2, 3)
    user.visit(f"{study.path}/participants")
    user.sees("0.80 is owed to 2 people who finished", "#bonus")
    user.type({"Look up a recruiter id": "MY-TEST"})
    user.press("Find")
    user.arrives(f"{study.path}/participants/{own.id}")
    user.press("Leave out of bonuses")
    expect(user.fact("Bonus")).to_have_text("left out")

    checked(user.lab.request("PATCH", study.path, json={"abandon_minutes": 0.001}))
    eventually(lambda: study.bonuses()["owed"]["abandoned"]["people"])
    user.visit(f"{study.path}/participants")
    column = page.locator("[data-column=bonus]")
    expect(column).to_have_text(["left out", "0.30 owed", "0.20 so far"])
    user.press("Make a batch", "Make the batch")
    user.sees("Nobody who has finished is waiting", "#bonus")
    user.sees(user.name, "#batches")
    user.audit()
    user.press("Make a batch for them", "Make the batch")
    expect(column).to_have_text(["left out", "0.30 in batch 1", "0.20 in batch 2"])
    files = [user.download(f"Batch {number}").read_text() for number in (1, 2, 1)]
    assert files == ["000123,0.30\n", "stopped,0.20\n", "000123,0.30\n"]
    assert "\nstopped," in user.download("Ids as CSV").read_text()
    assert user.download("Ids for Excel").read_bytes().startswith(b"PK")

    page.locator("#bonus").get_by_role("link", name=f"participant {own.id}").click()
    page.wait_for_load_state()
    user.press("Put back in bonuses")
    expect(user.fact("Bonus")).to_have_text("0.50 owed")
    user.audit()
