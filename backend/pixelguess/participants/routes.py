"""REST routes for a study's participants."""

import math
from decimal import Decimal
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from pixelguess.accounts import audit
from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import Participant, Recruit, Study
from pixelguess.errors import Conflict, NotFound
from pixelguess.fields import Line
from pixelguess.participants import listing
from pixelguess.participants.counts import Progress, progress
from pixelguess.participants.listing import ParticipantInfo
from pixelguess.play import tallies
from pixelguess.play.enrolment import Kind
from pixelguess.play.run import load_runs
from pixelguess.studies import lifecycle
from pixelguess.studies.access import OwnedStudy, ViewedStudy
from pixelguess.studies.edition import load
from pixelguess.web.dependencies import Database, Id, Page, Paging, Simulated

router = APIRouter(prefix="/studies/{slug}", tags=["results"])
BONUSES_IN_A_FILE = 200


class Csv(Response):
    media_type = "text/csv"


class Exclusion(BaseModel, extra="forbid"):
    excluded: bool
    reason: Line = Field(min_length=1)


class RecruiterId(BaseModel, extra="forbid"):
    external_id: Line


def _one(session: Session, study: Study, participant_id: int) -> ParticipantInfo:
    query = listing.everyone(load(session, study)).where(Participant.id == participant_id)
    if row := session.exec(query).first():
        return listing.describe(row)
    raise NotFound(f"This study has no participant {participant_id}.")


@router.get("/progress")
def get_progress(session: Database, study: ViewedStudy, simulated: Simulated = False) -> Progress:
    """The flow from consent to completion, and how full each cell is."""
    return progress(session, study, "simulated" if simulated else "person")


@router.get("/participants")
def list_participants(
    session: Database, study: ViewedStudy, paging: Paging, kind: Kind = "person"
) -> Page[ParticipantInfo]:
    everyone = listing.everyone(load(session, study)).where(Participant.kind == kind)
    return paging.of(session, everyone, listing.describe)


@router.post("/participant-search")
def find_participant(session: Database, study: OwnedStudy, wanted: RecruiterId) -> ParticipantInfo:
    """Look up a recruiter id. It travels in the body, to stay out of proxies' logs."""
    recruits = select(Recruit).filter_by(study_id=study.id, external_id=wanted.external_id)
    if recruit := session.exec(recruits).first():
        return _one(session, study, recruit.participant_id)
    raise NotFound("Nobody with that recruiter id has joined this study, or they have withdrawn.")


@router.get("/participants/{participant_id}")
def get_participant(session: Database, study: ViewedStudy, participant_id: Id) -> ParticipantInfo:
    return _one(session, study, participant_id)


@router.put("/participants/{participant_id}/exclusion")
def override_exclusion(
    account: Researcher, session: Database, study: OwnedStudy, participant_id: Id, it: Exclusion
) -> ParticipantInfo:
    """Exclude or include a participant, whatever the rules say. Pay is never affected."""
    _decide(session, study, participant_id, it.excluded, it.reason)
    action = "excluded" if it.excluded else "included"
    audit.record(session, account, action, f"participant {participant_id}: {it.reason}", study.id)
    return _one(session, study, participant_id)


@router.delete("/participants/{participant_id}/exclusion")
def leave_exclusion_to_rules(
    account: Researcher, session: Database, study: OwnedStudy, participant_id: Id
) -> ParticipantInfo:
    _decide(session, study, participant_id, None, None)
    audit.record(session, account, "left to the rules", f"participant {participant_id}", study.id)
    return _one(session, study, participant_id)


def _decide(
    session: Session, study: Study, participant_id: int, excluded: bool | None, reason: str | None
) -> None:
    if _one(session, lifecycle.touch(session, study.id), participant_id).kind == "preview":
        raise Conflict("A preview never counts.")
    participant = session.get_one(Participant, participant_id)
    participant.excluded_by_researcher, participant.researcher_reason = excluded, reason


def bonus_parts(study: Study) -> int:
    return math.ceil(study.finishers / BONUSES_IN_A_FILE)


@router.get("/bonus.csv", response_class=Csv)
def get_bonus_file(
    account: Researcher,
    session: Database,
    study: OwnedStudy,
    part: Annotated[int, Query(ge=1, le=10_000)] = 1,
) -> Csv:
    """`id,amount` lines for Prolific: every finisher, excluded or not, who earned a bonus.

    Prolific takes 200 lines at a time. Finishers are taken in the order in which they finished, so
    nobody ever moves to another part. The `X-Parts` header gives their number.
    """
    loaded = load(session, study)
    if not (rate := Decimal(str(loaded.protocol.bonus_per_point))):
        raise Conflict("This study pays no bonus. Set bonus_per_point first.")
    finishers = select(Participant.id, Recruit.external_id).join(Recruit)
    finishers = finishers.where(Participant.study_id == study.id, Participant.exit == "finished")
    nth = col(Participant.finished_nth)
    in_part = nth.between((part - 1) * BONUSES_IN_A_FILE + 1, part * BONUSES_IN_A_FILE)
    chosen = dict(session.exec(finishers.where(in_part).order_by(nth)).all())
    runs = load_runs(session, loaded, col(Participant.id).in_(chosen))
    scores = tallies.from_scratch(session, runs)
    earned = {chosen[id]: round(rate * Decimal(scores[id].points), 2) for id in chosen}
    lines = [f"{external_id},{amount}\n" for external_id, amount in earned.items() if amount > 0]
    audit.record(session, account, "exported", f"bonus file, part {part}", study.id)
    headers = {
        "X-Parts": str(bonus_parts(study)),
        "Content-Disposition": f'attachment; filename="{study.slug}-bonus-{part}.csv"',
    }
    return Csv("".join(lines), headers=headers)
