"""REST routes for trying a study out. Previews and simulated participants never count."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field
from sqlmodel import col

from pixelguess.accounts import audit
from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import Participant, Rehearsal
from pixelguess.errors import Invalid
from pixelguess.planning.rehearsal_effects import Effect
from pixelguess.play.enrolment import add_participants
from pixelguess.play.tokens import claimed_id
from pixelguess.studies import deleting, lifecycle
from pixelguess.studies.access import OwnedStudy
from pixelguess.studies.edition import load
from pixelguess.web.dependencies import Database, site_url

router = APIRouter(prefix="/studies/{slug}", tags=["rehearsals"])
MOST_REHEARSED_TRIALS = 50_000


class Preview(BaseModel):
    link: str


class Count(BaseModel, extra="forbid"):
    participants: int = Field(20, ge=1, le=1000)


class NewRehearsal(Count):
    effect: Effect | None = Field(
        None, description="Make the players worse on one group", exclude_if=lambda given: not given
    )


class Tokens(BaseModel):
    tokens: list[str]


@router.post("/previews", status_code=201)
def start_preview(request: Request, study: OwnedStudy) -> Preview:
    """A link to play the study once, as a participant would."""
    [token] = add_participants(request.app.state.engine, study.id, "preview", 1)
    return Preview(link=f"{site_url(request)}/s/{study.slug}?preview={token}")


@router.post("/simulated", status_code=201)
def enrol_simulated(request: Request, study: OwnedStudy, count: Count) -> Tokens:
    """Participant tokens for a program to play with. Their results are kept apart."""
    return Tokens(
        tokens=add_participants(request.app.state.engine, study.id, "simulated", count.participants)
    )


@router.post("/rehearsals", status_code=202)
def rehearse(
    request: Request, session: Database, study: OwnedStudy, asked: NewRehearsal
) -> NewRehearsal:
    """Have the worker play the study with simulated participants.

    Follow it at `jobs` or `progress?simulated=true`, and read `results?simulated=true`.
    """
    loaded = load(session, study)
    if asked.participants * loaded.protocol.trials > MOST_REHEARSED_TRIALS:
        raise Invalid(
            f"A rehearsal has at most {MOST_REHEARSED_TRIALS} trials in all. "
            "Ask for fewer participants, or use `pixelguess simulate`."
        )
    if asked.effect:
        asked.effect.check(loaded)
    tokens = add_participants(request.app.state.engine, study.id, "simulated", asked.participants)
    players, effect = list(map(claimed_id, tokens)), asked.model_dump().get("effect")
    session.add(
        Rehearsal(study_id=study.id, first_player_id=players[0], players=players, effect=effect)
    )
    return asked


@router.delete("/simulated", status_code=204)
def delete_simulated(account: Researcher, session: Database, study: OwnedStudy) -> None:
    """This also ends any rehearsal."""
    lifecycle.touch(session, study.id)
    deleting.delete_runs(session, study, col(Participant.kind) == "simulated")
    audit.record(session, account, "deleted", "the simulated participants", study.id)
