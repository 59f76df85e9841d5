"""Regions: uploading them, and how they reach versions and studies."""

import io

import numpy as np
import pytest
from PIL import Image

from tests.support.lab import checked, photograph, png


def box(shape, top, left, side):
    region = np.zeros(shape, bool)
    region[top : top + side, left : left + side] = True
    return region


def put(lab, picture, region):
    return lab.request("PUT", f"/pictures/{picture}/region", content=png(region * 255))


def region_of(lab, picture):
    reply = lab.request("GET", f"/pictures/{picture}/region")
    return np.array(Image.open(io.BytesIO(reply.content))) == 255 if reply.is_success else None


def test_a_region_is_sent_as_a_body_or_a_form_read_back_and_deleted(lab):
    picture, first, second = lab.upload(size=32), box((32, 32), 2, 9, 7), box((32, 32), 11, 3, 5)
    assert region_of(lab, picture) is None
    checked(put(lab, picture, first))
    assert np.array_equal(region_of(lab, picture), first)
    path = f"/pictures/{picture}/region"
    checked(lab.request("PUT", path, files={"file": ("eyes.png", png(second * 255))}))
    assert np.array_equal(region_of(lab, picture), second)
    checked(lab.request("DELETE", path))
    assert region_of(lab, picture) is None


def test_a_region_drawn_on_the_original_is_cropped_and_reduced_like_it(lab):
    picture = lab.upload(size=32, crop="40,16,128")
    checked(put(lab, picture, box((256, 256), 16 + 8, 40 + 20, 24)))
    assert np.array_equal(region_of(lab, picture), box((32, 32), 2, 5, 6))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_mask_of_zeros_and_ones_is_a_region(lab, dtype):
    picture, file = lab.upload(size=32), io.BytesIO()
    Image.fromarray(box((256, 256), 16, 41, 48).astype(dtype)).save(file, "PNG")
    checked(lab.request("PUT", f"/pictures/{picture}/region", content=file.getvalue()))
    assert np.array_equal(region_of(lab, picture), box((32, 32), 2, 5, 6))


def test_white_strokes_on_a_transparent_layer_are_the_region(lab):
    picture, strokes = lab.upload(size=32), box((32, 32), 4, 9, 6)
    layer = png(np.dstack([strokes * 255] * 4))
    checked(lab.request("PUT", f"/pictures/{picture}/region", content=layer))
    assert np.array_equal(region_of(lab, picture), strokes)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            png(np.full((40, 50), 255)),
            "50×40 pixels. It must be 32×32 like the picture, or 256×256",
        ),
        (png(np.zeros((32, 32))), "no white pixel"),
        (photograph(1), "much of this one is grey"),
        (b"eyes", "cannot be read: not a picture"),
    ],
    ids=["size", "black", "photograph", "text"],
)
def test_a_wrong_region_is_refused_by_its_cause_and_the_old_one_stays(lab, content, cause):
    picture, old = lab.upload(size=32), box((32, 32), 4, 4, 9)
    checked(put(lab, picture, old))
    reply = lab.request("PUT", f"/pictures/{picture}/region", content=content)
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]
    assert np.array_equal(region_of(lab, picture), old)


def test_a_region_reaches_versions_alike_whether_it_is_set_before_or_after_them(lab):
    def family(picture):
        made = lab.post("/versions", {"pictures": [picture]})["versions"]
        again = [(picture, 64), (made[4], 64), (made[0], 32)]
        return made + [lab.post(f"/pictures/{id}/versions", {"size": n})["id"] for id, n in again]

    content, region = photograph(77), box((32, 32), 2, 9, 7)
    before, after = lab.upload(content, size=32), lab.upload(content, size=32)
    checked(put(lab, before, region))
    early, late = family(before), family(after)
    checked(put(lab, after, box((32, 32), 20, 20, 3)))
    assert np.array_equal(region_of(lab, early[0]), np.rot90(region, 2))
    checked(put(lab, after, region))
    for one, other in zip(early, late, strict=True):
        assert region_of(lab, other).any()
        assert np.array_equal(region_of(lab, one), region_of(lab, other))

    checked(put(lab, late[1], box((256, 256), 0, 0, 64)))
    checked(lab.request("DELETE", f"/pictures/{after}/region"))
    assert region_of(lab, late[0]) is None
    assert np.array_equal(region_of(lab, late[1]), box((32, 32), 0, 24, 8))
