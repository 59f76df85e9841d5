"""The list of studies, the editor, and who a study is shared with."""

from typing import Any, get_args

from fastapi import APIRouter, Request, Response
from sqlmodel import Session

from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import Account, Study
from pixelguess.games.condition import Condition, choices
from pixelguess.pictures import library, tags
from pixelguess.pictures.families import Families
from pixelguess.pictures.library import PictureInfo
from pixelguess.science.stimuli.bands import PATTERNS, USUAL_BAND
from pixelguess.studies import demo, earlier, routes, texts
from pixelguess.studies.access import ViewedStudy, role_in
from pixelguess.studies.edition import load
from pixelguess.studies.presets import TEMPLATES
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.questions import READY, Question
from pixelguess.studies.recruiting import DRAWN_CODE, Exit, Recruiter, RecruiterKind
from pixelguess.studies.stated_display import StatedDisplay
from pixelguess.web.dependencies import Database, Paging, site_url
from pixelguess.web.templates import fields_of, render

router = APIRouter()


def render_study(
    request: Request, session: Session, study: Study, template: str, **context: Any
) -> Response:
    """One of a study's tabs."""
    return render(
        request,
        template,
        study=routes.describe(request, session, study),
        loaded=load(session, study),
        owner=role_in(session, request.state.account, study) == "owner",
        **context,
    )


def _entry_links(request: Request) -> dict[str, dict[str, str | None]]:
    """Each recruiter's link with blanks in it, which the editor fills in as they are typed."""
    address = site_url(request) + "/s/{slug}"
    return {
        kind: {
            "link": Recruiter.model_construct(kind=kind, parameter="{id}").entry_link(address),
            "parameter": Recruiter(kind=kind).id_parameter,
        }
        for kind in get_args(RecruiterKind)
    }


def _editor(
    request: Request, session: Session, account: Account, protocol: Protocol
) -> dict[str, Any]:
    with_codes = Recruiter(exits=protocol.recruiter.model_dump()["exits"])
    with_codes.complete()
    usable = Families(session, library.visible_to(account, "owner")).pictures.values()
    pictures, spellings = list(map(PictureInfo.model_validate, usable)), tags.Spellings()
    for picture in pictures:
        picture.tags = spellings.of(picture.tags)
    return {
        "protocol": protocol.model_dump(mode="json") | {"versions": []},
        "exits": with_codes.exits,
        "drawn_code": DRAWN_CODE,
        "library": pictures[::-1],
        "counts": tags.counts(picture.tags for picture in pictures),
        "fields": fields_of(Protocol) | fields_of(Recruiter) | fields_of(Exit),
        "condition_fields": fields_of(Condition),
        "question_fields": fields_of(Question),
        "display_fields": fields_of(StatedDisplay),
        "ready_questions": READY,
        "game_choices": choices(),
        "bands": PATTERNS,
        "usual_bands": USUAL_BAND,
        "default_texts": texts.DEFAULTS,
        "excludable": dict.fromkeys(
            [*protocol.exclude_studies, *earlier.on_offer(session, account)]
        ),
        "entry_links": _entry_links(request),
    }


@router.get("/")
def studies_page(
    request: Request, account: Researcher, session: Database, paging: Paging
) -> Response:
    studies = routes.list_studies(request, account, session, paging)
    first_run = studies.total == sum(study.slug == demo.SLUG for study in studies.items)
    return render(request, "studies/list.html", studies=studies, first_run=first_run)


@router.get("/studies/new")
def new_study_page(request: Request, account: Researcher, session: Database) -> Response:
    blank = Protocol.model_construct(slug="", title="", pictures=[])
    blank.recruiter.complete()
    editor = _editor(request, session, account, blank)
    return render(request, "studies/new.html", templates=TEMPLATES, **editor)


@router.get("/studies/{slug}/edit")
def design_page(
    request: Request, account: Researcher, session: Database, study: ViewedStudy
) -> Response:
    editor = _editor(request, session, account, routes.as_shown(session, account, study))
    return render_study(request, session, study, "studies/edit.html", **editor)


@router.get("/studies/{slug}/sharing")
def sharing_page(
    request: Request, session: Database, study: ViewedStudy, paging: Paging
) -> Response:
    return render_study(
        request,
        session,
        study,
        "studies/sharing.html",
        members=routes.list_members(session, study, Paging(limit=1000)),
        events=routes.list_events(session, study, paging),
        site=site_url(request),
        withholds_names=study.withholds_names,
    )
