"""Reloads, second tabs, bad connections and unusual browsers."""

import time

import numpy as np
import pytest
from playwright.sync_api import expect

from pixelguess.studies.texts import DEFAULTS
from tests.browser.player import Player
from tests.support import eventually

GUESSES = "**/play/guesses"
SONA = {"finished": {"link": "https://sona.example/webstudy_credit.aspx?survey_code=XXXX"}}

BLOCK_STORAGE = """
for (const name of ["localStorage", "sessionStorage", "indexedDB"]) {
  Object.defineProperty(window, name, {get() { throw new DOMException("", "SecurityError") }});
}
Object.defineProperty(document, "cookie", {get: () => "", set() {}});
"""

# Like Chrome's translator, this swaps each text node for elements, now and as they appear.
TRANSLATE = """() => {
  const translate = () => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    for (const node of nodes) {
      if (!node.data.trim() || node.parentElement.closest("font, [translate=no]")) continue;
      const font = document.createElement("font");
      font.textContent = `${[...node.data].reverse().join("")} und so weiter`;
      node.replaceWith(font);
    }
  };
  new MutationObserver(translate).observe(document.body, {childList: true, subtree: true});
  translate();
}"""


def test_no_code_exists_until_the_last_guess_is_stored(page, player, open_study):
    study = open_study(trials_per_block=1, recruiter={"kind": "prolific"})
    code, replies, held = study.code("finished"), [], []
    page.on("response", lambda reply: replies.append(reply))
    page.route(GUESSES, lambda route: held.append(route))
    player.click(study.truth(player.join(f"{study.url}?PROLIFIC_PID=slow").trial()))
    player.sees("outage")
    assert len(replies) > 10
    assert not any(code.encode() in reply.body() for reply in replies)
    assert code not in page.content()
    held[0].continue_()
    expect(player.sees("finished").locator(".code code")).to_have_text(code)


@pytest.mark.parametrize("right", [True, False])
def test_a_lost_reply_is_asked_for_again_and_stored_once(page, player, study, right):
    def lose_reply(route):
        route.fetch()
        route.abort()

    trial = player.join(study.url).trial()
    page.route(GUESSES, lose_reply, times=2)
    assert player.guess(study.truth(trial) if right else study.misses(trial)[0]) == right
    assert [guess.correct for guess in study.guesses()] == [right]


def test_a_busy_server_is_given_the_time_it_asks_for(page, player, study):
    asked = []

    def busy(route):
        asked.append(time.monotonic())
        if len(asked) == 1:
            route.fulfill(status=429, headers={"Retry-After": "1"})
        elif len(asked) == 2:
            route.fulfill(status=502, response=route.fetch(), body="<h1>Bad gateway</h1>")
        else:
            route.continue_()

    page.route("**/participants", busy)
    player.join(study.url).trial()
    assert asked[1] - asked[0] > 1
    assert len(study.participants()) == 1
    expect(page.locator("#board .withdraw")).to_be_visible()


def test_a_request_that_hangs_is_sent_again(page, player, study):
    page.clock.install()
    trial, held = player.join(study.url).trial(), []
    page.route(GUESSES, lambda route: held.append(route), times=1)
    with page.expect_request(GUESSES):
        player.click(study.truth(trial))
    page.clock.fast_forward(3000)
    player.sees("outage")
    page.clock.fast_forward(20_000)
    assert player.trial().number == 2


def test_a_long_outage_offers_the_fault_exit_and_still_recovers(page, player, study):
    page.clock.install()
    trial = player.join(study.url).trial()
    page.context.set_offline(True)
    player.click(study.truth(trial))
    page.clock.fast_forward(3000)
    expect(player.sees("outage").locator("button")).to_be_hidden()
    page.clock.fast_forward(60_000)
    page.click("#give-up")
    expect(player.sees("fault").locator(".code code")).to_have_text(study.code("fault"))
    with page.expect_response(GUESSES):
        page.context.set_offline(False)
    expect(page.locator("#outage")).to_have_attribute("hidden", "")
    page.clock.fast_forward(5000)
    assert (player.screen(), len(study.guesses())) == ("fault", 1)
    progress = f"/studies/{study.slug}/progress"
    assert eventually(lambda: study.lab.get(progress)["page_exits"]["fault"]) == 1
    player.press("fault")
    assert player.trial().number == 2
    assert player.guess(study.truth(player.trial()))
    assert len(study.guesses()) == 2


def test_a_reload_during_an_outage_recovers_from_the_fault_exit(page, player, study):
    page.clock.install()
    trial = player.join(study.url).trial()
    page.route("**/play", lambda route: route.abort())
    with page.expect_request("**/play"):
        page.reload()
    page.clock.fast_forward(61_000)
    page.click("#give-up")
    player.sees("fault")
    page.unroute("**/play")
    player.press("fault")
    player.press("returning", "me")  # the page's clock is a fake, which hides that it reloaded
    assert player.trial() == trial


