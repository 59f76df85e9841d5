"""REST routes for results by observer."""

from fastapi import APIRouter, Request, Response

from pixelguess.figures.downloads import FILES, serve
from pixelguess.figures.learning import curves, learning
from pixelguess.figures.style import Format
from pixelguess.results import observers
from pixelguess.results.observers import ObserverResult
from pixelguess.results.result_schema import Freshness
from pixelguess.results.stored import stored_sums
from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.edition import load
from pixelguess.web.dependencies import Database, Page, Paging, Simulated

router = APIRouter(prefix="/studies/{slug}", tags=["results"])


class Observers(Freshness, Page[ObserverResult]):
    """Entropies are in bits per pixel, or per coefficient."""


@router.get("/observers")
def list_observers(
    session: Database, study: ViewedStudy, paging: Paging, simulated: Simulated = False
) -> Observers:
    """A row for each observer and condition that has a trial which counts, over all sittings."""
    loaded, (sums, facts) = load(session, study), stored_sums(session, study, simulated)
    rows = observers.rows(loaded, sums)
    found = observers.observed(session, loaded, rows[paging.offset :][: paging.limit])
    items = [observers.result(loaded, each) for each in found]
    return Observers(items=items, total=len(rows), **vars(paging), **dict(facts))


@router.get("/learning.{format}", response_class=Response, responses=FILES)
def get_learning_curve(
    request: Request,
    session: Database,
    study: ViewedStudy,
    format: Format,
    paging: Paging,
    simulated: Simulated = False,
) -> Response:
    """Of one page of the observers' rows: a curve for each, or beyond 7 for each condition."""
    loaded = load(session, study)
    rows = observers.rows(loaded, stored_sums(session, study, simulated)[0])
    found = observers.observed(session, loaded, rows[paging.offset :][: paging.limit])
    shown = curves(loaded.protocol, found, simulated)
    return serve(
        request, f"{study.slug}-learning{'-simulated' * simulated}", format, learning, shown
    )
