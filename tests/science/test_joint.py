"""The code that uses a model's probabilities and a person's answers together."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from pixelguess.science.bounds import joint
from pixelguess.science.bounds.joint import NOT_TRIED, Bets, Code, Guesses
from pixelguess.science.entropy import entropy
from pixelguess.science.predictors.models import normalised

NO_SHIFT = [0.0] * 6


def guessed(probabilities, order, truth, patience=None):
    """Each trial's `order` is tried up to its truth, or for `patience` guesses."""
    order, truth = np.array(order, np.int16), np.asarray(truth)
    order[np.arange(order.shape[1]) > (order == truth[:, None]).argmax(axis=1)[:, None]] = NOT_TRIED
    order[:, order.shape[1] if patience is None else patience :] = NOT_TRIED
    return Guesses(np.asarray(probabilities), order, truth, np.arange(len(truth)))


def together(costs):
    return costs.alone - costs.saved


def world(trials, seed=0, levels=8):
    """True probabilities, and truths drawn from them."""
    rng = np.random.default_rng(seed)
    logs = -abs(np.arange(levels) - rng.uniform(0, levels - 1, (trials, 1))) * 1.5
    return rng, softmax(logs, axis=1), (logs + rng.gumbel(size=logs.shape)).argmax(axis=1)


@pytest.mark.parametrize(("a_1", "expected"), [(0, [1, 2]), (1, [1.515582, 1.072887])])
def test_costs_worked_by_hand(a_1, expected):
    trials = guessed([[0.5, 0.25, 0.125, 0.125]] * 2, [[1, 0, 2, 3]] * 2, [0, 1])
    costs = Code(1, NO_SHIFT, [a_1, 0, 0, 0, 0, 0]).costs(trials)
    assert together(costs) == pytest.approx(expected, abs=1e-6)


def test_a_bet_worked_by_hand():
    """(1/2, 1/4, 1/4) times (1, 6, 1) is (2, 6, 1) / 9. With no bet, the model pays."""
    stakes = np.array([[1, 6, 1], [0, 0, 0]])
    trials = Bets(np.array([[0.5, 0.25, 0.25]] * 2), stakes, np.array([1, 1]), np.arange(2))
    assert together(Code(1, NO_SHIFT, [0, 1]).costs(trials)) == pytest.approx(np.log2([9 / 6, 4]))


def test_without_the_odds_of_the_model_it_is_the_histogram_code():
    shares, hazards = np.array([0.5, 0.3, 0.15, 0.05]), np.array([0.5, 0.6, 0.75])
    code = Code(1, NO_SHIFT, [*np.log(hazards / (1 - hazards)), 0, -1, -1])
    trials = guessed([[0.1, 0.2, 0.3, 0.4]] * 4, [[0, 1, 2, 3]] * 4, range(4))
    assert shares @ together(code.costs(trials)) == pytest.approx(entropy(shares))


@pytest.mark.parametrize("seed", range(30))
def test_the_probabilities_of_all_truths_sum_to_one(seed):
    """For any model (zeros too), answer, code, and point at which the person gives up."""
    rng = np.random.default_rng(seed)
    levels = 2 ** rng.integers(1, 7)
    model = rng.random(levels) ** 8 * (rng.random(levels) < 0.7) + (np.arange(levels) == 0)

    def each(row):
        return np.tile(row, (levels, 1))

    truths, patience = np.arange(levels), rng.choice([0, 1, 3, levels])
    guesses = guessed(each(model), each(rng.permutation(levels)), truths, patience)
    bets = Bets(each(model), each(rng.integers(1, 4000, levels)), truths, truths)
    for trials, shifts in ((guesses, 6), (bets, 2)):
        code = Code(rng.uniform(0, 3), [*rng.normal(size=6)], [*rng.normal(size=shifts)])
        costs = code.costs(trials)
        for bits in (costs.tempered, costs.alone, together(costs)):
            assert (2**-bits).sum() == pytest.approx(1, abs=1e-7)


def test_white_noise_costs_four_bits_whatever_the_model_and_the_person_believe():
    rng, probabilities, _ = world(3000, levels=16)
    trials = guessed(probabilities, np.argsort(-probabilities), rng.integers(16, size=3000))
    assert together(joint.costs(joint.fit(trials), trials)).mean() == pytest.approx(4, abs=0.015)


def test_the_power_undoes_overconfidence():
    _, probabilities, truth = world(4000, levels=4)
    codes = joint.fit(guessed(probabilities**2, np.argsort(-probabilities), truth))
    assert [code.power for code in codes] == pytest.approx([0.5] * joint.FOLDS, abs=0.03)


def test_the_power_also_gives_back_the_levels_that_overconfidence_had_all_but_ruled_out():
    _, probabilities, _ = world(50)
    assert joint.tempered(probabilities**2.5, 0.4) == pytest.approx(probabilities)


def test_repeating_a_badly_shaped_model_adds_nothing():
    """No power cures this model, so its own order of guesses must take that gain first."""
    _, probabilities, truth = world(3000)
    best = (probabilities == probabilities.max(axis=1, keepdims=True)) + probabilities / 1000 + 0.01
    trials = guessed(best, np.argsort(-best), truth)
    costs = joint.costs(joint.fit(trials), trials)
    assert (costs.tempered - costs.alone).mean() > 0.1
    assert abs(costs.saved.mean()) < 0.005


@pytest.mark.parametrize("sharpness", [8, 30])
def test_repeating_a_model_that_is_too_sure_for_32_bits_adds_nothing(sharpness):
    rng = np.random.default_rng(0)
    centres = rng.uniform(0, 31, (1500, 1))
    distances = abs(np.arange(32) - centres)
    truth = (rng.gumbel(size=distances.shape) - distances / 4).argmax(axis=1)
    given = normalised(2.0 ** (-sharpness * distances), str).astype(float)
    trials = guessed(given, np.argsort(distances), truth)
    assert abs(joint.costs(joint.fit(trials), trials).saved.mean()) < 0.02


def test_a_bettor_who_knows_the_true_probabilities_adds_what_a_blind_model_lacks():
    _, probabilities, truth = world(4000)
    stakes = 1 + (probabilities * 30_000).astype(np.int16)
    trials = Bets(np.ones_like(probabilities), stakes, truth, np.arange(len(truth)))
    ideal = -np.log2(probabilities[np.arange(len(truth)), truth]).mean()
    assert together(joint.costs(joint.fit(trials), trials)).mean() == pytest.approx(ideal, abs=0.01)


def test_no_truth_is_coded_by_a_fit_to_its_own_pixel():
    rng, probabilities, truth = world(200)
    order, pixel = np.argsort(rng.random(probabilities.shape)), np.arange(200) % 20
    other = np.where(pixel == 7, 7 - truth, truth)
    trials = [replace(guessed(probabilities, order, t), pixel=pixel) for t in (truth, other)]
    before, after = map(joint.fit, trials)
    same = [a == b for a, b in zip(before, after, strict=True)]
    assert same == [fold == trials[0].folds[7] for fold in range(joint.FOLDS)]


def test_one_trial_is_coded_by_the_model_as_it_is():
    trials = guessed([[0.5, 0.25, 0.125, 0.125]], [[1, 0, 2, 3]], [0])
    assert np.ravel(joint.costs(joint.fit(trials), trials)) == pytest.approx([1, 1, 0])
