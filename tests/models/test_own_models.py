"""A researcher's function as a predictor, with no server."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage.restoration import inpaint_biharmonic

import pixelguess as pg
from tests.models.played import even, left
from tests.support.lab import photograph

LEVELS = pg.prepare(photograph(0), size=32)
ARCHIVE = Path(__file__).parents[1] / "releases/0001/archive.zip"


def test_known_costs():
    assert pg.score(LEVELS, even).cross_entropy == pytest.approx(4)
    shares = [0.5, 0.25, 0.125, 0.125]
    levels = np.pad([[0, 1], [2, 3]], 1)
    found = pg.score(levels, lambda *_: shares, bits=2)
    assert (found.cross_entropy, found.histogram) == (pytest.approx(2.25), [1, 1, 1, 1])


def test_a_zero_on_the_truth_costs_the_floors_twenty_bits():
    found = pg.score(np.ones((4, 4), int), lambda *_: [1, 0], bits=1)
    assert found.cross_entropy == pytest.approx(20, abs=1e-4)


def test_the_floor_leaves_a_confident_models_order_of_guesses_alone():
    def confident(*trial):
        return left(*trial) ** 8

    assert pg.score(LEVELS, confident).histogram == pg.score(LEVELS, left).histogram
    mild, sure = (pg.benchmark(ARCHIVE, model, simulated=True) for model in (left, confident))
    assert [row["upper"] for row in sure] == [row["upper"] for row in mild]


@settings(max_examples=10)
@given(st.integers(0, 3), st.sampled_from([0, 0.3]), st.integers(0, 99))
def test_nothing_handed_over_depends_on_the_hole_or_spoils_a_later_trial(hole, deleted, seed):
    def handed(levels):
        def vandal(tile, visible, y, x, bits):
            assert tile.base is None
            assert visible.base is None
            assert (tile == levels)[visible].all()
            seen.append((y, x, tile.copy(), visible.copy()))
            tile[:], visible[:] = 0, True
            return np.ones(16)

        seen = []
        pg.score(levels, vandal, hole=hole, deleted=deleted, seed=seed, trials=20)
        return seen

    y, x, tile, visible = handed(LEVELS)[-1]
    near = np.abs(np.indices(LEVELS.shape) - np.reshape([y, x], (2, 1, 1))).max(axis=0) <= hole
    assert (handed(np.where(near, 15 - LEVELS, LEVELS))[-1][2] == tile).all()
    assert not visible[near].any()
    assert visible[~near].all() == (not deleted)


def test_a_batched_model_and_one_that_reuses_its_output_score_as_the_plain_one():
    sizes, buffer = [], np.empty(16)

    def many(tiles, visible, y, x, bits):
        sizes.append(len(tiles))
        return 2.0 ** -np.abs(np.arange(2**bits) - tiles[np.arange(len(y)), y, x - 1][:, None])

    def reusing(*trial):
        buffer[:] = left(*trial)
        return buffer

    plain, model = pg.score(LEVELS, left), pg.batched(many, 400)
    assert pg.score(LEVELS, reusing) == plain
    found = pg.score(LEVELS, model)
    assert found.histogram == plain.histogram
    assert found.cross_entropy == pytest.approx(plain.cross_entropy)
    assert sizes == [400, 400, 400, 400, 100]
    assert (model(LEVELS, LEVELS >= 0, 3, 4, 4) == left(LEVELS, None, 3, 4, 4)).all()


def test_a_batched_model_that_looks_at_the_other_tiles_is_refused_but_not_a_random_one():
    def through_the_stack(tiles, visible, *_):
        return inpaint_biharmonic(tiles.astype(float), ~visible)

    with pytest.raises(ValueError, match="depend on the other trials"):
        pg.score(LEVELS, pg.from_estimate(pg.batched(through_the_stack)), trials=8)

    def honest_at_first(tiles, visible, y, x, bits):
        return np.arange(1, 17) ** (x.sum() % 2 * (y[:, None] > 1))

    with pytest.raises(ValueError, match="y=2, x=1 depend on the other trials"):
        pg.score(LEVELS, pg.batched(honest_at_first, 30))
    draw = np.random.default_rng(0).random
    assert pg.score(LEVELS, pg.batched(lambda tiles, *_: draw((len(tiles), 16)))).cross_entropy > 4


class Tensor:
    """As one of torch's behaves when it is on a GPU, or has a gradient."""

    detach = None

    def __array__(self, *_, **__):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad")

    def tolist(self):
        return [1 / 16] * 16


