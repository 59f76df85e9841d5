"""A study's Prolific tab."""

from fastapi import APIRouter, Request, Response

from pixelguess.participants import payment_routes, payments
from pixelguess.participants.prolific import bonuses, drafts, routes
from pixelguess.studies.access import OwnedStudy
from pixelguess.studies.pages import render_study
from pixelguess.web.dependencies import Database

router = APIRouter()


@router.get("/studies/{slug}/prolific")
def prolific_page(request: Request, session: Database, study: OwnedStudy) -> Response:
    return render_study(
        request,
        session,
        study,
        "prolific/prolific.html",
        linked=routes.list_prolific_studies(session, study).studies,
        pay=payment_routes.get_bonuses(session, study),
        defaults={name: field.default for name, field in drafts.Draft.model_fields.items()},
        page_there=drafts.PAGE_THERE,
        lines_in_a_file=payments.LINES_IN_A_FILE,
        minutes_to_show=bonuses.MINUTES_TO_SHOW,
    )