def test_a_refusal_that_makes_no_sense_is_a_technical_fault(page, player, study):
    page.route(GUESSES, lambda route: route.fulfill(status=400, json={"detail": "No."}))
    player.join(study.url).click(0)
    expect(player.sees("fault").locator(".code code")).to_have_text(study.code("fault"))


@pytest.mark.parametrize("storage", ["", BLOCK_STORAGE], ids=["storage", "no storage"])
def test_a_reload_keeps_the_pixel_the_noise_and_the_marks(page, player, study, storage):
    def look():
        player.point(wrong[0])
        player.settle()
        return player.look()

    page.add_init_script(storage)
    wrong = study.misses(player.join(study.url).trial())[::5]
    for level in wrong:
        player.guess(level)
    trial, before = player.trial(), look()
    page.reload()
    assert (player.trial(), trial.wrong) == (trial, wrong)
    np.testing.assert_array_equal(look(), before)
    player.guess(study.truth(trial))
    player.guess(study.truth(player.trial()))
    player.sees("finished")
    stored = [(guess.trial, guess.attempt, guess.resumed) for guess in study.guesses()]
    assert stored == [(1, 1, False), (1, 2, False), (1, 3, False), (1, 4, True), (2, 1, False)]
    assert page.context.cookies() == []


@pytest.mark.parametrize("act", ["another guess", "the same guess", "coming back"])
def test_a_stale_tab_is_brought_up_to_date_and_says_so(page, player, open_study, act):
    study = open_study(trials_per_block=4)
    first = player.join(study.url).trial()
    stale = Player(page.context.new_page())
    stale.page.goto(study.url)
    stale.press("returning", "me")
    assert stale.trial() == first
    player.guess(study.truth(first))
    player.guess(study.truth(player.trial()))
    player.guess(study.misses(player.trial())[0])
    stored = study.guesses()
    if act == "coming back":
        stale.page.evaluate("dispatchEvent(new Event('focus'))")
    else:
        stale.guess(study.truth(first) if act == "the same guess" else study.misses(first)[0])
    expect(stale.page.locator("#hint")).to_have_text(DEFAULTS["live_elsewhere"])
    expect(stale.page.locator("#verdict")).to_be_empty()
    assert stale.trial() == player.trial()
    assert study.guesses() == stored
    assert stale.guess(study.truth(stale.trial()))


def test_a_tab_left_at_a_break_catches_up_before_it_takes_an_answer(page, player, open_study):
    study = open_study(picture_count=2, blocks_per_participant=2)
    player.join(study.url).play_block()
    player.sees("break")
    ahead = Player(page.context.new_page())
    ahead.page.goto(study.url)
    ahead.press("returning", "me")
    ahead.solve()
    page.evaluate("dispatchEvent(new Event('focus'))")
    player.press("break")
    expect(page.locator("#hint")).to_have_text(DEFAULTS["live_elsewhere"])
    assert player.trial() == ahead.trial()


def test_two_studies_and_two_ids_in_one_browser_never_mix(page, player, open_study):
    one, other = (open_study(recruiter={"kind": "sona", "exits": SONA}) for _ in range(2))
    links = [f"{one.url}?id=11", f"{other.url}?id=11", f"{one.url}?id=12"]
    trials = []
    for study, link in zip([one, other, one], links, strict=True):
        player.guess(study.misses(player.join(link).trial())[len(trials)])
        trials.append(player.trial())
    for link, trial in zip(links, trials, strict=True):
        page.goto(link)
        assert player.trial() == trial
    assert (len(one.participants()), len(other.participants())) == (2, 1)


def test_a_translated_page_still_works_and_keeps_its_code(page, player, open_study):
    study = open_study(trials_per_block=1, picture_count=2, blocks_per_participant=2)
    page.goto(study.url)
    page.evaluate(TRANSLATE)
    player.consent()
    player.trial()
    expect(page.locator("#hint")).to_contain_text("und so weiter")
    assert len(player.play_to_the_end()) == 2
    expect(page.locator("#finished h1")).to_contain_text("und so weiter")
    expect(page.locator("#finished .code code")).to_have_text(study.code("finished"))


def test_plain_http_works_and_nothing_is_fetched_from_outside_the_prefix(launch, study):
    url, fetched = study.url.replace("127.0.0.1", "lab.test"), []
    with launch("--host-resolver-rules=MAP lab.test 127.0.0.1", "--no-proxy-server") as browser:
        page = browser.new_page()
        page.on("response", lambda reply: fetched.append((reply.url, reply.ok)))
        Player(page).join(url).play_to_the_end()
        assert not page.evaluate("isSecureContext")
        assert page.inner_text("#withdrawal-address").startswith(f"{study.url}/withdraw/")
    root = url.removesuffix(f"s/{study.slug}")
    assert {(address.startswith(root), ok) for address, ok in fetched} == {(True, True)}
