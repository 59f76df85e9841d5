"""Requests to one site and nowhere else: no redirect is followed and no proxy is used."""

import json
import ssl
import time
from dataclasses import dataclass
from typing import Any

import httpx

from pixelguess.bearer import authorization

PATIENCE_SECONDS = 10
MOST_BYTES = 1_000_000


@dataclass(frozen=True)
class Reply:
    """`peer` is the IP address that answered, and `expires` the end of its certificate."""

    status: int
    headers: httpx.Headers
    text: str
    peer: str
    expires: float | None

    @property
    def data(self) -> Any:
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            return None

    def field(self, name: str) -> Any:
        return self.data.get(name) if isinstance(self.data, dict) else None

    def __str__(self) -> str:
        if 300 <= self.status < 400:
            # Without its query, which may be a sign-in page's long token.
            return f"a redirect to {self.headers.get('location', '').partition('?')[0][:200]}"
        detail = self.field("detail")
        return f"status {self.status}" + (f" ({str(detail)[:300].rstrip('.')})" if detail else "")


class Connection(httpx.Client):
    def __init__(self, site: str) -> None:
        # SSL_CERT_FILE is heeded, but neither HTTPS_PROXY nor .netrc.
        trusted = httpx.create_ssl_context()
        super().__init__(base_url=site, verify=trusted, trust_env=False, timeout=PATIENCE_SECONDS)
        self.site = site

    def ask(self, method: str, path: str, token: str | None = None, **options: Any) -> Reply:
        headers = options.pop("headers", {}) | {"Accept-Encoding": "identity"}
        headers |= authorization(token) if token else {}
        with self.stream(method, path, headers=headers, **options) as reply:
            stream = reply.extensions["network_stream"]
            peer, tls = stream.get_extra_info("server_addr")[0], stream.get_extra_info("ssl_object")
            expires = ssl.cert_time_to_seconds(tls.getpeercert()["notAfter"]) if tls else None
            body, deadline = b"", time.monotonic() + PATIENCE_SECONDS
            for piece in reply.iter_raw():
                body += piece
                if len(body) > MOST_BYTES or time.monotonic() > deadline:
                    break
        return Reply(reply.status_code, reply.headers, body.decode(errors="replace"), peer, expires)
