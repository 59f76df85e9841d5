"""REST routes for results."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel
from pydantic_core import to_json

from pixelguess.fields import Line
from pixelguess.results.named import named_results
from pixelguess.results.published import published_contrast, published_results, published_study
from pixelguess.results.result_schema import ContrastAnswer, Results
from pixelguess.results.stopping import refuse_futile_reopening
from pixelguess.results.stored import stored_contrast
from pixelguess.studies.access import OwnedStudy, ViewedStudy
from pixelguess.studies.contrast import BY, MEASURE, Contrast, Measure
from pixelguess.studies.routes import StudyInfo, become
from pixelguess.web.dependencies import PUBLIC, Database, Simulated
from pixelguess.web.etags import UNCHANGED, tagged

router = APIRouter(tags=["results"])


def _asked(
    by: Annotated[Line, Query(min_length=1, description=BY)],
    a: Annotated[Line, Query(min_length=1, description="The value to compare with")],
    b: Annotated[Line, Query(min_length=1, description="The other. The difference is b − a")],
    within: Annotated[Line | None, Query(description="Only this condition's trials")] = None,
    measure: Annotated[Measure, Query(description=MEASURE)] = "upper",
) -> Contrast:
    return Contrast(by=by, a=a, b=b, within=within, measure=measure)


Asked = Annotated[Contrast, Depends(_asked)]


@router.post("/studies/{slug}/open", tags=["studies"])
def open_study(request: Request, session: Database, study: OwnedStudy) -> StudyInfo:
    """Take participants. The design freezes.

    A closed study is reopened, unless its `stop_at_margin` would close it again at once.
    """
    refuse_futile_reopening(session, study)
    return become(request, session, study, "open")


@router.get("/studies/{slug}/results", response_model=Results, responses={304: UNCHANGED})
def get_results(
    request: Request, session: Database, study: ViewedStudy, simulated: Simulated = False
) -> Response:
    """The bounds for each cell, and pooled for each condition. They follow a guess in seconds."""
    return tagged(request, to_json(named_results(session, study, simulated)))


@router.get("/studies/{slug}/contrast", response_model=ContrastAnswer, responses={304: UNCHANGED})
def get_contrast(
    request: Request,
    session: Database,
    study: ViewedStudy,
    contrast: Asked,
    simulated: Simulated = False,
) -> Response:
    """The bounds of two groups, and their difference. One that is not `planned` is exploratory."""
    return tagged(request, to_json(stored_contrast(session, study, contrast, simulated)))


@router.get(
    "/published/{slug}", response_model=Results, responses={304: UNCHANGED}, dependencies=PUBLIC
)
def get_published_results(request: Request, session: Database, slug: str) -> Response:
    """People's results and the pictures' names, for anyone, once an owner sets `published`.

    While anyone is playing, they are renewed only every ten minutes.
    """
    return _for_anyone(request, published_results(session, published_study(session, slug)))


@router.get(
    "/published/{slug}/contrast",
    response_model=ContrastAnswer,
    responses={304: UNCHANGED},
    dependencies=PUBLIC,
)
def get_published_contrast(
    request: Request, session: Database, slug: str, contrast: Asked
) -> Response:
    """A contrast of published results, by `condition`, `version` or a planned contrast's tag."""
    return _for_anyone(
        request, published_contrast(session, published_study(session, slug), contrast)
    )


def _for_anyone(request: Request, body: BaseModel) -> Response:
    response = tagged(request, to_json(body))
    response.headers["Access-Control-Allow-Origin"] = "*"
    return response
