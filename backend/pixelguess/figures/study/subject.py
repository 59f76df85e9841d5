"""What a report's figures are about, and how they are declared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any

from pixelguess.errors import NotFound
from pixelguess.figures.declaring import Declared, Drawing, declare
from pixelguess.figures.style import Figure
from pixelguess.games import descriptions
from pixelguess.pictures.library import PictureInfo
from pixelguess.results.result_schema import Results
from pixelguess.studies.edition import LoadedStudy, StudyPicture
from pixelguess.studies.protocol import Protocol


@dataclass(frozen=True)
class Subject:
    """`pictures` give the names, and `chosen` is the one whose tiles are shown."""

    study: LoadedStudy
    results: Results
    pictures: Sequence[PictureInfo]
    chosen: StudyPicture | None = None

    @property
    def picture(self) -> StudyPicture:
        return self.chosen or picture_of(self.study, self.study.protocol.pictures[0])

    @cached_property
    def classic(self) -> Protocol:
        """The design, with only the conditions that are the paper's game."""
        conditions = list(filter(descriptions.is_the_papers, self.study.protocol.conditions))
        return self.study.protocol.model_copy(update={"conditions": conditions})

    @property
    def other_conditions(self) -> int:
        return len(self.study.protocol.conditions) - len(self.classic.conditions)


def picture_of(study: LoadedStudy, id: int) -> StudyPicture:
    for picture in study.pictures:
        if picture.id == id:
            return picture
    raise NotFound(f"This study has no picture {id}.")


def report_figure(shows: Callable[[Subject], object], **rest: Any) -> Callable[[Drawing], Declared]:
    """`declare` a figure that says so when its participants are simulated."""

    def decorate(draw: Drawing) -> Declared:
        @declare(lambda of: (shows(of), of.results.simulated), **rest)
        @wraps(draw)
        def marked(figure: Figure, both: tuple[object, bool]) -> None:
            shown, simulated = both
            if simulated:
                figure.suptitle("Study with simulated participants", fontweight="bold")
            draw(figure, shown)

        return marked

    return decorate


def papers_figure(
    shows: Callable[[Subject], object], caption: Callable[[Subject], str], **rest: Any
) -> Callable[[Drawing], Declared]:
    """`declare` one of the paper's three figures, which keep to its game."""

    def qualified(of: Subject) -> str:
        only = " Only the game of Kersten (1987) is shown."
        return caption(of) + only * bool(of.other_conditions)

    return report_figure(shows, applies=lambda of: of.classic.conditions, caption=qualified, **rest)
