"""Masks with holes and regions, and the machines that play on them."""

import hashlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks import holes
from pixelguess.science.bounds.assisted import pixel_scores
from pixelguess.science.players.observers import from_the_rim
from pixelguess.science.predictors import PREDICTORS
from pixelguess.science.predictors.scoring import play, score
from pixelguess.science.stimuli.holes import HoleMask, most_holes
from pixelguess.science.stimuli.masks import Mask, RasterMask, Viewing, possible_targets
from tests.support.scenes import demo_levels

SIZE = 32
UNSHOWABLE = np.full((SIZE, SIZE), 200, np.uint8)  # so that every hidden pixel differs from it
DISC = np.hypot(*np.ogrid[-8 : SIZE - 8, -14 : SIZE - 14]) < 12  # it runs off the top


def distances(target, size=SIZE):
    y, x = divmod(target, size)
    return abs(np.mgrid[-y : size - y, -x : size - x]).max(axis=0)


@settings(max_examples=40)
@given(st.binary(max_size=8), st.integers(1, 15), st.sampled_from([None, DISC]))
def test_a_tile_hides_just_the_unsolved_holes_and_each_has_its_whole_rim(seed, radius, region):
    trials = most_holes(SIZE, radius, region)
    mask = HoleMask(seed, SIZE, 4, Viewing(1e-9, hole=radius), trials, region=region)
    far = np.array([distances(target) for target in mask.targets])
    assert len(far) == trials
    assert set(mask.targets) <= set(possible_targets(SIZE, region))
    assert (far <= radius + 1).sum(axis=0).max() == 1
    for solved, known in enumerate(mask.known()):
        hidden = (far[solved:] <= radius).any(axis=0)
        assert (mask.tile(UNSHOWABLE, solved) == np.where(hidden, 8, 200)).all()
        assert known == (~hidden).sum()


@pytest.mark.parametrize(
    ("kind", "hole", "region"), [(HoleMask, 3, None), (HoleMask, 2, DISC), (Mask, 0, DISC)]
)
def test_on_every_trial_each_possible_target_is_equally_likely(kind, hole, region):
    viewing, possible = Viewing(0.05, hole=hole), possible_targets(SIZE, region)
    masks = (kind(n.to_bytes(2), SIZE, 4, viewing, 4, region=region) for n in range(5000))
    for targets in np.transpose([mask.targets for mask in masks])[[0, -1]]:
        counts = np.bincount(targets, minlength=SIZE**2)[possible]
        assert counts.sum() == 5000
        assert stats.chisquare(counts).pvalue > 0.01


def test_as_many_holes_fit_as_are_promised_and_no_more():
    assert [most_holes(128, radius) for radius in (1, 3, 7, 15, 63)] == [625, 196, 49, 9, 1]
    assert most_holes(128, 7, np.ones((128, 128), bool)) == 49
    with pytest.raises(ValueError, match="holes that fit"):
        HoleMask(b"", 128, 4, Viewing(hole=15), 17).tile(np.zeros((128, 128), np.uint8), 0)


@given(st.binary(max_size=8), st.floats(0.02, 1))
def test_the_fraction_deleted_is_the_same_inside_a_region_and_outside(seed, fraction):
    deleted = Mask(seed, SIZE, 4, Viewing(fraction), 7, region=DISC).tile(UNSHOWABLE, 0) != 200
    inside = deleted.take(possible_targets(SIZE, DISC))
    assert abs(inside.sum() - fraction * inside.size) <= 0.5
    assert abs(deleted.sum() - fraction * SIZE**2) <= 0.5


def test_outside_the_holes_the_stated_fraction_is_deleted():
    mask = HoleMask(b"", 128, 4, Viewing(0.3, hole=1), 1)
    assert (mask.tile(np.full((128, 128), 200, np.uint8), 0) != 200).mean() == pytest.approx(
        0.3, abs=0.01
    )


