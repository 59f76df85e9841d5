"""What a report's figures are about, and how they are declared."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any

from pixelguess.errors import NotFound
from pixelguess.figures.declaring import Declared, Drawing, declare
from pixelguess.figures.style import Figure
from pixelguess.games import BOARDS, descriptions
from pixelguess.results.cautions import ORDER
from pixelguess.results.result_schema import ContrastResult, Results
from pixelguess.studies.edition import LoadedStudy
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.study_pictures import StudyPicture


@dataclass(frozen=True)
class Subject:
    """`chosen` is the picture whose tiles are shown, and `asked` a contrast to show."""

    study: LoadedStudy
    results: Results
    chosen: StudyPicture | None = None
    asked: ContrastResult | None = None

    @property
    def contrast(self) -> ContrastResult | None:
        return self.asked or next(iter(self.results.contrasts), None)

    def unit_of(self, condition: str) -> str:
        [board] = (each.board for each in self.study.protocol.conditions if each.name == condition)
        return BOARDS[board].unit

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

    def cautions(self, shown: Collection[str]) -> str:
        """What ends the caption of a figure with the results of these conditions."""
        results = [each for each in self.results.conditions if each.condition in shown]
        trials = sum(each.trials for each in results)
        finished = sum(each.machine_finished_trials for each in results)
        by_model = (
            f" The model finished {finished:,} of the {trials:,} trials for those who stopped."
        )
        confounded = self.results.order_confounded and len(results) > 1
        return by_model * bool(finished) + f" {ORDER}" * confounded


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
                figure.suptitle("Study with simulated participants", fontweight="bold", wrap=True)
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
