"""The page from which an experimenter starts each observer on a lab's computer."""

from fastapi import APIRouter, Request, Response

from pixelguess.accounts.pages import signed_out
from pixelguess.participants.invitation_routes import (
    MOST_INVITATIONS,
    invitation_to,
    list_invitations,
)
from pixelguess.play import kiosk
from pixelguess.studies.access import OwnedStudy
from pixelguess.studies.pages import render_study
from pixelguess.web.dependencies import Database, Id, Paging

router = APIRouter(prefix="/studies/{slug}/kiosk")


@router.get("")
def kiosk_page(request: Request, session: Database, study: OwnedStudy) -> Response:
    """An observer may be looking on, so it has no pictures, results or links."""
    invited = list_invitations(request, session, study, Paging(limit=MOST_INVITATIONS))
    return render_study(request, session, study, "observers/kiosk.html", invited=invited.items)


@router.post("/{invitation_id}")
def start_observer(
    request: Request, session: Database, study: OwnedStudy, invitation_id: Id
) -> Response:
    """The experimenter is signed out of this browser, so none of their powers stays with it."""
    key = invitation_to(session, study, invitation_id).key
    return signed_out(request, session, kiosk.seat(request, study.slug, key))
