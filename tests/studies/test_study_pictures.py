"""How scenes are formed, and what a study keeps of its pictures' tags and regions."""

import numpy as np
import pytest
from sqlalchemy import event
from sqlmodel import Session

from pixelguess.database.tables import Picture
from pixelguess.pictures.families import Families
from pixelguess.studies import library_changes, lifecycle
from pixelguess.studies.edition import load
from pixelguess.studies.study_pictures import StudyPicture, scenes_of
from tests.pictures.test_regions import box, put
from tests.pictures.test_tags import tag, tags_of, versions
from tests.support.lab import checked

LEFT, RIGHT = (0, 0, 64), (64, 0, 64)
IN_REGIONS = [{"targets": "region", "deleted": 0.5}]


def loaded(lab, slug):
    with Session(lab.http.app.state.engine) as session:
        return load(session, lifecycle.find(session, slug))


def scenes(lab, slug):
    return list(loaded(lab, slug).scenes.values())


def rehearsing(lab, slug):
    return lab.get(f"/studies/{slug}/progress", simulated=True)["consented"]


@pytest.mark.parametrize(
    ("pictures", "wanted"),
    [
        ([("a", LEFT, None), ("b", LEFT, None), ("a", RIGHT, None)], [0, 1, 0]),
        ([("a", LEFT, "Anna"), ("b", LEFT, "anna"), ("b", LEFT, None)], [0, 0, 0]),
        ([("a", LEFT, "x"), ("a", RIGHT, "y"), ("a", RIGHT, None)], [0, 1, 1]),
        ([("a", LEFT, "x"), ("a", RIGHT, None)], [0, 0]),
        ([("a", LEFT, "x"), ("a", LEFT, "y"), ("b", LEFT, "y")], [0, 0, 0]),
    ],
    ids=["by file", "by tag", "crops divided", "one crop untagged", "one crop is never divided"],
)
def test_scenes_follow_files_crops_and_tags(pictures, wanted):
    def picture(id, origin, crop, scene):
        levels, tags = np.full((2, 2), id, np.uint8), {"scene": scene} if scene else {}
        return StudyPicture(levels, levels, 4, id, "", origin, crop, tags)

    made = [picture(id, *facts) for id, facts in enumerate(pictures)]
    assert list(scenes_of(made).values()) == wanted


def test_files_are_joined_and_crops_separated_and_a_draft_follows(lab):
    left, other = lab.upload(size=32, crop="0,0,128"), lab.upload(size=32)
    right = lab.post(f"/pictures/{left}/versions", {"size": 32, "crop": "128,0,128"})["id"]
    [inverted] = versions(lab, [right], "inverted")
    slug = lab.draft(pictures=[left, right, inverted, other])
    lab.post(f"/studies/{slug}/simulated", {"participants": 1})
    tag(lab, [left], "kind", "face")
    assert (scenes(lab, slug), rehearsing(lab, slug)) == ([left, left, left, other], 1)
    assert lab.request("POST", "/scenes", json={"pictures": [right, inverted]}).status_code == 422
    lab.post("/scenes", {"pictures": [left, right]})
    assert (scenes(lab, slug), rehearsing(lab, slug)) == ([left, right, right, other], 0)
    tag(lab, [inverted, other], "scene", "yard")
    assert scenes(lab, slug) == [left, right, right, right]


def test_no_change_in_the_library_makes_a_draft_nested_or_unplayable(lab):
    pictures = [lab.upload(size=32), lab.upload(size=32)]
    slug = lab.draft(pictures=pictures, blocks_per_participant=2)
    joined = lab.request(
        "POST", "/tags", json={"pictures": pictures, "name": "scene", "value": "a"}
    )
    assert f"Change the draft “{slug}” first. It would have fewer scenes" in joined.json()["detail"]
    assert scenes(lab, slug) == pictures

    checked(put(lab, pictures[0], region := box((32, 32), 4, 4, 9)))
    slug = lab.draft(pictures=pictures[:1], conditions=IN_REGIONS)
    assert put(lab, pictures[0], box((32, 32), 4, 4, 2)).status_code == 409
    assert lab.request("DELETE", f"/pictures/{pictures[0]}/region").status_code == 409
    assert np.array_equal(next(iter(loaded(lab, slug).pictures)).region, region)


def test_many_tags_are_stored_a_family_at_a_time_and_a_refusal_changes_none(lab, monkeypatch):
    monkeypatch.setattr(library_changes, "PICTURES_IN_A_STEP", 1)
    pictures = [lab.upload(size=32) for _ in range(4)]
    inverted = versions(lab, pictures, "inverted")
    lab.draft(pictures=pictures[2:], blocks_per_participant=2)
    slug = lab.study(pictures=pictures[:2])
    body = {"pictures": pictures, "name": "scene", "value": "a"}
    assert lab.request("POST", "/tags", json=body).status_code == 409
    assert not [id for id in pictures + inverted if "scene" in tags_of(lab, id)]

    written = {}

    def record(_, connection, picture):
        written.setdefault(connection.get_transaction(), []).append(picture.id)

    assert all("light" not in picture.tags for picture in loaded(lab, slug).pictures)
    event.listen(Picture, "after_update", record)
    try:
        tag(lab, pictures, "light", "dim")
    finally:
        event.remove(Picture, "after_update", record)
    assert list(map(tuple, written.values())) == list(zip(pictures, inverted, strict=True))
    assert [picture.tags["light"] for picture in loaded(lab, slug).pictures] == ["dim", "dim"]


