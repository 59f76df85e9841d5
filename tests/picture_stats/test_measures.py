import io
import json

import numpy as np
import pytest
from PIL import Image

from pixelguess.picture_stats.analysis_results import PairAnalysis, PictureSetAnalysis
from pixelguess.picture_stats.options import PairSettings, PictureSettings
from pixelguess.picture_stats.pairs import analyse_pair
from pixelguess.picture_stats.reading import grey_of, opened, scene_of
from pixelguess.picture_stats.sets import analyse_pictures
from pixelguess.science.scenes.contrast import log_contrast
from pixelguess.science.scenes.statistics import scene_statistics
from pixelguess.science.spatial.ise import spatial_entropy
from pixelguess.science.spatial.mutual import spatial_mutual_information
from tests.picture_stats.files import encoded, grey, named

FLAT = np.zeros((64, 64), np.uint8)


def light(codes):
    c = codes / 255
    return np.where(c <= 0.04045, c / 12.92, ((c + 0.055) / 1.055) ** 2.4)


def phi_of(file, linear=False, reduce=1):
    return scene_of(opened(file, linear), reduce, None).phi


def test_colour_becomes_luminance_before_it_is_averaged():
    rgb = np.dstack([grey(128, seed) for seed in range(3)])
    y = (light(rgb) @ [0.2126, 0.7152, 0.0722]).reshape(64, 2, 64, 2).mean(axis=(1, 3))
    assert phi_of(encoded(rgb), reduce=2) == pytest.approx(log_contrast(y, white=1), abs=1e-6)


def test_a_linear_file_is_read_at_full_depth():
    deep = np.random.default_rng(0).integers(30, 200, (64, 64)).astype(np.uint16)
    for file in (encoded(deep), encoded(deep.astype(np.float32) * 1e4, "TIFF")):
        assert phi_of(file, linear=True) == pytest.approx(log_contrast(deep), abs=1e-6)


def test_orientation_and_transparency_are_honoured():
    (exif := Image.Exif())[274] = 6
    assert phi_of(encoded(grey(), exif=exif)) == pytest.approx(
        phi_of(encoded(np.rot90(grey(), -1)))
    )
    alpha = np.tri(64, dtype=np.uint8)
    expected = log_contrast(light(np.where(alpha, grey(), 127.5)), white=1)
    assert phi_of(encoded(np.dstack([grey(), 255 * alpha]))) == pytest.approx(expected, abs=1e-6)


def test_grey_inks_read_as_grey():
    inks = Image.fromarray(grey()).convert("CMYK")
    inks.save(file := io.BytesIO(), "TIFF")
    assert phi_of(file.getvalue()) == pytest.approx(phi_of(encoded(grey())), abs=1e-6)


def test_only_the_middle_of_a_huge_picture_is_taken():
    wide = np.resize(grey(), (8, 2100))
    assert 255 * grey_of(opened(encoded(wide)), 1) == pytest.approx(wide[:, 26:-26])
    assert "central 2048" in analyse_pictures(named(wide=wide)).pictures[0].notes[0]


def test_a_set_gives_what_the_arrays_give_and_survives_json(tmp_path):
    a, b, stages = grey(), grey(80, 1), []
    (tmp_path / "b").write_bytes(encoded(b))
    sources = iter([("a", encoded(a)), ("b", tmp_path / "b")])
    result = analyse_pictures(sources, progress=lambda *stage: stages.append(stage))
    expected = scene_statistics([light(a), light(b)], white=1)
    assert (result.scenes.eta, result.scenes.nu) == pytest.approx(
        (expected.eta, expected.nu), abs=1e-5
    )
    assert result.pictures[1].eta == pytest.approx(
        scene_statistics(light(b), white=1).eta, abs=1e-5
    )
    assert (result.pictures[1].levels, result.calibrated) == (16, False)
    assert result.pictures[1].spatial.ise == pytest.approx(spatial_entropy(b >> 4))
    assert result.experiments.shuffling[-1].ise > result.experiments.shuffling[0].ise
    assert stages[1] == ("Reading pictures", 2, None)
    assert stages[-1] == ("Pooling statistics", 9, 9)
    assert PictureSetAnalysis.model_validate(json.loads(result.model_dump_json())) == result


