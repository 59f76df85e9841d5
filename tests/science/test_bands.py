import numpy as np
import pytest
from scipy.fft import dctn

from pixelguess.science.stimuli.bands import PATTERNS, Band, without_band
from pixelguess.science.stimuli.fractal import fractal

GREYS = fractal().greys


@pytest.mark.parametrize("band", ["0,1", "3,0", "5,7"])
def test_dct_bins_follow_scipys_coefficients_and_are_equally_likely(band):
    u, v = map(int, band.split(","))
    blocks = GREYS.reshape(16, 8, 16, 8).astype(float)
    ranks = dctn(blocks, axes=(1, 3))[:, u, :, v].argsort(axis=None).argsort().reshape(16, 16)
    levels = Band.of(GREYS, PATTERNS["dct"][band], 4).levels
    assert np.bincount(levels.ravel()).tolist() == [16] * 16
    # The cosines are rounded to 12 bits, which can swap two coefficients at a bin's edge.
    assert (levels != ranks // 16).sum() <= 2


def test_the_finest_horizontal_haar_band_is_left_minus_right():
    pairs = GREYS.astype(int).reshape(64, 2, 64, 2).sum(axis=1)
    difference = pairs[..., 0] - pairs[..., 1]
    levels = Band.of(GREYS, PATTERNS["haar"]["h1"], 1).levels
    assert difference[levels == 0].max() < difference[levels == 1].min()


@pytest.mark.parametrize(("basis", "name"), [("haar", "v2"), ("dct", "1,1")])
def test_all_the_bands_together_give_the_picture_back(basis, name):
    band = Band.of(GREYS, PATTERNS[basis][name], 8)
    drawn = without_band(GREYS, basis, name, 8) + band.drawn(band.levels)
    # What 256 bins lose is less than a screen's rounding to whole greys.
    assert np.sqrt(np.mean((drawn - GREYS / 257) ** 2)) < 0.5
