import tracemalloc
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.learned import round_holes
from pixelguess.science.entropy import entropy, first_order_entropy
from pixelguess.science.predictors import network, retina
from pixelguess.science.predictors.features import Context
from pixelguess.science.predictors.retina import POINTS, TARGET
from pixelguess.science.predictors.scoring import play, score
from pixelguess.science.predictors.view import View, view_of
from pixelguess.science.stimuli.fractal import fractal
from pixelguess.science.stimuli.holes import HoleMask
from pixelguess.science.stimuli.masks import Mask, Viewing
from tests.support.scenes import demo_levels

DOWN, RIGHT = retina.points(128, 0)[..., None]
DISTANCE = np.maximum(abs(DOWN), abs(RIGHT))
PATTERNS = {
    "everything": DISTANCE >= 0,
    "window": DISTANCE <= 1,
    "annulus": DISTANCE > 1,
    "corner": (DOWN >= -1) & (RIGHT >= -1),
    "earlier": DOWN * 256 + RIGHT < 0,
    "nothing": DISTANCE < 0,
}


def probabilities(patches, visible, bits, hole=0):
    return network.probabilities(View(patches, visible, bits, b"", hole))


def patches_of(levels, every=7):
    """With the targets left in, and the picture mirrored beyond its edges."""
    y, x = np.mgrid[7:121, 7:121].reshape(2, -1)[:, ::every] + 128
    return np.pad(levels, 128, "reflect")[y + DOWN, x + RIGHT]


def cost(patches, visible, bits=4):
    predicted = probabilities(patches, np.broadcast_to(visible, patches.shape), bits)
    return -np.log2(predicted[np.arange(len(predicted)), patches[TARGET]]).mean()


@st.composite
def views(draw):
    """Patches from flat to full-range noise, under any pattern and any deletion."""
    bits, rng = draw(st.integers(1, 8)), np.random.default_rng(draw(st.integers(0, 999)))
    low, high = sorted(draw(st.tuples(*[st.integers(0, 2**bits - 1)] * 2)))
    patches = rng.integers(low, high + 1, (POINTS, 20), np.uint8)
    if draw(st.booleans()):
        patches = np.where(rng.random(patches.shape) < 0.03, 2**bits - 1 - patches, patches)
    kept = rng.random(patches.shape) >= draw(st.sampled_from([0, 0.01, 0.5, 0.99]))
    visible = kept & PATTERNS[draw(st.sampled_from(list(PATTERNS)))]
    return patches, visible, bits, draw(st.sampled_from([0, 0, 5, 200]))


@given(views())
def test_every_level_has_a_share_and_the_shares_sum_to_one(view):
    predicted = probabilities(*view)
    assert predicted.dtype == np.float32
    assert predicted.shape == (20, 2 ** view[2])
    assert predicted.min() > 2**-25
    assert predicted.sum(axis=1) == pytest.approx(1, abs=1e-5)


@given(views())
def test_neither_the_target_nor_an_invisible_pixel_has_any_effect(view):
    patches, visible, *rest = view
    junk = np.random.default_rng(0).integers(256, size=patches.shape, dtype=np.uint8)
    changed = np.where(visible & (DISTANCE > 0), patches, junk)
    assert (probabilities(changed, visible | (DISTANCE == 0), *rest) == probabilities(*view)).all()


@pytest.mark.parametrize("hole", [0, 3, 15])
def test_a_mirror_image_gets_the_same_prediction(hole):
    """Except for a rare patch that leans neither left nor right, yet is not symmetric."""
    levels, points = fractal(seed=0).levels, retina.points(128, hole)
    y, x = np.random.default_rng(0).integers(128, size=(2, 200))
    plain = network.probabilities(view_of(levels, 4, points, (y, x), hole=hole))
    mirrored = network.probabilities(view_of(levels[:, ::-1], 4, points, (y, 127 - x), hole=hole))
    assert np.mean(abs(plain - mirrored).max(axis=1) < 1e-4) > 0.98


@pytest.mark.parametrize("size", [32, 128, 512])
@pytest.mark.parametrize("hole", [0, 2, 3, 7, 15])
def test_it_looks_at_the_rim_of_any_hole_and_across_the_whole_picture(size, hole):
    distance = abs(retina.points(size, hole)).max(axis=0)
    assert np.count_nonzero(distance == hole + 1) >= 8
    assert distance[retina.SIDE**2 :].max() == size - 1


