"""A short cut for well-formed guesses, past the framework, which costs more than a guess does."""

from contextlib import suppress

from fastapi import Request
from pydantic_core import to_json
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pixelguess.play.guesses import NewGuess
from pixelguess.play.routes import LARGEST_BODY

_JSON = (b"content-type", b"application/json")


class GuessShortcut:
    """It answers only with verdicts. Whatever else comes of a guess, the ordinary route is given
    the same guess, which is always safe, and words the refusal.
    """

    def __init__(self, app: ASGIApp, paths: set[str]) -> None:
        self.app, self.paths = app, paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") not in self.paths or scope["method"] != "POST":
            return await self.app(scope, receive, send)
        first, reply = await receive(), None
        with suppress(Exception):
            reply = await _verdict(scope, first)
        if reply is None:
            return await self.app(scope, _starting_with(first, receive), send)
        headers = [_JSON, (b"content-length", b"%d" % len(reply))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        return await send({"type": "http.response.body", "body": reply})


async def _verdict(scope: Scope, message: Message) -> bytes | None:
    headers, body = dict(scope["headers"]), message["body"]
    scheme, token = headers[b"authorization"].decode().split(" ")
    whole = len(body) == int(headers[b"content-length"]) <= LARGEST_BODY
    if not whole or scheme != "Bearer" or _JSON not in headers.items():
        return None
    guess = NewGuess.model_validate_json(body)
    return to_json(await scope["app"].state.play.guess(Request(scope), token, guess))


def _starting_with(first: Message, receive: Receive) -> Receive:
    unread = [first]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again
