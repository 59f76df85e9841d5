import numpy as np
import pytest
from matplotlib.text import Text

from pixelguess.figures.analysis_catalogue import FIGURES
from pixelguess.figures.style import save
from pixelguess.picture_stats.options import PictureSettings
from pixelguess.picture_stats.pairs import analyse_pair
from pixelguess.picture_stats.sets import analyse_pictures
from pixelguess.web.templates import environment
from tests.picture_stats.files import grey, named

CHEQUERS = (255 * (np.indices((64, 64)).sum(axis=0) % 2)).astype(np.uint8)
FLAT = np.zeros((32, 32), np.uint8)


@pytest.fixture(scope="module")
def result():
    return analyse_pictures(named(**{"<b>&": grey()}), PictureSettings(degrees_per_pixel=0.059))


def test_every_figure_gives_its_settings_and_the_papers_value(result):
    figures = FIGURES[type(result)]
    assert list(figures) == result.figures
    for name, draw in figures.items():
        figure = draw(result)
        assert "reduced by 1" in figure.get_supxlabel()
        words = " ".join(text.get_text() for text in figure.findobj(Text))
        assert "paper" in words.lower() or name == "normalised-pictures"


def test_the_spectrum_is_drawn_in_cycles_per_degree(result):
    points, fit, paper = FIGURES[type(result)]["spectrum"](result).axes[1].lines
    assert list(points.get_ydata()) == result.scenes.spectrum.power
    assert fit.get_xdata() == pytest.approx(np.array([4, 16]) / (64 * 0.059))
    assert paper.get_ydata() == pytest.approx(6.47e-3 * fit.get_xdata() ** -1.81)


def test_figures_can_be_saved_where_most_is_undefined():
    for result in (analyse_pictures(named(a=CHEQUERS)), analyse_pair(*named(a=FLAT, b=FLAT))):
        for name in result.figures:
            assert b"<svg" in save(FIGURES[type(result)][name](result), "svg")


def test_a_flat_picture_has_no_figures():
    flat = analyse_pictures(named(flat=FLAT))
    assert flat.figures == []
    for name in ("spectrum", "shuffling"):
        with pytest.raises(ValueError, match="to draw"):
            FIGURES[type(flat)][name](flat)


def test_the_body_links_its_figures_escapes_names_and_needs_no_inline_style(result):
    template = environment.get_template("analyses/body.html")
    body = template.render(result=result, figure_url=lambda name: f"/figures/{name}.svg")
    assert body.count('<img src="/figures/') == len(result.figures)
    assert "&lt;b&gt;&amp;" in body
    assert "<b>" not in body
    assert "style" not in body
