import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks.simulations import bounds_accuracy, difference_accuracy, population
from pixelguess.science.bounds.shannon import bounds, difference, mean_and_error

TYPICAL = [620, 220, 80, 35, 18, 10, 6, 4, 2, 2, 1, 1, 1, 0, 0, 0]


def plain_jackknife(numbers):
    """The definition, on SciPy's entropy."""
    n = len(numbers)
    left_out = [stats.entropy(np.bincount(np.delete(numbers, i)), base=2) for i in range(n)]
    return n * stats.entropy(np.bincount(numbers), base=2) - (n - 1) * np.mean(left_out)


def width(interval):
    return interval.high - interval.low


@pytest.mark.parametrize(
    ("counts", "plugin", "jackknife", "lower", "mean"),
    [
        ([78, 17, 5], 0.930277, 0.945393, 0.477744, 1.27),
        ([78, 15, 4, 2, 1], 1.055209, 1.093779, 0.511194, 1.33),
        ([10, 60, 30], 1.295462, 1.310240, 0.875489, 2.20),
        ([5] * 16, 4, 4, 4, 8.5),
    ],
)
def test_known_answers(counts, plugin, jackknife, lower, mean):
    result = bounds(counts)
    found = result.upper_plugin, result.upper.estimate, result.lower.estimate, result.mean_guesses
    assert found == pytest.approx((plugin, jackknife, lower, mean), abs=1e-6)
    assert result.redundancy_lower.estimate == pytest.approx(1 - jackknife / 4, abs=1e-6)
    assert result.redundancy_upper.estimate == pytest.approx(1 - lower / 4, abs=1e-6)


def test_known_answer_with_a_long_tail():
    result = bounds([24, 8, 2, 2, 1, 1, 1, 1])
    found = result.upper_plugin, result.lower.estimate, result.mean_guesses
    assert found == pytest.approx((1.870951, 1.1, 2), abs=1e-6)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.integers(0, 15), min_size=2, max_size=25))
def test_the_headline_is_the_leave_one_trial_out_jackknife(numbers):
    expected = min(plain_jackknife(numbers), 4)
    assert bounds(np.bincount(numbers)).upper.estimate == pytest.approx(expected, abs=1e-9)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 8), st.integers(1, 8), st.integers(1, 300), st.integers(0, 2**32))
def test_everything_is_in_order_and_plain(bits, participants, most, seed):
    rng = np.random.default_rng(seed)
    shares = rng.dirichlet(np.full(2**bits, rng.choice([0.01, 1, 100])))
    counts = rng.multinomial(rng.integers(1, most + 1, participants), shares)
    result = bounds(counts, bits)
    for interval in (result.upper, result.lower):
        assert 0 <= interval.low <= interval.estimate <= interval.high <= bits
        assert width(interval) > 0
    for interval in (result.redundancy_lower, result.redundancy_upper):
        assert 0 <= interval.low <= interval.estimate <= interval.high <= 1
    assert result.lower.estimate - 1e-9 <= result.upper_plugin <= result.upper.estimate + 1e-9
    assert result.histogram == counts.sum(axis=0).tolist()
    assert "np." not in repr(result)
    json.dumps(asdict(result), allow_nan=False)


def test_one_trial_says_nothing():
    upper = bounds([0, 1]).upper
    assert (upper.low, upper.high) == (0, 4)


def test_all_first_try_leaves_room_for_the_rule_of_three():
    upper = bounds([100]).upper
    assert upper.estimate == upper.low == 0
    assert upper.high == pytest.approx(stats.entropy([97, 3], base=2), abs=0.02)


def test_an_even_split_is_no_surer_than_the_binomial_interval():
    share = stats.binomtest(50, 100).proportion_ci(method="wilson").low
    expected = stats.entropy([share, 1 - share], base=2)
    assert bounds([50, 50], bits=1).upper.low == pytest.approx(expected, abs=0.002)


