"""REST routes for a study's participants."""

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlmodel import Session

from pixelguess.accounts import audit
from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import Participant, Study
from pixelguess.errors import Conflict, NotFound
from pixelguess.fields import Line
from pixelguess.participants import labels, listing
from pixelguess.participants.counts import Progress, progress
from pixelguess.participants.labels import Labelled
from pixelguess.participants.listing import ParticipantInfo
from pixelguess.play import enrolment, known_ids
from pixelguess.play.enrolment import Kind
from pixelguess.studies import lifecycle
from pixelguess.studies.access import OwnedStudy, ViewedStudy
from pixelguess.studies.edition import load
from pixelguess.web.dependencies import Database, Id, Page, Paging, Simulated

router = APIRouter(prefix="/studies/{slug}", tags=["results"])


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
    """Look up a recruiter id, in any letter case. It travels in the body, out of proxies' logs."""
    if found := known_ids.joined(session, study.id, [wanted.external_id]):
        return _one(session, study, found[wanted.external_id].participant.id)
    raise NotFound("Nobody with that recruiter id has joined this study, or they have withdrawn.")


@router.get("/participants/{participant_id}")
def get_participant(session: Database, study: ViewedStudy, participant_id: Id) -> ParticipantInfo:
    return _one(session, study, participant_id)


@router.delete("/participants/{participant_id}", status_code=204)
def withdraw_participant(
    account: Researcher, session: Database, study: OwnedStudy, participant_id: Id
) -> None:
    """For someone who asks to withdraw and has lost their link. It cannot be undone."""
    if _one(session, study, participant_id).kind != "person":
        raise Conflict("Only a person can withdraw.")
    participant = session.get_one(Participant, participant_id)
    enrolment.erase(session, participant, account.name, "withdrew on request")


@router.put("/participants/{participant_id}/label")
def label_participant(
    account: Researcher, session: Database, study: OwnedStudy, participant_id: Id, it: Labelled
) -> ParticipantInfo:
    """Name them in tables and exports. The log says that this was done, but not the label."""
    if _one(session, study, participant_id).kind != "person":
        raise Conflict("Only a person can have a label.")
    labels.claim(session, study, it.label, participant_id)
    participant = session.get_one(Participant, participant_id)
    participant.label = it.label
    audit.record_decision(session, account, "labelled", participant)
    return _one(session, study, participant_id)


@router.put("/participants/{participant_id}/exclusion")
def override_exclusion(
    account: Researcher, session: Database, study: OwnedStudy, participant_id: Id, it: Exclusion
) -> ParticipantInfo:
    """Exclude or include a participant, whatever the rules say. Pay is never affected."""
    participant = _decide(session, study, participant_id, it.excluded, it.reason)
    action = "excluded" if it.excluded else "included"
    audit.record_decision(session, account, action, participant, it.reason)
    return _one(session, study, participant_id)


@router.delete("/participants/{participant_id}/exclusion")
def leave_exclusion_to_rules(
    account: Researcher, session: Database, study: OwnedStudy, participant_id: Id
) -> ParticipantInfo:
    participant = _decide(session, study, participant_id, None, None)
    audit.record_decision(session, account, "left to the rules", participant)
    return _one(session, study, participant_id)


def _decide(
    session: Session, study: Study, participant_id: int, excluded: bool | None, reason: str | None
) -> Participant:
    if _one(session, lifecycle.touch(session, study.id), participant_id).kind == "preview":
        raise Conflict("A preview never counts.")
    participant = session.get_one(Participant, participant_id)
    participant.excluded_by_researcher, participant.researcher_reason = excluded, reason
    return participant
