import numpy as np
import pytest

from pixelguess.science.predictors.scoring import score
from pixelguess.science.stimuli.fractal import fractal


def test_the_papers_fractal_has_the_expected_entropies():
    """Means over 100 fractals from a separate implementation; the tolerance is three errors."""
    samples = [fractal(seed=seed) for seed in range(40)]
    found = [
        (f.contrast, f.entropy_rate, f.erasure_entropy, score(f.levels, "median").upper_plugin)
        for f in samples
    ]
    assert np.mean(found, axis=0) == pytest.approx([0.36, 1.14, 0.89, 1.19], rel=0.05)


@pytest.mark.parametrize("dimension", [2.2, 2.5, 3])
def test_the_spectrum_falls_as_the_dimension_says(dimension):
    power = abs(np.fft.fft2(fractal(256, 8, dimension).levels))[1:40, 1:40] ** 2
    frequency = np.hypot(*np.mgrid[1:40, 1:40])
    slope = np.polyfit(np.log(frequency).ravel(), np.log(power).ravel(), 1)[0]
    assert slope == pytest.approx(2 * dimension - 8, abs=0.2)


def test_a_seed_gives_one_picture_over_the_full_range():
    levels = fractal(33, 3, seed=5).levels
    assert (levels.shape, levels.min(), levels.max()) == ((33, 33), 0, 7)
    assert np.array_equal(levels, fractal(33, 3, seed=5).levels)
    assert not np.array_equal(levels, fractal(33, 3, seed=6).levels)


@pytest.mark.parametrize("option", [{"size": 10**6}, {"bits": 0}, {"dimension": float("nan")}])
def test_bad_options_are_refused_by_name(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        fractal(**option)