def test_five_participants_speak_for_a_population():
    rows = [[90, 10, 0], [70, 20, 10], [50, 30, 20], [80, 15, 5], [40, 35, 25]]
    assert bounds([*rows[:4], [0, 0, 0]]) == bounds(np.sum(rows[:4], axis=0))
    assert bounds(rows[:4]).interval_over == "trials"
    assert bounds(rows).interval_over == "participants"
    assert width(bounds(rows).upper) > 3 * width(bounds(np.sum(rows, axis=0)).upper)


def test_identical_participants_are_no_surer_than_their_trials():
    assert bounds([[78, 17, 5]] * 6).upper == bounds([468, 102, 30]).upper


def test_one_participant_with_nearly_all_the_trials_speaks_only_for_these_observers():
    assert bounds([[780, 170, 50]] + [[5, 3, 2]] * 5) == bounds([805, 185, 60])


@pytest.mark.parametrize(
    ("trials", "spread"), [([100], 0), ([100] * 5, 0.7), ([100] * 30, 0.7), ([100, 30] * 4, 0.7)]
)
def test_bias_and_coverage(trials, spread):
    rng, people = np.random.default_rng(1), population(TYPICAL, spread)
    upper, lower = bounds_accuracy(people, trials, 1500, rng)
    gap = difference_accuracy(people, population(TYPICAL, 0.3)[0], trials, 1000, rng)
    assert abs(upper.bias) < 0.025
    assert 0.92 <= upper.coverage <= 0.97
    assert 0.92 <= gap.coverage <= 0.97
    assert lower.coverage >= 0.92


@pytest.mark.parametrize("typical", [[1] * 16, [60, 40], [97, 2, 1, 0]])
def test_coverage_holds_near_both_ends_of_the_scale(typical):
    upper, lower = bounds_accuracy(population(typical, 0), [100], 1000, np.random.default_rng(2))
    assert min(upper.coverage, lower.coverage) >= 0.92


def test_pairing_cancels_what_two_guessers_share():
    rng = np.random.default_rng(3)
    a = rng.geometric(0.6, 400).clip(1, 16)
    b = np.where(rng.random(400) < 0.1, 1, a)
    one = np.zeros(400, int)
    paired, reverse = difference(a, b, one, 4), difference(b, a, one, 4)
    assert paired.estimate == pytest.approx(plain_jackknife(a) - plain_jackknife(b))
    assert (reverse.low, reverse.high) == pytest.approx((-paired.high, -paired.low))
    assert width(paired) < width(difference(a, rng.permutation(b), one, 4)) / 2


def test_a_difference_works_from_one_trial_and_on_bytes():
    single = difference(np.uint8([16]), np.uint8([1]), [10**12], 4)
    assert (single.low, single.estimate, single.high) == (-4, 0, 4)
    assert width(difference([1] * 50, [1] * 50, [7] * 50, 4)) > 0


def test_mean_and_error():
    assert mean_and_error([1, 2, 4]) == pytest.approx((7 / 3, stats.sem([1, 2, 4])))
    assert mean_and_error([2]) == (2, None)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: bounds([]), "at least one trial"),
        (lambda: bounds([[0, 0]]), "at least one trial"),
        (lambda: bounds([5, -1]), "between 0"),
        (lambda: bounds([5, np.inf]), "between 0"),
        (lambda: bounds([0.8, 0.2]), "whole numbers"),
        (lambda: bounds([1, np.nan]), "whole numbers"),
        (lambda: bounds(["7"]), "whole numbers"),
        (lambda: bounds(7), "a histogram"),
        (lambda: bounds([1, 1, 1], bits=1), "more than 2 guesses"),
        (lambda: bounds([1], bits=0), "bits"),
        (lambda: difference([0], [1], [1], 4), "between 1 and 16"),
        (lambda: difference([1, 2], [1], [1], 4), "same trials"),
        (lambda: difference([], [], [], 4), "at least one"),
        (lambda: mean_and_error([]), "at least one"),
        (lambda: mean_and_error([np.nan]), "finite"),
    ],
)
def test_bad_input_is_refused_by_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
