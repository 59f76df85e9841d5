import io
import re
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from pixelguess.figures import study_plots, study_series
from pixelguess.games.condition import Condition
from pixelguess.results.result_schema import Results
from pixelguess.studies.edition import StudyPicture, assemble
from pixelguess.studies.protocol import Protocol
from tests.support.results import summary_of

NAME = r"_$\x$ -- 山🦊" + "W" * 150
LEVELS = np.random.default_rng(0).integers(1, 16, (32, 32), np.uint8)
SWEEP = [Condition(name=f"c{n}", deleted=n / 4) for n in (4, 1, 2)]
NEIGHBOURHOOD = [Condition(name=NAME, window=1), Condition(name="ring", annulus=True)]
FIFTY = [Condition(name=f"c{n}", deleted=n / 50, annulus=n == 9) for n in range(1, 51)]


def picture(id=1):
    return StudyPicture(LEVELS, None, 4, id, NAME)


def played(conditions, counts=(b"\1\1\2\2", b"\1\2\3\4")):
    """A design and its results, with these guess counts on each of its pictures."""
    ids = list(range(1, len(counts) + 1))
    design = Protocol(
        slug="s", title="s", pictures=ids, conditions=conditions, trials_per_block=4, catch_trials=0
    )
    study = assemble(0, design, list(map(picture, ids)), range(len(ids) * len(conditions)))
    blocks = [(id, counts[cell.picture.id - 1]) for id, cell in study.cells.items()]
    results = Results.model_construct(**dict(summary_of(study, blocks)))
    return design, dict.fromkeys(ids, NAME), results


def texts(svg):
    ElementTree.fromstring(svg)
    return re.findall("<!-- (.*?) -->", svg.decode())


def test_tiles_delete_the_stated_fractions_and_nest():
    tiles = study_series.tiles(picture(), [Condition(deleted=0.25, fill="black")])
    gone = [tile.greys == 0 for tile in tiles]
    assert [each.sum() for each in gone] == [10, 102, 256, 410, 1024]
    assert all((less <= more).all() for less, more in pairwise(gone))
    assert [tile.title for tile in tiles if "this study" in tile.title] == [tiles[2].title]
    assert (tiles[0].greys == 17 * LEVELS)[~gone[0]].all()


def test_tiles_show_the_window_and_the_annulus_beside_the_intact_picture():
    intact, window, ring = study_series.tiles(picture(), NEIGHBOURHOOD)
    assert (intact.greys == 17 * LEVELS).all()
    y, x = ring.target
    assert (ring.greys[y - 1 : y + 2, x - 1 : x + 2] == 0).sum() >= 8
    assert 0 < (window.greys != 17 * 8).sum() <= 9


def test_a_sweep_is_the_mean_over_pictures_against_known_pixels():
    chart = study_series.bounds(*played(SWEEP))
    [points] = chart.panels.values()
    assert chart.swept
    # Of 1,024 pixels; over four trials, 1.5 have been restored on average.
    assert [point.known for point in points] == [769.5, 513.5, 1.5]
    # Even shares over 2 and 4 guesses have lower bounds of 1 and 2 bits.
    assert vars(points[0].lower) == pytest.approx({"estimate": 1.5, "low": 1, "high": 2})
    assert "standard error" in chart.bars


def test_one_picture_has_its_own_intervals():
    design, names, results = played(SWEEP, [b"\1\1\2\2"])
    chart = study_series.bounds(design, names, results)
    point, cell = chart.panels["noise fill"][-1], results.cells[0]
    assert (point.upper, point.machine) == (cell.upper, cell.predictors["median"].upper)
    assert chart.bars in study_series.captions(design, False)["bounds"]
    assert "95 %" in chart.bars


def test_only_conditions_that_differ_in_deletion_alone_are_joined():
    black = [c.model_copy(update={"name": c.name + "b", "fill": "black"}) for c in SWEEP]
    assert list(study_series.bounds(*played(SWEEP + black)).panels) == ["noise fill", "black fill"]
    assert not study_series.bounds(*played(NEIGHBOURHOOD)).swept
    assert not study_series.bounds(*played(SWEEP + NEIGHBOURHOOD)).swept


def test_histograms_are_pooled_and_rise_with_deletion():
    design, _, results = played(SWEEP)
    histograms = study_series.histograms(design, results)
    assert list(histograms) == ["c1\n25 % deleted", "c2\n50 % deleted", "c4\n100 % deleted"]
    assert histograms["c1\n25 % deleted"] == [3, 3, 1, 1] + [0] * 12


def test_bars_stand_as_high_as_their_shares():
    png = study_plots.guesses({"": [6, 3, 0, 1]}, False, "png")
    blue = (np.array(Image.open(io.BytesIO(png)))[..., :3] == (0, 0x72, 0xB2)).all(axis=-1)
    heights = blue.sum(axis=0)
    middles = np.flatnonzero(np.diff(heights > 0))[::2] + 10
    # The axis line covers the lowest pixel or two of some 500.
    assert heights[middles] / heights.max() == pytest.approx([1, 1 / 2, 1 / 6], abs=0.01)


@pytest.mark.parametrize("conditions", [[Condition()], SWEEP, NEIGHBOURHOOD, FIFTY])
def test_every_design_is_drawn_and_says_that_it_is_simulated(conditions):
    design, names, results = played(conditions)
    deletion = texts(study_plots.tiles(study_series.tiles(picture(), conditions), True, "svg"))
    guesses = texts(study_plots.guesses(study_series.histograms(design, results), True, "svg"))
    bounds = texts(study_plots.bounds(study_series.bounds(design, names, results), True, "svg"))
    for shown in (deletion, guesses, bounds):
        assert any("simulated" in text for text in shown)
        assert conditions is not NEIGHBOURHOOD or any(t.startswith(r"_$\x$") for t in shown)
    assert {"lower bound (provisional)", "median predictor", "Known pixels"} <= set(bounds)


@pytest.mark.parametrize("conditions", [SWEEP, NEIGHBOURHOOD])
def test_bounds_are_drawn_before_the_predictors_have_played(conditions):
    design, names, results = played(conditions, [b"\1\1\2\2"])
    for cell in results.cells:
        cell.predictors, cell.known_pixels = {}, None
    assert "upper bound" in texts(
        study_plots.bounds(study_series.bounds(design, names, results), False, "svg")
    )
