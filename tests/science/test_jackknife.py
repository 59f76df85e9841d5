import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pixelguess.science.bounds.jackknife import Sampling
from pixelguess.science.bounds.shannon import Histograms, bounds, cross_entropy

GUESSES = st.lists(st.integers(1, 16), min_size=1, max_size=40).map(np.array)


def flat(result):
    return [*vars(result.upper).values(), *vars(result.lower).values()]


@given(GUESSES, st.integers(1, 8))
def test_trials_and_their_histograms_give_the_same_bounds(numbers, people):
    who = np.arange(len(numbers)) % people
    rows = [np.bincount(numbers[who == one] - 1, minlength=16) for one in range(people)]
    assert flat(Histograms.of(numbers, Sampling(who), 4).bounds()) == pytest.approx(
        flat(bounds(rows))
    )


@pytest.mark.parametrize("panels", [1, 6])
def test_five_people_who_play_alike_are_worth_one(panels):
    numbers = np.random.default_rng(0).geometric(0.6, 300).clip(1, 16)
    pixel = np.arange(300)
    alone = Histograms.of(numbers, Sampling(pixel % panels), 4).bounds()
    together = Sampling(np.tile(pixel % panels, 5), np.tile(pixel, 5))
    five = Histograms.of(np.tile(numbers, 5), together, 4).bounds()
    assert five.upper.estimate == pytest.approx(alone.upper.estimate)
    assert flat(five) == pytest.approx(flat(alone), abs=0.01)


def test_the_correction_for_bias_leaves_out_whole_pixels():
    rng = np.random.default_rng(1)
    pixel, numbers = rng.permutation(np.arange(70) % 30), rng.integers(1, 5, 70)
    whole, *parts = (stats.entropy(np.bincount(numbers[pixel != p]), base=2) for p in range(-1, 30))
    found = Histograms.of(numbers, Sampling(np.zeros(70), pixel), 4).upper.value
    assert found == pytest.approx(30 * whole - 29 * np.mean(parts))


def test_a_mean_has_the_textbook_standard_error():
    values = np.random.default_rng(2).normal(size=(6, 10))
    mean = Sampling(np.repeat(list("fedcba"), 10)).mean(values.ravel())
    assert mean.variance_over_pixels == pytest.approx(stats.sem(values, axis=None) ** 2)
    assert mean.variance_over_groups == pytest.approx(stats.sem(values.mean(axis=1)) ** 2)


@given(st.lists(st.floats(0, 20), min_size=1, max_size=20))
def test_a_cross_entropy_has_a_finite_interval_of_some_width(costs):
    found = cross_entropy(costs, Sampling([0] * len(costs)), 4)
    assert found.estimate == pytest.approx(np.mean(costs))
    assert 0 <= found.low <= found.estimate < found.high < 40
