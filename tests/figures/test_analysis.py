"""What an analysis's figures plot, against its result."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from pixelguess.figures.analysis import FIGURES
from pixelguess.picture_stats.options import PictureSettings
from pixelguess.picture_stats.pairs import analyse_pair
from pixelguess.picture_stats.sets import analyse_pictures
from pixelguess.picture_stats.thumbnails import unpacked
from pixelguess.science.scenes.distributions import GRADIENT_EDGES, VALUE_EDGES
from pixelguess.web.templates import environment
from tests.figures.plotted import assert_line, drawn, image, lines, row_labels, titles, words
from tests.picture_stats.files import grey, named

CHEQUERS = (255 * (np.indices((64, 64)).sum(axis=0) % 2)).astype(np.uint8)
FLAT = np.zeros((32, 32), np.uint8)


@pytest.fixture(scope="module")
def result():
    return analyse_pictures(named(**{"<b>&": grey()}), PictureSettings(degrees_per_pixel=0.059))


@pytest.fixture(scope="module")
def s(result):
    return result.scenes


@pytest.fixture(scope="module")
def pair():
    scene = grey(80, 9)
    return analyse_pair(*named(a=scene[4:68, 4:68], b=scene[3:67, 6:70]))


@pytest.fixture(scope="module")
def chequers():
    return analyse_pictures(named(a=CHEQUERS))


@pytest.fixture(scope="module")
def figure(result, pair):
    return cache(lambda name: drawn(FIGURES[name], pair if name in pair.figures else result))


def assert_densities(axes, edges, shapes, number):
    """The last line is a guide. `number` gives what stands in brackets."""
    middles = edges[:-1] + np.diff(edges) / 2
    for line, (name, shape) in zip(axes.lines, shapes.items(), strict=False):
        assert line.get_label() == f"{name} ({number(shape)})"
        assert_line(line, middles, [height or None for height in shape.density])
    assert axes.get_yscale() == "log"


def assert_values(axes, shapes):
    assert_densities(axes, VALUE_EDGES, shapes, lambda shape: f"{shape.kurtosis:.1f}")
    assert_line(axes.lines[len(shapes)], VALUE_EDGES, stats.norm.pdf(VALUE_EDGES))


def assert_gradients(axes, shapes):
    assert_densities(axes, GRADIENT_EDGES, shapes, lambda shape: f"{shape.std:.2f}")
    x, of_mean_1 = GRADIENT_EDGES[1:], stats.rayleigh(scale=np.sqrt(2 / np.pi))
    assert_line(axes.lines[len(shapes)], x, of_mean_1.pdf(x))


def assert_positive_part(line, x, y):
    assert_line(line, *zip(*[(a, b) for a, b in zip(x, y, strict=True) if b > 0], strict=True))


def assert_law(line, ends, amplitude, exponent):
    assert_line(line, ends, amplitude * np.array(ends, float) ** exponent)


def assert_views(row, result, names):
    for axes, name in zip(row, names, strict=True):
        assert_array_equal(image(axes), unpacked(result.views[name]))


def bars(axes):
    return dict(zip(row_labels(axes), [bar.get_width() for bar in axes.patches], strict=True))


def test_a_result_lists_just_the_figures_that_apply_to_it(result, pair):
    small, flat = analyse_pictures(named(a=grey()[:20, :20])), analyse_pictures(named(a=FLAT))
    for each in (result, pair, small, flat):
        assert {name for name in FIGURES if FIGURES[name].applies(each)} == set(each.figures)
    assert (small.figures, flat.figures) == (["shuffling", "exposures"], [])
    assert set(FIGURES) == {*result.figures, *pair.figures}


def test_every_figure_of_a_set_gives_its_settings_and_the_papers_value(figure, result):
    for name in result.figures:
        assert "reduced by 1" in figure(name).get_supxlabel()
        assert "paper" in " ".join(words(figure(name))).lower() or name == "normalised-pictures"


def test_spectrum(figure, s):
    plane, rings, _ = figure("spectrum").axes
    [contours] = plane.collections
    assert (contours.zmin, contours.zmax) == (np.min(s.plane), np.max(s.plane))
    (points, fit, paper), ends = rings.lines, np.array([4, 16]) / (64 * 0.059)
    assert_line(points, s.spectrum.frequency, s.spectrum.power)
    assert_law(fit, ends, s.spectrum.law.amplitude, s.eta - 2)
    assert_law(paper, ends, 6.47e-3, -1.81)
    assert rings.get_xlabel() == "cycles per degree"
    assert f"{abs(s.eta):.2f}  (paper: 0.19)" in rings.get_title()


def test_without_degrees_the_papers_slope_starts_from_the_fit(result):
    rings = drawn(
        FIGURES["spectrum"], result.model_copy(update={"settings": PictureSettings()})
    ).axes[1]
    _, fit, paper = rings.lines
    assert_law(paper, [4 / 64, 16 / 64], fit.get_ydata()[0] * (4 / 64) ** 1.81, -1.81)
    assert rings.get_xlabel() == "cycles per pixel"


def test_scaling(figure, s):
    shapes, widths = figure("scaling").axes
    assert_values(shapes, {f"N = {each.block}": each.values for each in s.scales})
    blocks, rms = [each.block for each in s.scales], [each.values.rms for each in s.scales]
    assert_line(lines(widths)["ours"], blocks, rms)
    assert_law(lines(widths)["paper’s slope"], [1, blocks[-1]], rms[0], -0.2)
    assert widths.get_title().startswith(f"ν = {s.nu:.2f}")


def test_gradients(figure, s):
    tail, small = figure("gradients").axes
    assert_gradients(tail, {f"N = {each.block}": each.gradients for each in s.scales})
    for again, line in zip(small.lines, tail.lines, strict=True):
        assert_line(again, *line.get_data())
    assert small.get_yscale() == "linear"


def test_information(figure, s):
    decay, angles = figure("information").axes
    directions = {each.angle: each for each in s.information.directions}
    for angle in (0, 45, 90, 135):
        assert_line(lines(decay)[f"{angle}°"], directions[angle].distance, directions[angle].bits)
    assert_line(decay.lines[-1], directions[0].distance, directions[0].floor)
    assert_line(*angles.lines, list(directions), [each.alpha for each in directions.values()])
    assert decay.get_title().startswith(f"Redundancy = {s.information.redundancy:.2f}")


def test_correlation(figure, s):
    signed, logarithmic = figure("correlation").axes
    d, r = zip(*[(e.distance, e.correlation) for e in s.estimator.estimates], strict=True)
    assert_line(*signed.lines, d, r)
    assert_positive_part(*logarithmic.lines, d, r)
    assert signed.get_title() == f"r = {r[0]:.2f} at 1 pixel"


def test_estimator(figure, s):
    curves, *decays = figure("estimator").axes
    estimates = s.estimator.estimates
    for line, each in zip(curves.lines, estimates[::2], strict=True):
        assert line.get_label() == f"d = {each.distance}"
        assert_line(line, each.given, each.estimate)
    d = [each.distance for each in estimates]
    for axes, name in zip(decays, ["slope", "fidelity"], strict=True):
        (points, fit, _), law = axes.lines, getattr(s.estimator, f"{name}_law")
        assert axes.get_ylabel() == name
        assert_positive_part(points, d, [getattr(each, name) for each in estimates])
        assert_law(fit, [d[0], d[-1]], law.amplitude, law.exponent)


def test_predictor(figure, s):
    for axes, neighbours in zip(figure("predictor").axes, (8, 24), strict=True):
        found = s.predictors[neighbours]
        assert_array_equal(image(axes), found.weights)
        assert f"{neighbours} neighbours = {found.error:.2f}" in axes.get_title()
        written = {text.get_position(): text.get_text() for text in axes.texts}
        assert written.pop((len(found.weights) // 2,) * 2) == "?"
        for (x, y), text in written.items():
            assert float(text.replace("−", "-")) == pytest.approx(found.weights[y][x], abs=0.005)


def test_band_pass(figure, s):
    [axes] = figure("band-pass").axes
    assert_values(axes, {"band-pass": s.band_pass})
    assert_line(axes.lines[-1], VALUE_EDGES, stats.laplace.pdf(VALUE_EDGES, scale=0.5**0.5))


def test_normalised_pictures(figure, result):
    shown = figure("normalised-pictures")
    assert [title[0] for title in titles(shown)] == list("φψξζz")
    assert_views(shown.axes, result, ["phi", "psi", "xi", "zeta", "z"])


def test_normalisation(figure, s):
    shapes, slopes, windows = figure("normalisation").axes
    first, second = s.normalisation.first, s.normalisation.second
    assert_values(shapes, {"ψ": first.normalised, "ζ": second.normalised})
    assert_gradients(slopes, {"ψ": first.normalised_gradients, "ζ": second.normalised_gradients})
    for name, stage in {"ψ": first, "ζ": second}.items():
        assert_line(lines(windows)[name], list(stage.kurtosis), list(stage.kurtosis.values()))


def test_variance(figure, s):
    shapes, slopes, rings = figure("variance").axes
    xi, z, phi = s.normalisation.first, s.normalisation.second, s.scales[0]
    assert_values(shapes, {"ξ": xi.variance, "z": z.variance, "φ": phi.values})
    assert_gradients(
        slopes, {"ξ": xi.variance_gradients, "z": z.variance_gradients, "φ": phi.gradients}
    )
    spectrum = s.normalisation.spectrum
    assert_line(lines(rings)["ξ"], spectrum.frequency, spectrum.power)


def test_wiener(figure, result, s):
    *pictures, errors = figure("wiener").axes
    assert_views(pictures, result, ["phi", "noisy", "wiener"])
    snr = [each.snr for each in s.decodings]
    assert_line(lines(errors)["Wiener"], snr, [each.wiener for each in s.decodings])
    assert_line(lines(errors)["paper’s limit"], snr, [each.low_snr for each in s.decodings])


def test_receptors_have_no_curve_for_a_fitted_eta_below_0(figure, s):
    bits, _ = figure("receptors").axes
    assert s.eta < 0
    assert list(lines(bits)) == ["paper’s η = 0.19", "independent receptors"]
    assert "no curve" in bits.get_title()


def test_receptors(result):
    halved = [bits / 2 for bits in result.receptors.at_paper_eta]
    found = result.receptors.model_copy(update={"at_fitted_eta": halved})
    bits, ratio = drawn(FIGURES["receptors"], result.model_copy(update={"receptors": found})).axes
    paper, fitted, independent = bits.lines
    assert_line(independent, found.snr, found.independent)
    assert (paper.get_label(), fitted.get_label()[:6]) == ("paper’s η = 0.19", "fitted")
    curves = found.at_paper_eta, found.at_fitted_eta
    for line, factor, curve in zip((paper, fitted), ratio.lines, curves, strict=True):
        assert_line(line, found.snr, curve)
        assert_line(factor, found.snr, np.divide(found.independent, curve))


def test_shuffling(figure, result):
    by_correlation, by_step = figure("shuffling").axes
    steps = result.experiments.shuffling
    assert list(lines(by_correlation)) == ["MME", "Potts", "SDE", "AME", "ISE"]
    for line, again in zip(by_correlation.lines, by_step.lines, strict=True):
        values = [step.normalised()[line.get_label()] for step in steps]
        assert_line(line, [step.correlation for step in steps], values)
        assert_line(again, range(len(steps)), values)


def test_exposures(figure, result):
    original, fusion = result.experiments.original, result.experiments.fusion
    shown = bars(*figure("exposures").axes)
    assert {name: share * original.bits for name, share in shown.items()} == pytest.approx(
        {
            "original": original.ise,
            "dark": fusion.first,
            "bright": fusion.second,
            "their average": fusion.fused,
            "ceiling: joint spatial entropy": fusion.joint,
            "joint histogram entropy (paper: 1.03)": fusion.joint_first_order,
        }
    )


def test_pair(figure, pair):
    assert titles(figure("pair")) == ["first", "second", "their average"]
    assert_views(figure("pair").axes, pair, ["first", "second", "fused"])


def test_fusion(figure, pair):
    [axes], found = figure("fusion").axes, pair.fusion
    assert bars(axes) == {
        "ISE of the first": found.first,
        "ISE of the second": found.second,
        "shared: ISMI": found.ismi,
        "ISE of their average": found.fused,
        "ceiling: joint spatial entropy": found.joint,
    }
    assert [text.get_text() for text in axes.texts] == [f"{x:.3f}" for x in bars(axes).values()]


def test_search(figure, pair):
    [axes] = figure("search").axes
    assert_array_equal(image(axes), pair.search.information)
    assert axes.images[0].get_extent() == [-8.5, 8.5, 8.5, -8.5]
    assert np.unravel_index(image(axes).argmax(), (17, 17)) == (8 + 1, 8 - 2)
    assert_line(*axes.lines, [-2], [1])
    assert axes.get_title() == "Best: −2 right, 1 down"


def test_registration(figure, pair):
    ways = {"to the right": pair.horizontal, "down": pair.vertical}
    for axes, (way, found) in zip(figure("registration").axes, ways.items(), strict=True):
        assert way in axes.get_xlabel()
        curves = {
            "correlation": found.correlation,
            "MI": found.mutual_information,
            "ISMI": found.ismi,
        }
        for line, (name, curve) in zip(axes.lines[:3], curves.items(), strict=True):
            assert line.get_label().startswith(f"{name} ({curve.robustness:.1f}")
            assert_line(line, found.shifts, curve.values / np.abs(curve.values).max())


def test_what_is_undefined_is_left_out_and_the_rest_is_laid_out(chequers):
    flat = analyse_pair(*named(a=FLAT, b=FLAT))
    shown = {name: drawn(FIGURES[name], each) for each in (chequers, flat) for name in each.figures}
    for figure in shown.values():
        # An axis with nothing to scale to warns, which fails a test.
        figure.get_layout_engine().execute(figure)
    shapes, widths = shown["scaling"].axes
    assert list(lines(shapes)) == ["N = 1 (1.0)", "Gaussian (3)"]
    assert widths.get_title().startswith("ν = –")
    assert_allclose(list(bars(*shown["fusion"].axes).values()), 0)


def test_the_body_captions_its_figures_escapes_names_and_needs_no_inline_style(result):
    body = environment.get_template("analyses/body.html").render(
        result=result, analysis_figures=FIGURES, figure_url=lambda name: f"/figures/{name}.svg"
    )
    assert body.count('<img src="/figures/') == len(result.figures)
    assert "Figure 5. Correlation.</strong> Removing each picture’s mean bends" in body
    assert "&lt;b&gt;&amp;" in body
    assert "<b>" not in body
    assert "style" not in body
