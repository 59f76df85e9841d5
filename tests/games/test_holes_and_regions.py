"""Studies with holes and regions, through the API."""

import numpy as np
import pytest

from pixelguess.games.condition import Condition
from pixelguess.games.descriptions import labels
from tests.support.lab import checked, png

REGION = np.zeros((128, 128), bool)
REGION[30:70, 20:110] = True
EYES = {"name": "eyes", "targets": "region"}


def marked(lab, content=None):
    picture = lab.upload(content, name="face.png")
    files = {"file": ("region.png", png(REGION * 255))}
    checked(lab.request("PUT", f"/pictures/{picture}/region", files=files))
    return picture


def refusal(lab, picture, condition, **design):
    body = {"slug": "s", "title": "T", "pictures": [picture], "conditions": [condition]}
    reply = lab.request("POST", "/studies", json=body | {"trials_per_block": 5} | design)
    assert reply.status_code == 422
    return reply.text


def test_what_cannot_be_played_is_refused_with_its_cause(lab):
    plain, face = lab.upload(name="tree.png"), marked(lab)
    for condition, cause in [
        ({"hole": 3, "window": 3}, "window must be larger than the hole"),
        ({"hole": 3, "annulus": True}, "turn the annulus off"),
        ({"hole": 3, "game": "uncovering"}, "cannot have a hole"),
        ({"hole": 3, "basis": "dct"}, "pixel basis only"),
        (EYES | {"basis": "haar"}, "pixel basis only"),
        ({"hole": 64}, "could hide all of it"),
        ({"hole": 20}, "room for 4 holes of radius 20"),
        (EYES, "tree.png does not suit 'eyes': it has no region"),
    ]:
        assert cause in refusal(lab, plain, condition)
    assert "its region has room for 2 holes" in refusal(lab, face, EYES | {"hole": 15})
    assert "36 targets, too few for 72 trials. Delete 2 %" in refusal(
        lab, face, EYES, trials_per_block=72
    )
    assert "3600 pixels with eight" in refusal(lab, face, EYES, trials_per_block=4000).replace(
        ",", ""
    )
    assert "only once" in refusal(lab, face, EYES, blocks_per_participant=2)


def test_a_study_of_holes_and_regions_runs_to_its_report(lab):
    conditions = [
        {"name": "far", "hole": 15, "panel": 2},
        {"name": "far, bets", "hole": 4, "deleted": 0.2, "game": "betting"},
        EYES,
        EYES | {"name": "eyes, more", "deleted": 0.5},
        EYES | {"name": "eyes in order", "game": "uncovering"},
    ]
    slug = lab.study(pictures=[marked(lab)], conditions=conditions, trials_per_block=9)
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 30})
    results = lab.results(slug, simulated=True)
    assert [cell["trials"] for cell in results["cells"]] == [54] * 5
    assert results["entropy_rate"] is None
    for cell in results["cells"]:
        assert cell["predictors"]["learned"]["cross_entropy"]["estimate"] < 3.7
    rows = [row for row in lab.table(slug, "trials") if row["condition"].startswith("eyes")]
    assert [REGION[int(row["y"]), int(row["x"])] for row in rows] == [True] * 162
    report = lab.get(f"/studies/{slug}/report", simulated=True)
    assert report["tables"] == []
    assert "given only what is shown outside the 31 × 31 pixels" in report["methods"]
    assert "a pixel of the marked region, not of the whole picture" in report["methods"]


def test_a_regions_assisted_bound_is_not_drawn_to_the_rest_of_the_picture(lab):
    levels = np.where(REGION, np.random.default_rng(0).integers(16, size=REGION.shape), 0)
    picture = marked(lab, png(levels * 17))
    slug = lab.study(pictures=[picture], conditions=[EYES], trials_per_block=30)
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 10})
    [cell] = lab.results(slug, simulated=True)["cells"]
    assert cell["upper_assisted"]["estimate"] > 3.85  # white noise has 4 bits
    assert cell["upper_assisted"]["estimate"] == pytest.approx(cell["upper"]["estimate"], abs=0.05)


def test_a_hole_is_filled_in_once_solved_and_the_model_finishes_for_one_who_leaves(lab):
    picture = lab.upload()
    slug = lab.study(pictures=[picture], conditions=[{"hole": 9}])
    guest, levels = lab.join(slug), lab.levels(picture)
    assert guest.state["tile"]["hole"] == 9
    hole = tuple(slice(max(guest.trial[axis] - 9, 0), guest.trial[axis] + 10) for axis in "yx")
    assert (guest.tile[hole] == 8).all()
    guest.solve()
    assert (guest.tile[hole] == levels[hole]).all()
    [cell] = lab.results(slug)["cells"]
    assert (cell["trials"], cell["machine_finished_trials"]) == (2, 1)


@pytest.mark.parametrize("by", ["condition", "Kind"])
def test_a_rehearsal_plants_an_effect_in_one_group_and_spares_the_catch_trials(lab, by):
    pictures = [lab.upload(), lab.upload()]
    checked(lab.request("PUT", f"/pictures/{pictures[1]}/tags", json={"kind": "b"}))
    design = {"pictures": pictures[: 1 + (by == "Kind")], "trials_per_block": 30, "catch_trials": 5}
    slug = lab.draft(conditions=[{"name": name} for name in "ab"[: 2 - (by == "Kind")]], **design)
    asked = {"participants": 4, "effect": {"by": by, "value": "c", "skill": 0}}
    refused = lab.request("POST", f"/studies/{slug}/rehearsals", json=asked)
    assert "Nothing in this study has “c”" in refused.json()["detail"]
    asked["effect"]["value"] = "b"
    assert lab.post(f"/studies/{slug}/rehearsals", asked) == asked
    usual, planted = lab.results(slug, simulated=True)["cells"]
    assert usual["trials"] == planted["trials"] == 60
    assert usual["mean_guesses"] < 3 < 6.5 < planted["mean_guesses"]  # chance is 8.5


def test_a_conditions_label_names_all_that_it_hides_round_the_target():
    settings = {"A": {}, "B": {"window": 2}, "C": {"annulus": True}, "D": {"hole": 3}}
    conditions = [Condition(name=name, deleted=0.3, **own) for name, own in settings.items()]
    assert [" ".join(label.split()) for label in labels(conditions).values()] == [
        "A (30 % deleted)",
        "B (30 % deleted, 5 × 5 window)",
        "C (30 % deleted, annulus)",
        "D (30 % deleted, hole of 3)",
    ]
