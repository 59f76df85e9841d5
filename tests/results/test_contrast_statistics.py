"""Contrasts on chosen trials, against outside answers and simulated truths."""

from dataclasses import asdict

import numpy as np
import pytest
from scipy import stats

import pixelguess as pg
from benchmarks.crossed_studies import Study, World
from pixelguess.planning import plan_routes
from pixelguess.results import sums
from pixelguess.results.stopping import may_stop
from pixelguess.results.study_trials import StudyTrials
from pixelguess.science.bounds import crossed
from pixelguess.studies.edition import assemble
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.study_pictures import StudyPicture
from tests.support.lab import photograph
from tests.support.results import played_run, summary_of

VERSIONS = {"by": "version", "a": "original", "b": "inverted"}


def bets(costs, weight):
    """One bet for each participant (row) and scene (column)."""
    participant, scene = np.indices(costs.shape).reshape(2, -1)
    rows = np.zeros((costs.size, crossed.HISTOGRAM.start + 2))
    rows[:, [crossed.TRIALS, crossed.PIXELS]] = 1000
    rows[:, crossed.COST] = 1000 * costs.ravel()
    return crossed.Pool(participant, scene, scene, rows, weight)


@pytest.mark.parametrize(("shape", "axis"), [((12, 1), 1), ((12, 4), 1), ((4, 9), 0)])
def test_with_one_source_of_chance_the_interval_is_the_paired_t_tests(shape, axis):
    a, b = np.random.default_rng(0).normal(3, 0.5, (2, *shape))
    found = crossed.uncertainty([bets(a, -1), bets(b, 1)])
    low, high = stats.ttest_rel(b.mean(axis), a.mean(axis)).confidence_interval()
    assert found.margin == pytest.approx((high - low) / 2)
    assert (found.participants_freedom > 0, found.scenes_freedom > 0) == (axis == 1, axis == 0)


def test_with_both_the_variance_is_that_of_a_two_way_analysis_of_variance():
    rng, (people, scenes) = np.random.default_rng(1), (30, 20)
    b = (
        rng.normal(9, 1, (people, 1))
        + rng.normal(0, 1, scenes)
        + rng.normal(0, 1, (people, scenes))
    )
    rows, columns = b.mean(1), b.mean(0)
    residual = ((b - rows[:, None] - columns + b.mean()) ** 2).sum() / (people - 1) / (scenes - 1)
    expected = rows.var(ddof=1) / people + columns.var(ddof=1) / scenes - residual / b.size
    found = crossed.uncertainty([bets(0 * b, -1), bets(b, 1)])
    assert found.margin == pytest.approx(stats.t.ppf(0.975, 19) * expected**0.5)


def guesses(histograms):
    """One observer, with a row for each scene."""
    rows = np.pad(histograms.astype(float), [(0, 0), (crossed.HISTOGRAM.start, 0)])
    rows[:, [crossed.TRIALS, crossed.PIXELS, crossed.NOISE]] = histograms.sum(1, keepdims=True)
    scene = np.arange(len(rows))
    return crossed.Pool(0 * scene, scene, scene, rows)


def test_one_observers_few_trials_on_few_scenes_get_an_interval_that_covers():
    q = stats.geom.pmf(np.arange(1, 17), 0.3)
    studies = np.random.default_rng(0).multinomial(12, q / q.sum(), (1000, 4))
    found = [crossed.bound_interval([guesses(each)], 4)[0] for each in studies]
    assert 0.93 <= np.mean([it.low <= stats.entropy(q, base=2) <= it.high for it in found]) <= 0.98
    own = pg.bounds(studies[0].sum(0)).upper
    assert asdict(found[0]) == pytest.approx(asdict(own))


def design(scenes, **fields):
    rng, pictures = np.random.default_rng(0), []
    for scene in range(scenes):
        levels = rng.integers(16, size=(32, 32), dtype=np.uint8)
        for version, shown in (("original", levels), ("inverted", levels[::-1, ::-1])):
            facts = len(pictures) + 1, f"{scene} {version}", str(scene)
            pictures.append(StudyPicture(shown, shown, 4, *facts, tags={"version": version}))
    fields = {"catch_trials": 0, "contrasts": [VERSIONS], "trials_per_block": 8} | fields
    ids = [picture.id for picture in pictures]
    return assemble(0, Protocol(slug="s", title="t", pictures=ids, **fields), pictures)


