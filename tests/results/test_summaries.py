"""What is said of a cell or a condition must follow from its trials."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pixelguess as pg
from pixelguess.database.engine import transaction
from pixelguess.database.tables import Measurement
from pixelguess.exports.recompute import recompute
from pixelguess.science.bounds.pooling import weighted_mean
from pixelguess.studies.edition import assemble
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.study_pictures import StudyPicture
from tests.support.jobs import work
from tests.support.lab import png
from tests.support.results import summary_of
from tests.support.scenes import demo_levels

HARD = [1, 2, 3, 4, 5, 6] * 16
NOISE = np.random.default_rng(0).integers(16, size=(32, 32), dtype=np.uint8)


def summary(levels, blocks, trials, depths=None):
    depths = depths or [4] * (1 + max(cell for cell, _ in blocks))
    pictures = [StudyPicture(levels >> (4 - b), None, b, id, "p") for id, b in enumerate(depths, 1)]
    design = {"trials_per_block": trials, "catch_trials": 0, "conditions": [{"deleted": 0.1}]}
    protocol = Protocol(slug="s", title="t", pictures=[p.id for p in pictures], **design)
    return summary_of(assemble(0, protocol, pictures), blocks)


def test_a_trial_or_two_in_a_second_cell_hardly_moves_a_conditions_figures():
    [alone], [both] = (
        summary(NOISE, blocks, 96).conditions for blocks in ([(0, HARD)], [(0, HARD), (1, [1])])
    )
    assert (both.pictures, both.trials) == (2, 98)
    for figure in ("leading", "upper", "upper_assisted", "upper_plugin", "lower", "mean_guesses"):
        assert getattr(both, figure).mean == pytest.approx(getattr(alone, figure).mean, abs=0.15)
        assert getattr(both, figure).standard_error is None
    assert both.predictors["median"].mean == pytest.approx(alone.predictors["median"].mean, abs=0.1)


def test_many_cells_of_one_trial_give_the_bound_of_their_pooled_histogram():
    [condition] = summary(NOISE, [(cell, [cell % 4 + 1]) for cell in range(40)], 1).conditions
    pooled = pg.bounds([10] * 4)
    assert condition.upper.mean == pytest.approx(pooled.upper.estimate)
    assert condition.lower.mean == pytest.approx(pooled.lower.estimate) == 2


def test_bit_depths_are_never_mixed():
    found = summary(NOISE, [(0, HARD), (1, [1, 2] * 48)], 96, depths=[4, 2])
    [condition] = found.conditions
    assert (condition.bits, condition.upper, condition.redundancy_lower) == (None, None, None)
    assert (condition.trials, condition.predictors) == (192, {})
    expected = [(cell.bits, pytest.approx(cell.upper.estimate)) for cell in reversed(found.cells)]
    assert [(part.bits, part.upper.mean) for part in condition.by_depth] == expected


@settings(max_examples=30)
@given(st.lists(st.floats(0, 4), min_size=2, max_size=9), st.integers(1, 500))
def test_with_equal_trials_the_weighted_mean_has_the_usual_standard_error(values, trials):
    usual = np.mean(values), np.std(values, ddof=1) / len(values) ** 0.5
    assert weighted_mean(values, [trials] * len(values)) == pytest.approx(usual, abs=1e-9)


def test_a_lower_bound_above_a_machines_upper_bound_is_refuted_and_gives_no_redundancy():
    found = summary(demo_levels("blossom"), [(0, HARD)], 96)
    [cell], [condition] = found.cells, found.conditions
    assert cell.lower.estimate > 2.5 > cell.predictors["learned"].cross_entropy.estimate
    for each in (cell, condition):
        assert (each.lower_refuted, each.redundancy_upper) == (True, None)


def test_a_lower_bound_under_every_upper_bound_stands():
    found = summary(NOISE, [(0, HARD)], 96)
    [cell], [condition] = found.cells, found.conditions
    assert not cell.lower_refuted
    assert not condition.lower_refuted
    redundancy = pytest.approx(1 - np.log2(6) / 4)
    assert cell.redundancy_upper.estimate == redundancy
    assert condition.redundancy_upper.mean == redundancy


def test_the_models_bound_on_the_whole_picture_refutes_where_as_much_was_shown(lab, tmp_path):
    picture = lab.upload(png(17 * NOISE), size=32)
    conditions = [
        {"name": "next", "game": "uncovering"},
        {"name": "few"},
        {"name": "half", "deleted": 0.5},
    ]
    slug, levels = lab.study(pictures=[picture], conditions=conditions), lab.levels(picture)
    for _ in conditions:
        guest = lab.join(slug)
        for misses in range(5):
            truth = int(levels[guest.trial["y"], guest.trial["x"]])
            guest.solve([(truth + away) % 16 for away in range(misses % 2, -1, -1)])
    assert [cell["lower_refuted"] for cell in lab.results(slug)["cells"]] == [False] * 3
    work(lab.engine, Measurement, only=[picture])
    with transaction(lab.engine) as session:  # as for a picture that is far more predictable
        row = session.get_one(Measurement, picture)
        row.result = json.dumps(
            json.loads(row.result) | {"cross_entropy": 0.5, "entropy_rate_bound": 0.7}
        )
    results = lab.results(slug)
    for rows in (results["cells"], results["conditions"]):
        found = [(row["lower_refuted"], row["redundancy_upper"] is None) for row in rows]
        assert found == [(True, True), (True, True), (False, False)]
    (tmp_path / "a.zip").write_bytes(lab.request("GET", f"/studies/{slug}/archive.zip").content)
    assert (
        recompute(tmp_path / "a.zip").summaries["person"].model_dump()["cells"] == results["cells"]
    )


@pytest.mark.parametrize(
    ("game", "leads"), [("classic", "upper_assisted"), ("betting", "cross_entropy")]
)
def test_redundancy_follows_from_the_bound_that_leads(lab, game, leads):
    slug = lab.study(conditions=[{"game": game}], trials_per_block=30)
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 1})
    results = lab.results(slug, simulated=True)
    [cell], [condition] = results["cells"], results["conditions"]
    assert cell["leading"] == cell[leads] != cell["upper"]
    ends = {"estimate": "estimate", "low": "high", "high": "low"}
    assert cell["redundancy_lower"] == pytest.approx(
        {a: 1 - cell[leads][b] / 4 for a, b in ends.items()}
    )
    assert condition["redundancy_lower"]["mean"] == pytest.approx(1 - cell[leads]["estimate"] / 4)
