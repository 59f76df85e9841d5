"""What a report's figures plot, against the results of studies that were really played."""

from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sqlmodel import select

from pixelguess.database.engine import transaction
from pixelguess.database.tables import Study
from pixelguess.figures.study import FIGURES, captions
from pixelguess.figures.study.subject import Subject
from pixelguess.figures.style import save
from pixelguess.games.condition import Condition
from pixelguess.results.named import named_results
from pixelguess.studies.edition import load
from tests.figures.plotted import drawn, error_bars, heights, image, row_labels, titles, words

# Drawing does not depend on the database.
pytestmark = [
    pytest.mark.usefixtures("lab"),
    pytest.mark.parametrize("lab", ["sqlite"], indirect=True),
]

NAME = r"_$\x$ -- 山🦊" + "W" * 150
UPPER, LOWER, MEDIAN = "upper bound", "lower bound (provisional)", "median predictor"
REFUTED = "lower bound, refuted"
SWEEP = [{"name": f"c{n}", "deleted": n / 4} for n in (4, 1, 2)]
BLACK = [each | {"name": f"b{n}", "fill": "black"} for n, each in enumerate(SWEEP)]
MIXED = [
    {"name": "band", "basis": "haar", "band": "h1"},
    {"name": NAME, "window": 1},
    {"name": "ring", "annulus": True},
    {"name": "next", "game": "uncovering"},
]


def played(lab, conditions, pictures):
    ids = [lab.upload(name=f"photo {n}", size=32, bits=3) for n in range(pictures)]
    slug = lab.study(pictures=ids, conditions=conditions, trials_per_block=4)
    for guest in [lab.join(slug) for _ in range(pictures * len(conditions))]:
        guest.finish()
    lab.work()
    with transaction(lab.engine) as session:
        row = session.exec(select(Study).where(Study.slug == slug)).one()
        results = named_results(session, row, False)
        # After so few trials the plain bound can equal the quoted one, which is the one to plot.
        for each in (*results.cells, *results.conditions):
            each.upper = None
        return Subject(load(session, row), results)


@pytest.fixture(scope="module")
def single(lab):
    return played(lab, [{"deleted": 0.25, "fill": "black"}], pictures=2)


@pytest.fixture(scope="module")
def sweeps(lab):
    return played(lab, SWEEP + BLACK, pictures=2)


@pytest.fixture(scope="module")
def mixed(lab):
    return played(lab, MIXED, pictures=1)


def figure(name, subject):
    return drawn(FIGURES[name], subject)


def redesigned(subject, conditions):
    design = subject.study.protocol.model_copy(
        update={"conditions": [Condition(**each) for each in conditions]}
    )
    return replace(subject, study=replace(subject.study, protocol=design))


def with_results(subject, **changes):
    return replace(subject, results=subject.results.model_copy(update=changes))


def greys(subject):
    return np.round(subject.picture.levels * (255 / 7))


def named(results, *names):
    return [next(each for each in results if each.condition == name) for name in names]


def intervals(bounds):
    return [(each.estimate, min(each.low, each.estimate), each.high) for each in bounds]


def errors(means):
    return [(m.mean, m.mean - m.standard_error, m.mean + m.standard_error) for m in means]


def assert_lower(series, results, bars):
    for name, refuted in ((LOWER, False), (REFUTED, True)):
        wanted = bars(each.lower for each in results if each.lower_refuted == refuted)
        assert_allclose(series[name].bars.ravel() if name in series else [], np.ravel(wanted))


def assert_cells(axes, cells):
    series = error_bars(axes)
    assert_allclose(series[UPPER].bars, intervals(cell.leading for cell in cells))
    assert_lower(series, cells, intervals)
    assert_allclose(series[MEDIAN].bars, intervals(c.predictors["median"].upper for c in cells))
    assert all(each.hollow == (name == LOWER) for name, each in series.items())


def assert_means(axes, results, names):
    series, conditions = error_bars(axes), named(results.conditions, *names)
    groups = named(results.groups, *names)
    assert_allclose(series[UPPER].bars, intervals(each.leading for each in groups))
    assert_lower(series, conditions, errors)
    assert_allclose(series[MEDIAN].bars, errors(each.predictors["median"] for each in conditions))


