"""Read back what a matplotlib figure holds."""

from types import SimpleNamespace

import numpy as np
from matplotlib.text import Text
from numpy.testing import assert_allclose


def drawn(declared, subject):
    assert declared.applies(subject)
    return declared.figure(declared.shows(subject))


def words(artist):
    return {text.get_text() for text in artist.findobj(Text)}


def titles(figure):
    return [axes.get_title() for axes in figure.axes]


def row_labels(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


def heights(axes):
    return [bar.get_height() for bar in axes.patches]


def image(axes):
    [only] = axes.images
    return np.asarray(only.get_array())


def lines(axes):
    return {line.get_label(): line for line in axes.lines}


def assert_line(line, x, y):
    """None is a gap in the line."""
    assert_allclose(np.array(line.get_data(), float), np.array([x, y], float), atol=1e-12)


def error_bars(axes):
    """By label: each point's place, its value along its bar, and the ends of that bar."""
    found = {}
    for series in axes.containers:
        points, _, [bars] = series.lines
        along = int(series.has_yerr)
        xy, ends = points.get_xydata().T, np.reshape(bars.get_segments(), (-1, 2, 2))
        found[series.get_label()] = SimpleNamespace(
            places=xy[1 - along].tolist(),
            values=xy[along].tolist(),
            bars=np.column_stack([xy[along], ends[..., along]]),
            hollow=points.get_markerfacecolor() == "white",
        )
    return found
