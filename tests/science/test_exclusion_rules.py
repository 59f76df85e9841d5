import hashlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from scipy import stats

from benchmarks.simulations import Player, crowd, take_part
from pixelguess.games import Board
from pixelguess.science.players import cheating
from pixelguess.science.players.attention import (
    catch_target,
    catch_tile,
    fails_catch_trials,
    looks_scripted,
)
from pixelguess.science.players.cheating import THRESHOLD, insight_allowed, surprises_seen
from pixelguess.science.players.echoes import surprises_echoed
from pixelguess.science.predictors.scoring import play
from pixelguess.science.stimuli.fractal import fractal
from pixelguess.science.stimuli.masks import Mask, Viewing
from tests.support.scenes import demo_levels


def rough(bits=4):
    """Two fractals about as hard as photographs."""
    return [fractal(bits=bits, dimension=2.8, seed=seed).levels for seed in (0, 1)]


def excluded(player, pictures, runs=10, bits=4, **viewing):
    rng = np.random.default_rng(0)
    return sum(
        take_part(player, pictures, rng, Viewing(**viewing), bits).excluded for _ in range(runs)
    )


def evidence(levels, bits, guess_number, trials=1000):
    mask = Mask(b"seed", len(levels), bits, Viewing(trials / levels.size), trials)
    costs, truth = play(levels, mask, ["learned"])["learned"].costs, levels.ravel()[mask.targets]
    insight = max(Board.insight, insight_allowed(surprises_echoed(levels, bits)))
    return cheating.evidence(guess_number(truth), costs, insight, trials)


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
    assert evidence(levels, bits, np.ones_like) > THRESHOLD
    assert (
        evidence(levels, bits, lambda truth: rng.integers(2**bits, size=truth.size) + 1)
        < THRESHOLD / 2
    )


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


def mirrored():
    left = demo_levels()[:, :64]
    return np.hstack([left, left[:, ::-1]])


def turned():
    top = demo_levels("grass")[:64]
    return np.vstack([top, top[::-1, ::-1]])


def negative():
    left = demo_levels("grass")[:, :64]
    return np.hstack([left, 15 - left])


@pytest.mark.parametrize("picture", [lettering, weave, mirrored, turned, negative])
def test_perfect_play_is_no_evidence_where_a_person_can_be_perfect(picture):
    assert evidence(picture(), 4, np.ones_like, trials=200) < THRESHOLD / 2


def test_always_starting_from_black_is_no_evidence_where_the_hard_pixels_are_black():
    specks = np.where(np.random.default_rng(0).random((128, 128)) < 0.04, 0, 15).astype(np.uint8)
    assert evidence(specks, 4, lambda truth: truth + 1) < THRESHOLD / 2


@pytest.mark.parametrize("name", ["astronaut", "city", "grass", "portrait"])
def test_little_of_a_photograph_can_be_copied_from_elsewhere_in_it(name):
    assert surprises_echoed(demo_levels(name), 4) < 0.33


def test_the_evidence_has_its_known_value():
    """Two hits on pixels that the model gave a quarter, with no insight, in a run of ten."""
    ratio = sum(
        0.9 * weight * (0.7 * factor**2 + 0.03 * factor)
        for weight, factor in [(0.3, 0.5 + 0.5 * 4), (0.7, 0.01 + 0.99 * 4)]
    )
    assert cheating.evidence([1, 1], [2, 2], 0, 10) == pytest.approx(np.log(ratio))
    assert cheating.evidence([], [], 0, 10) == 0


@pytest.mark.parametrize("sharpness", [0.05, 0.3, 3])
def test_under_one_in_a_hundred_who_know_just_what_the_model_does_are_ever_excluded(sharpness):
    rng, caught = np.random.default_rng(0), 0
    for _ in range(400):
        p = np.sort(rng.dirichlet([sharpness] * 16, 200))[:, ::-1]
        rank = (rng.random((200, 1)) > p.cumsum(axis=1)[:, :-1]).sum(axis=1)
        caught += cheating.evidence(rank + 1, -np.log2(p[range(200), rank]), 0, 200) > THRESHOLD
    assert caught <= 4


def test_honest_play_before_or_after_does_not_hide_a_spell_of_copying():
    levels, rng = demo_levels(), np.random.default_rng(0)
    honest = rng.choice([1, 2, 3], 100, p=[0.5, 0.3, 0.2])
    for numbers in ([*honest, *[1] * 50], [*[1] * 50, *honest]):
        assert evidence(levels, 4, lambda _, numbers=numbers: numbers, trials=150) > THRESHOLD


def test_always_being_right_the_second_time_is_cheating_too():
    assert evidence(demo_levels(), 4, lambda truth: np.full_like(truth, 2), trials=50) > THRESHOLD


def test_flawless_play_on_a_middling_photograph_is_caught_within_twenty_trials():
    rng, picture = np.random.default_rng(0), demo_levels("city")
    runs = [take_part(Player(0.5, 1), [picture], rng, Viewing(), trials=20) for _ in range(40)]
    assert sum(run.cheating for run in runs) >= 38


@pytest.mark.parametrize(
    ("hits", "seen"),
    [
        ([3] * 5, 0),
        ([3] * 6, 0.75),
        ([1] * 2 + [3] * 4, 0.25),
        ([1, 2, 2, 2, 3, 3], 0.5),
        ([4] * 9, 0),
    ],
)
def test_a_crowd_speaks_for_a_player_only_if_six_are_there_and_most_agree(hits, seen):
    numbers = [1 if trial < own else 2 for own in hits for trial in range(4)]
    who = np.repeat(range(len(hits)), 4)
    assert surprises_seen(who, numbers, [3] * len(numbers)) == seen
    assert surprises_seen(who, numbers, [1] * len(numbers)) == 0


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
