"""The pages of a study's participants."""

import math

from fastapi import APIRouter, Request, Response

from pixelguess.participants import routes
from pixelguess.play.enrolment import Kind
from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.pages import render_study
from pixelguess.web.dependencies import Database, Id, Paging

router = APIRouter(prefix="/studies/{slug}")


@router.get("/participants")
def participants_page(
    request: Request, session: Database, study: ViewedStudy, paging: Paging, simulated: bool = False
) -> Response:
    kind: Kind = "simulated" if simulated else "person"
    finished = routes.get_progress(session, study).stages["finished"]
    return render_study(
        request,
        session,
        study,
        "results/participants.html",
        simulated=simulated,
        everyone=routes.list_participants(session, study, paging, kind),
        bonus_files=math.ceil(finished / routes.BONUSES_IN_A_FILE),
    )


@router.get("/participants/{participant_id}")
def participant_page(
    request: Request, session: Database, study: ViewedStudy, participant_id: Id
) -> Response:
    one = routes.get_participant(session, study, participant_id)
    simulated = one.kind == "simulated"
    return render_study(
        request, session, study, "results/participant.html", one=one, simulated=simulated
    )
