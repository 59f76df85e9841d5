"""A study's page of models."""

from fastapi import APIRouter, Request, Response

from pixelguess.games import descriptions
from pixelguess.models import uploads
from pixelguess.models.loading import stored_ranking
from pixelguess.models.routes import ModelInfo
from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.edition import load
from pixelguess.studies.pages import render_study
from pixelguess.web.dependencies import Database, site_url

router = APIRouter()


@router.get("/studies/{slug}/models")
def models_page(
    request: Request, session: Database, study: ViewedStudy, simulated: bool = False
) -> Response:
    return render_study(
        request,
        session,
        study,
        "models/models.html",
        simulated=simulated,
        ranking=stored_ranking(session, study, simulated),
        models=list(map(ModelInfo.model_validate, uploads.models_of(session, study.id))),
        labels=descriptions.labels(load(session, study).protocol.conditions),
        site=site_url(request),
    )
