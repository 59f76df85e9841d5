"""Tags, scenes and the versions of a selection, through the REST API."""

import numpy as np
import pytest

from tests.support.lab import checked

FIVE = ["inverted", "mirrored", "negative", "phase_scrambled", "block_scrambled"]


@pytest.fixture
def own(lab):
    """A researcher with an empty library."""
    return lab.colleague()


def tags_of(lab, picture):
    return lab.get(f"/pictures/{picture}")["tags"]


def put(lab, picture, **tags):
    return lab.request("PUT", f"/pictures/{picture}/tags", json=tags)


def tag(lab, pictures, name, value):
    return lab.post("/tags", {"pictures": pictures, "name": name, "value": value})["changed"]


def versions(lab, pictures, *transforms):
    return lab.post("/versions", {"pictures": pictures, "transforms": transforms})["versions"]


def test_case_and_spaces_split_no_group_and_a_whole_group_can_be_respelled(own):
    one, two, three = (own.upload(size=32) for _ in range(3))
    checked(put(own, one, kind="Caf\u00e9 face", size=3))
    checked(put(own, two, **{" Kind ": " cafe\u0301\u00a0 FACE\u200b", "size": ""}))
    tag(own, [three], "KIND", "CAFÉ FACE")
    own.upload(size=32, tags='{"Kind": "café Face "}')
    assert own.get("/tags") == {
        "kind": {"Café face": 4},
        "size": {"3": 1},
        "version": {"original": 4},
    }
    found = own.get("/pictures", tag="Kind: café FACE")["items"]
    assert len(found) == 4
    tag(own, [picture["id"] for picture in found], "kind", "café face")
    assert own.get("/tags")["kind"] == {"café face": 4}
    assert tag(own, [one, two], "size", None) == [one]


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        ({"Condition": "a"}, "cannot be named “condition”"),
        ({"kind": "a", "Kind": "b"}, "“kind” is given twice"),
        ({" ": "a"}, "needs a name"),
        ({"kind": "a\nb"}, "one line"),
    ],
)
def test_a_tag_that_would_confuse_is_refused(lab, tags, cause):
    assert cause in put(lab, lab.upload(size=32), **tags).json()["detail"]


def test_nobody_tags_or_transforms_a_picture_that_is_not_theirs(lab, own):
    shown, hidden, mine = lab.upload(), lab.upload(size=32), own.upload(size=32)
    name, slug = own.get("/me")["name"], lab.draft(pictures=[shown])
    lab.request("PUT", f"/studies/{slug}/members/{name}", json={"role": "viewer"})
    for path, fields in {
        "/tags": {"name": "a", "value": "b"},
        "/scenes": {},
        "/versions": {},
    }.items():
        for picture, status in {shown: 403, hidden: 404}.items():
            reply = own.request("POST", path, json={"pictures": [mine, picture], **fields})
            assert reply.status_code == status
    assert own.get("/tags") == {"version": {"original": 2}}


def test_one_step_makes_five_versions_of_each_photograph_and_none_twice(own):
    photographs = [own.upload(size=32), own.upload(size=32)]
    made = own.post("/versions", {"pictures": photographs})["versions"]
    assert [tags_of(own, id)["version"] for id in made] == FIVE * 2
    assert np.array_equal(own.levels(made[5]), np.rot90(own.levels(photographs[1]), 2))
    tag(own, made[:1], "note", "its own")
    assert own.post("/versions", {"pictures": photographs + made})["versions"] == made
    assert own.get("/pictures")["total"] == 12


def test_versions_follow_later_tags_but_keep_their_version_and_values_of_their_own(own):
    photograph = own.upload(size=32)
    inverted, negative = versions(own, [photograph], "inverted", "negative")
    crop = own.post(f"/pictures/{photograph}/versions", {"size": 32, "crop": "0,0,64"})["id"]
    checked(put(own, negative, kind="ghost"))
    checked(put(own, photograph, kind="face", version="colour"))
    tag(own, [inverted], "scene", "Anna")
    assert [tags_of(own, id) for id in (photograph, inverted, negative, crop)] == [
        {"kind": "face", "scene": "Anna", "version": "colour"},
        {"kind": "face", "scene": "Anna", "version": "inverted"},
        {"kind": "ghost", "scene": "Anna", "version": "negative"},
        {"version": "original"},
    ]
    assert "“inverted”, which it stays" in put(own, inverted, version="upright").json()["detail"]
    checked(put(own, photograph))
    assert tags_of(own, inverted) == {"version": "inverted"}


def test_every_version_of_a_fractal_has_a_page(own):
    fractal = own.post("/pictures/fractals", {"size": 32})["id"]
    pages = [own.page(f"/pictures/{id}") for id in versions(own, [fractal], *FIVE)]
    assert ["Calculated entropy rate" in page for page in pages] == [True] * 3 + [False] * 2
