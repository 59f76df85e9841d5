"""How a figure is declared. Its function's name is its own, and the docstring is its caption.

    @declare(shows=lambda result: result.fusion.gap, applies=is_pair)
    def gap(figure: Figure, bits: float) -> None:
        "The gap. How far the average of the pair falls short of the ceiling."
        figure.set_size_inches(ONE_COLUMN, 2)
        figure.add_subplot(ylabel="bits per pixel").bar("gap", bits)

A figure is about a subject, such as a study or an analysis. `shows` picks from it all that the
drawing needs, and files are cached by that. The server reads declarations as it starts, so no
module here imports matplotlib outside a function.
"""

from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from pixelguess.figures import style
from pixelguess.figures.style import Figure, Format

Drawing = Callable[[Figure, Any], None]


@dataclass(frozen=True)
class Declared:
    """`applies`, `caption` and `shows` take the subject. `of_picture` lets a reader choose one."""

    name: str
    applies: Callable[[Any], object]
    caption: Callable[[Any], str]
    shows: Callable[[Any], object]
    draw: Drawing
    of_picture: bool

    def figure(self, shown: object) -> Figure:
        with style.new_figure() as figure:
            self.draw(figure, shown)
        return figure

    def file(self, shown: object, format: Format) -> bytes:
        return style.save(self.figure(shown), format)


def declare(
    shows: Callable[[Any], object] = lambda subject: subject,
    applies: Callable[[Any], object] = lambda subject: True,
    caption: Callable[[Any], str] | None = None,
    of_picture: bool = False,
) -> Callable[[Drawing], Declared]:
    """Give a `caption` where the words depend on the subject."""

    def decorate(draw: Drawing) -> Declared:
        name, words = draw.__name__.replace("_", "-"), " ".join((draw.__doc__ or "").split())
        return Declared(name, applies, caption or (lambda _: words), shows, draw, of_picture)

    return decorate


def declared_in(*modules: ModuleType) -> dict[str, Declared]:
    found = (each for module in modules for each in vars(module).values())
    return {each.name: each for each in found if isinstance(each, Declared)}
