"""What a class sees: each student's debrief, and the public page."""

import html
import re

import numpy as np
import pytest
from scipy.stats import entropy
from sqlmodel import update

from pixelguess.app import create_crowd_app
from pixelguess.database.engine import transaction
from pixelguess.database.tables import Study
from pixelguess.studies.texts import DEFAULTS
from tests.support.lab import API, bearer, checked

MARKUP = "=<img src=x onerror=alert(1)>"


def ask(guest):
    return guest.http.get(f"{API}/play/debrief", headers=bearer(guest.token))


def debrief(guest):
    return checked(ask(guest))["comparisons"]


def jackknifed(counts):
    """The entropy of guess counts, corrected the long way: by leaving out each trial in turn."""

    def plain(some):
        return entropy(np.bincount(some), base=2)

    n = len(counts)
    return n * plain(counts) - (n - 1) * np.mean([plain(np.delete(counts, i)) for i in range(n)])


def score(counts, bits=4):
    bound = min(jackknifed(counts), bits)
    return pytest.approx({"entropy": bound, "redundancy": 1 - bound / bits}, abs=1e-9)


def words(page):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", page)).split())


def test_a_student_is_set_beside_the_finishers_the_machines_and_the_paper(lab):
    slug = lab.study(debrief="class", trials_per_block=8, catch_trials=1)
    student, *others, excluded, playing = (lab.join(slug, external_id=id) for id in "abcdef")
    assert ask(student).status_code == 409
    counts = student.finish()[1:]
    [first] = debrief(student)  # before the worker has been
    assert (first["own"], first["trials"], first["others"]) == (score(counts), 8, None)
    assert {who: it["entropy"] for who, it in first["paper"].items()} == {"DJK": 1.32, "DCK": 1.47}
    said = words(checked(ask(student))["html"])
    assert f"entropy of 4.00 bits. Yours was {jackknifed(counts):.2f} bits" in said
    assert DEFAULTS["entropy_early"] in said
    assert DEFAULTS["entropy_few"] in said

    path, theirs = f"/studies/{slug}/participants", []
    for guest in (*others, excluded):  # whatever the catch trial says
        decision = {"excluded": guest is excluded, "reason": "a reason"}
        checked(lab.request("PUT", f"{path}/{guest.id}/exclusion", json=decision))
    excluded.finish()
    for guest in others:
        lab.work()
        assert debrief(student)[0]["others"] is None
        theirs += guest.finish()[1:]
    lab.work()
    [later] = debrief(student)
    assert later["others"] == {"score": score(theirs), "participants": 3, "same_pictures": True}
    own = [t for t in lab.table(slug, "trials") if t["participant"] == str(student.id)][1:]
    for name in ("median", "learned"):
        assert later["machines"][name] == score([int(t[f"guesses_{name}"]) for t in own])
    assert debrief(excluded)[0]["trials"] == 8

    # Whoever is still playing can learn nothing of their target from a friend's debrief.
    before = ask(student).content
    for _ in range(3):
        playing.solve()
        lab.work()
        assert ask(student).content == before
    assert ask(lab.join(slug, external_id="a")).status_code == 401  # an id can be guessed


def test_the_class_played_the_same_pictures_or_the_debrief_says_that_it_did_not(sqlite_lab):
    lab = sqlite_lab
    slug = lab.study(debrief="class", pictures=[lab.upload(), lab.upload()])
    guests = [lab.join(slug) for _ in range(8)]
    by_picture = {}
    for guest in guests:
        by_picture.setdefault(tuple(guest.state["tile"]["scenes"]), []).append(guest)
    (student, *alike), different = by_picture.values()
    student.finish()
    counts = [count for guest in different for count in guest.finish()]
    lab.work()
    expected = {"score": score(counts), "participants": 4, "same_pictures": False}
    assert debrief(student)[0]["others"] == expected
    counts = [count for guest in alike for count in guest.finish()]
    lab.work()
    expected = {"score": score(counts), "participants": 3, "same_pictures": True}
    assert debrief(student)[0]["others"] == expected


def test_other_peoples_results_are_shown_only_where_the_owner_asks(sqlite_lab):
    lab = sqlite_lab
    slug = lab.study(trials_per_block=1)
    for guest in [lab.join(slug) for _ in range(4)]:
        guest.finish()
    lab.work()
    assert debrief(guest)[0]["others"] is None
    assert "class" not in words(checked(ask(guest))["html"])
    lab.request("PATCH", f"/studies/{slug}", json={"debrief": "class"})
    assert debrief(guest)[0]["others"]["participants"] == 3
    lab.request("PATCH", f"/studies/{slug}", json={"debrief": "score"})
    assert checked(ask(guest)) == {"comparisons": [], "html": ""}


