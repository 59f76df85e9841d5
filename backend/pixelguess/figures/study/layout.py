"""Panels, and the titles and labels that must fit them."""

import math
import textwrap
from collections.abc import Iterable

from pixelguess.figures.style import ONE_COLUMN, Figure, legible
from pixelguess.games.condition import Condition
from pixelguess.games.descriptions import adds_a_name, heading

MOST_PANELS, MOST_ACROSS = 12, 5
LONGEST_LABEL, LETTERS_IN_AN_INCH = 26, 14
WIDE, LINE_INCHES = 5, 0.13


def title_of(condition: Condition) -> str:
    return f"{condition.name}\n" * adds_a_name(condition) + heading(condition)


def no_trials(figure: Figure, across: str, up: str) -> None:
    figure.set_size_inches(ONE_COLUMN, 2.2)
    axes = figure.add_subplot(xlabel=across, ylabel=up, xticks=[], yticks=[])
    axes.text(0.5, 0.5, "No trials yet", ha="center", va="center", color="0.35")


def grid(panels: int) -> tuple[int, int]:
    rows = math.ceil(panels / MOST_ACROSS)
    return rows, math.ceil(panels / rows)


def fit_title(text: str, inches: float) -> str:
    return "\n".join(fit(line, int(LETTERS_IN_AN_INCH * inches)) for line in text.split("\n"))


def fit(name: str, width: int = LONGEST_LABEL) -> str:
    """At most two lines. A longer name loses its middle, since names often differ at the end."""
    text = legible(name)
    lines = textwrap.wrap(text, width)
    return "\n".join(lines) if len(lines) <= 2 else f"{text[:width]}\n…{text[1 - width :]}"


def height_of(labels: Iterable[str]) -> float:
    return LINE_INCHES * max(label.count("\n") + 1 for label in labels)
