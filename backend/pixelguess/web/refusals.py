"""Turning errors into replies: JSON for the API, a page for a browser."""

import json
import logging
import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field
from sqlalchemy import exc
from starlette.exceptions import HTTPException
from starlette.types import Send

from pixelguess.errors import Invalid, Refusal
from pixelguess.fields import PATTERN_MEANINGS
from pixelguess.web import plain_words
from pixelguess.web.metrics import REFUSALS
from pixelguess.web.templates import render

API = "/api/v1"
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "10"},
    503: {"Retry-After": "1"},
}
log = logging.getLogger(__name__)


class Problem(BaseModel):
    detail: str
    fields: dict[str, str] = Field({}, description="Plain words for each field at fault, by path")
    cause: str | None = Field(None, description="One word for programs, where a status has several")


# Given as content, because a model would take on the media type of a PNG or CSV route.
_PROBLEM = {"application/json": {"schema": Problem.model_json_schema()}}
PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"content": _PROBLEM, "description": "Refused; `detail` names the cause"},
    503: {"content": _PROBLEM, "description": "Busy; try again after `Retry-After` seconds"},
}


def explain(errors: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's errors as one sentence each, without echoing the input."""

    def sentence(error: Mapping[str, Any]) -> str:
        if error["type"] == "json_invalid":
            return f"This is not JSON: {error['ctx']['error']} at character {error['loc'][-1]}"
        place = ".".join(str(part) for part in error["loc"] if part != "body")
        message = str(error["msg"]).removeprefix("Value error, ")
        if meaning := PATTERN_MEANINGS.get(error.get("ctx", {}).get("pattern")):
            message = f"must be {meaning}"
        message = re.sub("^(Input|String|List) should", "should", message)
        return f"{place}: {message}" if place else message

    return "; ".join(sentence(error) for error in errors[:10]).encode(errors="replace").decode()


def invalid(errors: Sequence[Mapping[str, Any]]) -> Invalid:
    return Invalid(explain(errors), plain_words.by_field(errors))


def _reply(
    request: Request,
    status: int,
    detail: str,
    headers: Mapping[str, str] | None = None,
    fields: Mapping[str, str] | None = None,
    cause: str | None = None,
) -> Response:
    REFUSALS.labels(status).inc()
    root = request.app.state.settings.root_path
    path = request.url.path.removeprefix(root)
    if path.startswith((API, "/healthz", "/metrics")):
        more = {key: value for key, value in {"fields": fields, "cause": cause}.items() if value}
        body = json.dumps({"detail": detail, **more})
        return Response(body, status, headers or _HEADERS.get(status), "application/json")
    if status == 401:
        return RedirectResponse(f"{root}/sign-in?{urlencode({'next': path})}", 303)
    page = render(request, "error.html", status, status_code=status, detail=detail, fields=fields)
    page.headers.update(headers or _HEADERS.get(status, {}))
    return page


def answer_errors(app: FastAPI) -> None:
    @app.exception_handler(Refusal)
    async def refused(request: Request, error: Refusal) -> Response:
        return _reply(request, error.status, str(error), fields=error.fields, cause=error.cause)

    @app.exception_handler(HTTPException)
    async def unroutable(request: Request, error: HTTPException) -> Response:
        return _reply(request, error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        refusal = invalid(error.errors())
        return _reply(request, 422, str(refusal), fields=refusal.fields)

    @app.exception_handler(exc.IntegrityError)
    async def raced(request: Request, _: exc.IntegrityError) -> Response:
        return _reply(request, 409, "Someone changed this at the same moment. Try again.")

    @app.exception_handler(Exception)
    async def failed(request: Request, _: Exception) -> Response:
        return _reply(request, 500, "The server failed. Its log has the cause.")

    @app.exception_handler(exc.OperationalError)
    @app.exception_handler(exc.TimeoutError)
    async def unavailable(request: Request, error: Exception) -> Response:
        log.warning("The database is unavailable: %s", getattr(error, "orig", error))
        return _reply(request, 503, "The database is unavailable. Send the same request again.")


async def answer_error(request: Request, error: Exception, send: Send) -> None:
    """For code outside the framework: reply by the handlers above, as a route's error would.

    An unexpected error is raised again afterwards, so that the server logs it.
    """
    handlers = request.app.exception_handlers
    kind = next(kind for kind in type(error).__mro__ if kind in handlers)
    reply = await handlers[kind](request, error)
    await reply(request.scope, request.receive, send)
    if kind is Exception:
        raise error
