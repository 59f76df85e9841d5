"""A short cut to a crowd's routes, past the framework, which costs more than they do."""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from asgi_cross_origin_protection import CrossOriginProtection
from fastapi import FastAPI, Request
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pixelguess.play import pages, routes
from pixelguess.play.checks import Check
from pixelguess.play.enrolment import Application
from pixelguess.play.guesses import NewGuess
from pixelguess.web.refusals import API, answer_error

_JSON = (b"content-type", b"application/json")
_PAGE = r"/s/(?P<path>[\w-]+)"
_POST = rf"{API}/(?:play/(?P<play>guesses|checks)|studies/(?P<slug>[\w-]+)/participants)"
# By the `play` part of the path: the route, its body and its status.
_ROUTES: dict[str | None, tuple[Callable[..., Awaitable[Any]], type[BaseModel], int]] = {
    "guesses": (routes.guess, NewGuess, 200),
    "checks": (routes.report_check, Check, 200),
    None: (routes.join, Application, 201),
}


class Shortcut:
    """The way is chosen from the form of a request, before anything is run, so nothing runs twice.

    The `ordinary` way takes whatever is not plainly well formed, and says what is wrong with it.
    """

    def __init__(self, ordinary: ASGIApp, app: FastAPI) -> None:
        root = f"(?:{re.escape(app.state.settings.root_path)})?"
        self._ordinary = ordinary
        self._ways: dict[str | None, tuple[re.Pattern[str], ASGIApp]] = {
            "GET": (re.compile(root + _PAGE), _page),
            "POST": (re.compile(root + _POST), CrossOriginProtection(self._post)),
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        way = self._ways.get(scope.get("method"))
        if not way or not (found := way[0].fullmatch(scope["path"])):
            return await self._ordinary(scope, receive, send)
        scope["path_params"] = found.groupdict()
        return await way[1](scope, receive, send)

    async def _post(self, scope: Scope, receive: Receive, send: Send) -> None:
        first, named = await receive(), scope["path_params"]
        route, model, status = _ROUTES[named["play"]]
        # Reversed, because of a repeated header the framework reads the first.
        headers = dict(reversed(scope["headers"]))
        whose, body = named["slug"] or _token(headers), _body(headers, first, model)
        if not whose or not body:
            return await self._ordinary(scope, _starting_with(first, receive), send)
        request = Request(scope)
        try:
            reply = to_json(await route(request, whose, body))
        except Exception as error:
            return await answer_error(request, error, send)
        sent = [(b"content-length", b"%d" % len(reply)), _JSON]
        await send({"type": "http.response.start", "status": status, "headers": sent})
        return await send({"type": "http.response.body", "body": reply})


async def _page(scope: Scope, receive: Receive, send: Send) -> None:
    request = Request(scope)
    try:
        page = await pages.participant_page(request)
    except Exception as error:
        return await answer_error(request, error, send)
    return await page(scope, receive, send)


def _token(headers: dict[bytes, bytes]) -> str | None:
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    return token.decode("latin-1") if scheme == b"Bearer" else None


def _body(headers: dict[bytes, bytes], first: Message, model: type[BaseModel]) -> BaseModel | None:
    """If it came whole, and in the form in which the page sends it."""
    body = first.get("body", b"")
    whole = headers.get(b"content-length") == b"%d" % len(body) and len(body) <= routes.LARGEST_BODY
    if not whole or _JSON not in headers.items():
        return None
    try:
        return model.model_validate_json(body)
    except ValidationError:
        return None


def _starting_with(first: Message, receive: Receive) -> Receive:
    unread = [first]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again
