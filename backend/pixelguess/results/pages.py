"""A study's page of exports."""

from fastapi import APIRouter, Request, Response

from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.pages import render_study
from pixelguess.web.dependencies import Database, site_url

router = APIRouter(prefix="/studies/{slug}")


@router.get("/exports")
def exports_page(
    request: Request, session: Database, study: ViewedStudy, simulated: bool = False
) -> Response:
    return render_study(
        request, session, study, "results/exports.html", simulated=simulated, site=site_url(request)
    )
