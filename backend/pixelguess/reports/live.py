"""A study's live view."""

from fastapi import APIRouter, Request, Response

from pixelguess.games import descriptions
from pixelguess.participants import routes
from pixelguess.reports.rate import sweep_of
from pixelguess.results.cautions import cautions
from pixelguess.results.named import named_results
from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.edition import load
from pixelguess.studies.pages import render_study
from pixelguess.web.dependencies import Database, Page, Paging

router = APIRouter()


@router.get("/studies/{slug}")
def live_page(
    request: Request, session: Database, study: ViewedStudy, paging: Paging, simulated: bool = False
) -> Response:
    loaded, results = load(session, study), named_results(session, study, simulated)
    progress = routes.get_progress(session, study, simulated)
    shown = results.cells[paging.offset :][: paging.limit]
    return render_study(
        request,
        session,
        study,
        "results/live.html",
        simulated=simulated,
        results=results,
        progress=progress,
        cells=Page(items=shown, total=len(results.cells), **vars(paging)),
        blocks={(cell.picture, cell.condition): cell.usable_blocks for cell in progress.cells},
        labels=descriptions.labels(loaded.protocol.conditions),
        cautions=cautions(results),
        sweep=sweep_of(session, loaded, results),
    )
