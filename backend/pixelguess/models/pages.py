"""A study's page of models."""

from collections.abc import Sequence

from fastapi import APIRouter, Request, Response

from pixelguess.games import descriptions
from pixelguess.models import uploads
from pixelguess.models.loading import stored_ranking
from pixelguess.models.ranking_schema import Standing
from pixelguess.models.routes import ModelInfo
from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.edition import load
from pixelguess.studies.pages import render_study
from pixelguess.web.dependencies import Database, site_url
from pixelguess.wording import counted, listed

router = APIRouter()


@router.get("/studies/{slug}/models")
def models_page(
    request: Request, session: Database, study: ViewedStudy, simulated: bool = False
) -> Response:
    conditions = load(session, study).protocol.conditions
    return render_study(
        request,
        session,
        study,
        "models/models.html",
        simulated=simulated,
        ranking=stored_ranking(session, study, simulated),
        models=list(map(ModelInfo.model_validate, uploads.models_of(session, study.id))),
        labels=descriptions.labels(conditions),
        about={condition.name: descriptions.about(condition) for condition in conditions},
        gains=gains,
        site=site_url(request),
    )


def gains(rows: Sequence[Standing], who: str) -> str:
    """The column of what people add, in words."""
    clear = {_named(row): row.people_add.low > 0 for row in rows if row.people_add}
    return " ".join(
        f"{who} added {what} to {listed(names, last)}."
        for gained, what, last in [(True, "something", "and"), (False, "nothing clear", "or")]
        if (names := [name for name in clear if clear[name] == gained])
    )


def _named(row: Standing) -> str:
    partly = f" (on only {counted(row.trials, 'trial')})"
    return f"“{row.name}”{partly if row.unplayed_trials else ''}"
