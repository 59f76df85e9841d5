"""Passing researchers' requests on to a process of their own.

Python runs one thread at a time, so a figure or an export that was made beside the guesses would
take turns with them, and whatever memory it left behind would stay there.
"""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress

import httpcore
from fastapi import Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from starlette.requests import ClientDisconnect
from starlette.routing import compile_path
from starlette.types import ASGIApp, Receive, Scope, Send

from pixelguess.web.metrics import REFUSALS

Headers = list[tuple[bytes, bytes]]
# They are about one connection, or are added by each server for itself.
_NOT_PASSED_ON = {b"connection", b"date", b"expect", b"x-forwarded-for", b"x-forwarded-proto"}
# For all uploads together. More than a gigabit network brings, yet it leaves guesses their turns.
BYTES_A_SECOND = 150e6
_RESTARTING = {"detail": "The dashboard is starting again. Send the same request again."}


class Relay:
    """`app` answers its own `routes`, each a method and a path, and loopback's `port` the rest."""

    def __init__(
        self, app: ASGIApp, routes: Iterable[tuple[str, str]], root_path: str, port: int
    ) -> None:
        self._app, self._root_path, self._port = app, root_path, port
        self._own, self._free_at = _pattern(routes), 0.0
        self._connections = httpcore.AsyncConnectionPool(
            max_connections=None, max_keepalive_connections=0
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or self._is_own(scope["method"], scope["path"]):
            return await self._app(scope, receive, send)
        with suppress(ClientDisconnect):
            await self._pass_on(Request(scope, receive), send)
        return None

    def _is_own(self, method: str, path: str) -> bool:
        within = path[len(self._root_path) :] if path.startswith(f"{self._root_path}/") else path
        return bool(self._own.fullmatch(f"{method} {within}"))

    async def _pass_on(self, request: Request, send: Send) -> None:
        try:
            reply = await self._connections.handle_async_request(self._copy(request))
        except (httpcore.NetworkError, httpcore.RemoteProtocolError):
            REFUSALS.labels(503).inc()
            refusal: Response = JSONResponse(_RESTARTING, 503, {"Retry-After": "1"})
            return await refusal(request.scope, request.receive, send)
        if reply.status >= 400:
            REFUSALS.labels(reply.status).inc()
        try:
            return await _Passed(reply)(request.scope, request.receive, send)
        finally:
            await reply.aclose()

    def _copy(self, request: Request) -> httpcore.Request:
        scope, client = request.scope, request.client.host if request.client else ""
        target = scope["raw_path"] + (scope["query_string"] and b"?" + scope["query_string"])
        origin = {"x-forwarded-for": client, "x-forwarded-proto": scope["scheme"]}
        # HTTP/1.0 may come with no host.
        origin |= {} if "host" in request.headers else {"host": request.url.netloc}
        return httpcore.Request(
            request.method,
            httpcore.URL(scheme="http", host="127.0.0.1", port=self._port, target=target),
            headers=_lasting(scope["headers"])
            + [(name.encode(), value.encode("latin-1")) for name, value in origin.items()],
            content=self._paced(request.stream()),
        )

    async def _paced(self, body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        async for piece in body:
            now = time.monotonic()
            wait = max(self._free_at - now, 0)
            self._free_at = now + wait + len(piece) / BYTES_A_SECOND
            await asyncio.sleep(wait)
            yield piece


class _Passed(StreamingResponse):
    """It stops reading the reply if the client goes away."""

    def __init__(self, reply: httpcore.Response) -> None:
        super().__init__(reply.aiter_stream(), reply.status)
        self.raw_headers = _lasting(reply.headers)


def _lasting(headers: Headers) -> Headers:
    return [(name, value) for name, value in headers if name.lower() not in _NOT_PASSED_ON]


def _pattern(routes: Iterable[tuple[str, str]]) -> re.Pattern[str]:
    """One expression for them all, which costs a guess about a microsecond."""
    each = (f"{method} {compile_path(path)[0].pattern.strip('^$')}" for method, path in routes)
    return re.compile(re.sub(r"\?P<\w+>", "?:", "|".join(each)))
