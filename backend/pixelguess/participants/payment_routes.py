"""REST routes for paying bonuses."""

from typing import Annotated

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel, Field

from pixelguess.accounts import audit
from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import Study
from pixelguess.errors import Conflict
from pixelguess.participants import payments
from pixelguess.participants.payments import BatchInfo, Bonuses, Payable
from pixelguess.studies.access import OwnedStudy
from pixelguess.web.dependencies import Database, Id
from pixelguess.wording import counted

router = APIRouter(prefix="/studies/{slug}", tags=["payments"])


class Csv(Response):
    media_type = "text/csv"


def saved_as(study: Study, name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{study.slug}-{name}"'}


class NewBatches(BaseModel, extra="forbid"):
    stage: Payable = Field("finished", description="`abandoned` pays those who stopped part-way")


class Made(BaseModel):
    batches: list[BatchInfo]


class BonusDecision(BaseModel, extra="forbid"):
    left_out: bool


@router.get("/bonuses")
def get_bonuses(session: Database, study: OwnedStudy) -> Bonuses:
    """What is owed, and the batches so far."""
    return payments.overview(session, study, payments.bonuses(session, study))


@router.post("/batches", status_code=201)
def make_batches(
    account: Researcher,
    session: Database,
    study: OwnedStudy,
    new: Annotated[NewBatches, Body(default_factory=NewBatches)],
) -> Made:
    """Put everyone who is owed a bonus, excluded or not, into new batches of up to 200.

    A batch holds one recruiter's ids. People are paid at the rate under which they joined, or at
    the present rate if there was no bonus then. The reply is 409 if nobody is owed.
    """
    batches = payments.make_batches(session, study, new.stage, account.name)
    for batch in batches:
        subject = f"batch {batch.number}: {counted(batch.people, 'participant')}, {batch.total}"
        audit.record(session, account, "made a bonus batch", subject, study.id)
    return Made(batches=batches)


@router.get("/batches/{batch_number}.csv", response_class=Csv)
def get_batch_file(
    account: Researcher, session: Database, study: OwnedStudy, batch_number: Id
) -> Csv:
    """`id,amount` lines for Prolific. They lack those since withdrawn, or paid through its API."""
    lines = payments.download(session, study, batch_number, account.name)
    audit.record(session, account, "exported", f"bonus batch {batch_number}", study.id)
    return Csv(lines, headers=saved_as(study, f"bonus-batch-{batch_number}.csv"))


@router.put("/participants/{participant_id}/bonus", status_code=204)
def decide_on_bonus(
    account: Researcher, session: Database, study: OwnedStudy, participant_id: Id, it: BonusDecision
) -> None:
    """Leave a participant out of batches, such as your own test, or put them back."""
    participant = payments.leave_out(session, study, participant_id, it.left_out)
    action = "left out of bonuses" if it.left_out else "put back in bonuses"
    audit.record_decision(session, account, action, participant)


@router.get("/bonus.csv", deprecated=True)
def get_bonus_file(study: OwnedStudy) -> None:
    """Always 409. Batches replace it, because it listed people who had been paid already."""
    path = f"/studies/{study.slug}/batches"
    raise Conflict(
        "Bonuses are now paid in batches, so that nobody is paid twice. "
        f"POST {path}, then GET {path}/NUMBER.csv for each new batch."
    )
