"""REST routes for Prolific. Each that calls it carries the token in its body."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated

from fastapi import APIRouter, Depends, Path
from pydantic import BaseModel, Field, StrictBool

from pixelguess.accounts import audit
from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import ProlificStudy
from pixelguess.errors import NotFound
from pixelguess.participants.payments import PayoutInfo
from pixelguess.participants.prolific import actions, bonuses, comparing, drafts
from pixelguess.participants.prolific.actions import WithToken
from pixelguess.participants.prolific.drafts import Draft
from pixelguess.participants.prolific.service import ID, MOST_SUBMISSIONS, PastedId, ProlificId
from pixelguess.studies import lifecycle
from pixelguess.studies.access import OwnedStudy
from pixelguess.web.dependencies import Database, Id

router = APIRouter(prefix="/studies/{slug}/prolific", tags=["prolific"])
Owner = Annotated[actions.Owner, Depends()]


class LinkedStudy(BaseModel):
    id: str
    url: str = Field(description="Its page on Prolific")
    linked_at: datetime
    linked_by: str


class LinkedStudies(BaseModel):
    studies: list[LinkedStudy]


class ToLink(WithToken):
    id: PastedId = Field(description="Or the address of its page on Prolific")


class ToCompare(WithToken):
    exclude_majority: StrictBool = Field(
        False, description="Exclude the ids that Prolific never sent, even if they are most"
    )


class ToApprove(WithToken):
    submissions: set[ProlificId] | None = Field(
        None, max_length=MOST_SUBMISSIONS, description="Only these, of those that can be approved"
    )


class Approved(BaseModel):
    submissions: list[str]


class ToPay(WithToken):
    total: Decimal = Field(ge=0, le=10**9, description="The quote's. No other sum is paid")
    checked_unpaid: StrictBool = Field(
        False, description="Needed if the quote has a `doubt`: you have looked on Prolific"
    )


class Paid(BaseModel):
    payouts: list[PayoutInfo]


class Seen(BaseModel, extra="forbid"):
    paid: StrictBool


@router.get("/studies")
def list_prolific_studies(session: Database, study: OwnedStudy) -> LinkedStudies:
    """The studies on Prolific that send people to this one."""
    return LinkedStudies(
        studies=[
            LinkedStudy(id=it.prolific_id, url=drafts.PAGE_THERE.format(it.prolific_id), **dict(it))
            for it in actions.linked(session, study.id)
        ]
    )


@router.post("/cost")
def get_prolific_cost(owner: Owner, draft: Draft) -> drafts.Cost:
    """What a draft would cost, with Prolific's fees. It makes nothing."""
    with owner.act(draft) as action:
        return drafts.cost(action, draft)


@router.post("/drafts", status_code=201)
def create_prolific_draft(owner: Owner, draft: Draft) -> drafts.Linked:
    """Make a draft on Prolific, with the link and every code. It is published only there."""
    with owner.act(draft) as action:
        return drafts.create(action, draft)


@router.post("/studies", status_code=201)
def link_prolific_study(owner: Owner, wanted: ToLink) -> drafts.Linked:
    """Link a study that was made or duplicated on Prolific's own site."""
    with owner.act(wanted) as action:
        return drafts.link(action, wanted.id)


@router.delete("/studies/{prolific_id}", status_code=204)
def unlink_prolific_study(
    account: Researcher,
    session: Database,
    study: OwnedStudy,
    prolific_id: Annotated[str, Path(pattern=ID)],
) -> None:
    """Nothing changes on Prolific."""
    lifecycle.hold(session, study.id)
    if not (row := session.get(ProlificStudy, (study.id, prolific_id))):
        raise NotFound(f"Study {prolific_id} is not linked to this one.")
    session.delete(row)
    audit.record(session, account, "unlinked a study on Prolific", prolific_id, study.id)


@router.post("/comparison")
def compare_with_prolific(owner: Owner, wanted: ToCompare) -> comparing.Comparison:
    """Set the submissions beside the runs. Ids that Prolific never sent stop counting."""
    with owner.act(wanted) as action:
        return comparing.compare(action, wanted.exclude_majority)


@router.post("/approvals")
def approve_on_prolific(owner: Owner, wanted: ToApprove) -> Approved:
    """Approve those who finished here and are awaiting review there. It is safe to repeat."""
    with owner.act(wanted) as action:
        return Approved(submissions=comparing.approve(action, wanted.submissions))


@router.post("/batches/{batch_number}/quote")
def quote_batch(owner: Owner, batch_number: Id, given: WithToken) -> bonuses.Quote:
    """What paying a bonus batch would cost, with Prolific's fees. It pays nothing."""
    with owner.act(given) as action:
        return bonuses.quote(action, batch_number)


@router.post("/batches/{batch_number}/payment", status_code=201)
def pay_batch(owner: Owner, batch_number: Id, it: ToPay) -> Paid:
    """Pay a bonus batch. Sending this again never pays anyone twice."""
    with owner.act(it) as action:
        return Paid(payouts=bonuses.pay(action, batch_number, it.total, it.checked_unpaid))


@router.put("/batches/{batch_number}/outcome")
def settle_batch(
    account: Researcher, session: Database, study: OwnedStudy, batch_number: Id, seen: Seen
) -> PayoutInfo:
    """Record what Prolific's site shows of a payment that it never answered."""
    payout = bonuses.settle(session, study, batch_number, seen.paid, account.name)
    action = "found paid on Prolific" if seen.paid else "found unpaid on Prolific"
    audit.record(session, account, action, f"batch {batch_number}", study.id)
    return payout
