"""The way from a participant's browser to the server. Trying it stores nothing."""

import ssl
import time
from collections.abc import Iterator

import httpx

from pixelguess.readiness import addresses, proxy
from pixelguess.readiness.connection import Connection, Reply
from pixelguess.readiness.findings import Finding, ok, problem, warning

FEWEST_CERTIFICATE_DAYS = 7
_PASS_EVERYTHING = (
    "Have the proxy pass on everything under this address unchanged, with no sign-in of its own. "
    "If the address has a path, PIXELGUESS_PUBLIC_URL must have it too."
)


def try_way_in(http: Connection, slug: str | None, token: str | None) -> Iterator[Finding]:
    """`token` is sent only once pixelguess has answered."""
    yield addresses.of_address(http.site)
    if http.base_url.scheme == "http":
        yield addresses.without_https()
    try:
        health = http.ask("GET", "/healthz")
        yield addresses.of_address(http.site, health.peer)
        if health.expires:
            yield _certificate(health.expires)
        yield _service(health)
        if health.field("status") == "ready" or _is_ailing(health):
            yield from _page(http, slug)
            # pixelguess neither speaks TLS nor names itself.
            proxied = bool(health.expires or {"server", "via"} & health.headers.keys())
            yield from proxy.try_proxy(http, token, proxied)
    except httpx.TransportError as error:
        yield _no_answer(error)


def _certificate(expires: float) -> Finding:
    days = int((expires - time.time()) / 86400)
    if days < FEWEST_CERTIFICATE_DAYS:
        return warning(
            "https",
            f"The certificate expires in under {days + 1} days, and browsers will then refuse it.",
            "Find out why it has not been renewed: with Docker, see `docker compose logs caddy`.",
        )
    return ok("https", f"The certificate is valid for {days} more days.")


def _no_answer(error: BaseException) -> Finding:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLError):
        cause = cause.__cause__ or cause.__context__
    if cause and isinstance(error, httpx.ConnectError):
        reason = getattr(cause, "verify_message", None) or "no secure connection could be made"
        return problem(
            "https",
            f"Browsers would show a security warning in place of the study: {reason.rstrip('.')}.",
            "It needs a current certificate for this very name, from a public authority, with its "
            "whole chain. With Docker, `docker compose logs caddy` says why there is none.",
        )
    return problem(
        "service",
        f"No answer came from this address: {str(error) or 'it took too long'}.",
        "Check the name's DNS record, that the firewall lets the port through, and that the "
        "service is running. Some servers cannot call their own public address, so try "
        "`pixelguess check` from another computer too.",
    )


def _is_ailing(health: Reply) -> bool:
    return health.status == 503 and bool(health.field("detail"))


def _service(health: Reply) -> Finding:
    if health.field("status") == "ready":
        return ok("service", "pixelguess answers, and can store guesses.")
    if _is_ailing(health):
        remedy = "See the server's log, and look at its disk and its database."
        return problem("service", f"pixelguess cannot store guesses: {health}.", remedy)
    if health.status in (502, 503, 504):
        remedy = "Start pixelguess, and check the address and port to which the proxy passes."
        return problem(
            "service", f"A proxy answers with {health}, but pixelguess does not.", remedy
        )
    return problem(
        "service",
        f"What answers here is not pixelguess: it gives {health}.",
        f"Check the address. {_PASS_EVERYTHING}",
    )


def _page(http: Connection, slug: str | None) -> Iterator[Finding]:
    """Even the page that says there is no such study names its style sheet."""
    page, script = (http.ask("GET", path) for path in (f"/s/{slug or ''}", "/static/task/main.js"))
    if f'"{http.base_url.path}static/task/' not in page.text:
        fault = "would look for its scripts elsewhere" if "/static/task/" in page.text else ""
        yield problem("page", f"The page {fault or f'gives {page}'}.", _PASS_EVERYTHING)
    elif script.status != 200 or "javascript" not in script.headers.get("content-type", ""):
        message = f"The page would stay blank, since its script does not arrive: {script}."
        yield problem("page", message, _PASS_EVERYTHING)
    else:
        yield _policy(page)
        if slug and page.status == 404:
            remedy = "Check the link. A draft's link works once the study is open."
            yield problem("places", "There is no open study at this link.", remedy)


def _policy(page: Reply) -> Finding:
    """A browser obeys every policy that it is sent, and pixelguess sends one."""
    if page.headers.get_list("content-security-policy", split_commas=True)[1:]:
        return warning(
            "page",
            "The proxy adds a Content-Security-Policy, which may keep the page from running.",
            "Play the study through this address, or have the proxy add none.",
        )
    return ok("page", "The page and its script arrive.")
