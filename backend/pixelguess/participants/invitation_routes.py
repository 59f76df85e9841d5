"""REST routes for inviting observers, each with a label, a condition and a link of their own."""

import secrets

from fastapi import APIRouter, Request
from pydantic import Field
from sqlmodel import Session, col, func, select

from pixelguess.accounts import audit
from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import Invitation, Participant, Study
from pixelguess.errors import Conflict, Invalid, NotFound
from pixelguess.fields import Line
from pixelguess.participants import labels
from pixelguess.participants.labels import Labelled
from pixelguess.participants.listing import Stage, stage
from pixelguess.play.answers import still_to_ask
from pixelguess.play.invitations import KEY_BYTES, name_of
from pixelguess.studies.access import OwnedStudy
from pixelguess.studies.edition import LoadedStudy, load
from pixelguess.web.dependencies import Database, Id, Page, Paging, site_url
from pixelguess.wording import listed

router = APIRouter(prefix="/studies/{slug}/invitations", tags=["studies"])
MOST_INVITATIONS = 1000


class NewInvitation(Labelled):
    condition: Line | None = Field(
        None, description="The condition of all their blocks. If left out, conditions are balanced"
    )


class InvitationInfo(NewInvitation):
    id: int
    name: str = Field(description="Their label, or else the invitation's number")
    link: str = Field(description="Theirs alone. It leads to their run from any browser")
    key: str = Field(description="To join with, as `invitation`")
    participant: int | None = Field(description="Their number, once they have consented")
    stage: Stage | None
    sittings_done: int
    questions_left: int = Field(description="Those that they would be asked now")


def _described(
    request: Request,
    study: LoadedStudy,
    it: Invitation,
    person: Participant | None,
    reached: Stage | None,
) -> InvitationInfo:
    return InvitationInfo(
        **it.model_dump(include={"id", "key", "condition"}),
        label=(person or it).label,
        name=name_of(it, person),
        link=f"{site_url(request)}/s/{study.protocol.slug}?invitation={it.key}",
        participant=it.participant_id,
        stage=reached if person else None,
        sittings_done=person.sittings_done if person else 0,
        questions_left=len(still_to_ask(study.protocol, person)) if person else 0,
    )


def invitation_to(session: Session, study: Study, id: int) -> Invitation:
    if found := session.exec(select(Invitation).filter_by(id=id, study_id=study.id)).first():
        return found
    raise NotFound(f"This study has no invitation {id}.")


@router.get("")
def list_invitations(
    request: Request, session: Database, study: OwnedStudy, paging: Paging
) -> Page[InvitationInfo]:
    loaded = load(session, study)
    rows = select(Invitation, Participant, stage(loaded)).outerjoin(Participant)
    ours = rows.where(Invitation.study_id == study.id).order_by(col(Invitation.id))
    return paging.of(session, ours, lambda row: _described(request, loaded, *row))


@router.post("", status_code=201)
def invite_observer(
    request: Request, account: Researcher, session: Database, study: OwnedStudy, new: NewInvitation
) -> InvitationInfo:
    """They take a place when they consent, like anyone else, and need no recruiter id."""
    if study.status == "draft":
        raise Conflict(
            "Open the study before you invite observers, since its design can still change."
        )
    loaded = load(session, study)
    if new.condition is not None:
        _check_assignable(loaded, new.condition)
    labels.claim(session, study, new.label)
    if (
        session.exec(select(func.count()).where(Invitation.study_id == study.id)).one()
        >= MOST_INVITATIONS
    ):
        raise Conflict(f"A study can have at most {MOST_INVITATIONS:,} invitations.")
    session.add(it := Invitation(study_id=study.id, key=secrets.token_hex(KEY_BYTES), **dict(new)))
    session.flush()
    audit.record(session, account, "invited", f"an observer, by invitation {it.id}", study.id)
    return _described(request, loaded, it, None, None)


def _check_assignable(study: LoadedStudy, condition: str) -> None:
    names = [each.name for each in study.protocol.conditions]
    if condition not in names:
        choices = listed((f"“{name}”" for name in names), "or")
        raise Invalid.about("condition", f"The condition must be {choices}.")
    if study.blocks_per_picture > 1:
        raise Invalid.about("condition", "In a nested design, nobody can be given one condition.")


@router.delete("/{invitation_id}", status_code=204)
def delete_invitation(
    account: Researcher, session: Database, study: OwnedStudy, invitation_id: Id
) -> None:
    """Only one that has not been used. A used one is deleted when its observer withdraws."""
    labels.claim(session, study, None)
    if (it := invitation_to(session, study, invitation_id)).participant_id:
        raise Conflict(
            f"They have begun. Exclude or withdraw participant {it.participant_id} instead."
        )
    session.delete(it)
    audit.record(session, account, "deleted", f"invitation {it.id}", study.id)