def test_a_design_has_the_figures_of_its_games(single, mixed):
    assert list(captions(single)) == ["conditions", "deletion", "guesses", "bounds"]
    assert list(captions(redesigned(mixed, MIXED[3:]))) == ["conditions", "tiles"]
    only = {name: "Only the game of Kersten" in text for name, text in captions(mixed).items()}
    assert only == {
        "conditions": False,
        "deletion": True,
        "guesses": True,
        "bounds": True,
        "tiles": False,
        "bases": False,
    }


def test_deletion_takes_the_stated_fractions_and_nests(single):
    lit = replace(single.picture, levels=np.maximum(single.picture.levels, 1))
    subject = replace(single, chosen=lit)
    shown = figure("deletion", subject)
    gone = [image(axes) == 0 for axes in shown.axes]
    assert [each.sum() for each in gone] == [10, 102, 256, 410, 1024]
    assert [title.split()[0] for title in titles(shown)] == ["1", "10", "25", "40", "100"]
    assert ["this study" in title for title in titles(shown)] == [0, 0, 1, 0, 0]
    assert all((less <= more).all() for less, more in pairwise(gone))
    assert_array_equal(image(shown.axes[0])[~gone[0]], greys(subject)[~gone[0]])


def test_deletion_shows_the_window_and_the_annulus_beside_the_intact_picture(mixed):
    intact, window, ring = figure("deletion", mixed).axes
    assert_array_equal(image(intact), greys(mixed))
    assert 0 < (image(window) != image(window)[0, 0]).sum() <= 9
    [inset] = ring.child_axes
    assert (image(inset)[3:6, 3:6] == 0).sum() >= 8
    assert intact.child_axes == []


def test_tiles_are_each_boards_own(mixed):
    shown = figure("tiles", mixed)
    assert titles(shown) == ["band\nHaar h1", "next\nin raster order"]
    band, uncovered = (image(axes).ravel() for axes in shown.axes)
    first = np.flatnonzero(uncovered != uncovered[-1])[-1] + 1
    assert 32 < first < 32 * 31
    assert_array_equal(uncovered[:first], greys(mixed).ravel()[:first])
    # Drawn from coefficients, a tile is like the picture but is not held to its 8 greys.
    assert len(np.unique(band)) > 8
    assert np.corrcoef(band, greys(mixed).ravel())[0, 1] > 0.8


def test_guesses_are_pooled_over_pictures_and_rise_with_deletion(sweeps):
    shown, order = figure("guesses", sweeps), ["c1", "b1", "c2", "b2", "c4", "b0"]
    assert [title.split("\n")[0] for title in titles(shown)] == order
    for axes, name in zip(shown.axes, order, strict=True):
        cells = [cell.histogram for cell in sweeps.results.cells if cell.condition == name]
        assert heights(axes) == pytest.approx(np.sum(cells, axis=0) / 8)
        assert [bar.get_center()[0] for bar in axes.patches] == pytest.approx(range(1, 9))
        assert "8 trials" in words(axes)


def test_guesses_keep_to_the_papers_game(mixed):
    drawn = [heights(axes) for axes in figure("guesses", mixed).axes]
    assert_allclose(
        drawn, [np.divide(c.histogram, 4) for c in named(mixed.results.cells, NAME, "ring")]
    )


def test_guesses_of_many_conditions_are_a_map():
    histograms = {f"c{n}\nmore": [n, 1, 0, 50 - n] for n in range(49)} | {"short": [1, 3]}
    axes, _ = FIGURES["guesses"].figure((histograms, False)).axes
    assert row_labels(axes) == [f"c{n}, more" for n in range(49)] + ["short"]
    assert_allclose(image(axes)[:49], np.divide(list(histograms.values())[:49], 51))
    assert_allclose(image(axes)[49], [0.25, 0.75, 0, 0])


def test_bounds_of_one_condition_have_a_row_for_each_picture(single):
    shown = figure("bounds", single)
    [axes] = shown.axes
    assert_cells(axes, single.results.cells)
    assert row_labels(axes) == ["photo 0", "photo 1"]
    assert all(np.round(error_bars(axes)[n].places).tolist() == [0, 1] for n in (UPPER, MEDIAN))
    # Of 1,024 pixels; over four trials, 1.5 have been restored on average.
    assert row_labels(axes.child_axes[0]) == ["770", "770"]
    lower = {REFUTED if cell.lower_refuted else LOWER for cell in single.results.cells}
    assert words(shown.legends[0]) == {UPPER, *lower, MEDIAN, "Bars: 95 % intervals"}
    assert "Bars are 95 % intervals" in captions(single)["bounds"]