def test_each_game_is_compared_only_with_itself_in_the_studys_own_words(sqlite_lab):
    lab = sqlite_lab
    games = [{"game": "betting"}, {"game": "uncovering"}, {"basis": "haar"}, {"hole": 2}, {}]
    slug = lab.study(
        pictures=[lab.upload(size=64, bits=2) for _ in games],
        conditions=[{"name": f"secret {n}", **game} for n, game in enumerate(games)],
        blocks_per_participant=len(games),
        trials_per_block=3,
        contrasts=[{"by": "condition", "a": "secret 4", "b": "secret 3"}],
        published=True,
        debrief="class",
        texts={key: MARKUP for key in DEFAULTS if key.startswith("entropy")},
    )
    guests = [lab.join(slug) for _ in range(4)]
    for guest in guests:
        while guest.state["state"] == "playing":
            if guest.reload()["tile"]["move"] == "bet":
                guest.guess(0, stakes=[2048, 1024, 512, 512])
            else:
                guest.solve(range(4))
    lab.work()
    found, trials = debrief(guest), lab.table(slug, "trials")
    assert [(it["bits"], it["trials"], it["paper"]) for it in found] == [(2, 3, {})] * len(games)
    for each in found:
        own = [
            t
            for t in trials
            if (t["participant"], [int(t["block"])]) == (str(guest.id), each["blocks"])
        ]
        rest = [t for t in trials if t["condition"] == own[0]["condition"] and t not in own]
        for played, got in ((own, each["own"]), (rest, each["others"]["score"])):
            if own[0]["bet_cost"]:
                cost = np.mean([min(int(t["truth"]) + 1, 3) for t in played])
                assert got == pytest.approx({"entropy": cost, "redundancy": max(1 - cost / 2, 0)})
                assert list(each["machines"]) == ["learned"]
            else:
                assert got == score([int(t["guess_count"]) for t in played], bits=2)
    page = checked(ask(guest))["html"]
    assert "<img" not in page
    assert "secret" not in page
    left = set(re.findall("[A-Za-z]+", words(page).replace(MARKUP, "")))
    assert left == {DEFAULTS["debrief_player"], DEFAULTS["debrief_you"]}

    public, results = words(lab.http.get(f"/published/{slug}").text), lab.results(slug)
    assert public.count("Upper bounds on the") == len(games)
    assert "coefficient entropy, in bits per coefficient" in public
    difference = abs(results["contrasts"][0]["difference"]["estimate"])
    assert f"ondition “secret 3” took {difference:.2f} bit" in public
    assert lab.get(f"/studies/{slug}/report")["answer"]["sentence"] in public


def test_the_debrief_is_not_made_in_the_process_that_takes_guesses():
    relay = create_crowd_app(dashboard_port=1)
    assert relay._is_own("GET", f"{API}/play")
    assert not relay._is_own("GET", f"{API}/play/debrief")


def test_the_public_page_has_the_bounds_by_name_and_a_citation(lab):
    picture = lab.upload(name=f"{MARKUP} woods")
    conditions = [{"name": f"{MARKUP} few"}]
    slug = lab.study(pictures=[picture], conditions=conditions, title=f"{MARKUP} title")
    assert lab.http.get(f"/published/{slug}").status_code == 404
    assert f'href="/published/{slug}"' not in lab.page(f"/studies/{slug}")
    lab.request("PATCH", f"/studies/{slug}", json={"published": True, "authors": f"{MARKUP} Lee"})
    assert f'href="/published/{slug}"' in lab.page(f"/studies/{slug}")
    assert "No results yet" in lab.http.get(f"/published/{slug}").text
    lab.join(slug).finish()
    bound = lab.results(slug)["cells"][0]["leading"]["estimate"]

    page = lab.http.get(f"/published/{slug}").text
    assert f"{MARKUP} woods {bound:.2f}" in words(page)
    citation = rf"{re.escape(MARKUP)} Lee \(20\d\d\)\. .* title \[Data set\].*/published/{slug}"
    assert re.search(citation, words(page))
    for each in (page, *(lab.page(f"/studies/{slug}/{tab}") for tab in ("edit", "sharing"))):
        assert "<img src=x" not in each

    with transaction(lab.engine) as session:  # as one that was published under release 0.1.0
        session.exec(update(Study).filter_by(slug=slug).values(withholds_names=True))
    page = words(lab.http.get(f"/published/{slug}").text)
    assert f"Picture 1 {bound:.2f}" in page
    assert "woods" not in page


def test_the_public_page_stands_still_while_someone_plays(sqlite_lab):
    lab = sqlite_lab
    slug = lab.study(published=True)
    lab.join(slug).finish()
    player, pages = lab.join(slug), set()
    for _ in range(3):
        player.solve()
        lab.work()
        pages.add(lab.http.get(f"/published/{slug}").text)
    assert len(pages) == 1
    player.finish()
    lab.work()
    assert "10 trials by 2 people" in lab.http.get(f"/published/{slug}").text


def test_the_class_template_does_not_wait_long_for_a_student_who_gave_up(sqlite_lab):
    body = {"slug": "lesson", "title": "Lesson", "pictures": [sqlite_lab.upload()]}
    made = sqlite_lab.post("/templates/class/studies", body)
    assert (made["debrief"], made["abandon_minutes"]) == ("class", 5)


def test_the_public_page_says_that_it_waits_and_a_latecomer_takes_nothing_off_it(sqlite_lab):
    lab = sqlite_lab
    slug = lab.study(published=True, trials_per_block=2)
    student = lab.join(slug)
    assert "when everyone has finished" in lab.http.get(f"/published/{slug}").text
    student.finish()
    lab.work()
    assert "2 trials by 1 person" in lab.http.get(f"/published/{slug}").text
    assert lab.http.get(f"{API}/published/{slug}").json()["up_to_date"]
    lab.join(slug).solve()
    lab.work()
    assert "2 trials by 1 person" in lab.http.get(f"/published/{slug}").text
    assert not lab.http.get(f"{API}/published/{slug}").json()["up_to_date"]
