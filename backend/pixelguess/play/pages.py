"""The pages that participants open. Fetching one stores nothing."""

from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, get_args

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from jinja2.utils import htmlsafe_json_dumps
from sqlmodel import Session, col, select

from pixelguess.database.tables import Participant, Recruit, Study
from pixelguess.errors import Invalid, NotSignedIn
from pixelguess.play import looks, tokens
from pixelguess.studies.edition import LoadedStudy, load
from pixelguess.studies.recruiting import EarlyExit, Recruiter
from pixelguess.studies.texts import Texts
from pixelguess.web.dependencies import PUBLIC, in_transaction
from pixelguess.web.refusals import API
from pixelguess.web.templates import environment

router = APIRouter(dependencies=PUBLIC)


def task_html(root: str, study: LoadedStudy | None, name: str, **context: Any) -> str:
    texts = study.texts if study else Texts("en", {}, {})
    return environment.get_template(f"task/{name}.html").render(
        root=root,
        language=texts.language,
        direction=texts.direction,
        text=texts.text,
        prose=texts.prose,
        **context,
    )


def _notice(request: Request, study: LoadedStudy | None, notice: str, status: int) -> Response:
    root = request.app.state.settings.root_path
    return HTMLResponse(task_html(root, study, "notice", notice=notice), status)


def _previewed(session: Session, slug: str, token: str) -> LoadedStudy | None:
    """A draft exists only for someone who holds a preview of it."""
    try:
        holder, _ = tokens.verify(session, token, "play")
    except NotSignedIn:
        return None
    row = session.get_one(Study, holder.study_id)
    return load(session, row) if (row.slug, holder.kind) == (slug, "preview") else None


@lru_cache(maxsize=16)
def _shell(root: str, study: LoadedStudy, preview: bool) -> tuple[str, dict[str, Any], str]:
    """What every visitor gets: the page before its configuration, most of that, and the rest."""
    protocol = study.protocol
    config = {
        "api": root + API,
        "slug": protocol.slug,
        "consent_version": study.texts.consent_version,
        "onboarding": protocol.onboarding,
        "games": looks.games(protocol),
        "closeup": protocol.closeup,
        "hole": max(condition.hole or 0 for condition in protocol.conditions),
        "pixel_mm": protocol.pixel_mm,
        "size": max(picture.size for picture in study.pictures),
        "bits": max(picture.bits for picture in study.pictures),
        "trials": protocol.trials,
        "catch_trials": protocol.catch_trials,
        "blocks": protocol.blocks_per_participant,
        "texts": {key: text for key, text in study.texts.all.items() if key.startswith("live_")},
    }
    before, after = task_html(root, study, "task", config=config, preview=preview).split("<config>")
    return before, config, after


def _came_by(session: Session, study: LoadedStudy, edition: int, external_id: str | None) -> bool:
    runs = select(Participant.id).filter_by(study_id=study.id, kind="person", edition=edition)
    runs = runs.outerjoin(Recruit).where(Recruit.external_id == external_id)
    # Only their browser knows whose an open link is, so it works while any such run is unfinished.
    runs = runs if external_id else runs.where(col(Participant.exit).is_(None))
    return session.exec(runs.limit(1)).first() is not None


def _id_in_link(request: Request, recruiter: Recruiter) -> str | None:
    external_id = request.query_params.get(name) if (name := recruiter.id_parameter) else None
    recruiter.check_id(external_id)
    return external_id


async def _visitor(request: Request, study: LoadedStudy) -> tuple[Recruiter, str | None]:
    """Their recruiter and id. Whoever joined before the recruiter changed keeps their link."""
    present = study.protocol.recruiter
    for edition, former in study.former_recruiters.items():
        with suppress(Invalid):
            external_id = _id_in_link(request, former)
            theirs = external_id or present.id_parameter not in request.query_params
            came = partial(_came_by, study=study, edition=edition, external_id=external_id)
            if theirs and await in_transaction(request, came):
                return former, external_id
    return present, _id_in_link(request, present)


@router.get("/s/{slug}")
async def task_page(request: Request, slug: str, preview: str | None = None) -> Response:
    if preview:
        study = await in_transaction(request, lambda session: _previewed(session, slug, preview))
    else:
        study = await request.app.state.play.studies.submit(slug)
    if study is None:
        return _notice(request, None, "not_found", 404)
    recruiter, external_id = study.protocol.recruiter, None
    if not preview:
        try:
            recruiter, external_id = await _visitor(request, study)
        except Invalid:
            return _notice(request, study, "bad_link", 400)
    before, config, after = _shell(request.app.state.settings.root_path, study, bool(preview))
    names: Any = (*get_args(EarlyExit), "fault")
    exits = {name: vars(recruiter.exit(name, external_id)) for name in names}
    visit = {"external_id": external_id, "preview_token": preview or None, "exits": exits}
    return HTMLResponse(before + str(htmlsafe_json_dumps(config | visit)) + after)


@router.api_route("/s/{slug}/withdraw/{token}", methods=["GET", "POST"])
async def withdrawal_page(request: Request, slug: str, token: str) -> Response:
    study = await request.app.state.play.studies.submit(slug)
    try:
        if request.method == "POST":
            await request.app.state.play.withdraw(request, token)
            return _notice(request, study, "withdrawn", 200)
        await in_transaction(request, lambda session: tokens.verify(session, token, "withdraw"))
    except NotSignedIn:
        return _notice(request, study, "withdraw_unknown", 404)
    return HTMLResponse(task_html(request.app.state.settings.root_path, study, "withdraw"))