def test_bad_flat_and_small_pictures_spoil_nothing():
    sources = named(small=grey(), tiny=grey(32), flat=FLAT, good=grey(128), dot=grey()[:4])
    result = analyse_pictures([("text", b"words"), *sources])
    assert [each.error.split(":")[0] for each in result.refused] == ["text", "dot"]
    small, tiny, flat, good = result.pictures
    assert (result.scenes.pictures, result.scenes.eta, result.viewed) == (1, good.eta, "good")
    assert (small.side, tiny.side, flat.side, flat.spatial.ise) == (64, None, None, 0)
    assert "too small" in tiny.notes[-1]
    assert "flat" in flat.notes[-1]
    assert "leave out 1 of the pictures" in result.notes[1]
    assert [each.settings[-10:] for each in result.sections[1:4]] == [
        *(" 32 levels", " 16 levels", ", 8 levels")
    ]


def test_a_fitted_eta_below_zero_gets_no_receptor_curve():
    smooth = np.random.default_rng(0).normal(size=(64, 64)).cumsum(0).cumsum(1)
    file = encoded(np.exp(smooth / 200).astype(np.float32), "TIFF")
    result = analyse_pictures([("smooth", file)], PictureSettings(linear=True))
    assert result.scenes.eta < 0
    assert result.calibrated
    assert result.receptors.at_fitted_eta is None
    assert "needs η above 0" in result.notes[0]


def test_a_researcher_is_told_when_a_number_misleads():
    stripes = (255 * (np.indices((64, 64)).sum(axis=0) // 2 % 2)).astype(np.uint8)
    (picture,) = analyse_pictures(named(stripes=stripes), PictureSettings(bits=5)).pictures
    assert (picture.saturated, picture.floored) == (0.5, 0.5)
    assert picture.notes[0].endswith(
        "(ISE) comes out too low at 32 levels: 4,096 pixels support 16."
    )
    assert "(ISE) exceed the histogram" in picture.notes[1]


def test_twelve_bits_in_a_sixteen_bit_file_keep_their_levels():
    twelve = np.rint(grey(32) * (4095 / 255)).astype(np.uint16)
    (picture,) = analyse_pictures(named(twelve=twelve)).pictures
    assert picture.spatial.ise == pytest.approx(spatial_entropy(grey(32) >> 5))


def test_a_pair_is_measured_as_given_and_then_aligned():
    a, b = grey(80)[5:69, 5:75], 255 - grey(80)[7:71, 2:72]
    result = analyse_pair(*named(a=a, b=b), PairSettings(radius=4))
    assert (result.search.down, result.search.right) == (-2, 3)
    assert result.fusion.ismi == pytest.approx(spatial_mutual_information(a >> 4, b >> 4))
    for curves in (result.horizontal, result.vertical):
        assert curves.correlation.values[50] == pytest.approx(-1)
    assert [note[:28] for note in result.notes] == ["The pictures are out of line"]
    assert PairAnalysis.model_validate_json(result.model_dump_json()) == result


def test_a_pair_that_does_not_match_says_so():
    unrelated = analyse_pair(*named(a=grey(), b=grey(seed=1)), PairSettings(radius=2))
    assert "no clear peak" in unrelated.notes[-1]
    flat = analyse_pair(*named(a=grey(), b=FLAT))
    assert (flat.fusion.ismi, flat.search.right) == (pytest.approx(0, abs=0.01), 0)
    assert flat.notes == ["A picture is flat, so there is nothing to align."]


def test_unequal_sizes_are_refused_by_name():
    with pytest.raises(ValueError, match="differ in size: a is 64×64 and b is 60×64"):
        analyse_pair(*named(a=grey(), b=grey()[:, :60]))
