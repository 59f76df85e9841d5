import io

import numpy as np
from PIL import Image

from pixelguess.figures import hard_places
from tests.reports.reading import dots


def test_the_map_marks_each_usable_trial_where_it_was_played(lab, known):
    marks = {1: 0, 2: 1, 3: 2, 4: 2}
    for picture, targets in known.targets.items():
        expected = dict(zip(targets, map(marks.get, known.counts[picture]), strict=True))
        assert dots(lab, known.slug, picture) == expected
        assert dots(lab, known.slug, picture, simulated=True) == {}


def test_the_map_skips_catch_trials_and_keeps_to_one_condition(lab, play):
    picture = lab.upload(size=32)
    conditions = [{"name": "much", "deleted": 0.5}, {"name": "little", "deleted": 0.1}]
    design = {"trials_per_block": 1, "blocks_per_participant": 2, "catch_trials": 1}
    slug = lab.study(pictures=[picture], conditions=conditions, **design)
    guest, levels = lab.join(slug), lab.levels(picture)
    assert guest.solve() == 1
    [first] = play(guest, levels, [7])
    [second] = play(guest, levels, [2])
    lab.work()
    assert dots(lab, slug, picture) == {first: 3}
    assert dots(lab, slug, picture, condition="little") == {second: 1}


def test_a_large_pictures_pixels_share_spots():
    targets = np.array([4 * 512 + 8, 7 * 512 + 11, 510 * 512 + 510], np.uint32)
    means = hard_places.means_by_spot(512, targets, np.array([1, 4, 64], np.uint8))
    assert (means[1, 2], means[127, 127], np.isfinite(means).sum()) == (2.5, 64, 2)


def test_the_map_says_when_it_is_simulated():
    black, means = np.zeros((32, 32), np.uint8), np.ones((32, 32))
    real, simulated = (
        np.array(Image.open(io.BytesIO(hard_places.draw(black, means, hard_places.GUESSES, flag))))
        for flag in (False, True)
    )
    assert (real != simulated)[768:].any()
    assert (real == simulated)[:768].all()
