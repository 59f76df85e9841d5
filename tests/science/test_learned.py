import tracemalloc
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats

from pixelguess.science.entropy import entropy, first_order_entropy
from pixelguess.science.predictors import network
from pixelguess.science.predictors.network import RADIUS, SIDE, probabilities
from pixelguess.science.predictors.scoring import score
from pixelguess.science.stimuli.fractal import fractal

DOWN, RIGHT = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1][..., None]
DISTANCE = np.maximum(abs(DOWN), abs(RIGHT))
PATTERNS = {
    "everything": DISTANCE >= 0,
    "window": DISTANCE <= 1,
    "annulus": DISTANCE > 1,
    "corner": (DOWN >= -1) & (RIGHT >= -1),
    "earlier": DOWN * SIDE + RIGHT < 0,
    "nothing": DISTANCE < 0,
}


def patches_of(levels, every=7):
    windows = sliding_window_view(levels, (SIDE, SIDE)).transpose(2, 3, 0, 1)
    return windows.reshape(SIDE, SIDE, -1)[..., ::every]


def cost(patches, visible, bits=4):
    predicted = probabilities(patches, np.broadcast_to(visible, patches.shape), bits)
    return -np.log2(predicted[np.arange(len(predicted)), patches[RADIUS, RADIUS]]).mean()


@st.composite
def views(draw):
    """Patches from flat to full-range noise, under any pattern and any deletion."""
    bits, rng = draw(st.integers(1, 8)), np.random.default_rng(draw(st.integers(0, 999)))
    low, high = sorted(draw(st.tuples(*[st.integers(0, 2**bits - 1)] * 2)))
    patches = rng.integers(low, high + 1, (SIDE, SIDE, 20), np.uint8)
    if draw(st.booleans()):
        patches = np.where(rng.random(patches.shape) < 0.03, 2**bits - 1 - patches, patches)
    kept = rng.random(patches.shape) >= draw(st.sampled_from([0, 0.01, 0.5, 0.99]))
    return patches, kept & PATTERNS[draw(st.sampled_from(list(PATTERNS)))], bits


@given(views())
def test_every_level_has_a_share_and_the_shares_sum_to_one(view):
    predicted = probabilities(*view)
    assert predicted.dtype == np.float32
    assert predicted.shape == (20, 2 ** view[2])
    assert predicted.min() > 2**-25
    assert predicted.sum(axis=1) == pytest.approx(1, abs=1e-5)


@given(views())
def test_neither_the_target_nor_an_invisible_pixel_has_any_effect(view):
    patches, visible, bits = view
    junk = np.random.default_rng(0).integers(256, size=patches.shape, dtype=np.uint8)
    changed = np.where(visible & (DISTANCE > 0), patches, junk)
    assert (probabilities(changed, visible | (DISTANCE == 0), bits) == probabilities(*view)).all()


@settings(max_examples=30)
@given(views())
def test_a_mirror_image_gets_the_same_prediction(view):
    patches, visible, bits = view
    mirrored = probabilities(patches[:, ::-1], visible[:, ::-1], bits)
    assert mirrored == pytest.approx(probabilities(*view), abs=1e-4)


def test_a_trial_learns_nothing_from_the_others_which_may_show_its_target():
    patches = patches_of(fractal(seed=0).levels, every=1)[..., :300]
    visible = np.ones(patches.shape, bool)
    together = probabilities(patches, visible, 4)
    for trial in (0, 127, 128, 299):
        alone = probabilities(patches[..., [trial]], visible[..., [trial]], 4)
        assert alone[0] == pytest.approx(together[trial], rel=1e-3)


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("bits", [1, 4, 8])
def test_uniform_noise_costs_all_its_bits(bits, pattern):
    noise = np.random.default_rng(0).integers(2**bits, size=(SIDE, SIDE, 40), dtype=np.uint8)
    predicted = probabilities(noise, np.broadcast_to(PATTERNS[pattern], noise.shape), bits)
    assert bits <= -np.log2(predicted).mean() < bits + 2


def test_a_picture_of_uniform_noise_costs_at_least_4_bits():
    noise = np.random.default_rng(0).integers(16, size=(128, 128), dtype=np.uint8)
    assert 4 <= cost(patches_of(noise), True) < 4.5


