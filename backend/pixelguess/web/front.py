"""The layer round the framework: the site's prefix, and the headers that protect its pages."""

import json

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = (
    b"default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    b"form-action 'self'; frame-ancestors 'none'"
)
_ALWAYS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    # Links carry recruiter ids and one-time tokens, which other sites must not learn.
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"private, no-cache"),
]
_LIMITS = "A picture may have 100 MB, a participant's request 16 KB, and anything else 1 MB."
_TOO_LARGE = json.dumps({"detail": f"The request is too large. {_LIMITS}"}).encode()
_AS_JSON = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(_TOO_LARGE))]


class Front:
    """It also words the 413 reply, which the framework sends as plain text, past any handler."""

    def __init__(self, app: ASGIApp, root_path: str) -> None:
        self.app, self.root_path = app, root_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Set here, and not in the server, it works whether or not the proxy strips the prefix.
        scope["root_path"] = self.root_path
        too_large = False

        async def send_with_headers(message: Message) -> None:
            nonlocal too_large
            if message["type"] == "http.response.start":
                too_large = message["status"] == 413
                message["headers"] = [*(_AS_JSON if too_large else message["headers"]), *_ALWAYS]
            elif too_large:
                message["body"] = _TOO_LARGE
            await send(message)

        await self.app(scope, receive, send_with_headers)
