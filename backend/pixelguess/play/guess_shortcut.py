"""A short cut for well-formed guesses, past the framework, which costs more than a guess does."""

from asgi_cross_origin_protection import CrossOriginProtection
from fastapi import FastAPI, Request
from pydantic import ValidationError
from pydantic_core import to_json
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pixelguess.play.guesses import NewGuess
from pixelguess.play.routes import LARGEST_BODY
from pixelguess.web.refusals import API, answer_error

_JSON = (b"content-type", b"application/json")


class GuessShortcut:
    """The way is chosen from the form of a request, before anything is run, so nothing runs twice.

    The `ordinary` route takes whatever is not plainly a guess, and says what is wrong with it.
    """

    def __init__(self, ordinary: ASGIApp, app: FastAPI) -> None:
        path = f"{API}/play/guesses"
        self._ordinary, self._state = ordinary, app.state
        self._paths = {path, app.state.settings.root_path + path}
        self._protected = CrossOriginProtection(self._take)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        ours = scope.get("path") in self._paths and scope["method"] == "POST"
        await (self._protected if ours else self._ordinary)(scope, receive, send)

    async def _take(self, scope: Scope, receive: Receive, send: Send) -> None:
        first = await receive()
        if not (guess := _well_formed(scope, first)):
            return await self._ordinary(scope, _starting_with(first, receive), send)
        request = Request(scope)
        try:
            reply = to_json(await self._state.play.guess(request, *guess))
        except Exception as error:
            return await answer_error(request, error, send)
        headers = [(b"content-length", b"%d" % len(reply)), _JSON]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        return await send({"type": "http.response.body", "body": reply})


def _well_formed(scope: Scope, message: Message) -> tuple[str, NewGuess] | None:
    """The token and the guess, if they came whole and in the form in which the page sends them."""
    # Reversed, because of a repeated header the framework reads the first.
    headers, body = dict(reversed(scope["headers"])), message.get("body", b"")
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    whole = headers.get(b"content-length") == b"%d" % len(body) and len(body) <= LARGEST_BODY
    if not whole or scheme != b"Bearer" or _JSON not in headers.items():
        return None
    try:
        return token.decode("latin-1"), NewGuess.model_validate_json(body)
    except ValidationError:
        return None


def _starting_with(first: Message, receive: Receive) -> Receive:
    unread = [first]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again
