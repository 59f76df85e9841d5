"""What a participant sees in place of a researcher's error page."""

import re
from collections.abc import Awaitable, Callable
from typing import Any, cast

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse

from pixelguess.play.links import START
from pixelguess.play.pages import task_html

Handler = Callable[[Request, Any], Awaitable[Response]]


def answer_participants(app: FastAPI) -> None:
    """Wraps the handlers that `app` has, which still choose the status and log the cause."""
    for kind, handler in list(app.exception_handlers.items()):
        app.add_exception_handler(kind, _for_participants(cast("Handler", handler)))


def _for_participants(handler: Handler) -> Handler:
    async def answer(request: Request, error: Exception) -> Response:
        reply = await handler(request, error)
        root = request.app.state.settings.root_path
        if not re.match(rf"{START}\b", request.url.path.removeprefix(root)):
            return reply
        if reply.status_code >= 500:
            html = task_html(root, None, "unavailable", method=request.method)
        else:
            html = task_html(root, None, "notice", notice="not_found")
        page = HTMLResponse(html, reply.status_code)
        page.headers.update({k: v for k, v in reply.headers.items() if k not in page.headers})
        return page

    return answer
