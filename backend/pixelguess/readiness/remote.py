"""The whole check, made from the researcher's own computer."""

import re
from contextlib import suppress

import httpx
from pydantic import TypeAdapter, ValidationError

from pixelguess.errors import Invalid
from pixelguess.readiness.connection import Connection, Reply
from pixelguess.readiness.findings import STUDY_CHECKS, Finding, whole_list
from pixelguess.readiness.proxy import API
from pixelguess.readiness.way_in import try_way_in

_LINK = re.compile(
    r"(?P<site>https?://(\[[\da-f:.]+\]|([\w-]{1,63}\.)*[\w-]{1,63}\.?)(:\d+)?(/[^?#\s]*?)??)"
    r"(/(s|studies)/(?P<slug>[\w-]+)[^?#]*)?/*([?#].*)?",
    re.IGNORECASE,
)


def check(url: str, token: str | None = None) -> list[Finding]:
    """`url` is a study's link, or the site's address. Without `token`, only what anyone can see."""
    site, slug = read_link(url)
    with Connection(site) as http:
        found = {finding.check: finding for finding in try_way_in(http, slug, token)}
        why_not, inside = "Mend the problems above first.", []
        if "page" in found and not token:
            why_not = "It needs a researcher's token: give --token."
        elif "page" in found:
            reply = _ask_inside(http, slug, token)
            try:
                inside = TypeAdapter(list[Finding]).validate_python(reply.field("findings"))
            except ValidationError:
                # A token that is unknown, or lost on the way, is among the problems already.
                why_not = why_not if reply.status == 401 else f"The server gave {reply}."
    own = (it for it in inside if it.check in ("worker", "disk", *STUDY_CHECKS))
    return whole_list([*found.values(), *own], bool(slug), why_not)


def read_link(url: str) -> tuple[str, str | None]:
    """The site, and the study if one is named. Any recruiter id in the link is left behind."""
    with suppress(httpx.InvalidURL, UnicodeError):
        if (link := _LINK.fullmatch(url.strip())) and (httpx.URL(link["site"]).port or 0) < 2**16:
            return link["site"].rstrip("/"), link["slug"] and link["slug"].lower()
    raise Invalid("Give the whole link, such as https://study.example.org/s/faces.")


def _ask_inside(http: Connection, slug: str | None, token: str | None) -> Reply:
    path = f"{API}/studies/{slug}/check" if slug else f"{API}/check"
    try:
        return http.ask("POST", f"{path}?way_in=false", token, timeout=60)
    except httpx.TransportError as error:
        raise ConnectionError(f"No whole answer came from {http.site}: {error}") from error
