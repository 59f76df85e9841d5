"""What a proxy does to requests and replies on their way."""

import time
from collections.abc import Iterator
from itertools import repeat

import httpx

from pixelguess.readiness.connection import Connection
from pixelguess.readiness.findings import Finding, ok, problem, unchecked, warning

API = "/api/v1"
# Reserved for documentation, so it is nobody's. It is only ever named in a header.
MADE_UP_ADDRESS = "192.0.2.1"
MEGABYTES, UPLOAD_SECONDS = (2, 20, 100), 15
_SHARED = "All participants count as one caller, and share its limits on arrivals and sign-ins."
_SET_ADDRESS = (
    "Have the proxy replace X-Forwarded-For with the caller's address. In nginx: "
    "`proxy_set_header X-Forwarded-For $remote_addr`."
)
_ADDRESS_FAULTS = {
    "missing": (f"The proxy does not say who is calling. {_SHARED}", _SET_ADDRESS),
    "distrusted": (
        f"pixelguess does not believe the proxy about who is calling. {_SHARED}",
        "Set FORWARDED_ALLOW_IPS to the proxy's address.",
    ),
    "forgeable": ("A caller can claim any address, and so evade the rate limits.", _SET_ADDRESS),
}


def try_proxy(http: Connection, token: str | None, proxied: bool) -> Iterator[Finding]:
    yield (headers := _headers(http))
    if not token or headers.verdict == "problem":
        return
    claim = {"X-Forwarded-For": MADE_UP_ADDRESS}
    echo = http.ask("GET", path := f"{API}/check/echo?query=true", token, headers=claim)
    if echo.status == 401:
        yield problem(
            "links",
            f"The pixelguess at {http.site} does not know the check's token.",
            "Either the token is wrong, or this address leads to another installation than yours. "
            "Then see to its DNS record, and to PIXELGUESS_PUBLIC_URL.",
        )
        return
    if not (site := echo.field("site")):
        why = f"The server gave {echo}."
        yield from (unchecked(name, why) for name in ("links", "client_addresses", "uploads"))
        return
    if http.ask("GET", path).field("site"):
        yield problem(
            "headers",
            "The proxy keeps private replies and gives them to others, so participants would be "
            "sent each other's trials and completion codes.",
            "Have it cache nothing. In nginx: `proxy_cache off`.",
        )
    yield _links(http.site, str(site), bool(echo.field("query")))
    if not proxied:
        yield from (ok(name, "No proxy is in the way.") for name in ("client_addresses", "uploads"))
        return
    fault = _ADDRESS_FAULTS.get(str(echo.field("address")))
    yield warning("client_addresses", *fault) if fault else ok("client_addresses", "They arrive.")
    yield _uploads(http, token)


def _headers(http: Connection) -> Finding:
    """Two guesses, with no token and with a bad one, which the server refuses differently."""
    url = http.base_url
    browser = {"Origin": f"{url.scheme}://{url.netloc.decode()}"}
    browser |= {"Sec-Fetch-Site": "same-origin"} if url.scheme == "https" else {}
    guess = {"trial": 1, "attempt": 1, "level": 0, "elapsed_ms": 0}
    bare, signed = (
        http.ask("POST", f"{API}/play/guesses", token, json=guess, headers=browser)
        for token in (None, "check")
    )
    if signed.status == 403 and signed.field("detail"):
        return problem(
            "headers",
            "Nobody could join: the proxy changes the Host header, so requests look forged.",
            "Have it pass Host on. In nginx: `proxy_set_header Host $http_host`.",
        )
    if signed.status != 401 or not signed.field("detail"):
        return problem(
            "headers",
            f"A guess, or its answer, does not get through unchanged: {signed}.",
            "Have the proxy pass on POST requests and their headers, and leave refusals alone.",
        )
    if signed.text == bare.text:
        return problem(
            "headers",
            "The proxy drops the Authorization header, so people could join but not guess.",
            "Have it pass that header on unchanged.",
        )
    if "private" not in signed.headers.get("cache-control", ""):
        return problem(
            "headers",
            "The proxy changes Cache-Control, so one participant might be sent another's page.",
            "Have it pass on the headers of replies unchanged, and cache nothing.",
        )
    if "same-origin" not in signed.headers.get("referrer-policy", ""):
        return warning(
            "headers",
            "The proxy changes Referrer-Policy, which keeps recruiter ids from other sites.",
            "Have it pass on the headers of replies unchanged.",
        )
    return ok("headers", "A guess and its answer get through unchanged.")


def _links(asked: str, given: str, query_arrived: bool) -> Finding:
    if not query_arrived:
        return problem(
            "links",
            "The proxy drops what follows the ? in a link, where the recruiter id is.",
            "Have it pass on the query too.",
        )
    if httpx.URL(given + "/") != httpx.URL(asked + "/"):
        return problem(
            "links",
            f"Links to join and to withdraw begin with {given}, which is not the address checked.",
            f"If participants are to come to {asked}, set PIXELGUESS_PUBLIC_URL to that. "
            f"Otherwise check {given}.",
        )
    return ok("links", f"They begin with {given}.")


def _uploads(http: Connection, token: str) -> Finding:
    """Larger and larger ones, for as long as the connection is fast enough."""
    passed, seconds = 0, 0.0
    for size in MEGABYTES:
        if passed and seconds * size / passed > UPLOAD_SECONDS:
            return ok("uploads", f"{passed} MB gets through. More would be slow to try from here.")
        began, length = time.monotonic(), {"Content-Length": str(size * 10**6)}
        try:
            zeros = repeat(bytes(10**5), size * 10)
            reply = http.ask("PUT", f"{API}/check/upload", token, content=zeros, headers=length)
        except httpx.TransportError:
            outcome = "a broken connection"
        else:
            if reply.field("bytes") == size * 10**6:
                passed, seconds = size, time.monotonic() - began
                continue
            if reply.status in (401, 403, 429) and reply.field("detail"):
                return unchecked("uploads", f"The server gave {reply}.")
            outcome = str(reply)
        return warning(
            "uploads",
            f"An upload of {size} MB ends in {outcome}. Participants are not affected, but you "
            "could not add pictures that large.",
            "Raise the proxy's limit to 110 MB. In nginx: `client_max_body_size 110m`.",
        )
    return ok("uploads", f"{passed} MB gets through.")
