"""REST routes for a study's figures and maps."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from pixelguess.database.tables import Study
from pixelguess.errors import NotFound
from pixelguess.figures import hard_places
from pixelguess.figures.downloads import FILES, download, serve
from pixelguess.figures.study import FIGURES, FigureName
from pixelguess.figures.study.measures import machines, measures
from pixelguess.figures.study.subject import Subject, picture_of
from pixelguess.figures.style import Format
from pixelguess.games.board import Quantity
from pixelguess.picture_stats import measure_routes
from pixelguess.pictures.routes import Png
from pixelguess.results.named import named_results
from pixelguess.science.stimuli.levels import greys
from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.edition import load
from pixelguess.web.dependencies import Database, Id, Simulated
from pixelguess.web.etags import UNCHANGED
from pixelguess.web.templates import environment

router = APIRouter(prefix="/studies/{slug}", tags=["figures"], responses={304: UNCHANGED})
environment.globals["study_figures"] = FIGURES


@router.get("/figures/{name}.{format}", response_class=Response, responses=FILES)
def get_figure(
    request: Request,
    session: Database,
    study: ViewedStudy,
    name: FigureName,
    format: Format,
    picture: Annotated[int | None, Query(description="Whose tiles; else the first")] = None,
    simulated: Simulated = False,
) -> Response:
    """A figure at a journal's column width. PNG is at 300 dpi.

    `deletion`, `guesses` and `bounds` are the paper's three, of the conditions that are its game.
    `tiles` shows the other conditions, and `bases` compares redundancy across bases and bands.
    """
    loaded, results = load(session, study), named_results(session, study, simulated)
    chosen = None if picture is None else picture_of(loaded, picture)
    subject = Subject(loaded, results, chosen)
    if not FIGURES[name].applies(subject):
        raise NotFound(f"None of this study's conditions belongs in the {name} figure.")
    return serve(request, _file(study, name, simulated), format, FIGURES[name], subject)


@router.get("/pictures/{picture_id}/hard.png", response_class=Png)
def get_hard_places(
    request: Request,
    session: Database,
    study: ViewedStudy,
    picture_id: Id,
    condition: Annotated[str | None, Query(description="Else the first")] = None,
    quantity: Annotated[
        Quantity | None, Query(description="The first condition that bounds this")
    ] = None,
    simulated: Simulated = False,
) -> Response:
    """The picture, dotted with the mean number of guesses that each target took in a condition."""
    loaded = load(session, study)
    picture = picture_of(loaded, picture_id)
    cells = [cell for cell in loaded.pictures[picture] if condition in (None, cell.condition.name)]
    cells = [c for c in cells if quantity in (None, c.board.quantity)]
    if not cells:
        raise NotFound("This study has no such condition.")
    trials = hard_places.solved_trials(session, loaded, cells[0], simulated)
    means = hard_places.mean_guesses(picture.size, *trials)
    shown = greys(picture.levels, picture.bits), means, simulated
    return download(request, f"{study.slug}-hard-{picture_id}", "png", hard_places.draw, *shown)


@router.get("/measures/machines.{format}", response_class=Response, responses=FILES)
def get_figure_against_machines(
    request: Request,
    session: Database,
    study: ViewedStudy,
    format: Format,
    condition: measure_routes.Compared = None,
    bits: measure_routes.Depth = None,
    simulated: Simulated = False,
) -> Response:
    """The participants' bound against each machine measure, with a point for each picture."""
    found = measure_routes.get_measures(session, study, condition, simulated, bits)
    return serve(request, _file(study, "machines", simulated), format, machines, found)


@router.get("/pictures/{picture_id}/measures.{format}", response_class=Response, responses=FILES)
def get_measures_figure(
    request: Request,
    session: Database,
    study: ViewedStudy,
    picture_id: Id,
    format: Format,
    simulated: Simulated = False,
) -> Response:
    """Every measure of one picture, grouped by the quantity that it bounds."""
    loaded, results = load(session, study), named_results(session, study, simulated)
    chosen = [picture_of(loaded, picture_id).id]
    [picture] = measure_routes.study_overviews(session, loaded.protocol, results, chosen)
    file = _file(study, f"measures-{picture_id}", simulated)
    return serve(request, file, format, measures, (picture, simulated))


def _file(study: Study, name: str, simulated: bool) -> str:
    return f"{study.slug}-{name}{'-simulated' * simulated}"
