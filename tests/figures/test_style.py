"""The house style, with no server."""

import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image

from pixelguess.figures.style import legible, new_figure, save


def plotted(title="median"):
    with new_figure() as figure:
        figure.set_size_inches(3, 2)
        axes = figure.add_subplot(xscale="log")
        axes.plot([1, 10, 100], [3, 2, 1])
        axes.set_title(title)
    return figure


def test_files_are_what_journals_ask_for():
    image = Image.open(io.BytesIO(save(plotted(), "png")))
    assert image.size == (900, 600)
    assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    pdf = save(plotted(), "pdf")
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    assert b"CreationDate" not in pdf


def test_threads_get_the_same_bytes_and_leave_the_settings_alone():
    formats = ["svg", "pdf", "png"]
    alone = [save(plotted(), format) for format in formats]
    with matplotlib.rc_context({"lines.linewidth": 9, "axes.facecolor": "red"}):
        before = matplotlib.rcParams.copy()
        with ThreadPoolExecutor(6) as pool:
            assert list(pool.map(lambda format: save(plotted(), format), formats * 2)) == alone * 2
        assert dict.items(matplotlib.rcParams) == dict.items(before)


def test_a_log_axis_is_numbered_without_tex():
    assert b"<!-- 100 -->" in save(plotted(), "svg")


@settings(max_examples=8)
@given(st.text(min_size=1, max_size=4))
@example(r"$\frac$ <!-- &")
@example("山🦊")
def test_a_title_is_shown_whatever_it_holds(title):
    figure = plotted(title)
    ElementTree.fromstring(save(figure, "svg"))
    assert figure.axes[0].get_title() == legible(title)


def test_a_character_with_no_glyph_is_spelled_out():
    assert legible("_é$ \U000f0000") == "_é$ [U+F0000]"


def test_the_server_starts_without_matplotlib(tmp_path):
    script = (
        "import sys; from pixelguess.app import create_app; create_app().openapi();"
        "sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
