import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage, stats

from pixelguess.science.spatial.mutual import mutual_information
from pixelguess.science.spatial.registration import best_shift, registration_curves
from pixelguess.science.stimuli.fractal import fractal

SCENE = fractal(128, 8, seed=1).levels


@settings(max_examples=20)
@given(st.integers(-3, 3), st.integers(-3, 3), st.sampled_from([2, 4, 6]))
def test_the_search_finds_a_shift_whatever_the_levels_are_called(down, right, bits):
    a = SCENE[:, :100] >> (8 - bits)
    b = np.random.default_rng(0).permutation(2**bits)[np.roll(a, (down, right), (0, 1))]
    found = best_shift(a, b, 3)
    assert (found.down, found.right) == (down, right)
    assert found.information[1][5] == pytest.approx(
        mutual_information(a[3:-3, 3:-3], b[1:-5, 5:-1])
    )


def test_of_equal_shifts_the_shortest_wins():
    for picture in (np.zeros((32, 32), int), np.tile([0, 1], (32, 16))):
        found = best_shift(picture, picture)
        assert (found.down, found.right) == (0, 0)


def test_ismi_has_the_sharpest_peak_and_a_trough_beside_it():
    curves = registration_curves(SCENE >> 3, SCENE >> 3)
    ismi = dict(zip(curves.shifts, curves.ismi.values, strict=True))
    assert ismi[0] == max(ismi.values())
    assert max(ismi[-1], ismi[1]) < 0
    assert curves.ismi.robustness == pytest.approx(ismi[0] / abs(ismi[2.5]))
    assert curves.ismi.robustness > 5 * curves.mutual_information.robustness
    assert curves.mutual_information.robustness > curves.correlation.robustness > 1


@pytest.mark.parametrize("axis", [0, 1])
def test_curves_interpolate_as_scipy_does(axis):
    a = 10 * (SCENE[:40, :30] >> 4)  # Tenths of a pixel then give whole levels.
    curves = registration_curves(a, a, axis)
    for place in (0, 37, 100):
        moved = ndimage.shift(a, -curves.shifts[place] * np.eye(2)[axis], order=1)
        expected = stats.pearsonr(a[6:-6, 6:-6], moved[6:-6, 6:-6], axis=None).statistic
        assert curves.correlation.values[place] == pytest.approx(expected)


def test_what_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="quarter of the shorter side"):
        best_shift(SCENE, SCENE, 33)
    with pytest.raises(ValueError, match="14 pixels a side"):
        registration_curves(SCENE[:13], SCENE[:13])
    with pytest.raises(ValueError, match="axis"):
        registration_curves(SCENE, SCENE, 2)
