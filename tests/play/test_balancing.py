"""Conditions within a participant, and their places across participants, stay level."""

import random
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from pixelguess.play.assignment import plan_run
from tests.play.test_run import study_of


def conditions(count):
    return [{"name": str(n), "deleted": (n + 1) / 10} for n in range(count)]


def arrive(study, runs):
    """One more run, given those that hold a place."""
    usable = Counter(cell.id for run in runs for cell in run)
    return [study.cells[id] for id, _ in plan_run(study, usable, {}, places(runs))]


def places(runs):
    return Counter((cell.condition.name, n) for run in runs for n, cell in enumerate(run, 1))


@settings(max_examples=25)
@given(st.integers(1, 7), st.integers(1, 5), st.integers(1, 7))
def test_no_condition_comes_twice_before_each_has_come_once(pictures, count, blocks):
    blocks = min(blocks, pictures)
    study, runs = (
        study_of(pictures, conditions=conditions(count), blocks_per_participant=blocks),
        [],
    )
    for _ in range(12):
        runs.append(run := arrive(study, runs))
        met = [sum(cell.condition.name == str(n) for cell in run) for n in range(count)]
        assert max(met) - min(met) <= 1
        assert len({cell.picture for cell in run}) == blocks


def test_every_eight_participants_make_a_latin_square_of_pictures_and_one_of_places():
    study, runs = study_of(8, conditions=conditions(8), blocks_per_participant=8), []
    for squares in (1, 2, 3):
        for _ in range(8):
            runs.append(arrive(study, runs))
        assert list(places(runs).values()) == [squares] * 64
        assert list(Counter(cell.id for run in runs for cell in run).values()) == [squares] * 64


def test_those_who_drop_out_are_replaced_in_their_places():
    study, runs = study_of(8, conditions=conditions(8), blocks_per_participant=8), []
    leaving = random.Random(1)
    while len(runs) < 24:
        runs.append(arrive(study, runs))
        if leaving.random() < 1 / 3:
            runs.pop(leaving.randrange(len(runs)))
    assert list(places(runs).values()) == [3] * 64
    assert list(Counter(cell.id for run in runs for cell in run).values()) == [3] * 64


def test_the_server_counterbalances_among_those_who_count(lab):
    design = {"conditions": conditions(3), "blocks_per_participant": 3, "trials_per_block": 1}
    slug = lab.study(pictures=[lab.upload() for _ in range(3)], **design)
    guests = [lab.join(slug) for _ in range(5)]
    for guest in guests[1:3]:
        lab.http.post(guest.withdrawal_link)
    for guest in [guests[0], *guests[3:], *(lab.join(slug) for _ in range(3))]:
        guest.finish()
    rows = lab.table(slug, "trials")
    for other, times in {"block": 2, "picture": 2, "participant": 1}.items():
        assert set(Counter((row["condition"], row[other]) for row in rows).values()) == {times}
    assert "counterbalanced across participants." in lab.get(f"/studies/{slug}/report")["methods"]


def test_nesting_is_refused_unless_asked_for_and_the_methods_name_its_confound(lab):
    design = {"pictures": [lab.upload()], "conditions": conditions(2), "blocks_per_participant": 2}
    protocol = {"slug": "unasked", "title": "T", **design}
    for path in ("/studies?strict=true", "/design-checks?strict=true"):
        assert "Or choose Nested" in lab.request("POST", path, json=protocol).json()["detail"]
    assert lab.post("/design-checks?strict=true", protocol | {"nested": True})
    few = {"slug": "few", "title": "T", "pictures": design["pictures"]}
    refusal = lab.request("POST", "/templates/nested-sweep/studies", json=few).json()
    assert "8 blocks need 8 different pictures" in refusal["detail"]
    slug = lab.study(**design)
    assert lab.request("PATCH", f"/studies/{slug}?strict=true", json={"title": "U"}).is_success
    assert "confounded with order" in lab.get(f"/studies/{slug}/report")["methods"]
