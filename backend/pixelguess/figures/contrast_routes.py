"""The REST route for the figure of any contrast, planned or not."""

from fastapi import APIRouter, Request, Response

from pixelguess.figures.downloads import FILES, serve
from pixelguess.figures.study import FIGURES
from pixelguess.figures.study.subject import Subject
from pixelguess.figures.style import Format
from pixelguess.results.named import named_results
from pixelguess.results.routes import Asked
from pixelguess.results.stored import stored_contrast
from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.edition import load
from pixelguess.web.dependencies import Database, Simulated

router = APIRouter(prefix="/studies/{slug}", tags=["figures"])


@router.get("/contrast.{format}", response_class=Response, responses=FILES)
def get_contrast_figure(
    request: Request,
    session: Database,
    study: ViewedStudy,
    format: Format,
    contrast: Asked,
    simulated: Simulated = False,
) -> Response:
    """Any contrast as a figure. `figures/contrast` is that of the first planned one."""
    found = stored_contrast(session, study, contrast, simulated)
    subject = Subject(load(session, study), named_results(session, study, simulated), asked=found)
    name = f"{study.slug}-contrast{'-explored' * (not found.planned)}{'-simulated' * simulated}"
    return serve(request, name, format, FIGURES["contrast"], subject)
