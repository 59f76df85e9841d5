import itertools
import lzma
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelguess.science.predictors import retina
from pixelguess.science.predictors.network import probabilities
from pixelguess.science.predictors.rate import (
    entropy_rate_bound,
    meaningful_pictures_log10,
    rate_from_sweep,
)
from pixelguess.science.predictors.view import View
from pixelguess.science.stimuli.fractal import fractal


def test_the_code_lengths_of_all_tiny_pictures_meet_krafts_sum():
    pictures = np.reshape(list(itertools.product((0, 1), repeat=9)), (-1, 3, 3))
    kraft = sum(2 ** (-9 * entropy_rate_bound(picture, bits=1)) for picture in pictures)
    assert kraft == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(("shape", "bits"), [((5, 17), 4), ((17, 3), 8)])
def test_a_decoder_that_has_only_the_earlier_pixels_pays_the_same(shape, bits):
    picture = np.random.default_rng(0).binomial(2**bits - 1, 0.5, shape)
    down, right = retina.points(17, 0)[..., None] + 17
    decoded, length = np.full(np.add(shape, 34), -1), 0
    for (y, x), level in np.ndenumerate(picture):
        seen = decoded[y + down, x + right]
        view = View(seen.astype(np.uint8), seen >= 0, bits, b"")
        length -= math.log2(probabilities(view)[0, level])
        decoded[y + 17, x + 17] = level
    assert entropy_rate_bound(picture, bits) == pytest.approx(length / picture.size, rel=1e-5)


@pytest.mark.parametrize("bits", [1, 4, 8])
def test_uniform_noise_is_not_compressed(bits):
    noise = np.random.default_rng(0).integers(2**bits, size=(48, 48))
    assert bits <= entropy_rate_bound(noise, bits) < bits + 0.1


def test_a_fractal_costs_about_its_calculated_rate_and_less_than_lzma():
    control = fractal(seed=0)
    rate = entropy_rate_bound(control.levels)
    assert rate == pytest.approx(control.entropy_rate, abs=0.1)
    assert control.erasure_entropy < rate < 8 * len(lzma.compress(control.levels)) / 128**2


def test_a_flat_picture_costs_almost_nothing():
    assert 0 < entropy_rate_bound(np.full((48, 48), 9)) < 0.05


@pytest.mark.parametrize(
    ("levels", "cause"), [(np.full((4, 4), 16), "between 0 and 15"), (np.zeros(9), "2-D")]
)
def test_bad_levels_are_refused(levels, cause):
    with pytest.raises(ValueError, match=cause):
        entropy_rate_bound(levels)


@pytest.mark.parametrize(
    ("points", "rate"),
    [
        ([], 4),
        ([(1, 1)], 4),
        ([(0.99, 1.4)], 0.99 * 4 + 0.01 * 1.4),
        ([(0.5, 2), (0, 3.5), (0.9, 1)], 0.5 * 3.5 + 0.4 * 2 + 0.1 * 1),
        ([(0, 1), (0.5, 2)], 1.5),
        ([(0.5, 1), (0.5, 2)], 0.5 * 4 + 0.5 * 1.5),
    ],
)
def test_each_bound_of_a_sweep_holds_up_to_the_next(points, rate):
    assert rate_from_sweep(points, 4) == pytest.approx(rate)


def coin(p):
    return -p * np.log2(p) - (1 - p) * np.log2(1 - p)


def chain_entropy(known, flip=0.1):
    """Of one symbol of a binary chain, given the nearest known symbol on each side."""
    gaps = np.arange(1, 120)
    chance = known * (1 - known) ** (gaps - 1)
    chance[-1] += 1 - chance.sum()

    def across(gap):
        return coin((1 - (1 - 2 * flip) ** gap) / 2)

    return 2 * chance @ across(gaps) - chance @ across(gaps + gaps[:, None]) @ chance


@given(st.lists(st.floats(0, 1), max_size=12))
def test_no_sweep_of_a_binary_chain_reads_below_its_rate(fractions):
    points = [(known, min(chain_entropy(known), 1)) for known in fractions]
    assert rate_from_sweep(points, 1) >= coin(0.1)


def test_a_fine_sweep_reaches_the_rate_and_not_the_erasure_entropy():
    points = [(known, chain_entropy(known)) for known in np.linspace(0.002, 1, 500)]
    assert points[-1][1] == pytest.approx(0.2579, abs=1e-4)
    assert 0.4690 < rate_from_sweep(points, 1) < 0.4700


@pytest.mark.parametrize("point", [(-0.1, 1), (99, 1), (0.5, -1), (0.5, 4.1), (0.5, math.nan)])
def test_an_impossible_point_is_refused(point):
    with pytest.raises(ValueError, match="known fraction from 0 to 1 and a bound from 0 to 4"):
        rate_from_sweep([point], 4)


@pytest.mark.parametrize(("rate", "exponent"), [(4, 19728), (1.4, 6905), (0, 0)])
def test_pictures_are_counted_as_in_the_paper(rate, exponent):
    assert round(meaningful_pictures_log10(rate, 128**2)) == exponent


@pytest.mark.parametrize(("rate", "pixels"), [(-1, 9), (math.nan, 9), (math.inf, 9), (1, 0)])
def test_an_impossible_count_is_refused(rate, pixels):
    with pytest.raises(ValueError, match="rate must be finite"):
        meaningful_pictures_log10(rate, pixels)
