"""From consent to each exit, with every screen checked by axe on the way."""

import re

import pytest
from playwright.sync_api import expect

from pixelguess.studies.texts import DEFAULTS
from tests.browser.audit import audit, reaches
from tests.browser.player import DESKTOP, PHONE, Player

PROLIFIC = {"kind": "prolific"}
ENTRY = "?PROLIFIC_PID=5f0a"


def leaves(player, screen, study, way_out):
    section, code = reaches(player, screen), study.code(way_out)
    expect(section.locator(".code code")).to_have_text(code)
    link = f"https://app.prolific.com/submissions/complete?cc={code}"
    expect(section.get_by_role("link")).to_have_attribute("href", link)


@pytest.mark.parametrize(
    ("device", "by"), [(DESKTOP, "click"), (PHONE, "tap")], ids=["pc", "phone"]
)
def test_a_whole_run(new_page, open_study, device, by):
    design = {"picture_count": 2, "blocks_per_participant": 2, "catch_trials": 1, "bits": 3}
    study = open_study(onboarding=True, recruiter=PROLIFIC, **design)
    page = new_page(**device)
    player = Player(page)
    page.goto(study.url + ENTRY)
    reaches(player, "consent")
    player.consent()
    reaches(player, "display")
    expect(page.get_by_role("link", name="Withdraw")).to_be_visible()
    player.pass_display_check()
    for screen in ("instructions", "quiz"):
        reaches(player, screen)
        player.press(screen)
        reaches(player, "board")
        player.play_block(by)
    reaches(player, "ready")
    assert study.guesses() == []

    player.press("ready")
    expect(reaches(player, "board").locator("h1")).to_have_text("Pixel 1 of 5")
    played = player.play_block(by)
    expect(reaches(player, "break")).to_contain_text(
        f"Part 1 of 2 is done. Turns to go: {5 - len(played)}."
    )
    played += player.play_to_the_end(by)
    assert [guess.level for guess in study.guesses()] == [g for trial in played for g in trial]
    leaves(player, "finished", study, "finished")
    expect(page.locator("#machine .first")).to_have_text(re.compile(r"^[0-4] of 4$"))


def test_the_debrief_counts_what_was_played(page, player, study):
    player.guess(study.truth(player.join(study.url).trial()))
    trial = player.trial()
    for level in study.misses(trial):
        player.guess(level)
    player.guess(study.truth(trial))
    expect(page.locator("#you td")).to_have_text(["1 of 2", "8.50"])
    expect(page.locator("#points")).to_be_hidden()
    expect(page.locator("#outcome")).to_have_text(DEFAULTS["live_debrief_behind"])


def test_a_catch_trial_brings_its_own_tile_and_palette(player, open_study):
    study = open_study(bits=2, catch_trials=1)
    assert (player.join(study.url).trial().bits, len(player.solve())) == (4, 1)
    assert player.trial().bits == 2
    assert player.guess(study.truth(player.trial()))


@pytest.mark.parametrize("condition", [{"window": 1}, {"annulus": True}, {"deleted": 1}])
def test_each_condition_plays_to_the_end(player, open_study, condition):
    study = open_study(conditions=[condition])
    player.guess(study.truth(player.join(study.url).trial()))
    player.guess(study.truth(player.trial()))
    assert player.screen() == "finished"


def test_without_consent_nothing_is_stored_and_only_one_count_is_sent(page, player, open_study):
    study, fetched = open_study(recruiter=PROLIFIC, catch_trials=1), []
    page.on("request", lambda request: fetched.append(request))
    page.goto(study.url + ENTRY)
    consent = player.sees("consent").inner_text()
    for disclosed in (
        "guesses",
        "how long",
        "display",
        "focus",
        "IP address",
        "attention",
        "count",
        "same pictures",
    ):
        assert disclosed in consent
    for _ in range(2):
        player.press("consent", "decline")
        reaches(player, "no-consent")
        player.press("no-consent")
    [count] = [request for request in fetched if "/api/" in request.url]
    assert count.url.endswith(f"/studies/{study.slug}/exits/no_consent")
    assert (count.method, count.post_data, count.response().status) == ("POST", None, 204)
    assert page.context.storage_state() == {"cookies": [], "origins": []}
    assert study.participants() == []
    player.consent()
    assert player.trial().number == 1
    assert not any(request.url.endswith("/play") for request in fetched)


def test_a_small_window_leaves_before_enrolling_and_recovers(page, player, open_study):
    study = open_study(recruiter=PROLIFIC)
    page.set_viewport_size({"width": 320, "height": 330})
    with page.expect_request("**/exits/device"):
        player.join(study.url + ENTRY)
    reaches(player, "device")
    page.reload()
    player.sees("device")
    assert study.participants() == []
    page.set_viewport_size({"width": 900, "height": 600})
    assert player.trial().number == 1


def test_a_card_that_makes_the_picture_too_large_can_be_measured_again(page, player, open_study):
    study = open_study(recruiter=PROLIFIC, pixel_mm=1)
    reaches(player.join(study.url + ENTRY), "card")
    page.fill("#card-width", "400")
    player.press("card")
    reaches(player, "device")
    assert study.participants() == []
    player.press("device", "card")
    page.fill("#card-width", "200")
    player.press("card")
    assert player.trial().number == 1


