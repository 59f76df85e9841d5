"""A study's page of observers."""

from fastapi import APIRouter, Request, Response

from pixelguess.accounts.access import Researcher
from pixelguess.figures.learning import learning
from pixelguess.participants.invitation_routes import MOST_INVITATIONS, list_invitations
from pixelguess.reports.observer_routes import list_observers
from pixelguess.reports.observer_table import observer_tables
from pixelguess.results.named import named_results
from pixelguess.studies.access import ViewedStudy, role_in
from pixelguess.studies.edition import load
from pixelguess.studies.pages import render_study
from pixelguess.web.dependencies import Database, Paging

router = APIRouter()


@router.get("/studies/{slug}/observers")
def observers_page(
    request: Request,
    account: Researcher,
    session: Database,
    study: ViewedStudy,
    paging: Paging,
    simulated: bool = False,
) -> Response:
    design, results = load(session, study).protocol, named_results(session, study, simulated)
    rows, invited = list_observers(session, study, paging, simulated), None
    if role_in(session, account, study) == "owner" and not simulated:
        invited = list_invitations(request, session, study, Paging(limit=MOST_INVITATIONS)).items
    return render_study(
        request,
        session,
        study,
        "observers/observers.html",
        simulated=simulated,
        rows=rows,
        results=results,
        observer_tables=observer_tables(design, results, rows.items),
        learning=learning.caption(None),
        invited=invited,
    )
