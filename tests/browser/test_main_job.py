"""From a photograph to entropy bounds, as a new user with a browser, on each database."""

import re
from collections import Counter
from importlib.resources import files
from math import log2

import pytest
from playwright.sync_api import expect

from tests.browser.player import Player

TRIALS, LEVELS = 12, 16
PHOTOGRAPH = files("pixelguess.pictures") / "demo" / "moose.png"


def entropy(outcomes):
    return -sum(n / len(outcomes) * log2(n / len(outcomes)) for n in Counter(outcomes).values())


def implied_by(guesses):
    """The textbook formulas, which share no code with the product's."""
    n = len(guesses)
    left_out = [entropy(guesses[:i] + guesses[i + 1 :]) for i in range(n)]
    upper = n * entropy(guesses) - (n - 1) * sum(left_out) / n
    q = [*sorted((count / n for count in Counter(guesses).values()), reverse=True), 0]
    lower = sum(i * (q[i - 1] - q[i]) * log2(i) for i in range(1, len(q)))
    return {"upper": upper, "lower": lower}


def open_a_study(page, link):
    page.goto(link)
    page.get_by_label("Password").fill("correct horse battery")
    page.get_by_role("button", name="Set password").click()
    page.get_by_role("link", name="Add pictures").click()
    page.wait_for_load_state()
    page.get_by_label("Drop pictures here").set_input_files(str(PHOTOGRAPH))
    expect(page.locator("#tally")).to_have_text("1 added", timeout=15_000)

    page.get_by_role("link", name="New study").click()
    page.wait_for_load_state()
    page.get_by_label("Title", exact=True).fill("My moose")
    page.get_by_label("moose.png").check()
    page.get_by_label("Trials per block").fill(str(TRIALS))
    page.get_by_label("Catch trials").fill("0")
    page.get_by_label("Onboarding", exact=True).uncheck()
    page.get_by_role("button", name="Create the draft").click()
    page.wait_for_url("**/studies/my-moose")
    page.get_by_role("button", name="Open", exact=True).click()
    page.get_by_role("button", name="Open the study").click()
    expect(page.locator("#status")).to_have_text("open", timeout=15_000)
    return page.get_by_label("Participant link").input_value()


def test_the_dashboard_and_the_api_give_the_bounds_that_the_clicks_imply(service, new_page):
    service.serve()
    dashboard = new_page()
    link = open_a_study(dashboard, re.search(r"http\S+/password/\S+", service.log.read_text())[0])
    dashboard.get_by_role("link", name="All estimates").click()

    player = Player(new_page()).join(link)
    guesses = [len(clicks) for clicks in player.play_to_the_end()]
    player.sees("finished")
    assert len(guesses) == TRIALS
    implied = implied_by(guesses)
    histogram = [guesses.count(number) for number in range(1, LEVELS + 1)]

    [cell] = service.lab().results("my-moose")["cells"]
    assert (cell["participants"], cell["trials"], cell["histogram"]) == (1, TRIALS, histogram)
    assert cell["upper_plugin"] == pytest.approx(entropy(guesses))
    assert cell["mean_guesses"] == pytest.approx(sum(guesses) / TRIALS)
    implied["redundancy_lower"] = 1 - cell["upper_assisted"]["estimate"] / log2(LEVELS)
    for name, value in implied.items():
        assert cell[name]["estimate"] == pytest.approx(value)
        assert cell[name]["low"] <= cell[name]["estimate"] <= cell[name]["high"]

    # The page has been open all along, and is never reloaded.
    def shown(column):
        return dashboard.locator(f"#cells [data-column={column}]")

    expect(shown("trials")).to_have_text(f"{TRIALS} 1 participant", timeout=15_000)
    expect(shown("histogram")).to_contain_text(", ".join(map(str, histogram)))
    for name, scale, last_digit in [
        ("upper", 1, 0.01),
        ("lower", 1, 0.01),
        ("redundancy_lower", 100, 1),
    ]:
        numbers = [float(number) for number in re.findall(r"[\d.]+", shown(name).inner_text())]
        wanted = [scale * value for value in (implied[name], cell[name]["low"], cell[name]["high"])]
        if name == "lower" and cell["lower_refuted"]:
            expect(shown(name)).to_contain_text("refuted")
            wanted = wanted[:1]
        assert numbers == pytest.approx(wanted, abs=0.501 * last_digit)
    expect(shown("leading")).to_contain_text(f"{cell['upper_assisted']['estimate']:.2f}")
    expect(shown("leading")).to_contain_text("†")
    expect(dashboard.locator("#bounds")).to_contain_text("for these observers only")
    expect(dashboard.locator("#cells")).to_contain_text("Lower bound (provisional)")