def test_a_fractal_costs_about_its_calculated_erasure_entropy():
    fractals = [fractal(seed=seed) for seed in range(4)]
    found = np.mean([cost(patches_of(each.levels), True) for each in fractals])
    assert found == pytest.approx(np.mean([each.erasure_entropy for each in fractals]), abs=0.1)


def test_it_needs_fewer_guesses_than_the_median_predictor():
    levels = fractal(seed=0).levels
    patches = patches_of(levels, every=3)
    predicted = probabilities(patches, np.ones(patches.shape, bool), 4)
    _, misses = np.nonzero(np.argsort(-predicted) == patches[RADIUS, RADIUS, :, None])
    assert entropy(np.bincount(misses)) < 0.9 * score(levels, "median").upper_plugin


def test_seeing_less_costs_more():
    levels = fractal(seed=0).levels
    patches = patches_of(levels)
    luck = np.random.default_rng(0).random(patches.shape)
    by_deletion = [cost(patches, luck >= deleted) for deleted in (0, 0.5, 0.9, 0.99, 1)]
    by_pattern = [cost(patches, PATTERNS[name]) for name in ("window", "earlier", "annulus")]
    assert (np.diff(by_deletion) > 0.1).all()
    assert (np.diff([*by_pattern, first_order_entropy(levels)]) > 0.1).all()


@pytest.mark.parametrize("bits", range(1, 9))
def test_a_flat_patch_and_a_stripe_are_continued(bits):
    dark, light = 2**bits // 4, 3 * 2**bits // 4
    shapes = np.dstack([DISTANCE < 0, DISTANCE >= 0, abs(RIGHT) <= 1, abs(DOWN) > 1])
    patches = np.where(shapes, light, dark).astype(np.uint8)
    first = probabilities(patches, np.ones(patches.shape, bool), bits).argmax(axis=1)
    assert first == pytest.approx([dark, light, light, dark], abs=2**bits // 16)


@pytest.mark.parametrize("bits", [4, 8])
def test_far_levels_are_guessed_nearest_first_and_never_tie(bits):
    patches = np.full((SIDE, SIDE, 1), 2, np.uint8)
    tail = probabilities(patches, np.ones(patches.shape, bool), bits)[0, 2:-1]
    assert (tail[1:] < 0.999 * tail[:-1]).all()


def test_the_mixture_agrees_with_scipy_far_into_both_tails():
    shares, means, scales = np.array([[0.7, 0.3], [0.2, -1], [0.2, 0.25]])
    output = np.float32([*np.log(shares), *means, *np.log(scales)])[:, None]
    context = network.Context(output, base=np.float32([7]), unit=np.float32([2]))
    edges = np.r_[-np.inf, 0.5:15, np.inf][:, None]
    expected = np.diff(stats.logistic.cdf(edges, 7 + 2 * means, 2 * scales), axis=0) @ shares
    assert network._mixture(output, context, 16)[:, 0] == pytest.approx(expected, rel=1e-4, abs=0)


def test_working_memory_does_not_grow_with_the_trials():
    patches = np.zeros((SIDE, SIDE, 5000), np.uint8)
    tracemalloc.start()
    probabilities(patches, np.broadcast_to(True, patches.shape), 4)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 12e6


def test_no_trials_give_no_rows():
    patches = np.zeros((SIDE, SIDE, 0), np.uint8)
    assert probabilities(patches, patches > 0, 3).shape == (0, 8)


def test_the_weights_are_under_3_mb():
    assert len(files("pixelguess.science.predictors").joinpath("learned.npz").read_bytes()) < 3e6


@pytest.mark.parametrize(
    ("shape", "visible_shape", "bits", "cause"),
    [
        ((3, 3, 1), (3, 3, 1), 5, "must both have shape"),
        ((SIDE, SIDE), (SIDE, SIDE), 5, "must both have shape"),
        ((SIDE, SIDE, 2), (SIDE, SIDE, 1), 5, "must both have shape"),
        ((SIDE, SIDE, 1), (SIDE, SIDE, 1), 4, "between 0 and 15"),
        ((SIDE, SIDE, 1), (SIDE, SIDE, 1), 9, "from 1 to 8"),
    ],
)
def test_bad_input_is_refused(shape, visible_shape, bits, cause):
    with pytest.raises(ValueError, match=cause):
        probabilities(np.full(shape, 16, np.uint8), np.ones(visible_shape, bool), bits)
