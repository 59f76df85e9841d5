"""A study's live view."""

from typing import Literal

from fastapi import APIRouter, Request, Response

from pixelguess.accounts.access import Researcher
from pixelguess.figures.study.subject import Subject
from pixelguess.participants import payments, routes
from pixelguess.reports.opening import Exploring, opening
from pixelguess.reports.rate import sweep_of
from pixelguess.results.named import named_results
from pixelguess.studies import earlier
from pixelguess.studies.access import ViewedStudy, role_in
from pixelguess.studies.edition import load
from pixelguess.studies.pages import render_study
from pixelguess.web.dependencies import Database, Page, Paging

router = APIRouter()


@router.get("/studies/{slug}")
def live_page(
    request: Request,
    account: Researcher,
    session: Database,
    study: ViewedStudy,
    paging: Paging,
    asked: Exploring,
    simulated: bool = False,
    view: Literal["groups", "pictures", "estimates"] = "groups",
) -> Response:
    loaded, results = load(session, study), named_results(session, study, simulated)
    progress = routes.get_progress(session, study, simulated)
    shown = results.cells[paging.offset :][: paging.limit]
    deletable = study.status != "open" and role_in(session, account, study) == "owner"
    return render_study(
        request,
        session,
        study,
        "results/live.html",
        simulated=simulated,
        view=view,
        **opening(session, study, Subject(loaded, results), asked),
        progress=progress,
        cells=Page(items=shown, total=len(results.cells), **vars(paging)),
        blocks={(cell.picture, cell.condition): cell.usable_blocks for cell in progress.cells},
        unpaid=payments.unpaid(session, study) if deletable else None,
        excluded_by=len(earlier.excluding(session, study.slug)) if deletable else 0,
        sweep=sweep_of(session, loaded, results) if view != "groups" else None,
    )
