"""REST routes for trying a study out. Previews and simulated participants never count."""

from contextlib import suppress

import httpx
from fastapi import APIRouter, BackgroundTasks, Request
from pydantic import BaseModel, Field
from sqlmodel import delete

from pixelguess.accounts import audit
from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import Participant
from pixelguess.errors import Invalid
from pixelguess.play.enrolment import admit_stand_ins
from pixelguess.simulation import play_crowd
from pixelguess.studies import lifecycle
from pixelguess.studies.access import OwnedStudy
from pixelguess.studies.edition import protocol_of
from pixelguess.web.dependencies import Database, site_url
from pixelguess.web.refusals import API

router = APIRouter(prefix="/studies/{slug}", tags=["rehearsals"])
MOST_REHEARSED_TRIALS = 50_000


class Preview(BaseModel):
    link: str


class Count(BaseModel, extra="forbid"):
    participants: int = Field(20, ge=1, le=1000)


class Tokens(BaseModel):
    tokens: list[str]


@router.post("/previews", status_code=201)
def start_preview(request: Request, session: Database, study: OwnedStudy) -> Preview:
    """A link to play the study once, as a participant would."""
    [token] = admit_stand_ins(session, study, "preview", 1)
    return Preview(link=f"{site_url(request)}/s/{study.slug}?preview={token}")


@router.post("/simulated", status_code=201)
def enrol_simulated(session: Database, study: OwnedStudy, count: Count) -> Tokens:
    """Participant tokens for a program to play with. Their results are kept apart."""
    return Tokens(tokens=admit_stand_ins(session, study, "simulated", count.participants))


@router.post("/rehearsals", status_code=202)
def rehearse(
    request: Request, session: Database, study: OwnedStudy, count: Count, later: BackgroundTasks
) -> Count:
    """Have the server play the study with simulated participants, in the background.

    Follow it at `progress?simulated=true`, and read `results?simulated=true`.
    """
    if count.participants * protocol_of(session, study).trials > MOST_REHEARSED_TRIALS:
        raise Invalid(
            f"A rehearsal has at most {MOST_REHEARSED_TRIALS} trials in all. "
            "Ask for fewer participants, or use `pixelguess simulate`."
        )
    tokens = admit_stand_ins(session, study, "simulated", count.participants)

    async def play() -> None:
        transport = httpx.ASGITransport(request.app)
        async with httpx.AsyncClient(transport=transport, base_url=f"http://self{API}") as http:
            # The rehearsal ends early if its participants are deleted.
            with suppress(httpx.HTTPStatusError):
                await play_crowd(http, tokens)

    later.add_task(play)
    return count


@router.delete("/simulated", status_code=204)
def delete_simulated(account: Researcher, session: Database, study: OwnedStudy) -> None:
    lifecycle.touch(session, study.id)
    session.exec(delete(Participant).filter_by(study_id=study.id, kind="simulated"))
    audit.record(session, account, "deleted", "the simulated participants", study.id)
