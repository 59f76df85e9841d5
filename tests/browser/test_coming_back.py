"""Whoever comes back, in this browser or another, is told the truth."""

from collections import Counter

from playwright.sync_api import expect

from tests.browser.audit import reaches
from tests.browser.player import PHONE, Player

PROLIFIC = {"kind": "prolific"}


def visit(player, study, id):
    player.page.goto(f"{study.url}?PROLIFIC_PID={id}")
    return player.screen()


def code_on(player, screen):
    return player.sees(screen).locator(".code code").inner_text()


def flags(study):
    return [one["flags"] for one in study.lab.get(f"/studies/{study.slug}/participants")["items"]]


def test_one_id_collects_one_code(page, player, new_page, open_study):
    study, other = open_study(recruiter=PROLIFIC), Player(new_page())
    visit(other, study, "a1")
    visit(player, study, "a1")
    player.press("consent", "decline")
    player.sees("no-consent")
    page.reload()
    assert player.screen() == "no-consent"
    assert not any(study.code(name) in page.content() for name in ("no_consent", "device", "full"))
    player.press("no-consent", "no_consent")
    reaches(player, "left")
    page.reload()
    other.consent()
    assert code_on(player, "left") == code_on(other, "left") == study.code("no_consent")

    page.set_viewport_size({"width": 300, "height": 200})
    visit(player, study, "b2")
    player.consent()
    player.press("device", "device")
    assert code_on(player, "left") == study.code("device")
    page.set_viewport_size({"width": 900, "height": 600})
    assert (player.screen(), visit(other, study, "B2")) == ("left", "left")
    assert study.participants() == []


def test_full_paused_and_closed_are_said_before_consent_and_counted_apart(page, player, open_study):
    study = open_study(recruiter=PROLIFIC, max_participants=1)
    visit(player, study, "slow")
    study.lab.join(study.slug, external_id="first")
    player.consent()
    reaches(player, "full")
    for action, screen in [("open", "full"), ("pause", "paused"), ("close", "closed")]:
        study.lab.post(f"/studies/{study.slug}/{action}")
        page.reload()
        assert player.screen() == screen
    assert page.context.storage_state()["origins"] == []
    player.press("closed", "full")
    assert code_on(player, "left") == study.code("full")
    counts = study.lab.get(f"/studies/{study.slug}/progress")["page_exits"]
    assert [counts[name] for name in ("full", "paused", "closed")] == [1, 1, 1]

    assert visit(player, study, "first") == "elsewhere"
    player.press("elsewhere")
    assert player.trial().number == 1


def test_another_browser_is_told_what_it_cannot_have_and_what_has_happened(new_page, open_study):
    study = open_study(recruiter=PROLIFIC, trials_per_block=1)
    home, phone, waiting = Player(new_page()), Player(new_page(**PHONE)), Player(new_page())
    visit(waiting, study, "000123")
    trial = home.join(f"{study.url}/?utm=mail&amp;prolific_pid=000123%20").trial()
    visit(phone, study, "000123")
    expect(reaches(phone, "elsewhere")).to_contain_text("only in the browser where you agreed")
    phone.press("elsewhere")
    assert phone.trial() == trial
    home.guess(study.truth(trial))
    phone.page.reload()
    waiting.press("consent", "decline")
    for player in (home, phone, waiting):
        assert code_on(player, "finished") == study.code("finished")
        for private in ("#debrief", ".keep", ".colophon .withdraw"):
            expect(player.page.locator(private)).to_be_visible(visible=player is home)
        expect(player.page.locator("#no-link")).to_be_visible(visible=player is not home)
    assert flags(study) == [[]]

    study.lab.http.post(home.page.inner_text("#withdrawal-address"))
    for player in (home, phone):
        player.page.reload()
        assert player.screen() == "withdrew"
    assert "000123" not in repr(home.page.context.storage_state())


def test_the_next_person_at_an_open_link_gets_nothing_of_the_last(page, player, open_study):
    study = open_study(trials_per_block=1, picture_count=2)
    player.guess(study.misses(player.join(study.url).trial())[0])
    first, link = player.trial(), page.get_attribute(".colophon .withdraw", "href")

    second = Player(page.context.new_page())
    second.page.goto(study.url)
    reaches(second, "returning")
    assert link not in second.page.content()
    second.press("returning", "other")
    second.sees("consent")
    second.page.reload()
    second.press("returning", "me")
    assert second.trial() == first
    second.solve()
    second.sees("debrief")

    second.page.reload()
    second.press("returning", "me")
    second.press("finished", "other")
    second.consent()
    assert second.trial().wrong == []
    assert second.page.get_attribute(".colophon .withdraw", "href") != link
    assert flags(study)[1:] == [["shared browser"]]


def test_four_ids_in_one_browser_get_other_pictures_or_are_flagged(page, player, open_study):
    study = open_study(recruiter=PROLIFIC, picture_count=3)
    for id in range(4):
        player.join(f"{study.url}?PROLIFIC_PID=p{id}").trial()
        # These level the counts, so that balance alone would leave the pictures to chance.
        for filler in range(2):
            study.lab.join(study.slug, external_id=f"filler{id}{filler}")
    shared, again = "shared browser", "met a scene again"
    assert flags(study)[::3] == [[], [shared], [shared], [shared, again]]
    assert f'"badge warning">{again}' in study.lab.page(f"/studies/{study.slug}/participants")


def test_the_live_page_counts_each_kind_of_turning_away(user):
    slug, counts = user.lab.study(), {"full": 1, "paused": 2, "closed": 3}
    for cause in Counter(counts).elements():
        user.lab.request("POST", f"/studies/{slug}/exits/{cause}")
    user.visit(f"/studies/{slug}")
    for cause, count in counts.items():
        expect(user.fact(f"Study {cause}")).to_have_text(str(count))
