"""The house style of figures, and the files that journals ask for.

matplotlib is slow to import, so that waits until something is drawn.
"""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure as Figure
else:
    Axes = Axis = Figure = Any

Format = Literal["svg", "pdf", "png"]

ONE_COLUMN, TWO_COLUMNS = 3.35, 7.0  # inches: 85 and 178 mm
# Okabe and Ito's colours. Each has its own marker, so that series stay apart in print.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#000000", "#cc79a7", "#e69f00", "#56b4e9")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
GUIDE: dict[str, Any] = {"color": "0.45", "marker": "", "linewidth": 0.8}

# The first comes with matplotlib. The others, where installed, add Chinese, Japanese and Korean.
_FAMILIES = ("DejaVu Sans", "WenQuanYi Micro Hei", "Arial Unicode MS", "Microsoft YaHei")
_STYLE: dict[str, Any] = {
    "axes.linewidth": 0.6,
    "axes.prop_cycle": f"cycler(color={COLOURS}, marker={MARKERS})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 8,
    "figure.constrained_layout.use": True,
    "figure.labelsize": 8,
    "figure.titlesize": 8,
    "font.size": 8,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "legend.title_fontsize": 7,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,  # TrueType; many journals refuse Type 3
    "savefig.dpi": 300,
    "svg.hashsalt": "pixelguess",  # element ids are random without one
    "text.parse_math": False,
    "xtick.labelsize": 7,
    "xtick.major.width": 0.6,
    "ytick.labelsize": 7,
    "ytick.major.width": 0.6,
}
_UNDATED: dict[Format, dict[str, None]] = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
    "png": {},
}
_drawing = threading.RLock()


@contextmanager
def new_figure() -> Iterator[Figure]:
    """An empty figure, to be drawn on inside the `with` block."""
    from matplotlib.figure import Figure

    with _house_style():
        yield Figure()


def few_ticks(axis: Axis, most: int, integer: bool = False) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(most, integer=integer))


def save(figure: Figure, format: Format) -> bytes:
    """The figure as a file. The same drawing gives the same bytes."""
    from matplotlib.text import Text

    file = io.BytesIO()
    with _house_style():
        _number_log_axes_plainly(figure)
        for text in figure.findobj(Text):
            text.set_text(legible(text.get_text()))
        figure.savefig(file, format=format, metadata=_UNDATED[format])
    return file.getvalue()


def legible(text: str) -> str:
    """The text, with each character that no font has written as its code point.

    `save` does this to all but tick labels, which matplotlib rewrites as it draws.
    """
    return "".join(c if c == "\n" or ord(c) in _glyphs() else f"[U+{ord(c):04X}]" for c in text)


@contextmanager
def _house_style() -> Iterator[None]:
    """matplotlib's settings belong to the whole process, so threads take turns with them."""
    from matplotlib import style

    with _drawing, style.context(["default", _STYLE | {"font.family": _fonts()}]):
        yield


@cache
def _fonts() -> list[str]:
    from matplotlib.font_manager import get_font_names

    return [name for name in _FAMILIES if name in get_font_names()]


@cache
def _glyphs() -> frozenset[int]:
    from matplotlib.font_manager import FontProperties, findfont, get_font

    paths = (findfont(FontProperties(family=[name])) for name in _fonts())
    return frozenset(code for path in paths for code in get_font(path).get_charmap())


def _number_log_axes_plainly(figure: Figure) -> None:
    """matplotlib numbers them in TeX, which is off so that a name may hold dollar signs."""
    from matplotlib.ticker import LogFormatterMathtext, NullFormatter

    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
            axis.set_major_formatter("{x:g}")
        if isinstance(axis.get_minor_formatter(), LogFormatterMathtext):
            axis.set_minor_formatter(NullFormatter())
