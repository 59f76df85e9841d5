"""Copying is excluded, and seeing what others can see is not."""

import numpy as np
import pytest

from pixelguess.science.players.observers import guess_order
from tests.support.lab import png
from tests.support.scenes import demo_levels

RULE = {"exclude_cheats": True, "trials_per_block": 40}


def upload(lab, levels):
    return lab.upload(png(17 * levels))


def play(guest, trials, knows=None):
    """`knows(x, y)` gives a first guess. Otherwise the guest reads the pixel's neighbours."""
    rng = np.random.default_rng(0)
    for _ in range(trials):
        x, y = guest.trial["x"], guest.trial["y"]
        order = guess_order(guest.tile, x, y, 4, rng, 1)
        guest.solve(dict.fromkeys([int(knows(x, y)), *order]) if knows else order)
    return guest


def standing(lab, slug):
    """The same on the dashboard and in an export, whether or not the worker has been."""
    exported = [
        (row["excluded"] == "TRUE", row["flags"]) for row in lab.table(slug, "participants")
    ]
    lab.results(slug)
    listed = lab.get(f"/studies/{slug}/participants")["items"]
    assert [(one["excluded"], "; ".join(one["flags"])) for one in listed] == exported
    return exported


@pytest.mark.parametrize("panel", [1, 2])
def test_someone_who_copies_from_a_second_join_and_stops_early_is_excluded(lab, panel):
    slug = lab.study(
        pictures=[upload(lab, demo_levels("city"))], conditions=[{"panel": panel}], **RULE
    )
    first = play(lab.join(slug), 40)
    [honest] = lab.results(slug)["cells"]
    play(lab.join(slug), 24, lambda x, y: first.tile[y, x])
    assert standing(lab, slug) == [(False, ""), (True, "")]
    assert lab.results(slug)["cells"][0]["upper"] == honest["upper"]


def test_reading_a_symmetric_picture_is_not_cheating_even_if_nobody_else_notices(lab):
    left = demo_levels("grass")[:, :64]
    slug = lab.study(pictures=[upload(lab, np.hstack([left, left[:, ::-1]]))], **RULE)
    play(lab.join(slug), 40)
    reader = lab.join(slug)
    play(reader, 40, lambda x, y: reader.tile[y, 127 - x])
    assert standing(lab, slug) == [(False, ""), (False, "far better than the model")]


def test_what_most_of_a_crowd_can_see_is_not_cheating_though_no_machine_here_sees_it(
    lab, monkeypatch
):
    monkeypatch.setattr("pixelguess.exports.tables.TRIALS_IN_A_PART", 1)
    left = demo_levels("grass")[:, :64]
    slug = lab.study(pictures=[upload(lab, np.hstack([left, (left + 8) % 16]))], **RULE)

    def read(guest):
        """Three times in four, they notice that the halves differ by half the range."""

        def other_half(x, y):
            noticed = guest.trial["number"] % 4
            return (guest.tile[y, (x + 64) % 128] + 8) % 16 if noticed else guest.tile[y - 1, x]

        play(guest, 40, other_half)

    for _ in range(5):
        read(lab.join(slug))
    assert [excluded for excluded, _ in standing(lab, slug)] == [True] * 5
    for _ in range(3):
        read(lab.join(slug))
    assert standing(lab, slug) == [(False, "far better than the model")] * 8
    assert "We kept 8 who did far better" in lab.get(f"/studies/{slug}/report")["methods"]
    assert "8 participants did far better than the model" in lab.page(f"/studies/{slug}")


def test_flawless_copiers_are_no_witnesses_for_each_other(lab):
    levels = demo_levels("grass")
    slug = lab.study(pictures=[upload(lab, levels)], **RULE | {"trials_per_block": 16})
    for _ in range(7):
        play(lab.join(slug), 16, lambda x, y: levels[y, x])
    assert standing(lab, slug) == [(True, "")] * 7