def test_an_uneven_mix_of_conditions_confounds_no_contrast():
    """Both versions do alike in each condition, but the inverted one has more of the hard one."""
    conditions = [{"name": "easy", "deleted": 0.1}, {"name": "hard", "deleted": 0.5}]
    contrasts = [VERSIONS, VERSIONS | {"within": "hard"}]
    study = design(40, conditions=conditions, contrasts=contrasts)
    easy, hard = [1] * 8, [1, 2, 3, 4] * 2
    blocks = [
        (4 * scene + cell, easy) for scene in range(40) for cell in (0, 2)[: 1 + (scene < 10)]
    ]
    blocks += [
        (4 * scene + cell, hard) for scene in range(40) for cell in (3, 1)[: 1 + (scene < 10)]
    ]
    averaged, within = summary_of(study, blocks).contrasts
    # All that is left is the correction for small samples, of 3 / (2·n·ln 2) at n = 80 and 320.
    assert within.difference.estimate == pytest.approx(-0.02, abs=0.002)
    assert averaged.difference.estimate == pytest.approx(within.difference.estimate / 2)
    assert (averaged.conditions, within.conditions) == (["easy", "hard"], ["hard"])
    waiting = summary_of(study, blocks[:-1][:50]).contrasts[0]
    assert waiting.unanswered == "No trial counts yet for “original” in “hard”."


def test_a_difference_between_bounds_from_guesses_stays_within_the_bit_depth():
    study = design(1, conditions=[{"deleted": 0.1}], trials_per_block=2)
    [contrast] = summary_of(study, [(0, [1, 1]), (1, [2, 9])]).contrasts
    assert contrast.difference.estimate + contrast.uncertainty.margin > 4
    assert contrast.difference.high == contrast.difference_unassisted.high == 4


@pytest.mark.parametrize("panel", [1, 2])
def test_one_bound_is_quoted_for_a_cell_a_condition_and_the_study(panel):
    """Every run stops within its block, so the model finishes a trial."""
    study = design(1, conditions=[{"deleted": 0.1, "panel": panel}], trials_per_block=30)
    counts = np.random.default_rng(0).geometric(0.5, (6, 20)).tolist()
    runs = {id: played_run(study, id, [id % 2], own) for id, own in enumerate(counts, 1)}
    trials = StudyTrials(study, runs)
    trials.play_predictors()
    summary, held = trials.summary_and_sums("person", study)
    [contrast], (whole, *versions) = summary.contrasts, summary.groups
    assert (
        [contrast.a, contrast.b]
        == [g.leading for g in versions]
        == [c.leading for c in summary.cells]
    )
    assert summary.headline == whole
    assert whole.leading.estimate == pytest.approx(summary.conditions[0].leading.mean)
    assert whole.leading.estimate != pytest.approx(summary.conditions[0].upper.mean)
    assert (contrast.trials, contrast.machine_finished_trials) == (126, 6)
    assert contrast.speaks_for == "people in general, on these pictures only"
    for id, again in sums.unpacked(sums.packed(held)).items():
        assert again.added
        np.testing.assert_equal(asdict(again), asdict(held[id]))


def test_a_study_stops_on_its_contrasts_margin_and_not_on_its_cells_or_its_sign():
    study = design(6, conditions=[{"deleted": 0.1}], trials_per_block=30)
    rng = np.random.default_rng(0)

    def summary(people, cells=12):
        blocks = [(n % cells, rng.geometric(0.6, 30).tolist()) for n in range(people)]
        return summary_of(study, blocks)

    enough = summary(16)
    difference = enough.contrasts[0].difference
    assert difference.low < 0 < difference.high
    assert may_stop(study, enough, difference.margin * 1.01)
    assert not may_stop(study, enough, difference.margin * 0.99)
    assert not may_stop(study, summary(7), 2)
    assert not may_stop(study, summary(16, cells=4), 2)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    for seed in range(6):
        (folder / f"{seed}.png").write_bytes(photograph(seed, 64))
    pictures = [pg.prepare(path, size=64) for path in sorted(folder.iterdir())]
    return World(pictures, np.random.default_rng(0))


@pytest.mark.parametrize("condition", [{}, {"game": "betting"}, {"panel": 4}], ids=str)
def test_intervals_are_as_wide_as_the_errors_of_simulated_studies(world, condition):
    """A rough check; benchmarks/contrasts.py measures the coverage."""
    runs = [[2 * scene + (scene + person) % 2 for scene in range(6)] for person in range(16)]
    results = [Study(world, 6, 6, 15, **condition).play(runs) for _ in range(20)]
    a, b = world.bounds("game" in condition)
    errors = np.array([each.difference.estimate - (b - a) for each in results])
    margins = np.array([each.difference.margin for each in results])
    assert np.mean(abs(errors) <= margins) >= 0.8
    assert np.median(margins) < 4 * errors.std()


def test_studies_of_the_size_that_their_first_people_suggest_get_about_the_wanted_margin(world):
    runs = [[2 * ((8 * n + k) % 24) + (n // 3 + k) % 2 for k in range(8)] for n in range(600)]
    wanted, margins = plan_routes.Wanted(margin=0.08), []
    for study in (Study(world, 24, 8, 15) for _ in range(7)):
        basis = plan_routes.basis(study.loaded, cells=[], runs=[])
        plan = plan_routes.plan(study.loaded, wanted, basis, [study.play(runs[:12])])
        assert set(plan.contrast.sources.values()) == {"measured"}
        margins.append(study.play(runs[12 : max(plan.places, 13)]).difference.margin)
    assert np.median(margins) == pytest.approx(0.08, rel=0.25)
