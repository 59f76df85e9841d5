import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.populations import Population, blurry, edges, impressions, shading
from benchmarks.tighter import accuracy, experiments
from pixelguess.science.bounds.assisted import RIDGE, assisted, pixel_scores
from pixelguess.science.bounds.jackknife import Sampling
from pixelguess.science.bounds.shannon import Histograms
from tests.support.scenes import demo_levels


def measured(eye, people=1, runs=200, **viewing):
    rng, pictures = np.random.default_rng(0), map(demo_levels, ["astronaut", "city", "moose"])
    crowds = [Population(p, eye and impressions(p, eye, rng, **viewing), rng) for p in pictures]
    return map(accuracy, experiments(crowds, people, 100, runs))


@pytest.mark.parametrize("eye", [shading, edges, blurry])
def test_it_halves_the_squared_error_of_one_observer_without_bias(eye):
    plain, ours = measured(eye, runs=400)
    assert ours.squared_error < plain.squared_error / 2
    assert abs(ours.bias) < 0.02
    assert 0.92 <= ours.coverage <= 0.97


@pytest.mark.parametrize("people", [5, 30])
def test_it_covers_people_of_unequal_skill(people):
    plain, ours = measured(edges, people)
    assert ours.margin < plain.margin
    assert 0.92 <= ours.coverage <= 0.97


@pytest.mark.parametrize("eye", [None, edges])
def test_it_costs_little_when_the_machine_is_no_help(eye):
    # The ratio of squared errors is about 1.04. With 200 runs it is 0.05 off by chance alone.
    plain, ours = measured(eye, runs=600, deleted=1)
    assert ours.squared_error < 1.08 * plain.squared_error
    assert ours.margin < 1.03 * plain.margin


def test_each_pixel_is_corrected_by_a_fit_to_the_others():
    rng, sampling = np.random.default_rng(0), Sampling([0] * 30)
    upper = Histograms.of(rng.geometric(0.6, 30), sampling, 4).upper
    scores = rng.normal(size=(30, 2)).astype(np.float32)
    effect, corrections = -29 * upper.without_pixel, []
    for pixel, own in enumerate(scores):
        x, y = (a - a.mean(axis=0) for a in (np.delete(v, pixel, 0) for v in (scores, effect)))
        corrections.append(own @ np.linalg.solve(x.T @ x + RIDGE * np.eye(2), x.T @ y))
    found = assisted(upper, sampling, scores).value
    assert found == pytest.approx(upper.value - np.mean(corrections), abs=1e-6)


@given(st.integers(1, 40), st.integers(1, 6), st.integers(1, 3), st.booleans())
def test_it_is_an_interval_from_one_trial_on_any_picture(pixels, bits, members, flat):
    rng = np.random.default_rng(pixels)
    scores = pixel_scores(rng.integers(1 if flat else 2**bits, size=(9, 9)), bits)
    assert abs(scores.sum(axis=0)).max() < 1e-3
    pixel = np.tile(np.arange(pixels), members)
    sampling = Sampling(pixel % 6, pixel)
    played = Histograms.of(rng.integers(2**bits, size=len(pixel)) + 1, sampling, bits)
    found = played.upper_interval(assisted(played.upper, sampling, scores[10 + pixel]))
    assert 0 <= found.low <= found.estimate <= found.high <= bits
    assert found.low < found.high
