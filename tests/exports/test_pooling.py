"""Archives pooled in Python give the numbers of the one study that they could have been."""

import itertools
import random
from pathlib import Path
from unittest.mock import patch

import pytest
from sqlmodel import select

import pixelguess as pg
from pixelguess.database.engine import transaction
from pixelguess.database.tables import Cell, Study
from pixelguess.exports.recompute import recompute
from tests.support.lab import checked, photograph

CONDITIONS = [{"name": "guess", "deleted": 0.1}, {"name": "bet", "deleted": 0.1, "game": "betting"}]
CONTRAST = {"by": "kind", "a": "even", "b": "odd", "within": "guess"}
BY_AGE = {"by": "age", "a": "under 24", "b": "24+", "within": "guess"}
AGE = {"name": "age", "text": "Your age?", "kind": "number"}
SCENES, PEOPLE = 6, 9
RELEASES = sorted(Path(__file__).parents[1].glob("releases/*/*.zip"))


def upload(lab, scene):
    tags = f'{{"kind": "{"odd" if scene % 2 else "even"}"}}'
    return lab.upload(photograph(scene, 64), name=f"scene {scene}", size=32, bits=2, tags=tags)


def play(lab, slug, person, blocks):
    """`blocks` has each one's picture, condition and seed. A block is always played alike."""
    with transaction(lab.engine) as session:
        rows = session.exec(select(Cell).join(Study).where(Study.slug == slug))
        cells = {(cell.picture_id, cell.condition): cell.id for cell in rows}
    plan = [(cells[picture, condition], seed) for picture, condition, seed in blocks]
    with patch("pixelguess.play.assignment.plan_run", return_value=plan):
        guest = lab.join(slug, external_id=person)
    checked(guest.answer("age", 20 + int(person[-1])))
    while guest.state["state"] == "playing":
        trial = guest.trial
        near, rng = guest.tile[trial["y"], trial["x"] - 1], random.Random(trial["x"] + trial["y"])
        order = sorted(range(4), key=lambda level: abs(level - int(near)) + 1.5 * rng.random())
        if blocks[trial["block"] - 1][1] == "bet":
            guest.guess(order[0], stakes=[2560 if it == order[0] else 512 for it in range(4)])
        else:
            guest.solve(order)
    return guest.id


def saved(lab, folder, slug, name):
    (path := folder / f"{slug}-{name}").write_bytes(
        lab.request("GET", f"/studies/{slug}/{name}").content
    )
    return path


def leaves(value, path=""):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, f"{path}/{key}")
    else:
        yield path, value


def numbers(results):
    """Ids differ between uploads of one picture."""
    wanted = {
        key: results[key] for key in ("participants", "contrasts", "groups", "cells", "conditions")
    }
    return {path: value for path, value in leaves(wanted) if not path.endswith("/picture")}


