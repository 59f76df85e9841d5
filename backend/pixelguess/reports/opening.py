"""What the live view and the report both open with: the answer, the groups, and exploring."""

from dataclasses import dataclass, replace
from heapq import nlargest
from operator import itemgetter
from typing import Annotated, Any

from fastapi import Depends
from sqlmodel import Session

from pixelguess.database.tables import Study
from pixelguess.errors import Invalid
from pixelguess.fields import Line
from pixelguess.figures.study import FIGURES, naming
from pixelguess.figures.study.subject import Subject
from pixelguess.games import descriptions
from pixelguess.pictures.tags import SCENE, VERSION
from pixelguess.reports.answer import Answer, answer_of, of_contrast, what_people_add
from pixelguess.results.cautions import cautions
from pixelguess.results.quoted import condition_groups
from pixelguess.results.result_schema import CellResult, ContrastResult
from pixelguess.results.stored import stored_contrast
from pixelguess.studies.contrast import CONDITION, Contrast, Measure
from pixelguess.studies.edition import LoadedStudy
from pixelguess.studies.groups import values_of

MAPS = 3


def _exploring(
    by: Line = "", a: Line = "", b: Line = "", within: Line = "", measure: Measure = "upper"
) -> Contrast | None:
    if not (by and a and b):
        return None
    return Contrast(by=by, a=a, b=b, within=within or None, measure=measure)


Exploring = Annotated[Contrast | None, Depends(_exploring)]


@dataclass(frozen=True)
class Lead:
    """An answer, with the name and caption of its figure."""

    answer: Answer
    figure: str
    caption: str
    contrasts: list[ContrastResult]


def opening(session: Session, row: Study, of: Subject, asked: Contrast | None) -> dict[str, Any]:
    """For the templates in `answer/`."""
    try:
        explored, refusal = asked and _explored(session, row, of, asked), ""
    except Invalid as error:
        explored, refusal = None, str(error)
    return {
        "results": of.results,
        "lead": _lead(of, answer_of(of), of.results.contrasts),
        "added": what_people_add(of),
        "most_added": _most_added(of.results.cells),
        "cautions": cautions(of.results),
        "quoted": condition_groups(of.results),
        "labels": descriptions.labels(of.study.protocol.conditions),
        "label_of": naming.label,
        "factors": factors(of.study),
        "questions": {q.name: q.choices for q in of.study.protocol.questions if q.groups_people},
        "asked": asked,
        "explored": explored,
        "refusal": refusal,
    }


def _most_added(cells: list[CellResult]) -> list[CellResult]:
    """By the low end, so that a lucky few trials do not come first."""
    lows = [(cell.people_add.low, cell) for cell in cells if cell.people_add]
    return [cell for _, cell in nlargest(MAPS, lows, key=itemgetter(0))]


def _explored(session: Session, row: Study, of: Subject, asked: Contrast) -> Lead:
    found = stored_contrast(session, row, asked, of.results.simulated)
    return _lead(replace(of, asked=found), of_contrast(of, found), [found])


def _lead(of: Subject, answer: Answer, contrasts: list[ContrastResult]) -> Lead:
    figure = FIGURES["contrast" if contrasts else "conditions"]
    return Lead(answer, figure.name, figure.caption(of), contrasts)


def factors(study: LoadedStudy) -> dict[str, list[str]]:
    """Each thing in which the study's cells differ, with its values."""
    tags = sorted({name for picture in study.pictures for name in picture.tags} - {SCENE})
    names = dict.fromkeys([VERSION, *tags, CONDITION])
    return {by: values for by in names if len(values := values_of(study, by)) > 1}
