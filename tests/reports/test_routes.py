import io

import numpy as np
import pytest
from PIL import Image, ImageColor

from pixelguess.figures import hard_places, study_plots

COLOURS = [ImageColor.getrgb(colour) for _, _, colour, _ in hard_places.MARKS]


def fetch(lab, slug, path, **params):
    reply = lab.request("GET", f"/studies/{slug}/{path}", params=params)
    assert reply.status_code == 200, reply.text
    return reply


def dots(lab, slug, picture, **params):
    """The kind of mark, from 0, in the middle of each pixel of a 32-pixel picture that has one."""
    png = fetch(lab, slug, f"pictures/{picture}/hard.png", **params).content
    middles = np.array(Image.open(io.BytesIO(png)))[12:768:24, 12:768:24]
    return {
        tuple(place): mark
        for mark, colour in enumerate(COLOURS)
        for place in np.argwhere((middles == colour).all(axis=-1)).tolist()
    }


@pytest.mark.parametrize(
    ("file", "media_type", "start"),
    [
        ("deletion.png", "image/png", b"\x89PNG"),
        ("guesses.pdf", "application/pdf", b"%PDF"),
        ("bounds.svg", "image/svg+xml", b"<?xml"),
    ],
)
def test_figures_come_as_files(lab, known, file, media_type, start):
    reply = fetch(lab, known.slug, f"figures/{file}")
    assert reply.content.startswith(start)
    assert reply.headers["content-type"] == media_type
    assert f'filename="{known.slug}-{file}"' in reply.headers["content-disposition"]


def test_simulated_figures_hold_none_of_the_people(lab, known):
    svg = fetch(lab, known.slug, "figures/guesses.svg").text
    assert "16 trials" in svg
    assert "simulated" not in svg
    for name in ("guesses", "bounds"):
        svg = fetch(lab, known.slug, f"figures/{name}.svg", simulated=True).text
        assert "No trials yet" in svg
        assert "simulated" in svg


def test_the_deletion_figure_shows_the_chosen_picture(lab, known):
    first, photo, fractal = (
        fetch(lab, known.slug, "figures/deletion.png", **choice).content
        for choice in ({}, {"picture": known.photo}, {"picture": known.fractal})
    )
    assert first == photo != fractal


def test_a_figure_is_drawn_again_only_when_it_changes(lab, monkeypatch):
    calls = []

    def draw(*shown):
        calls.append(shown)
        return repr(shown).encode()

    monkeypatch.setattr(study_plots, "bounds", draw)
    picture = lab.upload()
    slug = lab.study(pictures=[picture])
    guest = lab.join(slug)

    def status_after(change):
        tag = fetch(lab, slug, "figures/bounds.svg").headers["etag"]
        change()
        lab.work()
        path = f"/studies/{slug}/figures/bounds.svg"
        return lab.request("GET", path, headers={"If-None-Match": tag}).status_code

    def rename():
        lab.request("PUT", f"/pictures/{picture}/credit", json={"name": slug})

    assert status_after(guest.solve) == 200
    drawn = len(calls)
    assert status_after(lambda: lab.join(slug)) == 304
    assert len(calls) == drawn
    assert status_after(rename) == 200


def test_what_is_not_in_the_study_is_refused(lab, known):
    stranger = lab.upload()
    for path, status in {
        f"figures/deletion.svg?picture={stranger}": 404,
        f"pictures/{stranger}/hard.png": 404,
        f"pictures/{known.photo}/hard.png?condition=other": 404,
        "figures/save.svg": 422,
        "figures/bounds.eps": 422,
    }.items():
        assert lab.request("GET", f"/studies/{known.slug}/{path}").status_code == status


def test_the_map_marks_each_usable_trial_where_it_was_played(lab, known):
    marks = {1: 0, 2: 1, 3: 2, 4: 2}
    for picture, targets in known.targets.items():
        expected = dict(zip(targets, map(marks.get, known.counts[picture]), strict=True))
        assert dots(lab, known.slug, picture) == expected
        assert dots(lab, known.slug, picture, simulated=True) == {}


def test_the_map_skips_catch_trials_and_can_keep_to_one_condition(lab, play):
    picture = lab.upload(size=32)
    conditions = [{"name": "much", "deleted": 0.5}, {"name": "little", "deleted": 0.1}]
    design = {"trials_per_block": 1, "blocks_per_participant": 2, "catch_trials": 1}
    slug = lab.study(pictures=[picture], conditions=conditions, **design)
    guest, levels = lab.join(slug), lab.levels(picture)
    [first] = play(guest, levels, [7])
    assert guest.solve() == 1
    [second] = play(guest, levels, [2])
    lab.work()
    assert dots(lab, slug, picture) == {first: 3, second: 1}
    assert dots(lab, slug, picture, condition="little") == {second: 1}


def test_a_large_pictures_pixels_share_spots():
    targets = np.array([4 * 512 + 8, 7 * 512 + 11, 510 * 512 + 510], np.uint32)
    means = hard_places.mean_guesses(512, targets, np.array([1, 4, 64], np.uint8))
    assert (means[1, 2], means[127, 127], np.count_nonzero(means)) == (2.5, 64, 2)


def test_the_map_says_when_it_is_simulated():
    black, means = np.zeros((32, 32), np.uint8), np.ones((32, 32))
    real, simulated = (
        np.array(Image.open(io.BytesIO(hard_places.draw(black, means, flag))))
        for flag in (False, True)
    )
    assert (real != simulated)[768:].any()
    assert (real == simulated)[:768].all()
