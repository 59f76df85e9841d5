import hashlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from scipy import stats

from benchmarks.simulations import Player, crowd, take_part
from pixelguess.science.players.quality import (
    CHEATING_THRESHOLD,
    catch_target,
    catch_tile,
    cheating_evidence,
    fails_catch_trials,
    looks_scripted,
)
from pixelguess.science.stimuli.fractal import fractal
from pixelguess.science.stimuli.masks import Mask, Viewing


def rough(bits=4):
    """Two fractals about as hard as photographs."""
    return [fractal(bits=bits, dimension=2.8, seed=seed).levels for seed in (0, 1)]


def excluded(player, pictures, runs=10, bits=4, **viewing):
    rng = np.random.default_rng(0)
    return sum(
        take_part(player, pictures, rng, Viewing(**viewing), bits).excluded for _ in range(runs)
    )


def evidence(levels, bits, guess_number, trials=1000):
    targets = Mask(b"seed", len(levels), bits, Viewing(1), trials).targets
    return cheating_evidence(levels, bits, targets, guess_number(levels.ravel()[targets]))


@settings(derandomize=True, deadline=None)
@given(st.binary(max_size=16), st.integers(32, 200))
def test_a_catch_tile_is_smooth_but_for_one_obvious_pixel(seed, size):
    tile = catch_tile(seed, size)
    levels, x, y = tile.levels.astype(int), tile.x, tile.y
    assert (x, y, tile.truth) == catch_target(seed, size)
    assert abs(levels[y, x] - tile.truth) >= 5
    assert levels.shape == (size, size)
    assert 0 <= levels.min() <= levels.max() <= 15
    levels[y, x] = tile.truth
    assert levels[y - 2 : y + 3, x - 2 : x + 3].tolist() == [[tile.truth] * 5] * 5
    assert max(abs(np.diff(levels, axis=axis)).max() for axis in (0, 1)) == 1


def test_catch_truths_are_uniform():
    truths = [catch_target(str(seed).encode(), 128)[2] for seed in range(3200)]
    assert stats.chisquare(np.bincount(truths, minlength=16)).pvalue > 0.01


def test_a_stored_seed_keeps_its_catch_tile():
    assert hashlib.sha256(catch_tile(b"seed", 128).levels).hexdigest()[:16] == "59ce3f3a34b38a64"


@pytest.mark.parametrize(
    ("numbers", "fails"),
    [
        ([3] * 6, False),
        ([4, 4, 1, 1, 1, 1], False),
        ([4, 4, 4, 1, 1, 1], True),
        ([16] * 3 + [1] * 7, False),
        ([4] * 4 + [1] * 6, True),
        ([4], True),
        ([4, 1, 1], False),
        ([], False),
    ],
)
def test_two_fifths_of_the_catch_trials_met_must_fail(numbers, fails):
    assert fails_catch_trials(numbers) is fails


def test_the_rules_leave_the_honest_players_result():
    with_rules, without, wronged = crowd(rough(), 60, np.random.default_rng(0))
    assert with_rules < 0.03
    assert without > 0.3
    assert wronged < 0.02


@pytest.mark.parametrize(
    ("bits", "lookups"), [(2, 1), (3, 1), (4, 1), (5, 1), (6, 1), (4, 0.8), (6, 0.6)]
)
def test_cheats_are_caught_even_if_they_sometimes_miss(bits, lookups):
    assert excluded(Player(0.5, lookups), rough(bits), bits=bits) >= 9


@pytest.mark.parametrize("bits", range(1, 7))
def test_on_white_noise_only_a_cheat_has_evidence_against_them(bits):
    rng = np.random.default_rng(bits)
    levels = rng.integers(2**bits, size=(64, 64), dtype=np.uint8)
    assert evidence(levels, bits, np.ones_like) > CHEATING_THRESHOLD
    assert evidence(levels, bits, lambda truth: rng.integers(2**bits, size=truth.size) + 1) < 0


@pytest.mark.parametrize("bits", [1, 2, 4, 6])
@pytest.mark.parametrize("viewing", [{}, {"deleted": 1}, {"annulus": True}, {"window": 1}])
def test_no_condition_makes_honest_players_look_like_cheats(bits, viewing):
    assert excluded(Player(1), rough(bits), runs=3, bits=bits, **viewing) == 0


def test_a_gifted_player_is_not_excluded():
    """Seeing the truth one time in seven is worth more than the best people and models manage."""
    assert excluded(Player(1, lookups=0.15), rough(), runs=30) == 0


def lettering():
    draw = ImageDraw.Draw(page := Image.new("1", (128, 128)))
    for line in range(12):
        draw.text((0, 11 * line), "the quick brown fox jumps over the lazy dog "[line:], fill=1)
    return 15 * np.asarray(page, np.uint8)


def weave():
    return np.tile(np.random.default_rng(0).integers(16, size=(8, 8), dtype=np.uint8), (16, 16))


@pytest.mark.parametrize("picture", [lettering, weave])
def test_perfect_play_is_no_evidence_where_a_person_can_be_perfect(picture):
    assert evidence(picture(), 4, np.ones_like, trials=200) < CHEATING_THRESHOLD / 2


def test_always_starting_from_black_is_no_evidence_where_the_hard_pixels_are_black():
    specks = np.where(np.random.default_rng(0).random((128, 128)) < 0.04, 0, 15).astype(np.uint8)
    assert evidence(specks, 4, lambda truth: truth + 1) == pytest.approx(0, abs=0.01)


def test_an_honest_block_cannot_cancel_a_dishonest_one():
    assert evidence(rough()[0], 4, lambda truth: np.full_like(truth, 16)) > -2


def test_no_trials_are_no_evidence():
    assert cheating_evidence(rough()[0], 4, [], []) == pytest.approx(0)


@pytest.mark.parametrize(
    ("targets", "numbers", "cause"),
    [([0], [1], "neighbours"), ([200], [17], "between 1 and 16"), ([200, 201], [1], "match")],
)
def test_evidence_refuses_impossible_trials(targets, numbers, cause):
    with pytest.raises(ValueError, match=cause):
        cheating_evidence(rough()[0], 4, targets, numbers)


def test_sweeping_looks_scripted_and_playing_does_not():
    rng = np.random.default_rng(0)
    up = [list(range(truth + 1)) for truth in rng.integers(16, size=40)]
    down = [[15 - level for level in guesses] for guesses in up]
    assert looks_scripted(up)
    assert looks_scripted(up + down)
    assert not looks_scripted(up[:5])
    assert not looks_scripted([[7]] * 200)
    for skill in (0, None):
        assert not take_part(Player(skill), rough(), rng, Viewing()).scripted