def test_a_tensor_is_taken():
    assert pg.score(LEVELS, lambda *_: Tensor(), trials=3).cross_entropy == pytest.approx(4)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda: np.ones(15), r"shape \(15,\).*shape \(16,\)"),
        (lambda: 7.5, "from_estimate"),
        (lambda: LEVELS, "from_estimate"),
        (lambda: np.full(16, np.nan), "NaN"),
        (lambda: np.full(16, np.inf), "infinity"),
        (lambda: np.arange(16) - 3, "negative.*softmax"),
        (lambda: np.zeros(16), "zero to every level"),
        (lambda: None, "real numbers, not None"),
        (lambda: ["1"] * 16, "real numbers"),
        (lambda: [1, [2, 3]], "ValueError"),
        (lambda: 1 / 0, r"ZeroDivisionError.*test_own_models.py, line \d+"),
    ],
)
def test_bad_output_is_refused_by_its_trial(answer, words):
    def model(tile, visible, y, x, bits):
        return answer() if (y, x) == (2, 5) else np.ones(16)

    with pytest.raises(ValueError, match=words) as refusal:
        pg.score(LEVELS, model)
    assert "y=2, x=5" in str(refusal.value)


def test_other_mistakes_are_named():
    for call, words in [
        (lambda: pg.score(LEVELS, 3), "a model is a function"),
        (lambda: pg.score(LEVELS, lambda tile: 1), "TypeError.*positional"),
        (lambda: pg.score(LEVELS, pg.batched(lambda *_: np.ones(16))), r"batch.*\(64, 16\)"),
        (lambda: pg.batched(even, 0), "size"),
        (lambda: pg.score(LEVELS, even, trials=0), "trials"),
        (lambda: pg.score(LEVELS, "median", trials=5), "every pixel"),
        (lambda: pg.score(LEVELS, pg.from_estimate(lambda *_: np.nan)), "NaN"),
        (lambda: pg.score(LEVELS, pg.from_estimate(lambda *_: np.inf)), "NaN or infinity"),
        (lambda: pg.score(LEVELS, pg.from_estimate(lambda t, *_: t * 17.0)), "from 0 to 15"),
        (lambda: pg.score(LEVELS, pg.from_estimate(lambda *_: 119)), "reaches 119.*from 0 to 15"),
        (lambda: pg.score(LEVELS * 4, pg.from_estimate(lambda t, *_: t * 4.0), 6), "from 0 to 63"),
        (lambda: pg.score(LEVELS, pg.from_estimate(lambda t, *_: t / 15 + 0.1)), "only 1.1,"),
        (lambda: pg.score(LEVELS, pg.batched(pg.from_estimate(even))), "batched goes inside"),
        (lambda: pg.score(LEVELS, pg.from_estimate(even)), "one number or a whole tile"),
        (
            lambda: pg.score(LEVELS, pg.from_estimate(lambda t, v, *_: inpaint_biharmonic(t, ~v))),
            "reaches only 0.0.*astype",
        ),
    ]:
        with pytest.raises(ValueError, match=words):
            call()


def mean_of_four(tile, visible, y, x, bits):
    return tile[[y - 1, y + 1, y, y], [x, x, x - 1, x + 1]].mean()


def test_an_estimate_is_tried_first_and_its_probabilities_are_near_its_histogram_bound():
    model = pg.from_estimate(mean_of_four)
    for centre in (-3, 0.2, 6.7, 40):
        shares = pg.from_estimate(lambda *_, c=centre: c)(LEVELS, LEVELS >= 0, 5, 5, 4)
        assert shares.sum() == pytest.approx(1)
        assert (np.argsort(-shares) == np.argsort(abs(np.arange(16) - centre))).all()
    found = pg.score(LEVELS, model)
    assert found.cross_entropy == pytest.approx(found.upper.estimate, abs=0.15)
    many = pg.batched(lambda *all: list(map(mean_of_four, *all[:4], [4] * len(all[0]))))
    assert pg.score(LEVELS, pg.from_estimate(many)).histogram == found.histogram


def test_an_estimates_spread_uses_nothing_hidden_and_noise_costs_its_depth():
    model, visible = pg.from_estimate(lambda *_: 7), np.random.default_rng(0).random((32, 32)) > 0.7
    shares = model(LEVELS, visible, 9, 9, 4)
    assert (model(np.where(visible, LEVELS, 15), visible, 9, 9, 4) == shares).all()
    assert model(LEVELS, visible & False, 9, 9, 4).min() > 0.04
    noise = np.random.default_rng(0).integers(16, size=(32, 32))
    assert pg.score(noise, pg.from_estimate(mean_of_four)).cross_entropy > 4


def test_a_benchmark_prints_plain_numbers():
    assert "np.float" not in repr(pg.benchmark(ARCHIVE, even, simulated=True))