def test_in_a_large_hole_it_expects_the_grey_that_lies_round_it():
    outside = abs(retina.points(128, 20)).max(axis=0)[:, None] > 20
    for grey in 2, 13:
        patches = np.full((POINTS, 1), grey, np.uint8)
        predicted = probabilities(patches, outside, 4, hole=20)[0]
        assert predicted[grey] > 0.6


@pytest.mark.parametrize("kind", [Mask, HoleMask])
def test_no_pixel_beyond_a_window_has_any_effect(kind):
    levels = fractal(seed=0).levels
    mask = kind(b"", 128, 4, Viewing(window=12, hole=4 * (kind is HoleMask)), 1)
    y, x = np.indices(levels.shape) - np.reshape(divmod(mask.targets[0], 128), (2, 1, 1))
    changed = np.where(np.maximum(abs(y), abs(x)) > 12, 15 - levels, levels)
    before, after = (play(each, mask, ["learned"])["learned"] for each in (levels, changed))
    assert (before.probabilities == after.probabilities).all()


@pytest.mark.parametrize("hole", [1, 7, 15])
def test_nothing_in_a_hole_has_any_effect_but_its_rim_and_far_pixels_have(hole):
    """In a study, and when a picture is scored."""
    levels = fractal(seed=0).levels
    mask = HoleMask(b"", 128, 4, Viewing(deleted=0, hole=hole), 1)
    target = np.divmod(mask.targets, 128)
    distance = abs(np.indices(levels.shape) - np.array(target)[..., None]).max(axis=0)

    def predicted(changed):
        picture = np.where(changed, 15 - levels, levels)
        view = view_of(picture, 4, retina.points(128, hole), target, hole=hole)
        in_a_study = play(picture, mask, ["learned"])["learned"].probabilities
        assert (in_a_study == network.probabilities(view)).all()
        return in_a_study

    assert (predicted(distance <= hole) == predicted(False)).all()
    for seen in distance == hole + 1, distance > 50:
        assert abs(predicted(seen) - predicted(False)).max() > 1e-4


def test_a_picture_is_scored_round_holes_as_a_study_would_play_it():
    levels = fractal(seed=0).levels[:30, :30]
    view = view_of(levels, 4, retina.points(30, 7), hole=7)
    given = network.probabilities(view)[np.arange(28**2), levels[1:-1, 1:-1].ravel()]
    found = score(levels, "learned", hole=7).cross_entropy
    assert found == pytest.approx(-np.log2(given).mean(), rel=1e-5)
    assert score(levels, "learned").cross_entropy < found < 3.5


@pytest.mark.parametrize("hole", [3, 7, 15])
def test_round_a_hole_it_needs_fewer_guesses_than_biharmonic_inpainting(hole):
    peer, ours, _ = round_holes(demo_levels("city"), hole)
    assert ours < 0.95 * peer


def test_a_trial_learns_nothing_from_the_others_which_may_show_its_target():
    patches = patches_of(fractal(seed=0).levels, every=1)[..., :300]
    visible = np.ones(patches.shape, bool)
    together = probabilities(patches, visible, 4)
    for trial in (0, network.CHUNK - 1, network.CHUNK, 299):
        alone = probabilities(patches[..., [trial]], visible[..., [trial]], 4)
        assert alone[0] == pytest.approx(together[trial], rel=1e-3)


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("bits", [1, 4, 8])
def test_uniform_noise_costs_all_its_bits(bits, pattern):
    noise = np.random.default_rng(0).integers(2**bits, size=(POINTS, 40), dtype=np.uint8)
    predicted = probabilities(noise, np.broadcast_to(PATTERNS[pattern], noise.shape), bits)
    assert bits <= -np.log2(predicted).mean() < bits + 2


def test_a_picture_of_uniform_noise_costs_4_bits_and_its_targets_no_less_than_other_levels():
    """Only the expected cost is bound to be 4 or more. One picture's falls on either side of it."""
    patches = patches_of(np.random.default_rng(0).integers(16, size=(128, 128), dtype=np.uint8))
    costs = -np.log2(probabilities(patches, np.ones(patches.shape, bool), 4).astype(float))
    paid = costs[np.arange(len(costs)), patches[TARGET]]
    assert 4 <= costs.mean() < 4.005
    assert abs(paid.mean() - costs.mean()) < min(3 * stats.sem(paid), 0.003)


def test_a_fractal_costs_about_its_calculated_erasure_entropy():
    fractals = [fractal(seed=seed) for seed in range(4)]
    found = np.mean([cost(patches_of(each.levels), True) for each in fractals])
    assert found == pytest.approx(np.mean([each.erasure_entropy for each in fractals]), abs=0.1)


