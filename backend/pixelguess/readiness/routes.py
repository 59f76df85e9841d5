"""Checks made by the server. The only address that it ever calls is PIXELGUESS_PUBLIC_URL."""

import threading
from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel
from sqlalchemy.exc import OperationalError

from pixelguess.accounts import credentials
from pixelguess.accounts.access import Researcher
from pixelguess.database.engine import transaction
from pixelguess.errors import TooOften
from pixelguess.pictures.decoding.limits import MAX_FILE_BYTES
from pixelguess.readiness import addresses, inside
from pixelguess.readiness.connection import Connection
from pixelguess.readiness.echo import checker
from pixelguess.readiness.findings import Finding, whole_list
from pixelguess.readiness.way_in import try_way_in
from pixelguess.studies.access import OwnedStudy
from pixelguess.web.dependencies import Database, site_url

CHECKS_A_MINUTE, AT_ONCE = 20, 3
router = APIRouter(tags=["checks"])
# Each holds one of the researchers' connections, and needs another for the requests that it makes.
_turns = threading.Semaphore(AT_ONCE)
WayIn = Annotated[
    bool, Query(description="Also have the server call its own public address, as a participant")
]


class Findings(BaseModel):
    findings: list[Finding]


@router.post("/check")
def check_site(request: Request, _: Researcher, way_in: WayIn = True) -> Findings:
    """What would go wrong for a participant in any study, and how to mend it."""
    return _check(request, way_in, None, [])


@router.post("/studies/{slug}/check")
def check_study(
    request: Request, session: Database, study: OwnedStudy, way_in: WayIn = True
) -> Findings:
    """What would go wrong for a participant in this study, and how to mend it. Nobody joins."""
    return _check(request, way_in, study.slug, list(inside.of_study(session, study)))


@router.put("/check/upload", dependencies=[Depends(checker)], max_body_size=MAX_FILE_BYTES)
async def count_upload(request: Request) -> dict[str, int]:
    """For `pixelguess check`. The body is counted and thrown away."""
    return {"bytes": sum([len(piece) async for piece in request.stream()])}


def _check(request: Request, way_in: bool, slug: str | None, of_study: list[Finding]) -> Findings:
    state = request.app.state
    state.rates.spend(CHECKS_A_MINUTE, "checks", str(request.state.account.id))
    if not _turns.acquire(blocking=False):
        raise TooOften(f"{AT_ONCE} checks are already under way. Try again in a minute.")
    try:
        found = list(_own_way_in(request, slug)) if way_in else []
        found += [inside.of_worker(state.engine), inside.of_disk(state.settings), *of_study]
    finally:
        _turns.release()
    why_not = "Mend the problems above first."
    if not (way_in and state.settings.public_url):
        why_not = "Set PIXELGUESS_PUBLIC_URL, or run `pixelguess check` with the link."
    return Findings(findings=whole_list(found, bool(slug), why_not))


def _own_way_in(request: Request, slug: str | None) -> Iterator[Finding]:
    site = site_url(request)
    if not request.app.state.settings.public_url:
        # Then the address is the request's, which its sender can choose, so it is never called.
        yield addresses.of_address(site)
        yield from [addresses.without_https()] if site.startswith("http:") else []
        return
    with Connection(site) as http:
        yield from try_way_in(http, slug, _ticket(request))


def _ticket(request: Request) -> str | None:
    """Not the researcher's own token, since someone else may answer at that address."""
    try:
        with transaction(request.app.state.engine) as session:
            return credentials.issue(session, request.state.account, "check")[0]
    except OperationalError:  # the disk may be full
        return None