def test_tags_that_another_tab_sets_meanwhile_stay(lab):
    picture = lab.upload(size=32)
    for name in ("old", "gone", "changed"):
        tag(lab, [picture], name, "1")
    with Session(lab.http.app.state.engine) as session:
        stale = Families(session, Picture.id == picture)
        for name, value in {"new": "2", "gone": None, "changed": "2"}.items():
            tag(lab, [picture], name, value)
        library_changes.retag(session, stale, {picture: {"old": None, "light": "dim"}})
    assert tags_of(lab, picture) == {
        "version": "original",
        "new": "2",
        "changed": "2",
        "light": "dim",
    }


def test_a_script_that_compares_gets_no_nesting_that_it_did_not_ask_for(lab):
    plain, joined = ([lab.upload(size=32), lab.upload(size=32)] for _ in range(2))
    tag(lab, joined, "scene", "yard")
    conditions = [{"name": name, "deleted": 0.5} for name in "ab"]
    design = {"conditions": conditions, "blocks_per_participant": 4, "trials_per_block": 2}
    for comparing in [
        {"pictures": plain, "versions": ["inverted"]},
        {"pictures": plain, "contrasts": [{"by": "condition", "a": "a", "b": "b"}]},
        {"pictures": joined},
    ]:
        body = {"slug": "twice", "title": "T", **design, **comparing}
        refusal = lab.request("POST", "/studies", json=body).json()["detail"]
        assert "4 blocks need 4 different pictures" in refusal
        assert "choose Nested" in refusal
        lab.draft(**design, **comparing, nested=True)
    assert loaded(lab, lab.draft(pictures=plain, **design)).blocks_per_picture == 2


def test_a_refusal_names_the_other_pictures_that_lack_a_region(lab):
    pictures = [lab.upload(size=32, name=f"face {number}") for number in range(9)]
    checked(put(lab, pictures[1], box((32, 32), 4, 4, 9)))
    for count, ending in {
        2: "from all.",
        3: "from all. Check face 2 too.",
        9: "from all. Check face 2, face 3, face 4, face 5, face 6 and 2 others too.",
    }.items():
        body = {"slug": "eyes", "title": "T", "pictures": pictures[:count], "trials_per_block": 2}
        reply = lab.request("POST", "/studies", json=body | {"conditions": IN_REGIONS})
        refusal = reply.json()["detail"]
        assert refusal.startswith("face 0 does not suit")
        assert refusal.endswith(ending)


def test_a_new_region_clears_only_the_rehearsals_that_were_kept_to_it(lab):
    picture = lab.upload(size=32)
    checked(put(lab, picture, box((32, 32), 4, 4, 9)))
    slugs = lab.draft(pictures=[picture], conditions=IN_REGIONS), lab.draft(pictures=[picture])
    for slug in slugs:
        lab.post(f"/studies/{slug}/simulated", {"participants": 1})
    checked(put(lab, picture, box((32, 32), 14, 14, 9)))
    assert [rehearsing(lab, slug) for slug in slugs] == [0, 1]


def test_an_opened_study_keeps_regions_scenes_and_planned_tags_and_others_follow(lab):
    pictures, region = [lab.upload(size=32), lab.upload(size=32)], box((32, 32), 4, 4, 9)
    for picture, kind in zip(pictures, ["face", "house"], strict=True):
        checked(put(lab, picture, region))
        tag(lab, [picture], "kind", kind)
    planned = [{"by": "kind", "a": "face", "b": "house"}]
    slug = lab.study(pictures=pictures, conditions=IN_REGIONS, contrasts=planned)
    guest = lab.join(slug)
    for name, value in {"kind": "cat", "scene": "one", "light": "dim"}.items():
        tag(lab, pictures, name, value)
    checked(put(lab, pictures[0], box((32, 32), 20, 20, 9)))
    checked(lab.request("DELETE", f"/pictures/{pictures[1]}/region"))

    study = loaded(lab, slug)
    assert [picture.tags for picture in study.pictures] == [
        {"kind": kind, "light": "dim", "version": "original"} for kind in ("face", "house")
    ]
    assert scenes(lab, slug) == pictures
    assert all(np.array_equal(picture.region, region) for picture in study.pictures)
    while guest.reload()["state"] == "playing":
        assert region[guest.trial["y"], guest.trial["x"]]
        guest.solve()


def test_the_objects_template_makes_the_missing_versions_once(lab):
    own = lab.colleague()
    pictures = [own.upload(size=64) for _ in range(16)]
    [known] = versions(own, pictures[:1], "inverted")
    body = {"slug": "objects", "title": "T", "pictures": pictures[:15]}
    refusal = own.request("POST", "/templates/objects/studies", json=body).json()["detail"]
    assert "16 blocks need 16 different pictures, and the study has 15" in refusal
    assert "Nested" not in refusal  # which holes cannot be

    study = own.post("/templates/objects/studies", body | {"pictures": pictures})
    assert study["pictures"][:17] == [*pictures, known]
    assert study["contrasts"] == [{"by": "version", "a": "original", "b": "inverted"}]
    assert own.get("/tags") == {"version": {"inverted": 16, "original": 16}}
    assert (scenes(lab, "objects"), loaded(lab, "objects").minutes) == (pictures * 2, 12)
    assert "versions" not in own.get("/studies/objects/protocol.json")


def test_an_edit_adds_versions_to_a_draft_but_not_to_a_study_that_has_opened(lab):
    own = lab.colleague()
    picture = own.upload()
    slug = own.draft(pictures=[picture])
    edited = checked(own.request("PATCH", f"/studies/{slug}", json={"versions": ["negative"]}))
    assert edited["pictures"] == [picture, *versions(own, [picture], "negative")]
    own.post(f"/studies/{slug}/open")
    assert (
        own.request("PATCH", f"/studies/{slug}", json={"versions": ["mirrored"]}).status_code == 409
    )
    assert own.get(f"/studies/{slug}")["pictures"] == edited["pictures"]
