"""The debrief's route. It is not among those of `play`, so that no guess waits for it."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from pixelguess.database.tables import Study
from pixelguess.errors import Conflict
from pixelguess.play import tokens
from pixelguess.play.pages import task_html
from pixelguess.play.routes import Token
from pixelguess.reports.debrief import Comparison, comparisons
from pixelguess.science.predictors import MODEL
from pixelguess.studies.edition import load
from pixelguess.web.dependencies import Database

DEBRIEFS_A_MINUTE = 20
router = APIRouter(tags=["participants"])


class Entropies(BaseModel):
    comparisons: list[Comparison] = Field(description="None if the study's `debrief` is `score`")
    html: str = Field(description="The same in the study's own words, as the page shows it")


@router.get("/play/debrief")
def get_debrief(request: Request, token: Token, session: Database) -> Entropies:
    """A finished run's entropy and redundancy. It takes the token of whoever consented."""
    participant, _ = tokens.verify(session, token, "play")
    request.app.state.rates.spend(DEBRIEFS_A_MINUTE, "debriefs", str(participant.id))
    if participant.exit != "finished":
        raise Conflict("The debrief comes after the run's last trial.")
    row = session.get_one(Study, participant.study_id)
    study, found = load(session, row), comparisons(session, row, participant.id)
    facts = {"comparisons": found, "with_class": study.protocol.debrief == "class"}
    html = task_html("", study, "entropies", model=MODEL.name, **facts) if found else ""
    return Entropies(comparisons=found, html=html)