def test_two_failed_display_checks_end_the_run_despite_a_reload(page, player, open_study):
    study = open_study(onboarding=True, recruiter=PROLIFIC)
    discs, blanks = player.join(study.url + ENTRY).discs()
    assert (len(discs), len(blanks)) == (6, 10)
    for square in discs[:5]:
        square.check()
    expect(page.locator("#display [value=done]")).to_be_disabled()
    blanks[-1].check()
    player.press("display", "done")
    expect(page.locator("#display .again")).to_be_visible()
    page.reload()
    expect(reaches(player, "display").locator(".again")).to_be_visible()
    player.press("display", "unseen")
    leaves(player, "failed-display", study, "device")


def test_two_failed_practices_end_the_run(page, player, open_study):
    study = open_study(onboarding=True, recruiter=PROLIFIC)
    player.join(study.url + ENTRY).pass_display_check()
    player.press("instructions")
    player.play_block()
    for again in (False, True):
        expect(player.sees("quiz").locator(".again")).to_be_visible(visible=again)
        player.press("quiz")
        for _ in range(2):
            best, *others = player.ranking()
            assert [player.guess(level) for level in [*others[:3], best]] == [False] * 3 + [True]
        player.play_block()
    leaves(player, "failed-practice", study, "practice")


def test_the_fault_exit_and_the_notices_over_the_board_are_accessible(page, player, open_study):
    study = open_study(recruiter=PROLIFIC)
    page.clock.install()
    player.join(study.url + ENTRY).trial()
    page.context.set_offline(True)
    player.click(0)
    page.clock.fast_forward(61_000)
    page.set_viewport_size({"width": 400, "height": 300})
    reaches(player, "cramped")
    with page.expect_request("**/exits/fault"):
        page.click("#give-up")
    leaves(player, "fault", study, "fault")


def test_a_changed_consent_form_is_shown_before_enrolling(page, player, study):
    page.goto(study.url)
    change = {"texts": {"consent": "The new form."}}
    assert study.lab.request("PATCH", f"/studies/{study.slug}", json=change).is_success
    player.consent()
    reaches(player, "changed")
    player.press("changed")
    expect(player.sees("consent")).to_contain_text("The new form.")
    assert study.participants() == []
    player.consent()
    assert player.trial().number == 1


def test_withdrawing_mid_run_deletes_everything(page, player, study):
    player.guess(study.misses(player.join(study.url).trial())[0])
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Withdraw").click()
    form, link = opened.value, opened.value.url
    form.get_by_role("button").wait_for()
    audit(form)
    assert len(study.guesses()) == 1
    form.get_by_role("button").dblclick()
    expect(form.locator("h1")).to_have_text(DEFAULTS["withdrawn_title"])
    form.reload()
    expect(form.locator("h1")).to_have_text(DEFAULTS["withdrawn_title"])
    assert study.participants() == []
    form.goto(link)
    expect(form.locator("h1")).to_have_text(DEFAULTS["withdraw_unknown_title"])

    player.click(study.truth(player.trial()))
    reaches(player, "gone")
    page.reload()
    player.press("gone", "other")
    player.sees("consent")


@pytest.mark.parametrize(
    ("ending", "notice"),
    [
        ("?PROLIFIC_PID={{%PROLIFIC_PID%}}", "bad_link"),
        ("?PROLIFIC_PID=1a&PROLIFIC_PID=2b", "two_ids"),
        ("-no/", "not_found"),
    ],
)
def test_a_broken_link_is_refused_in_plain_words(page, open_study, ending, notice):
    page.goto(open_study(recruiter=PROLIFIC).url + ending)
    expect(page.locator("h1")).to_have_text(DEFAULTS[f"{notice}_title"])
    assert page.get_by_role("button").count() == 0
    audit(page)


def test_a_preview_is_marked_and_leaves_nothing_in_the_browser(page, player, study):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(study.lab.post(f"/studies/{study.slug}/previews")["link"])
    player.press("consent", "decline")
    player.press("no-consent")
    player.consent()
    player.guess(study.truth(player.trial()))
    page.reload()
    assert player.trial().number == 2
    expect(reaches(player, "board").locator(".badge")).to_be_visible()
    assert page.context.storage_state()["origins"] == []
    page.goto(study.url)
    player.sees("consent")
    assert [participant.kind for participant in study.participants()] == ["preview"]
    assert not any("/exits/" in url for url in fetched)


def test_every_text_can_be_replaced_and_stays_text(page, player, open_study):
    markup = '</script><img src=x>"'
    study = open_study(language="ar", texts=dict.fromkeys(DEFAULTS, f"نص {markup}"))
    player.join(study.url).play_to_the_end("type")
    everything = page.evaluate("""() => [
      document.title,
      document.body.textContent,
      ...[...document.querySelectorAll("*")].flatMap(e => [e.ariaLabel, e.ariaValueText, e.title]),
    ].join(" ")""")
    for known in (markup, page.inner_text("#withdrawal-address"), study.code("finished")):
        assert known in everything
        everything = everything.replace(known, "")
    assert re.findall("[A-Za-z]+", everything) == []
    assert page.locator("html[lang=ar][dir=rtl]").count() == 1
    assert page.locator("img").count() == 0