@pytest.fixture(scope="module")
def split(sqlite_lab, tmp_path_factory):
    """A study of two blocks each, and the same blocks as two studies with their own uploads."""
    lab, folder = sqlite_lab, tmp_path_factory.mktemp("pool")
    design = {"conditions": CONDITIONS, "trials_per_block": 4, "contrasts": [CONTRAST, BY_AGE]}
    design |= {"questions": [AGE]}
    pictures = [[upload(lab, scene) for scene in range(SCENES)] for _ in range(2)]
    whole = lab.study(pictures=pictures[0], blocks_per_participant=2, **design)
    halves = [
        lab.study(pictures=pictures[0][:5], **design),
        lab.study(pictures=pictures[1][::-1], **design | {"conditions": CONDITIONS[::-1]}),
    ]
    same = []
    for person in range(PEOPLE):
        scenes = person % 5, (person % 5 + 1 + person // 5) % SCENES
        names = ("bet" if person == 0 else "guess"), ("bet" if person % 3 == 1 else "guess")
        blocks = [
            (scene, name, b"%d %d" % (person, scene))
            for scene, name in zip(scenes, names, strict=True)
        ]
        play(lab, whole, f"p{person}", [(pictures[0][scene], *rest) for scene, *rest in blocks])
        ids = f"secret{person}", f"SECRET{person}"
        each = zip(halves, ids, pictures, blocks, strict=True)
        same.append([play(lab, slug, id, [(own[it[0]], *it[1:])]) for slug, id, own, it in each])
    results = lab.results(whole)
    archives = [saved(lab, folder, slug, "archive.zip") for slug in halves]
    ids = [saved(lab, folder, slug, "recruiter-ids.csv") for slug in halves]
    return results, archives, ids, same


def test_a_study_split_in_two_gives_the_whole_studys_numbers(split):
    whole, archives, ids, same = split
    pooled = pg.pool(archives, ids)
    assert numbers(pooled) == pytest.approx(numbers(whole), abs=1e-6)
    contrast, by_age = pooled["contrasts"]
    assert by_age["difference"]
    assert (contrast["participants"], contrast["scenes"], contrast["planned"]) == (
        PEOPLE,
        SCENES,
        True,
    )
    assert contrast["people_in_general"]
    assert (pooled["same_people"], pooled["repeated_blocks"]) == (same, 0)
    assert sorted(pooled["picture_names"].values()) == [f"scene {n}" for n in range(SCENES)]
    # So someone without the ids can get the same numbers.
    assert "secret" not in str(pooled).lower()
    assert pg.pool(archives, same_people=pooled["same_people"]) == pooled


@pytest.mark.filterwarnings("ignore:Left out")
def test_someone_with_two_runs_in_one_archive_is_told_so_that_others_get_the_same(split):
    _, archives, _, ((first, later), (second, _), *_) = split
    pooled = pg.pool(archives, same_people=[(first, later), (second, later)])
    assert sorted(pooled["same_people"]) == [[first, later], [second, later]]
    assert pg.pool(archives, same_people=pooled["same_people"]) == pooled


def test_people_who_cannot_be_recognised_count_twice_with_a_warning(split):
    whole, archives, ids, _ = split
    with pytest.warns(UserWarning, match=f"{PEOPLE} participants had to be taken for different"):
        pooled = pg.pool(archives, [ids[0], None], contrasts=[CONTRAST | {"within": "bet"}])
    assert pooled["participants"] == 2 * PEOPLE
    assert [cell["histogram"] for cell in pooled["cells"]] == [
        c["histogram"] for c in whole["cells"]
    ]
    assert [contrast["planned"] for contrast in pooled["contrasts"]] == [True, True, False]


def test_wrong_files_are_refused_with_the_cause(split):
    _, archives, ids, _ = split
    for options, cause in [
        ({"archives": archives[0]}, "a list of archives"),
        ({"archives": archives[:1] * 2}, "archives 1 and 2 are of one study"),
        ({"ids": ids[::-1]}, "is not of the study in archive 1"),
        ({"ids": archives}, "is not a study's recruiter-ids.csv"),
        ({"ids": ids[:1]}, "one file, or None, for each archive"),
        ({"same_people": [(0, 0)]}, "archive 1 has no participant 0"),
    ]:
        with pytest.raises(ValueError, match=cause):
            pg.pool(**{"archives": archives} | options)


def test_conditions_that_differ_are_named(sqlite_lab, tmp_path):
    lab, picture = sqlite_lab, sqlite_lab.upload(size=32)
    a, b, c = (
        saved(lab, tmp_path, lab.draft(pictures=[picture], conditions=[each]), "archive.zip")
        for each in ({}, {"fill": "black"}, {"name": "other"})
    )
    with pytest.raises(
        ValueError, match=r"“main” with fill=noise, but \w+ has “main” with fill=black"
    ):
        pg.pool([a, b])
    with pytest.raises(ValueError, match=r"has “main”, but \w+ has “other”"):
        pg.pool([a, c])


def test_people_are_compared_only_by_a_question_that_meant_the_same(sqlite_lab, tmp_path):
    lab, picture = sqlite_lab, sqlite_lab.upload(size=32)
    mood = {"name": "mood", "text": "Mood?", "kind": "scale", "least_label": "Sad"}
    asked = (
        [AGE | {"most": 30}, mood],
        [AGE | {"text": "Age?", "least": 40}, mood | {"least_label": "Glad"}],
    )
    archives = [
        saved(lab, tmp_path, lab.draft(pictures=[picture], questions=each), "archive.zip")
        for each in asked
    ]
    with pytest.raises(ValueError, match="different answers to the question mood"):
        pg.pool(archives, contrasts=[{"by": "mood", "a": "1", "b": "5"}])
    with pytest.warns(UserWarning, match="asked “Your age.” before the task and “Age.” before"):
        pooled = pg.pool(archives, contrasts=[{"by": "age", "a": "under 35", "b": "35+"}])
    assert pooled["contrasts"][0]["b_value"] == "35 or more"
    with pytest.raises(ValueError, match="“height”"):
        pg.pool(archives, contrasts=[{"by": "height", "a": "1", "b": "2"}])


def test_a_scene_met_again_counts_only_the_first_time_whatever_the_order(sqlite_lab, tmp_path):
    lab, picture = sqlite_lab, sqlite_lab.upload(size=32)
    inverted = lab.post(f"/pictures/{picture}/versions", {"transform": "inverted"})["id"]
    pilot = lab.study(pictures=[picture], trials_per_block=2)
    main = lab.study(pictures=[inverted], trials_per_block=3)
    for slug, id in ((pilot, "both"), (main, "both"), (main, "new")):
        lab.join(slug, external_id=id).finish()
    client = pg.Client(lab.url, lab.token)
    client.download = lambda slug, name, path: saved(lab, tmp_path, slug, name).replace(path)
    for slugs in itertools.permutations([pilot, main]):
        with pytest.warns(UserWarning, match="Left out 1 block"):
            pooled = client.pool(*slugs)
        assert {cell["picture"]: cell["trials"] for cell in pooled["cells"]} == {
            picture: 2,
            inverted: 3,
        }
        assert (pooled["headline"]["participants"], pooled["headline"]["scenes"]) == (2, 1)


@pytest.mark.parametrize("archive", RELEASES, ids=lambda path: path.parent.name)
def test_an_earlier_releases_archive_alone_gives_what_recompute_does(archive):
    for kind, summary in recompute(archive).summaries.items():
        pooled = pg.pool([archive], simulated=kind == "simulated")
        assert numbers(pooled) == pytest.approx(numbers(summary.model_dump(mode="json")))
