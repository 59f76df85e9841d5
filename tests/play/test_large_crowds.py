"""A study too large to count at every arrival still keeps to its places and stays level."""

from collections import Counter

from sqlalchemy import event

from pixelguess.play import assignment
from pixelguess.play.enrolment import Application, store_applications


def arrive(lab, slug, count):
    return store_applications(lab.engine, [(slug, Application(consent=True)) for _ in range(count)])


def test_a_crowd_comes_in_short_turns_and_gets_level_cells_and_no_place_too_many(lab, monkeypatch):
    monkeypatch.setattr(assignment, "FEW_ROWS", 3)
    slug = lab.study(pictures=[lab.upload(size=32) for _ in range(4)], max_participants=200)
    commits = []
    event.listen(lab.engine, "commit", commits.append)
    answers = arrive(lab, slug, 170) + arrive(lab, slug, 1) + arrive(lab, slug, 50)
    assert len(commits) == 5
    assert [getattr(answer, "cause", None) for answer in answers] == [None] * 200 + ["full"] * 21
    cells = Counter(answer.start.plan[0][0] for answer in answers[:200])
    assert list(cells.values()) == [50] * 4


def test_a_place_given_up_in_a_large_study_is_offered_again_at_the_next_count(lab, monkeypatch):
    monkeypatch.setattr(assignment, "FEW_ROWS", 3)
    slug = lab.study(pictures=[lab.upload(size=32) for _ in range(4)], max_participants=20)
    leaver = arrive(lab, slug, 20)[7]
    assert arrive(lab, slug, 1)[0].cause == "full"
    lab.http.post(f"/s/{slug}/withdraw/{leaver.withdrawal_token}")
    monkeypatch.setattr(assignment, "CENSUS_SECONDS", 0)
    newcomer, late = arrive(lab, slug, 2)
    assert (newcomer.start.plan[0][0], late.cause) == (leaver.start.plan[0][0], "full")