def test_bounds_of_a_sweep_are_pooled_over_pictures_against_known_pixels(sweeps):
    shown = figure("bounds", sweeps)
    assert titles(shown) == ["noise fill", "black fill"]
    for axes, names in zip(shown.axes, [("c1", "c2", "c4"), ("b1", "b2", "b0")], strict=True):
        assert_means(axes, sweeps.results, names)
        assert all(error_bars(axes)[n].places == [769.5, 513.5, 1.5] for n in (UPPER, MEDIAN))
    bars = "95 % intervals for the upper bound, otherwise ±1 standard error over pictures"
    assert f"Bars: {bars}" in {text.replace("\n", " ") for text in words(shown)}
    assert f"Bars are {bars}" in captions(sweeps)["bounds"]


def test_bounds_are_joined_only_where_deletion_alone_differs(sweeps):
    [axes] = figure("bounds", redesigned(sweeps, SWEEP + BLACK[:1])).axes
    fractions = {"c4": 100, "c1": 25, "c2": 50, "b0": 100}
    assert row_labels(axes) == [f"{name} ({share} % deleted)" for name, share in fractions.items()]
    assert_means(axes, sweeps.results, fractions)
    assert {line.get_linestyle() for line in axes.lines} == {"None"}


def test_bounds_of_one_picture_have_its_own_intervals_in_the_papers_game(mixed):
    [axes] = figure("bounds", mixed).axes
    assert_cells(axes, named(mixed.results.cells, NAME, "ring"))


def test_bounds_are_drawn_before_the_predictors_have_played(single):
    waiting = {"predictors": {}, "known_pixels": None}
    cells = [cell.model_copy(update=waiting) for cell in single.results.cells]
    series = error_bars(figure("bounds", with_results(single, cells=cells)).axes[0])
    assert_allclose(series[UPPER].bars, intervals(cell.leading for cell in cells))
    assert series[MEDIAN].values == []


def test_a_sweep_has_no_points_until_known_pixels_are_counted(sweeps):
    waiting = {"predictors": {}, "known_pixels": None}
    means = [each.model_copy(update=waiting) for each in sweeps.results.conditions]
    series = error_bars(figure("bounds", with_results(sweeps, conditions=means)).axes[0])
    assert {len(each.values) for each in series.values()} == {0}


def test_bases_set_redundancy_in_pixels_before_that_in_bands(mixed):
    [axes] = figure("bases", mixed).axes
    cells, series = named(mixed.results.cells, NAME, "ring", "band"), error_bars(axes)
    assert row_labels(axes)[1:] == ["Pixels: ring (1 % deleted,\nannulus)", "Haar band h1"]
    assert_allclose(series["at least"].bars, intervals(c.redundancy_lower for c in cells))
    most = series["at most (provisional)"]
    standing = [cell for cell in cells if not cell.lower_refuted]
    assert_allclose(most.bars.ravel(), np.ravel(intervals(c.redundancy_upper for c in standing)))
    assert len(axes.texts) == len(cells) - len(standing)
    assert (axes.get_xlim(), axes.xaxis.get_major_formatter()(0.2, 1)) == ((0, 1), "20")


@pytest.mark.parametrize("name", ["guesses", "bounds", "bases"])
def test_a_figure_with_no_trials_says_so(mixed, name):
    cells, conditions = (
        [each.model_copy(update={"trials": 0}) for each in results]
        for results in (mixed.results.cells, mixed.results.conditions)
    )
    [axes] = figure(name, with_results(mixed, cells=cells, conditions=conditions)).axes
    assert ("No trials yet" in words(axes), axes.has_data()) == (True, False)


@pytest.mark.parametrize("name", [name for name in FIGURES if name != "contrast"])
def test_only_simulated_figures_say_that_they_are(mixed, name):
    assert figure(name, mixed).get_suptitle() == ""
    assert "simulated" in figure(name, with_results(mixed, simulated=True)).get_suptitle()


@pytest.mark.parametrize("name", ["deletion", "bounds"])
def test_a_name_stays_text_in_a_title_and_in_a_row(mixed, name):
    svg = save(figure(name, mixed), "svg")
    ElementTree.fromstring(svg)
    assert rb"<!-- _$\x$" in svg