@pytest.mark.parametrize(
    ("kind", "viewing", "region", "pinned"),
    [
        (HoleMask, Viewing(0.1, hole=3), None, "[353, 929, 362] c73efa253db84249"),
        (HoleMask, Viewing(0.1, hole=2), DISC, "[522, 312, 305] a7007859bcfa4efe"),
        (Mask, Viewing(0.1), DISC, "[456, 144, 430] adbf491e3d7317c4"),
        (RasterMask, Viewing(1), DISC, "[144, 430, 456] f925e6b4a88a644c"),
    ],
)
def test_a_stored_seed_keeps_its_holes_and_its_targets_in_a_region(kind, viewing, region, pinned):
    mask = kind(b"seed", SIZE, 4, viewing, 3, region=region)
    digest = hashlib.sha256(mask.tile(UNSHOWABLE, 1)).hexdigest()[:16]
    assert f"{mask.targets.tolist()} {digest}" == pinned


@settings(max_examples=20)
@given(st.binary(max_size=8), st.integers(1, 9), st.sampled_from([None, 10]))
def test_predictors_see_nothing_that_the_player_did_not(seed, radius, window):
    levels, rng = demo_levels("city"), np.random.default_rng(0)
    mask = HoleMask(seed, len(levels), 4, Viewing(0.1, window=window, hole=radius), 5)
    unseen = mask.tile(np.full_like(levels, 200), 2) != 200
    unseen.flat[mask.targets[2]] = False
    changed = np.where(unseen, rng.integers(16, size=levels.shape), levels)
    before, after = play(levels, mask), play(changed, mask)
    assert all(before[name].guess_numbers[2] == after[name].guess_numbers[2] for name in before)
    assert before["learned"].costs[2] == pytest.approx(after["learned"].costs[2], abs=1e-4)


@pytest.mark.parametrize("radius", [1, 7, 15])
def test_machines_and_simulated_players_read_past_any_hole(radius):
    dark = np.full((128, 128), 2, np.uint8)
    mask = HoleMask(b"", 128, 4, Viewing(1e-9, hole=radius), 9)
    y, x = np.divmod(mask.targets, 128)
    inner = (np.minimum(y, x) > radius) & (np.maximum(y, x) < 127 - radius)
    assert inner.sum() >= 4
    for played in play(dark, mask).values():
        assert (played.guess_numbers[inner] == 1).all()
    assert {from_the_rim(mask.tile(dark, n), x[n], y[n], radius) for n in range(9)} == {2}


@pytest.mark.parametrize("name", PREDICTORS)
def test_a_score_round_a_hole_cannot_use_what_is_in_it(name):
    """Each 3×3 patch has a random level of its own, which only the nearest pixels give away."""
    levels = np.random.default_rng(0).integers(16, size=(11, 11)).repeat(3, 0).repeat(3, 1)
    assert score(levels, name).upper_plugin < 3.3
    assert score(levels, name, hole=2).upper_plugin > 3.85


def test_pixel_scores_average_zero_over_a_region():
    scores = pixel_scores(demo_levels("city")[:SIZE, :SIZE], 4, 3, DISC)
    assert scores[possible_targets(SIZE, DISC)].mean(axis=0) == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("hole", [None, 3])
def test_the_assisted_bound_is_right_for_a_region_that_is_harder_than_the_rest(hole):
    levels, region = demo_levels("city").copy(), np.zeros((128, 128), bool)
    region[50:86, 40:76] = True
    levels[:45], levels[91:] = 3, 12
    board = holes.board_of(levels, 8, region, hole=hole)
    plain, ours = holes.accuracy(board, 15, 150, np.random.default_rng(0))
    assert abs(ours.bias) < 0.04  # the mean of 150 runs is good to about 0.01
    assert ours.coverage >= 0.92
    assert ours.squared_error < plain.squared_error


def test_reading_far_surroundings_is_no_cheating_but_looking_up_is():
    rng = np.random.default_rng(0)
    repeating = np.tile(rng.integers(16, size=(29, 23), dtype=np.uint8), (5, 6))[:128, :128]
    boards = [holes.board_of(repeating.copy(), 9, hole=9)] * 5
    mask = boards[0].mask(b"")
    x, y, truth = boards[0].targets(mask.targets)
    tiles = [boards[0].tile(mask, n).levels for n in range(9)]
    assert (truth == list(map(holes.far_surroundings, boards[:1] * 9, tiles, x, y))).sum() >= 6
    assert not holes.is_excluded(holes.far_surroundings, boards, rng)
    photograph = [holes.board_of(demo_levels("city"), 9, hole=9)] * 5
    assert not holes.is_excluded(holes.through_the_hole, photograph, rng)
    assert holes.is_excluded(holes.looking_up, photograph, rng)
