"""A study's live view, and its page of exports."""

from collections import Counter

from fastapi import APIRouter, Request, Response

from pixelguess.participants import routes
from pixelguess.results.refresh import stored_results
from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.pages import render_study
from pixelguess.web.dependencies import Database, Page, Paging, site_url

router = APIRouter(prefix="/studies/{slug}")


@router.get("")
def live_page(
    request: Request, session: Database, study: ViewedStudy, paging: Paging, simulated: bool = False
) -> Response:
    results = stored_results(session, study, simulated)
    progress = routes.get_progress(session, study, simulated)
    shown = results.cells[paging.offset :][: paging.limit]
    trials: Counter[tuple[int, str]] = Counter()
    for cell in results.cells:
        trials[cell.picture, cell.quantity] += cell.trials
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
        trials_by_map=trials,
    )


@router.get("/exports")
def exports_page(
    request: Request, session: Database, study: ViewedStudy, simulated: bool = False
) -> Response:
    return render_study(
        request, session, study, "results/exports.html", simulated=simulated, site=site_url(request)
    )
