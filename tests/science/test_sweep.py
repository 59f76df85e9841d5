import pytest

from pixelguess.science.bounds.shannon import Interval
from pixelguess.science.bounds.sweep import known_fraction, rate_interval
from pixelguess.science.stimuli.masks import Mask, Viewing


@pytest.mark.parametrize(("independent", "margin"), [(True, 0.25), (False, 0.35)])
def test_the_rate_is_a_staircase_and_margins_add_as_the_people_overlap(independent, margin):
    uppers = [Interval(1, 0.2, 1.8), Interval(2, 1.7, 2.3)]
    rate = rate_interval([0.75, 0.25], uppers, 4, independent)
    assert vars(rate) == pytest.approx(
        {"estimate": 2.25, "low": 2.25 - margin, "high": 2.25 + margin}
    )


@pytest.mark.parametrize("deleted", [0.01, 0.5, 1])
def test_a_bound_is_placed_where_its_block_knows_most(deleted):
    known = Mask(b"", 32, 4, Viewing(deleted), 10).known()
    assert known_fraction(Viewing(deleted), 32, 10) == known.max() / 1023
