"""The pages of analyses, and a study's tab of measures."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from pixelguess.accounts.access import Researcher
from pixelguess.fields import LARGEST_INTEGER
from pixelguess.picture_stats import analysis_schema, routes, stored_analyses
from pixelguess.picture_stats.measure_routes import get_measures, overviews
from pixelguess.picture_stats.options import PairSettings, PictureSettings
from pixelguess.picture_stats.routes import OwnedAnalysis
from pixelguess.pictures.access import ViewedPicture
from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.pages import render_study
from pixelguess.web.dependencies import Database, Page, Paging
from pixelguess.web.templates import fields_of, render

router = APIRouter()
CHARTS_ON_A_PAGE = 12


@router.get("/analyses")
def analyses_page(
    request: Request, account: Researcher, session: Database, paging: Paging
) -> Response:
    analyses = routes.list_analyses(account, session, paging)
    return render(request, "analyses/list.html", analyses=analyses)


@router.get("/analyses/new")
def new_analysis_page(
    request: Request,
    account: Researcher,
    session: Database,
    pair: bool = False,
    picture: int | None = None,
    like: Annotated[int | None, Query(ge=1, le=LARGEST_INTEGER)] = None,
) -> Response:
    """`like` is an analysis whose pictures and settings are filled in."""
    chosen, title, settings = [picture] if picture else [], None, {}
    if like:
        earlier = stored_analyses.get(session, account, like)
        chosen, pair = stored_analyses.pictures_of(session, like), earlier.kind == "pair"
        title, settings = earlier.title, earlier.settings
    library = stored_analyses.usable_pictures(session, account)
    return render(
        request,
        "analyses/new.html",
        pair=pair,
        chosen=chosen,
        title=title,
        settings=settings,
        library=[(each, stored_analyses.measured_size(each)) for each in library],
        fields=fields_of(PairSettings if pair else PictureSettings)
        | fields_of(analysis_schema.NewPair),
        most=analysis_schema.MOST_PICTURES,
    )


@router.get("/analyses/{analysis_id}")
def analysis_page(request: Request, session: Database, analysis: OwnedAnalysis) -> Response:
    return render(
        request, "analyses/analysis.html", analysis=stored_analyses.detail(session, analysis)
    )


@router.get("/pictures/{picture_id}/measures")
def picture_measures_page(
    request: Request, account: Researcher, session: Database, picture: ViewedPicture
) -> Response:
    [found] = overviews(session, [picture.id], {})
    owner = account.administrator or picture.owner_id == account.id
    return render(request, "analyses/picture.html", picture=found, owner=owner)


@router.get("/studies/{slug}/measures")
def measures_page(
    request: Request,
    session: Database,
    study: ViewedStudy,
    offset: Annotated[int, Query(ge=0)] = 0,
    condition: str | None = None,
    simulated: bool = False,
) -> Response:
    found = get_measures(session, study, condition, simulated)
    shown, total = found.pictures[offset:][:CHARTS_ON_A_PAGE], len(found.pictures)
    return render_study(
        request,
        session,
        study,
        "analyses/study.html",
        simulated=simulated,
        found=found,
        page=Page(items=shown, total=total, offset=offset, limit=CHARTS_ON_A_PAGE),
    )
