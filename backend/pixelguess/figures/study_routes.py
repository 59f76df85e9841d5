"""REST routes for a study's figures and maps."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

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
from pixelguess.results.added import saved_by_trial
from pixelguess.results.named import named_results
from pixelguess.results.stored import stored_results
from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.edition import StudyCell, load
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


def _mapped_cell(
    session: Database,
    study: ViewedStudy,
    picture_id: Id,
    condition: Annotated[str | None, Query(description="Else the first")] = None,
    quantity: Annotated[
        Quantity | None, Query(description="The first condition that bounds this")
    ] = None,
) -> StudyCell:
    loaded = load(session, study)
    for cell in loaded.pictures[picture_of(loaded, picture_id)]:
        if condition in (None, cell.condition.name) and quantity in (None, cell.board.quantity):
            return cell
    raise NotFound("This study has no such condition.")


Mapped = Annotated[StudyCell, Depends(_mapped_cell)]


@router.get("/pictures/{picture_id}/hard.png", response_class=Png)
def get_hard_places(
    request: Request,
    session: Database,
    study: ViewedStudy,
    cell: Mapped,
    simulated: Simulated = False,
) -> Response:
    """The picture, dotted with the mean number of guesses that each target took in a condition."""
    _, table = hard_places.solved_trials(session, load(session, study), cell, simulated)
    shown = *hard_places.shown(cell, table, table["guess_count"]), hard_places.GUESSES, simulated
    name = f"{study.slug}-hard-{cell.picture.id}"
    return download(request, name, "png", hard_places.draw, *shown)


@router.get("/pictures/{picture_id}/added.png", response_class=Png)
def get_where_people_added(
    request: Request,
    session: Database,
    study: ViewedStudy,
    cell: Mapped,
    simulated: Simulated = False,
) -> Response:
    """The picture, dotted with the bits that the answers saved the model at each target."""
    trials, table = hard_places.solved_trials(session, load(session, study), cell, simulated)
    saved = saved_by_trial(trials, table, stored_results(session, study, simulated).codes)
    shown = *hard_places.shown(cell, *saved), hard_places.BITS_ADDED, simulated
    name = f"{study.slug}-added-{cell.picture.id}"
    return download(request, name, "png", hard_places.draw, *shown)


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
