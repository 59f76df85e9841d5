import numpy as np
import pytest

from benchmarks.populations import Population, impressions, shading
from benchmarks.tighter import accuracy, followed_plan
from pixelguess.science.bounds.jackknife import Sampling
from pixelguess.science.bounds.precision import Variance, groups_needed, is_precise
from pixelguess.science.bounds.shannon import Interval
from tests.support.scenes import demo_levels


@pytest.fixture
def crowd():
    rng, levels = np.random.default_rng(0), demo_levels()
    return Population(levels, impressions(levels, shading, rng), rng)


def test_the_parts_of_the_variance_are_recovered():
    rng = np.random.default_rng(0)
    values = rng.normal(0, 0.3, (4000, 1)) + rng.normal(0, 1, (4000, 20))
    sampling = Sampling(np.repeat(np.arange(4000), 20))
    found = Variance.of(sampling.mean(values.ravel()), sampling)
    assert (found.per_pixel, found.between_groups) == pytest.approx((1, 0.09), rel=0.08)


def test_the_number_of_groups_is_the_textbook_sample_size():
    """Student's t at 98 degrees of freedom is 1.9845, and 1.9845 / √99 is just under 0.2."""
    assert groups_needed(0.2, pixels_each=10**6, per_pixel=0, between=1) == 99
    assert groups_needed(2, pixels_each=100, per_pixel=1, between=0) == 5


@pytest.mark.parametrize(
    ("low", "pixels", "groups", "stops"),
    [(0.95, 200, 8, True), (0.85, 200, 8, False), (0.95, 199, 8, False), (0.95, 900, 7, False)],
)
def test_stopping_needs_both_ends_and_enough_data(low, pixels, groups, stops):
    assert is_precise(Interval(1, low, 1.01), Variance(pixels, groups, 1, 0), 0.1) == stops


@pytest.mark.parametrize(("margin", "pilot", "leeway"), [(0.06, 0, 0.25), (0.03, 30, 0.1)])
def test_following_a_plan_gives_about_the_wanted_margin(crowd, margin, pilot, leeway):
    reached = [followed_plan(crowd, margin, pilot) for _ in range(30)]
    assert np.median(reached) == pytest.approx(1, abs=leeway)


def test_stopping_at_a_margin_keeps_the_coverage(crowd):
    truth = crowd.upper()
    found = accuracy([(crowd.until_precise(0.11, 1).upper_assisted, truth) for _ in range(300)])
    assert found.coverage >= 0.92
    assert abs(found.bias) < 0.01
