import json
import tracemalloc
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pixelguess.science.scenes.contrast import log_contrast
from pixelguess.science.scenes.statistics import scene_statistics
from tests.science.scenes.fields import power


def scenes(count, side=64):
    rng = np.random.default_rng(0)
    return (np.exp(0.02 * rng.normal(size=(side, side)).cumsum(0).cumsum(1)) for _ in range(count))


def test_a_gaussian_field_gives_the_second_order_numbers_of_the_paper():
    s = scene_statistics(np.exp(0.1 * phi) for phi in power(0.19))
    assert (s.pictures, s.side) == (16, 256)
    assert s.eta == pytest.approx(0.19, abs=0.1)
    assert s.nu == pytest.approx(0.225, abs=0.04)
    assert s.information.redundancy == pytest.approx(0.10, abs=0.015)
    errors = s.estimator.error, s.predictors[8].error, s.predictors[24].error
    assert errors == pytest.approx([0.71, 0.53, 0.52], abs=0.02)
    assert s.predictors[8].around((0, 1), (1, 0)) == pytest.approx(0.27, abs=0.01)
    assert s.normalisation.first.kurtosis == pytest.approx(
        {3: 2.63, 5: 2.82, 7: 2.89, 11: 2.94}, abs=0.03
    )
    assert s.normalisation.spectrum.eta == pytest.approx(1.86, abs=0.15)


def test_neither_order_nor_exposure_matters():
    a, b = scenes(2)
    one, other = scene_statistics([a, b**2]), scene_statistics([1e6 * b**2, a / 1e6])
    assert (one.eta, one.nu) == pytest.approx((other.eta, other.nu))
    assert one.information.redundancy == pytest.approx(other.information.redundancy)


def test_the_middle_is_averaged_before_the_logarithm():
    (light,) = scenes(1, 128)
    framed = np.pad(light, ((3, 3), (20, 20)), constant_values=9)
    reduced = light.reshape(64, 2, 64, 2).mean(axis=(1, 3))
    assert scene_statistics([framed], reduce=2).eta == pytest.approx(scene_statistics(reduced).eta)


def test_zeros_are_raised_to_the_floor():
    phi = log_contrast([[0, 0.0005, 0.001, 0.1]], white=1)
    assert phi[0] - phi.min() == pytest.approx([0, 0, 0, np.log(100)])


def test_the_sun_does_not_put_the_scene_under_the_floor():
    light = np.random.default_rng(0).uniform(1, 2, (64, 64))
    light[0, 0] = 1e9
    assert np.diff(log_contrast(light)) == pytest.approx(np.diff(np.log(light)))


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (np.ones((64, 64)), "flat"),
        (np.zeros((64, 64)), "flat"),
        (-np.eye(64), "negative"),
        (np.full((64, 64), np.nan), "non-finite"),
        (np.ones((64, 64, 5)), "2-D"),
        (np.eye(63), "63×63 pixels is too small"),
        (np.eye(128), "differ in size"),
    ],
)
def test_a_bad_picture_is_named_by_its_place(second, cause):
    with pytest.raises(ValueError, match=f"picture 2: .*{cause}"):
        scene_statistics([*scenes(1), second])


@pytest.mark.parametrize(
    "bad",
    [
        {"reduce": 0},
        {"side": 32},
        {"floor": 0},
        {"white": -1},
        {"spacing": 0},
        {"fit_range": (4, 33)},
    ],
)
def test_bad_settings_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad)).replace("_", " ")):
        scene_statistics(scenes(1), **bad)


def test_an_empty_set_is_refused():
    with pytest.raises(ValueError, match="no pictures"):
        scene_statistics([])


def test_what_stripes_leave_undefined_is_none():
    s = scene_statistics(np.tile([1, 2], (64, 32)))
    assert (s.nu, s.band_pass, s.scales[1].values, s.normalisation.second.normalised) == (None,) * 4
    assert s.information.redundancy == pytest.approx(1)


@settings(max_examples=25)
@given(arrays(int, (4, 4), elements=st.sampled_from([0, 1, 10**6])), st.sampled_from([1, 2, 16]))
def test_patterns_give_finite_numbers_or_a_refusal(pattern, block):
    light = np.tile(pattern.repeat(block, 0).repeat(block, 1), (16 // block,) * 2)
    if np.ptp(light) == 0:
        with pytest.raises(ValueError, match="flat"):
            scene_statistics(light)
        return
    s = scene_statistics(light)
    json.dumps(asdict(s), allow_nan=False)
    assert 0 <= s.predictors[24].error <= 1


def test_memory_is_flat_at_ten_times_the_count():
    def peak(count):
        tracemalloc.start()
        scene_statistics(scenes(count, 128))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(20) < 1.1 * peak(2)
