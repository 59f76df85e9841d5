"""REST routes for results."""

from fastapi import APIRouter, Request, Response
from pydantic_core import to_json

from pixelguess.results.named import named_results
from pixelguess.results.published import published_results
from pixelguess.results.result_schema import Results
from pixelguess.studies import lifecycle
from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.edition import protocol_of
from pixelguess.web.dependencies import PUBLIC, Database, Simulated
from pixelguess.web.etags import UNCHANGED, tagged

router = APIRouter(tags=["results"])


@router.get("/studies/{slug}/results", response_model=Results, responses={304: UNCHANGED})
def get_results(
    request: Request, session: Database, study: ViewedStudy, simulated: Simulated = False
) -> Response:
    """The bounds for each cell, and pooled for each condition. They follow a guess in seconds."""
    return tagged(request, to_json(named_results(session, study, simulated)))


@router.get(
    "/published/{slug}", response_model=Results, responses={304: UNCHANGED}, dependencies=PUBLIC
)
def get_published_results(request: Request, session: Database, slug: str) -> Response:
    """People's results and the pictures' names, for anyone, once an owner sets `published`.

    While anyone is playing, they are renewed only every ten minutes.
    """
    study = lifecycle.find(session, slug)
    if not study or not protocol_of(session, study).published:
        raise lifecycle.no_such_study(slug)
    response = tagged(request, to_json(published_results(session, study)))
    response.headers["Access-Control-Allow-Origin"] = "*"
    return response
