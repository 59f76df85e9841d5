import numpy as np
import pytest

from benchmarks.simulations import Player, take_part
from pixelguess.science.bounds.shannon import bounds
from pixelguess.science.players.observers import guess_order
from pixelguess.science.predictors.scoring import score
from pixelguess.science.stimuli.fractal import fractal
from pixelguess.science.stimuli.masks import Viewing


def upper(skill, levels, **viewing):
    rng = np.random.default_rng(0)
    return bounds(take_part(Player(skill), [levels] * 15, rng, Viewing(**viewing)).counts).upper


@pytest.mark.parametrize("bits", range(1, 7))
@pytest.mark.parametrize("skill", [None, 0, 1])
def test_an_order_has_every_level_once(bits, skill):
    tile = np.random.default_rng(bits).integers(2**bits, size=(3, 3), dtype=np.uint8)
    order = guess_order(tile, 1, 1, bits, np.random.default_rng(0), skill)
    assert sorted(order) == list(range(2**bits))
    assert {type(level) for level in order} == {int}


def test_skill_helps_and_the_best_beat_the_median_predictor():
    levels = fractal().levels
    assert upper(1, levels).high < score(levels, "median").upper.estimate < upper(0, levels).low


def test_observers_see_past_an_annulus():
    assert upper(1, fractal().levels, annulus=True).high < 2


@pytest.mark.parametrize("skill", [None, 1])
def test_white_noise_gives_four_bits_within_the_interval(skill):
    interval = upper(skill, np.random.default_rng(1).integers(16, size=(128, 128), dtype=np.uint8))
    assert interval.low > 3.95
    assert interval.high == 4


def test_skill_has_limits():
    with pytest.raises(ValueError, match="skill"):
        guess_order(np.zeros((3, 3), np.uint8), 1, 1, 4, np.random.default_rng(0), 2)
