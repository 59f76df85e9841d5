import hashlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pixelguess.science.predictors.view import square
from pixelguess.science.stimuli.masks import Mask, Viewing

SIZE = 32
# No filling or cover can be mistaken for this level, so it shows where the truth is visible.
TRUTH = np.full((SIZE, SIZE), 200, np.uint8)
viewings = st.builds(
    Viewing,
    st.floats(0.02, 1),
    st.sampled_from(["noise", "black"]),
    st.none() | st.integers(1, 40),
    st.booleans(),
)
masks = st.builds(
    Mask, st.binary(max_size=8), st.just(SIZE), st.integers(1, 6), viewings, st.integers(1, 20)
)


@given(masks)
def test_targets_are_distinct_interior_pixels_that_are_hidden_until_solved(mask):
    y, x = np.divmod(mask.targets, SIZE)
    assert len(set(mask.targets)) == mask.trials
    assert 1 <= min(*y, *x) <= max(*y, *x) <= SIZE - 2
    for solved in range(mask.trials):
        visible = mask.tile(TRUTH, solved) == 200
        assert not visible[y[solved:], x[solved:]].any()
        assert mask.viewing.follows_target or visible[y[:solved], x[:solved]].all()
        assert visible.sum() == mask.known()[solved]


@given(masks, st.integers(1, 8))
def test_patches_are_cut_from_the_tiles(mask, radius):
    shown, visible = mask.patches(TRUTH, square(SIZE, 0, radius))
    side = 2 * radius + 1
    for solved, (y, x) in enumerate(zip(*np.divmod(mask.targets, SIZE), strict=True)):
        padded = np.pad(mask.tile(TRUTH, solved), radius, constant_values=255)
        cut = padded[y : y + side, x : x + side]
        assert (visible[..., solved] == (cut == 200)).all()
        assert (shown[..., solved] == cut)[cut != 255].all()


@pytest.mark.parametrize(
    ("viewing", "visible"),
    [
        (Viewing(0.01), 16384 - 164),
        (Viewing(1), 0),
        (Viewing(1 / 16384, window=1), 8),
        (Viewing(1 / 16384, window=17), 1224),
        (Viewing(1 / 16384, annulus=True), 16384 - 9),
    ],
)
def test_the_papers_conditions_show_the_papers_counts(viewing, visible):
    assert max(Mask(bytes([n]), 128, 4, viewing, 1).known()[0] for n in range(5)) == visible


def test_targets_other_deletions_and_noise_are_uniform():
    many = [Mask(n.to_bytes(2), SIZE, 4, Viewing(0.2), 10) for n in range(2000)]
    tiles = np.array([mask.tile(TRUTH, 0) for mask in many])
    targets = np.bincount(np.concatenate([mask.targets for mask in many]), minlength=SIZE**2)
    for counts in (
        targets.reshape(SIZE, SIZE)[1:-1, 1:-1],
        (tiles != 200).sum(axis=0)[1:-1, 1:-1],
        np.bincount(tiles[tiles != 200], minlength=16),
    ):
        assert stats.chisquare(counts.ravel()).pvalue > 0.01


@given(st.binary(max_size=8), st.floats(0.02, 1), st.floats(0.02, 1))
def test_blocks_that_share_a_seed_are_nested(seed, a, b):
    first = Mask(seed, SIZE, 4, Viewing(max(a, b)), 10, later=10)
    second = Mask(seed, SIZE, 4, Viewing(min(a, b)), 10, earlier=10)
    assert not set(first.targets) & set(second.targets)
    assert (first.tile(TRUTH, 0) != 200)[second.tile(TRUTH, 0) != 200].all()
    assert (first.tile(TRUTH, 10).flat[second.targets] != 200).all()


def test_a_stored_seed_keeps_its_mask():
    mask = Mask(b"seed", SIZE, 4, Viewing(0.3), 3, earlier=2, later=1)
    assert mask.targets.tolist() == [953, 148, 253]
    assert hashlib.sha256(mask.tile(TRUTH, 1)).hexdigest()[:16] == "b6eb09a068579669"
