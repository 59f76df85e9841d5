"""Groups and contrasts, over REST."""

import re

import numpy as np
import pytest

import pixelguess as pg
from pixelguess.results import refresh, study_trials
from tests.support.lab import API, checked, photograph, png

KINDS = {"by": "kind", "a": "face", "b": "house"}


def tag(lab, picture, **tags):
    checked(lab.request("PUT", f"/pictures/{picture}/tags", json=tags))
    return picture


def tagged(lab, *kinds, **fields):
    photographs = (photograph(seed, 64) for seed in range(len(kinds)))
    return [
        tag(lab, lab.upload(content, size=32, **fields), kind=kind, note=f"secret {kind}")
        for content, kind in zip(photographs, kinds, strict=True)
    ]


def played(lab, people=2, **protocol):
    pictures = tagged(lab, "face", "house", "face", "house")
    design = {"blocks_per_participant": 4, "trials_per_block": 2, "conditions": [{"deleted": 0.1}]}
    slug = lab.study(pictures=pictures, **design | protocol)
    for _ in range(people):
        lab.join(slug).finish()
    return slug, pictures, lab.results(slug)


def test_a_group_counts_only_the_pictures_that_its_bound_rests_on(sqlite_lab):
    slug, _, results = played(sqlite_lab, people=1, blocks_per_participant=1)
    whole, faces, houses, *_ = results["groups"]
    assert (whole["pictures"], whole["played_pictures"]) == (4, 1)
    assert faces["played_pictures"] + houses["played_pictures"] == 1
    page = sqlite_lab.page(f"/studies/{slug}/report")
    assert re.search(r"All pictures.*?<td>(\d+)</td>", page, re.DOTALL)[1] == "1"


def test_a_planned_contrast_is_the_difference_of_the_groups_pooled_bounds(lab):
    slug, pictures, results = played(lab, contrasts=[KINDS])
    [planned], (whole, faces, houses, *_) = results["contrasts"], results["groups"]
    for group, cells in ((faces, results["cells"][::2]), (houses, results["cells"][1::2])):
        pooled = pg.bounds(np.sum([cell["histogram"] for cell in cells], axis=0))
        assert group["leading"]["estimate"] == pytest.approx(pooled.upper.estimate)
    assert (planned["a"], planned["b"]) == (faces["leading"], houses["leading"])
    assert planned["difference"]["estimate"] == planned["b"]["estimate"] - planned["a"]["estimate"]
    assert (planned["participants"], planned["scenes"], planned["trials"]) == (2, 4, 16)
    assert planned["speaks_for"] == "these observers and these pictures only"
    assert results["headline"] == whole
    assert whole["leading"]["estimate"] == pytest.approx(
        results["conditions"][0]["leading"]["mean"]
    )

    asked = lab.get(f"/studies/{slug}/contrast", **KINDS)
    assert asked.items() >= (planned | {"up_to_date": True, "simulated": False}).items()
    turned = lab.get(f"/studies/{slug}/contrast", by="Kind", a="HOUSE", b="face")
    assert (turned["planned"], turned["a_value"]) == (True, "house")
    assert turned["difference"]["low"] == pytest.approx(-planned["difference"]["high"])
    rehearsed = lab.get(f"/studies/{slug}/contrast", **KINDS, simulated=True)
    assert (rehearsed["difference"], rehearsed["unanswered"]) == (None, "No trial counts yet.")

    # The planned tag is frozen. A new one can be explored, and is marked so.
    for picture, light in zip(pictures, ["day", "night"] * 2, strict=True):
        tag(lab, picture, kind="face", light=light)
    explored = lab.get(f"/studies/{slug}/contrast", by="light", a="day", b="night")
    assert (explored["planned"], explored["difference"]) == (False, planned["difference"])
    assert lab.results(slug)["contrasts"] == [planned]
    assert {group["by"] for group in lab.results(slug)["groups"]} == {"condition", "kind", "light"}


def test_who_may_ask_and_what_is_published(lab):
    slug, _, results = played(lab, people=1, contrasts=[KINDS])
    assert (
        lab.colleague().request("GET", f"/studies/{slug}/contrast", params=KINDS).status_code == 404
    )

    def public(path="/contrast", **params):
        return lab.http.get(f"{API}/published/{slug}{path}", params=params)

    assert public(**KINDS).status_code == 404
    checked(lab.request("PATCH", f"/studies/{slug}", json={"published": True}))
    assert "secret" in str(lab.results(slug))
    assert "secret" not in public("").text
    assert public(by="note", a="secret face", b="secret house").status_code == 422
    assert public(**KINDS).json()["difference"] == results["contrasts"][0]["difference"]

    # While anyone plays, a contrast must not move with the trial on their screen.
    guest = lab.join(slug)
    held = public(**KINDS).json()
    guest.solve()
    assert lab.results(slug)["contrasts"][0]["trials"] > held["trials"]
    assert public(**KINDS).json() == held
    assert not held["up_to_date"]


