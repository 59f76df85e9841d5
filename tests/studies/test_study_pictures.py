"""How scenes are formed, and what a study keeps of its pictures' tags and regions."""

import numpy as np
import pytest
from sqlmodel import Session

from pixelguess.studies import lifecycle
from pixelguess.studies.edition import load
from pixelguess.studies.study_pictures import StudyPicture, scenes_of
from tests.pictures.test_regions import box, put
from tests.pictures.test_tags import tag, versions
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
