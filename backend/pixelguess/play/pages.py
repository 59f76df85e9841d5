"""The pages that participants open. Fetching one stores nothing."""

from functools import lru_cache
from typing import Any, get_args

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from jinja2.utils import htmlsafe_json_dumps
from sqlmodel import Session
from starlette.convertors import PathConvertor, register_url_convertor

from pixelguess.database.tables import Participant, Study
from pixelguess.errors import NotSignedIn
from pixelguess.play import invitations, kiosk, looks, tokens
from pixelguess.play.links import START, Link
from pixelguess.play.states import way_out
from pixelguess.play.visits import Visit
from pixelguess.studies.edition import LoadedStudy, load
from pixelguess.studies.questions import LONGEST_ANSWER
from pixelguess.studies.recruiting import EarlyExit, Recruiter
from pixelguess.studies.texts import Texts
from pixelguess.web.dependencies import PUBLIC, in_transaction
from pixelguess.web.refusals import API
from pixelguess.web.templates import environment


class _LinkStart(PathConvertor):
    regex = START


register_url_convertor("link_start", _LinkStart())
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


def _previewed(session: Session, slug: str, token: str) -> Visit | None:
    """A draft exists only for someone who holds a preview of it."""
    try:
        holder, _ = tokens.verify(session, token, "play")
    except NotSignedIn:
        return None
    row = session.get_one(Study, holder.study_id)
    if (row.slug, holder.kind) != (slug, "preview"):
        return None
    study = load(session, row)
    return Visit(study, study.protocol.recruiter)


@lru_cache(maxsize=16)
def _shell(root: str, study: LoadedStudy, preview: bool) -> tuple[str, dict[str, Any], str]:
    """What every visitor gets: the page before its configuration, most of that, and the rest."""
    protocol = study.protocol
    config = {
        "api": root + API,
        "slug": protocol.slug,
        "onboarding": protocol.onboarding,
        "games": looks.games(protocol),
        "closeup": protocol.closeup,
        "hole": max(condition.hole or 0 for condition in protocol.conditions),
        **looks.screen(protocol),
        "size": max(picture.size for picture in study.pictures),
        "bits": max(picture.bits for picture in study.pictures),
        "trials": protocol.trials,
        "catch_trials": protocol.catch_trials,
        "blocks": protocol.blocks_per_participant,
        "sittings": protocol.sessions,
        "earlier": protocol.exclude_studies,
        "own_device": protocol.recruiter.own_devices,
        "texts": {key: text for key, text in study.texts.all.items() if key.startswith("live_")},
    }
    before, after = task_html(
        root,
        study,
        "task",
        config=config,
        preview=preview,
        questions=protocol.questions,
        longest_answer=LONGEST_ANSWER,
    ).split("<config>")
    return before, config, after


def _exits(recruiter: Recruiter, visit: Visit) -> dict[str, Any]:
    """An id gets only one code, so those of the early exits are `held` until it asks for one.

    The fault's cannot wait, since it is for when the server does not answer.
    """
    id = visit.external_id
    exits: dict[str, Any] = {"fault": way_out(recruiter, "fault", id)}
    for name in get_args(EarlyExit):
        out = way_out(recruiter, name, id)
        exits[name] = {"held": True} if id and (out["code"] or out["link"]) else out
    if visit.standing == "left" and visit.departure:
        exits["left"] = way_out(recruiter, visit.departure, id)
    return exits | dict.fromkeys(("paused", "closed", "took_part"), exits["full"])


@router.api_route("/{start:link_start}/{path:path}", methods=["GET", "HEAD", "POST"])
async def participant_page(request: Request) -> Response:
    link = Link.read(request.path_params["path"], request.scope["query_string"].decode("latin-1"))
    if link.withdrawal_token is not None:
        return await _withdrawal_page(request, link, link.withdrawal_token)
    if "on" in link.values("kiosk"):
        key = "" if request.method == "POST" else request.cookies.get(kiosk.COOKIE, "")
        page = await _invited_page(request, link, key, kiosk=True)
        return page or kiosk.vacate(request, link.slug)
    if request.method == "POST":
        raise HTTPException(405, headers={"Allow": "GET, HEAD"})
    if keys := link.values("invitation"):
        page = await _invited_page(request, link, keys[0], kiosk=False)
        return page or _notice(request, None, "uninvited", 404)
    return await _task_page(request, link)


async def _task_page(request: Request, link: Link) -> Response:
    if preview := next(filter(None, link.values("preview")), ""):
        visit = await in_transaction(request, lambda s: _previewed(s, link.slug, preview))
    else:
        visit = await request.app.state.play.visits.submit(link)
    if visit is None:
        return _notice(request, None, "not_found", 404)
    if visit.recruiter is None:
        return _notice(request, visit.study, str(visit.standing), 400)
    return _filled_in(request, visit, preview)


async def _invited_page(request: Request, link: Link, key: str, kiosk: bool) -> Response | None:
    if not (found := await in_transaction(request, lambda s: invitations.visit(s, link.slug, key))):
        return None
    visit, name = found
    page = _filled_in(request, visit, invitation=key, kiosk=name if kiosk else None)
    page.headers["Cache-Control"] = "no-store"
    return page


def _filled_in(request: Request, visit: Visit, preview: str = "", **own: Any) -> Response:
    assert visit.recruiter
    before, config, after = _shell(request.app.state.settings.root_path, visit.study, bool(preview))
    own |= {
        "consent_version": visit.study.texts.consent("invitation" in own).version,
        "external_id": visit.external_id,
        "preview_token": preview or None,
        "standing": visit.standing,
        "exits": _exits(visit.recruiter, visit),
    }
    return HTMLResponse(before + str(htmlsafe_json_dumps(config | own)) + after)


async def _withdrawal_page(request: Request, link: Link, token: str) -> Response:
    visit = await request.app.state.play.visits.submit(link)
    study, confirmed = visit and visit.study, request.method == "POST"
    try:
        if confirmed:
            await request.app.state.play.withdraw(request, token)
        else:
            await in_transaction(request, lambda s: tokens.verify(s, token, "withdraw"))
    except NotSignedIn:
        # The second half of a double click, or a form that is sent again, finds the work done.
        if not (confirmed and await in_transaction(request, lambda s: _is_gone(s, token))):
            return _notice(request, study, "withdraw_unknown", 404)
    root = request.app.state.settings.root_path
    if not confirmed:
        return HTMLResponse(task_html(root, study, "withdraw"))
    if request.query_params.get("kiosk") == "on":
        return HTMLResponse(task_html(root, study, "kiosk_withdrawn", slug=link.slug))
    return _notice(request, study, "withdrawn", 200)


def _is_gone(session: Session, token: str) -> bool:
    return bool(id := tokens.claimed_id(token)) and session.get(Participant, id) is None
