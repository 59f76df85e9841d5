from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pixelguess.science.entropy import first_order_entropy
from pixelguess.science.predictors import PREDICTORS, network, scoring
from pixelguess.science.predictors.scoring import play, score
from pixelguess.science.stimuli.fractal import fractal
from pixelguess.science.stimuli.masks import Mask, Viewing


def plain_guess_numbers(tile, y, x, truth, bits):
    """The paper's words, one pixel at a time. For the mode, any place among the ties is right."""
    nearest = sorted(int(tile[y + i, x + j]) for i, j in [(-1, 0), (1, 0), (0, -1), (0, 1)])
    seen = Counter(np.delete(tile[y - 1 : y + 2, x - 1 : x + 2], 4).tolist())
    ahead = sum(seen[level] > seen[truth] for level in range(2**bits))
    tied = sum(seen[level] == seen[truth] for level in range(2**bits))

    def outwards(start):
        return [1 + sorted(range(2**bits), key=lambda k: (abs(k - start), k)).index(truth)]

    corners = sum(int(tile[y + i, x + j]) for i in (-1, 1) for j in (-1, 1))
    estimate = 411 * sum(nearest) - 161 * corners
    start = (estimate + 500) // 1000
    # Two levels are equally far only from a whole number or a half.
    by_distance = sorted(
        range(2**bits), key=lambda k: (abs(1000 * k - estimate), abs(k - start), k)
    )
    return {
        "linear": [1 + by_distance.index(truth)],
        "mode": range(ahead + 1, ahead + tied + 1),
        "average": outwards(int(sum(nearest) / 4 + 0.5)),
        "median": outwards(nearest[-3]),
    }


@st.composite
def blocks(draw):
    size, bits, seed = (
        draw(st.integers(5, 10)),
        draw(st.integers(1, 6)),
        draw(st.binary(max_size=4)),
    )
    viewing = Viewing(
        draw(st.floats(0.2, 1)),
        draw(st.sampled_from(["noise", "black"])),
        draw(st.none() | st.integers(1, 3)),
        draw(st.booleans()),
    )
    later, earlier = draw(st.integers(0, 2)), draw(st.integers(0, 2))
    trials = draw(st.integers(1, viewing.most_trials(size) - later))
    levels = np.random.default_rng([*seed]).integers(2**bits, size=(size, size), dtype=np.uint8)
    return levels, Mask(seed, size, bits, viewing, trials, earlier, later)


@settings(derandomize=True, deadline=None)
@given(blocks())
def test_predictors_see_each_trials_tile(block):
    levels, mask = block
    played = play(levels, mask)
    for solved, target in enumerate(mask.targets):
        tile, (y, x) = mask.tile(levels, solved), divmod(target, mask.size)
        for name, right in plain_guess_numbers(tile, y, x, levels[y, x], mask.bits).items():
            assert played[name].guess_numbers[solved] in right


@pytest.mark.parametrize("bits", range(1, 9))
@pytest.mark.parametrize("name", ["average", "median", "linear"])
def test_score_plays_every_interior_pixel(name, bits):
    levels = np.random.default_rng(bits).integers(2**bits, size=(5, 9))
    numbers = [
        plain_guess_numbers(levels, y + 1, x + 1, truth, bits)[name][0]
        for (y, x), truth in np.ndenumerate(levels[1:-1, 1:-1])
    ]
    assert score(levels, name, bits).histogram == [numbers.count(k + 1) for k in range(2**bits)]


def test_the_learned_predictor_guesses_in_order_of_probability():
    levels, mask = fractal().levels, Mask(b"", 128, 4, Viewing(0.5), 50)
    [played] = play(levels, mask, ["learned"]).values()
    given, truth = played.probabilities, levels.take(mask.targets)
    assert (np.argsort(-given)[range(50), played.guess_numbers - 1] == truth).all()
    assert played.costs == pytest.approx(-np.log2(given[range(50), truth]), rel=1e-5)


def test_equal_probabilities_still_give_one_order_of_guesses(monkeypatch):
    monkeypatch.setattr(network, "probabilities", lambda _: np.full((16, 16), 1 / 16))
    found = score(np.pad(np.arange(16).reshape(4, 4), 1), "learned")
    assert (found.histogram, found.cross_entropy) == ([1] * 16, 4)


def test_the_learned_predictor_is_told_what_is_deleted_and_scores_in_bands(monkeypatch):
    levels = fractal(32).levels
    noise, black = (score(levels, "learned", deleted=0.5, fill=f) for f in ("noise", "black"))
    assert noise == black
    assert noise.cross_entropy > score(levels, "learned").cross_entropy + 0.1
    assert score(levels, "median").cross_entropy is None
    monkeypatch.setattr(scoring, "PATCH_BYTES", 50_000)
    banded = score(levels, "learned", deleted=0.5)
    assert banded.cross_entropy == pytest.approx(noise.cross_entropy)
    assert banded.histogram == noise.histogram


def test_the_last_of_256_guesses_is_counted():
    assert score(np.pad([[255]], 1), "median", bits=8).histogram[255] == 1


def test_the_mode_breaks_ties_evenly():
    """On a checkerboard, two levels always tie at four neighbours each."""
    histogram = score(np.indices((102, 102)).sum(axis=0) % 2, "mode").histogram
    assert histogram[:3] == pytest.approx([5000, 5000, 0], rel=0.04)


@pytest.mark.parametrize("name", PREDICTORS)
def test_nothing_predicts_white_noise(name):
    upper = score(np.random.default_rng(0).integers(16, size=(128, 128)), name).upper
    assert upper.low > 3.99
    assert upper.high == 4


@pytest.mark.parametrize("fill", ["noise", "black"])
def test_deletion_is_seeded_and_raises_the_bound(fill):
    levels = fractal().levels
    sweep = [score(levels, "median", deleted=d, fill=fill).upper_plugin for d in (0, 0.1, 0.5)]
    assert (np.diff(sweep) > 0.05).all()
    assert score(levels, "median", deleted=0.5, fill=fill).upper_plugin == sweep[2]
    assert score(levels, "median", deleted=0.5, fill=fill, seed=1).upper_plugin != sweep[2]


def test_with_everything_black_the_bound_is_the_first_order_entropy():
    levels = fractal().levels
    blind = score(levels, "median", deleted=1, fill="black")
    assert blind.upper_plugin == pytest.approx(first_order_entropy(levels[1:-1, 1:-1]))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"predictor": "psychic"}, "mode, average, median"),
        ({"bits": 3}, "levels of 3 bits must lie between 0 and 7"),
        ({"bits": 9}, "bits"),
        ({"deleted": 50}, "fraction"),
        ({"fill": "white"}, "fill"),
    ],
)
def test_bad_options_are_refused_by_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        score(np.arange(16).reshape(4, 4), **{"predictor": "median"} | options)


@pytest.mark.parametrize(("size", "bits", "cause"), [(9, 4, "does not fit"), (8, 8, "7 bits")])
def test_play_refuses_a_mask_that_it_cannot_follow(size, bits, cause):
    with pytest.raises(ValueError, match=cause):
        play(np.zeros((8, 8), np.uint8), Mask(b"", size, bits, Viewing(1), 5))