def test_it_needs_fewer_guesses_than_the_median_predictor():
    levels = fractal(seed=0).levels
    patches = patches_of(levels, every=3)
    predicted = probabilities(patches, np.ones(patches.shape, bool), 4)
    _, misses = np.nonzero(np.argsort(-predicted) == patches[TARGET, :, None])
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
    shapes = np.hstack([DISTANCE < 0, DISTANCE >= 0, abs(RIGHT) <= 1, abs(DOWN) > 1])
    patches = np.where(shapes, light, dark).astype(np.uint8)
    first = probabilities(patches, np.ones(patches.shape, bool), bits).argmax(axis=1)
    assert first == pytest.approx([dark, light, light, dark], abs=2**bits // 16)


@pytest.mark.parametrize("bits", [4, 8])
def test_far_levels_are_guessed_nearest_first_and_never_tie(bits):
    patches = np.full((POINTS, 1), 2, np.uint8)
    tail = probabilities(patches, np.ones(patches.shape, bool), bits)[0, 2:-1]
    assert (tail[1:] < 0.999 * tail[:-1]).all()


def test_the_mixture_agrees_with_scipy_far_into_both_tails():
    shares, means, scales = [0.5, 0.2, 0.1, 0.2 - 1e-9, 1e-9], [0.2, -1, 0], [0.2, 0.25, 0.1]
    output = np.float32([*np.log(shares), *means, *np.log(scales)])[:, None]
    copies, likeness = np.uint8([[7], [9], [7]]), np.float32([[0.5], [0.25], [0.25]])
    context = Context(output, np.float32([7]), np.float32([2]), copies, likeness)
    edges = np.r_[-np.inf, 0.5:15, np.inf][:, None]
    above = stats.logistic.sf(edges, 7 + 2 * np.array(means), 2 * np.array(scales))
    copied = np.bincount([7, 7, 7, 9], minlength=16) / 4
    expected = np.c_[-np.diff(above, axis=0), copied, np.full(16, 1 / 16)] @ shares
    assert network._mixture(output, context, 16)[:, 0] == pytest.approx(expected, rel=1e-4, abs=0)


def test_working_memory_does_not_grow_with_the_trials():
    patches = np.zeros((POINTS, 5000), np.uint8)
    tracemalloc.start()
    probabilities(patches, np.broadcast_to(True, patches.shape), 4)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 12e6


@given(st.integers(1, 12), st.integers(1, 12), st.integers(0, 4))
def test_a_view_shows_what_lies_at_each_point_and_nothing_past_the_edge(height, width, hole):
    levels = np.random.default_rng(0).integers(16, size=(height, width), dtype=np.uint8)
    points = retina.points(max(height, width), hole)
    view = view_of(levels, 4, points, np.s_[:, :], hole=hole)
    y, x = points[..., None] + np.indices(levels.shape).reshape(2, 1, -1)
    inside = (y >= 0) & (y < height) & (x >= 0) & (x < width)
    seen = inside & (abs(points).max(axis=0) > hole)[:, None]
    assert (view.visible == seen).all()
    assert (view.patches[seen] == levels[y[seen], x[seen]]).all()


def test_a_long_thin_picture_takes_little_memory():
    tracemalloc.start()
    view_of(np.zeros((3, 5000), np.uint8), 4, retina.points(5000, 0))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10e6


def test_no_trials_give_no_rows():
    patches = np.zeros((POINTS, 0), np.uint8)
    assert probabilities(patches, patches > 0, 3).shape == (0, 8)


def test_the_weights_are_under_3_mb():
    assert len(files("pixelguess.science.predictors").joinpath("learned.npz").read_bytes()) < 3e6


@pytest.mark.parametrize(
    ("shape", "visible_shape", "bits", "cause"),
    [
        ((3, 3, 1), (3, 3, 1), 5, "must both have shape"),
        ((POINTS,), (POINTS,), 5, "must both have shape"),
        ((POINTS, 2), (POINTS, 1), 5, "must both have shape"),
        ((POINTS, 1), (POINTS, 1), 4, "between 0 and 15"),
        ((POINTS, 1), (POINTS, 1), 9, "from 1 to 8"),
    ],
)
def test_bad_input_is_refused(shape, visible_shape, bits, cause):
    with pytest.raises(ValueError, match=cause):
        probabilities(np.full(shape, 16, np.uint8), np.ones(visible_shape, bool), bits)
