"""Conditions and versions within a run, and their places across runs, stay level."""

import random
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from pixelguess.play.balancing import Balance
from tests.play.test_run import study_of


def conditions(count):
    return [{"name": str(n), "deleted": (n + 1) / 10} for n in range(count)]


def arrive(study, runs):
    """One more run, given those that hold a place."""
    balance = Balance(study)
    for run in runs:
        balance.count([cell.id for cell in run], range(1, len(run) + 1), 1)
    return balance.next_run()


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


@settings(max_examples=20)
@given(st.integers(2, 4), st.integers(2, 3), st.integers(1, 2))
def test_every_sitting_has_each_condition_and_places_stay_level(count, sittings, rounds):
    blocks = count * rounds
    design = {"conditions": conditions(count), "blocks_per_participant": blocks}
    balance = Balance(study_of(blocks * sittings, **design, sessions=sittings))
    runs = [balance.next_run() for _ in range(count)]
    for run in runs:
        met = Counter((n // blocks, cell.condition.name) for n, cell in enumerate(run))
        assert list(met.values()) == [rounds] * count * sittings
    assert list(places(runs).values()) == [1] * count * blocks * sittings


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


def in_versions(scenes, versions):
    return [{"scene": str(s), "version": str(v)} for s in range(scenes) for v in range(versions)]


def treatment(cell):
    return cell.condition.name, cell.picture.tags["version"]


def spread(values, among):
    counts = Counter(values)
    return max(counts.values()) - min(counts[str(value)] for value in range(among))


@settings(max_examples=40)
@given(st.integers(1, 12), st.integers(1, 4), st.integers(1, 4), st.integers(1, 12))
def test_a_run_meets_a_scene_once_and_versions_and_conditions_evenly(scenes, versions, count, n):
    design = {"conditions": conditions(count), "blocks_per_participant": min(n, scenes)}
    balance = Balance(study_of(in_versions(scenes, versions), **design))
    for _ in range(10):
        run = balance.next_run()
        assert len({cell.picture.tags["scene"] for cell in run}) == min(n, scenes)
        assert spread((cell.condition.name for cell in run), count) <= 1
        assert spread((cell.picture.tags["version"] for cell in run), versions) <= 1


@settings(max_examples=25)
@given(st.integers(1, 10), st.integers(1, 3), st.integers(1, 4), st.randoms())
def test_an_assigned_condition_is_kept_to_with_versions_still_even(scenes, versions, count, rng):
    design = {"conditions": conditions(count), "sessions": rng.randint(1, scenes)}
    balance = Balance(study_of(in_versions(scenes, versions), **design))
    for _ in range(8):
        only = str(rng.randrange(count))
        run = balance.next_run([rng.randrange(scenes)], only)
        assert {cell.condition.name for cell in run} == {only}
        assert len({cell.picture.tags["scene"] for cell in run}) == design["sessions"]
        assert spread((cell.picture.tags["version"] for cell in run), versions) <= 1


def test_each_scene_and_each_place_gets_each_treatment_equally_often_as_people_drop_out():
    design = {"conditions": conditions(2), "blocks_per_participant": 16}
    study, runs, leaving = study_of(in_versions(16, 3), **design), [], random.Random(2)
    while len(runs) < 42:
        runs.append(arrive(study, runs))
        if leaving.random() < 1 / 3:
            runs.pop(leaving.randrange(len(runs)))
    by_cell = Counter(cell.id for run in runs for cell in run)
    by_place = Counter((treatment(cell), n) for run in runs for n, cell in enumerate(run))
    for counts in (by_cell, by_place):
        assert len(counts) == 96
        assert set(counts.values()) <= {6, 7, 8}


def test_the_groups_of_a_planned_contrast_get_their_shares_of_every_run():
    pictures = [{"kind": "face"}] * 3 + [{"kind": "place"}] * 9
    planned = {"contrasts": [{"by": "kind", "a": "face", "b": "place"}]}
    for blocks, faces in {4: 1, 8: 2, 12: 3}.items():
        design = {"conditions": conditions(2), "blocks_per_participant": blocks}
        balance = Balance(study_of(pictures, **design, **planned))
        for run in (balance.next_run() for _ in range(6)):
            assert sum(cell.picture.tags["kind"] == "face" for cell in run) == faces
            assert spread((cell.condition.name for cell in run), 2) == 0


@settings(max_examples=40)
@given(st.lists(st.integers(1, 3), min_size=1, max_size=6), st.integers(1, 3), st.integers(1, 6))
def test_no_cell_starves_where_scenes_have_unequal_versions(versions, count, blocks):
    pictures = [
        {"scene": str(scene), "version": str(version)}
        for scene, own in enumerate(versions)
        for version in range(own)
    ]
    blocks = min(blocks, len(versions))
    study = study_of(pictures, conditions=conditions(count), blocks_per_participant=blocks)
    balance, runs = Balance(study), 60
    for _ in range(runs):
        balance.next_run()
    fair = min(runs * blocks / len(study.cells), runs / (count * max(versions)))
    assert balance.by_cell.min() >= 0.75 * fair - 1


@given(st.sets(st.integers(1, 8)), st.integers(1, 8), st.booleans())
def test_scenes_already_seen_come_only_when_the_others_have_run_out(seen, blocks, nested):
    study = study_of(8, conditions=conditions(2), blocks_per_participant=blocks, nested=nested)
    balance = Balance(study)
    for _ in range(3):
        met = {study.scenes[cell.picture] for cell in balance.next_run(seen)}
        assert len(met & seen) == max(0, len(met) - (8 - len(seen)))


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
