"""The pages of a study's participants."""

from typing import Any

from fastapi import APIRouter, Request, Response
from sqlmodel import Session

from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import Account, Participant, Study
from pixelguess.participants import payments, routes
from pixelguess.play.enrolment import Kind
from pixelguess.studies.access import ViewedStudy, role_in
from pixelguess.studies.pages import render_study
from pixelguess.web.dependencies import Database, Id, Paging

router = APIRouter(prefix="/studies/{slug}")


def _bonuses(
    session: Session, account: Account, study: Study, *where: Any
) -> dict[int, payments.Bonus]:
    """Only owners see pay."""
    owner = role_in(session, account, study) == "owner"
    return payments.bonuses(session, study, *where) if owner else {}


@router.get("/participants")
def participants_page(
    request: Request,
    account: Researcher,
    session: Database,
    study: ViewedStudy,
    paging: Paging,
    simulated: bool = False,
) -> Response:
    kind: Kind = "simulated" if simulated else "person"
    bonuses = _bonuses(session, account, study, Participant.kind == kind)
    return render_study(
        request,
        session,
        study,
        "participants/participants.html",
        simulated=simulated,
        everyone=routes.list_participants(session, study, paging, kind),
        bonuses=bonuses,
        pay=payments.overview(session, study, bonuses),
        lines_in_a_file=payments.LINES_IN_A_FILE,
    )


@router.get("/participants/{participant_id}")
def participant_page(
    request: Request, account: Researcher, session: Database, study: ViewedStudy, participant_id: Id
) -> Response:
    one = routes.get_participant(session, study, participant_id)
    bonuses = _bonuses(session, account, study, Participant.id == participant_id)
    return render_study(
        request,
        session,
        study,
        "participants/participant.html",
        one=one,
        simulated=one.kind == "simulated",
        bonus=bonuses.get(participant_id),
    )