def test_a_contrast_that_cannot_be_computed_is_refused_beside_its_field(lab):
    pictures = [*tagged(lab, "face", "house"), tag(lab, lab.upload(size=32, bits=3), kind="dim")]
    conditions = [{"name": "pixel", "deleted": 0.1}, {"name": "next", "game": "uncovering"}]
    design = {"slug": "contrasted", "title": "t", "pictures": pictures, "conditions": conditions}
    within = KINDS | {"within": "pixel"}
    for contrasts, field, words in [
        ([within | {"by": "knid"}], "0.by", "has the tag “knid”"),
        ([within | {"a": "fcae"}], "0.a", "It has “face”, “house” and “dim”"),
        ([within | {"b": "Face"}], "0.b", "two different values"),
        ([within | {"b": "dim"}], "0.b", "3 and 4 bits"),
        ([KINDS], "0.within", "Compare within one condition"),
        ([KINDS | {"within": "none"}], "0.within", "no condition “none”"),
        ([{"by": "condition", "a": "pixel", "b": "next"}], "0.b", "cannot be compared"),
        ([within, within | {"a": "house", "b": "face"}], "1.b", "planned twice"),
    ]:
        protocol = design | {"contrasts": contrasts, "trials_per_block": 2}
        reply = lab.request("POST", "/studies", json=protocol)
        assert reply.status_code == 422
        assert words in reply.json()["fields"][f"contrasts.{field}"]
    slug = lab.draft(**design, contrasts=[within])
    for wrong in ({"measure": "lower"}, {"b": "dim"}, {"a": " "}):
        reply = lab.request("GET", f"/studies/{slug}/contrast", params=within | wrong)
        assert reply.status_code == 422
    tag(lab, pictures[0], kind="tree")
    assert "no kind “face”" in lab.results(slug)["contrasts"][0]["unanswered"]


def test_a_new_title_or_tag_redoes_no_cell_and_keeps_one_table(lab, monkeypatch):
    slug, pictures, _ = played(lab, people=1)
    monkeypatch.setattr(study_trials, "cell_result", None)
    tables = len(refresh._tables)
    checked(lab.request("PATCH", f"/studies/{slug}", json={"title": "Another"}))
    tag(lab, pictures[0], kind="tree")
    assert "tree" in [group["value"] for group in lab.results(slug)["groups"]]
    assert len(refresh._tables) == tables


def test_a_plan_is_for_the_contrast_and_says_when_only_more_scenes_would_do(lab):
    pictures = tagged(lab, *["face", "house"] * 4)
    protocol = {"slug": "plan", "title": "Plan", "pictures": pictures, "contrasts": [KINDS]}
    protocol |= {"blocks_per_participant": 8, "trials_per_block": 5}

    def plan(margin, **stated):
        return lab.post("/plans", {"protocol": protocol, "margin": margin, **stated})

    # t is 2.3646 on 7 degrees of freedom, and 2.3646² × (1/P + 0.2²/8) ≤ 0.25² from P = 162.
    stated = plan(0.25, participant_spread=1, scene_spread=0.2)
    assert (stated["places"], stated["contrast"]["advice"]) == (162, None)
    short = plan(0.1, participant_spread=1, scene_spread=0.2)
    assert (short["contrast"]["reachable"], short["contrast"]["scenes_needed"]) == (False, 34)
    assert "no number of people would give ±0.1 bit" in short["contrast"]["advice"]
    assert short["margin"] > 0.167
    simulated = plan(0.5)
    assert set(simulated["contrast"]["sources"].values()) == {"assumed"}
    assert simulated["margin"] <= 0.5
    protocol |= {"pictures": pictures[:4], "blocks_per_participant": 4}
    assert "these pictures only" in plan(0.1)["contrast"]["advice"]


def test_of_two_contrasts_out_of_reach_the_advice_is_for_the_one_that_needs_more_scenes(lab):
    def ramp(seed):
        return png(np.indices((128, 128)).sum(axis=0) // (seed + 1))

    pictures = [lab.upload(photograph(seed) if seed % 3 else ramp(seed)) for seed in range(8)]
    for picture, kind in zip(pictures, ["face", "house"] * 4, strict=True):
        tag(lab, picture, kind=kind)
    protocol = {"slug": "plan", "title": "Plan", "pictures": pictures, "versions": ["inverted"]}
    protocol |= {"blocks_per_participant": 8, "trials_per_block": 5}

    def plan(*contrasts):
        wanted = {"protocol": protocol | {"contrasts": contrasts}, "margin": 0.02}
        return lab.post("/plans", wanted)["contrast"]

    turned = {"by": "version", "a": "original", "b": "inverted"}
    easy, hard = plan(turned), plan(KINDS)
    assert easy["scenes_needed"] < hard["scenes_needed"]
    assert easy["places"] > hard["places"]
    assert plan(turned, KINDS) == plan(KINDS, turned) == hard
