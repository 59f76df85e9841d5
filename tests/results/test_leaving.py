"""When someone stops must not matter to the bounds."""

import numpy as np
import pytest
from scipy import stats

from benchmarks import leaving
from benchmarks.populations import Population, edges, impressions
from pixelguess.science.predictors import MODEL
from pixelguess.science.predictors.view import view_of
from tests.support.scenes import demo_levels


def test_the_model_finishes_the_trial_on_screen_with_the_levels_that_are_left(lab):
    picture = lab.upload()
    slug, levels = lab.study(pictures=[picture]), lab.levels(picture)
    guest = lab.join(slug)
    assert lab.results(slug)["cells"][0]["trials"] == 0  # a run with no guess is left out
    x, y = guest.trial["x"], guest.trial["y"]
    truth, points = int(levels[y, x]), MODEL.looks(len(levels), 0)
    view = view_of(guest.tile, 4, points, ([y], [x]), guest.tile == levels)
    [order] = MODEL.play(view, np.array([truth])).order().tolist()
    # The three least probable levels come after the truth, so each miss adds one guess.
    for misses, level in enumerate([level for level in order if level != truth][-3:], 1):
        guest.guess(level)
        [cell] = lab.results(slug)["cells"]
        assert (cell["trials"], cell["machine_finished_trials"]) == (1, 1)
        assert cell["mean_guesses"] == misses + order.index(truth) + 1
    guest.guess(truth)
    [cell] = lab.results(slug)["cells"]
    assert (cell["trials"], cell["machine_finished_trials"], cell["histogram"][3]) == (2, 1, 1)
    assert "1 was finished in this way" in lab.get(f"/studies/{slug}/report")["methods"]
    guest.finish()
    [cell] = lab.results(slug)["cells"]
    assert (cell["trials"], cell["machine_finished_trials"], cell["unfinished_trials"]) == (5, 0, 0)
    assert "finished in this way" not in lab.get(f"/studies/{slug}/report")["methods"]


def test_the_model_bets_for_someone_who_leaves_a_bet(lab):
    slug = lab.study(conditions=[{"game": "betting"}])
    lab.join(slug).guess(0, stakes=[256] * 16)
    [cell] = lab.results(slug)["cells"]
    _, left = lab.table(slug, "trials")
    assert left["bet_cost"] == left["cost_learned"]
    assert cell["cross_entropy"]["estimate"] == pytest.approx((4 + float(left["bet_cost"])) / 2)


def test_400_players_who_leave_after_three_misses_give_their_true_bound():
    """That of the observers with the model taking over at the fourth guess, over every pixel.

    The estimate's standard error is about 0.03 bit.
    """
    rng, levels = np.random.default_rng(0), demo_levels("grass")[:64, :64]
    crowd = Population(levels, impressions(levels, edges, rng), rng)
    model = MODEL.play(view_of(levels, 4, MODEL.looks(64, 0)), crowd.truth).probabilities
    missed = np.abs(np.arange(16) - crowd.seen[..., None]).argsort().argsort() < 3
    ahead = (model > model[np.arange(len(model)), crowd.truth, None]) & ~missed
    numbers = np.where(crowd.numbers <= 3, crowd.numbers, 4 + ahead.sum(axis=-1))
    truth = stats.entropy(np.bincount(numbers.ravel()), base=2)

    study = crowd.study(trials_per_block=30, catch_trials=0)
    trials = leaving.experiment(crowd, study, 400, lambda _: (leaving.NEVER, 3))
    [cell] = trials.summary("simulated").cells
    assert cell.upper_assisted.estimate == pytest.approx(truth, abs=0.08)
    assert leaving.without_unfinished(trials).estimate < truth - 0.7


def test_nobody_who_presses_0_1_2_and_leaves_after_four_trials_counts(lab):
    slug = lab.study(trials_per_block=100, catch_trials=10)
    for _ in range(20):
        guest = lab.join(slug)
        for _ in range(4):
            guest.solve(range(16))
    results = lab.results(slug)
    assert (results["participants"], results["cells"][0]["trials"]) == (0, 0)
    assert {row["catch"] for row in lab.table(slug, "trials")} == {"TRUE"}
    assert lab.get(f"/studies/{slug}/progress")["excluded"] >= 18


def test_someone_who_leaves_at_a_break_adds_nothing_to_the_picture_behind_it(lab):
    slug = lab.study(pictures=[lab.upload(), lab.upload()], blocks_per_participant=2)
    guest = lab.join(slug)
    for more, expected in [(5, [0, 5]), (1, [2, 5])]:
        for _ in range(more):
            guest.solve()
        assert sorted(cell["trials"] for cell in lab.results(slug)["cells"]) == expected
