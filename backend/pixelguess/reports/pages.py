"""The report page."""

from fastapi import APIRouter, Request, Response

from pixelguess.errors import NotFound
from pixelguess.figures.study.subject import Subject
from pixelguess.games import MOVES, Move
from pixelguess.reports.opening import Exploring, opening
from pixelguess.reports.report import compile_report
from pixelguess.reports.report_schema import Report
from pixelguess.reports.tables import predictor_names
from pixelguess.results.result_schema import ConditionResult
from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.edition import load
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.routes import describe
from pixelguess.web.dependencies import Database
from pixelguess.web.templates import render
from pixelguess.wording import guessers

router = APIRouter()


def _comparable(design: Protocol, report: Report) -> list[tuple[str, Move, list[ConditionResult]]]:
    """The conditions that have trials, in groups that share a quantity and a leading estimate."""
    groups: dict[tuple[str, str], tuple[str, Move, list[ConditionResult]]] = {}
    for condition, means in zip(design.conditions, report.conditions, strict=True):
        if means.trials:
            quantity, move = means.quantity, MOVES[condition.move]
            *_, alike = groups.setdefault((quantity, move.leads), (quantity, move, []))
            alike.append(means)
    return list(groups.values())


@router.get("/studies/{slug}/report")
def report_page(
    request: Request,
    session: Database,
    study: ViewedStudy,
    asked: Exploring,
    simulated: bool = False,
    full: bool = False,
    picture: int | None = None,
) -> Response:
    """With `full`, it has the tables of single pictures and of the other estimates."""
    report, info = compile_report(session, study, simulated), describe(request, session, study)
    pictures = {each.id: each for each in report.pictures}
    if picture not in (None, *pictures):
        raise NotFound(f"This study has no picture {picture}.")
    return render(
        request,
        "report/report.html",
        study=info,
        **opening(session, study, Subject(load(session, study), report), asked),
        report=report,
        full=full,
        comparable=_comparable(info, report),
        simulated=simulated,
        guessers=guessers(simulated),
        predictors=predictor_names(report),
        pictures=pictures,
        shown=pictures[picture] if picture else report.pictures[0],
    )
