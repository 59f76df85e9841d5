"""Who is owed a bonus, and the batches in which bonuses are paid.

Each point goes into one batch, for good. A finisher is therefore in exactly one, unless they were
paid after stopping part-way and then came back and earned more.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from typing import Any, Literal, NamedTuple, TypeVar

from cachetools import LRUCache, cached
from pydantic import BaseModel, Field
from sqlmodel import Session, col, func, select
from sqlmodel.sql.expression import SelectOfScalar

from pixelguess.accounts import audit
from pixelguess.database import bulk
from pixelguess.database.engine import table_of
from pixelguess.database.tables import (
    Batch,
    Edition,
    Event,
    Participant,
    Payment,
    Payout,
    Recruit,
    Study,
)
from pixelguess.errors import Conflict, NotFound
from pixelguess.participants.recruits import Recruited, recruited
from pixelguess.play.sittings import BETWEEN
from pixelguess.studies import lifecycle
from pixelguess.studies.edition import load
from pixelguess.studies.recruiting import RecruiterKind

T = TypeVar("T")
LINES_IN_A_FILE = 200
NOTHING = Decimal("0.00")
RESTORED = "restored a backup"
# Those who are still at work are not paid yet.
Payable = Literal["finished", "abandoned"]


class Sum(BaseModel):
    people: int
    total: Decimal

    @classmethod
    def of(cls, amounts: list[Decimal]) -> "Sum":
        return cls(people=sum(map(bool, amounts)), total=sum(amounts, NOTHING))


class PayoutInfo(BaseModel):
    """One request to Prolific to pay."""

    outcome: Literal["unknown", "paid", "not_paid"]
    prolific_study: str
    people: int
    bonuses: Decimal
    total: Decimal = Field(description="With Prolific's fees")
    sent_at: datetime
    sent_by: str
    settled_by: str | None = Field(description="Who looked up the outcome, if no answer came")


class BatchInfo(Sum):
    """`people` and `total` are as the batch was made."""

    number: int
    recruiter: RecruiterKind | None = Field(
        description="Whose ids it holds. Null for an inferred batch that mixes recruiters"
    )
    withdrawn: int = Field(description="How many have since withdrawn, and are gone from its file")
    downloaded_at: datetime | None = Field(description="When it was last downloaded")
    downloaded_by: str | None
    made_at: datetime
    made_by: str
    inferred: bool = Field(description="A file that was downloaded before batches were recorded")
    payouts: list[PayoutInfo] = Field([], description="Each try at paying it through Prolific")
    unsent: int = Field(description="How many in it Prolific has not been asked to pay")


class Bonuses(BaseModel):
    owed: dict[Payable, Sum] = Field(description="Those in no batch yet, by how far they got")
    left_out: list[int] = Field(description="The participants whom an owner has left out")
    batches: list[BatchInfo]
    restored_at: datetime | None = Field(
        description="When a backup was restored, if someone still owed may have been paid since"
    )


class Line(NamedTuple):
    """Of a batch. It is `claimed` once Prolific has paid it, or may have."""

    participant_id: int
    external_id: str
    amount: Decimal
    claimed: bool
    joined_at: float


@dataclass(frozen=True)
class Bonus:
    """One person's. `payments` is by batch number, and `rate` is for the points that are left."""

    person: Recruited
    rate: float
    payments: dict[int, Payment]

    @property
    def batched(self) -> dict[int, Decimal]:
        amounts = {n: _amount(self._points(it), it.rate) for n, it in self.payments.items()}
        return {number: amount for number, amount in amounts.items() if amount}

    @property
    def payable_as(self) -> str:
        """Someone between two sittings may never come back, so they count as having stopped."""
        return "abandoned" if self.person.stage == BETWEEN else self.person.stage

    @property
    def lines(self) -> dict[int, Line]:
        who, external_id = self.person.participant, self.person.recruit.external_id
        claimed = {number for number, it in self.payments.items() if it.payout_id is not None}
        return {
            number: Line(who.id, external_id, amount, number in claimed, who.joined_at)
            for number, amount in self.batched.items()
        }

    @property
    def points_left(self) -> float:
        return self.person.points - sum(map(self._points, self.payments.values()))

    @property
    def owed(self) -> Decimal:
        left_out = self.person.recruit.left_out_of_bonus
        return NOTHING if left_out else _amount(self.points_left, self.rate)

    def _points(self, payment: Payment) -> float:
        return self.person.points if payment.points is None else payment.points


def _amount(points: float, rate: float) -> Decimal:
    return max(NOTHING, round(Decimal(str(rate)) * Decimal(points), 2))


def bonuses(session: Session, study: Study, *where: Any) -> dict[int, Bonus]:
    """By participant. `where` holds conditions on `Participant`."""
    people, rates = recruited(session, load(session, study), *where), _rates(session, study)
    lines = select(Payment, Batch.number).join(Batch).join_from(Payment, Participant)
    payments = defaultdict[int, dict[int, Payment]](dict)
    for payment, number in session.exec(lines.where(Batch.study_id == study.id, *where)):
        payments[payment.participant_id][number] = payment
    return {
        one.participant.id: Bonus(one, rates[one.participant.edition], payments[one.participant.id])
        for one in people
    }


def _rates(session: Session, study: Study) -> dict[int, float]:
    """By the edition that someone joined under: its rate, or the present one if it had none."""
    rate = col(Edition.protocol)["bonus_per_point"].as_float()
    offered = dict(session.exec(select(Edition.number, rate).filter_by(study_id=study.id)).all())
    return {number: then or offered[study.edition] for number, then in offered.items()}


def overview(session: Session, study: Study, everyone: dict[int, Bonus]) -> Bonuses:
    owed, batched = defaultdict[str, list[Decimal]](list), defaultdict[int, list[Line]](list)
    for bonus in everyone.values():
        owed[bonus.payable_as].append(bonus.owed)
        for number, line in bonus.lines.items():
            batched[number].append(line)
    payouts = defaultdict[int, list[PayoutInfo]](list)
    for payout in session.exec(_payouts(study).order_by(col(Payout.id))):
        payouts[payout.batch_id].append(PayoutInfo(**payout.model_dump()))
    batches = session.exec(select(Batch).filter_by(study_id=study.id).order_by(col(Batch.number)))
    unsettled = any(
        bonus.owed or not all(line.claimed for line in bonus.lines.values())
        for bonus in everyone.values()
    )
    return Bonuses(
        # Even someone who joined since may have been paid for a run that the restore lost.
        restored_at=restored_after(session, study.created_at) if unsettled else None,
        owed={"finished": Sum.of(owed["finished"]), "abandoned": Sum.of(owed["abandoned"])},
        left_out=[id for id, it in everyone.items() if it.person.recruit.left_out_of_bonus],
        batches=[_describe(it, batched[it.number], payouts[it.id]) for it in batches],
    )


def note_restore(session: Session, by: str) -> None:
    """A backup knows nothing of later payments, even in studies that it does not hold."""
    audit.record_as(session, by, RESTORED, "")


def restored_after(session: Session, moment: float) -> datetime | None:
    """The last restore, if it came after this moment."""
    at = session.exec(select(func.max(Event.at)).filter_by(action=RESTORED)).one()
    return datetime.fromtimestamp(at, UTC) if at and moment < at else None


def _payouts(study: Study) -> SelectOfScalar[Payout]:
    return select(Payout).join(Batch).where(Batch.study_id == study.id)


@dataclass(frozen=True)
class Unpaid:
    """`owed` is in no batch, whatever the stage. `batched` is neither downloaded nor paid."""

    owed: Sum
    batched: Sum
    unanswered: list[PayoutInfo]
    restored_at: datetime | None


def _decisions(session: Session, study: Study) -> tuple[object, ...]:
    """All that changes who is owed what, apart from guesses and edits."""
    left_out = select(Recruit.participant_id).filter_by(study_id=study.id, left_out_of_bonus=True)
    batches = select(Batch.number, Batch.downloaded_at).filter_by(study_id=study.id)
    payouts = ((it.id, it.outcome) for it in session.exec(_payouts(study)))
    return study.withdrawals, *map(
        frozenset, (session.exec(left_out), session.exec(batches), payouts)
    )


def _all_that_counts(session: Session, study: Study) -> tuple[object, ...]:
    return study.id, study.created_at, study.revision, _decisions(session, study)


# The Live page asks every few seconds.
@cached(LRUCache(64), _all_that_counts, threading.Lock())
def unpaid(session: Session, study: Study) -> Unpaid | None:
    """What could no longer be paid if the study were deleted. None if it has no recruiter ids."""
    if not (everyone := bonuses(session, study)):
        return None
    pay = overview(session, study, everyone)
    waiting = {it.number for it in pay.batches if not it.downloaded_at}
    unsent = (
        sum(
            (it.amount for n, it in bonus.lines.items() if n in waiting and not it.claimed), NOTHING
        )
        for bonus in everyone.values()
    )
    return Unpaid(
        owed=Sum.of([bonus.owed for bonus in everyone.values()]),
        batched=Sum.of(list(unsent)),
        unanswered=[it for batch in pay.batches for it in batch.payouts if it.outcome == "unknown"],
        restored_at=pay.restored_at,
    )


def _describe(batch: Batch, lines: list[Line], payouts: list[PayoutInfo]) -> BatchInfo:
    # An inferred batch's record lacks any points that the worker had yet to count at the upgrade.
    now = Sum.of([line.amount for line in lines])
    people, total = max(batch.people, now.people), max(Decimal(batch.total), now.total)
    made = {"people": people, "total": total, "withdrawn": people - now.people}
    unsent = sum(not line.claimed for line in lines)
    return BatchInfo(**batch.model_dump() | made, payouts=payouts, unsent=unsent)


def _locked_after(session: Session, study: Study, think: Callable[[], T]) -> T:
    """Take turns with withdrawals and other owners, but leave the results fresh."""
    thought = lifecycle.locked_after(session, study, think, partial(_decisions, session, study))
    session.connection().execute(lifecycle.UNTOUCH, {"id": study.id})
    return thought


class _NewLine(NamedTuple):
    participant_id: int
    points: float
    rate: float


@dataclass(frozen=True)
class _NewBatch:
    recruiter: str
    sum: Sum
    lines: list[_NewLine]

    @classmethod
    def of(cls, owed: list[Bonus]) -> "_NewBatch":
        lines = [_NewLine(it.person.participant.id, it.points_left, it.rate) for it in owed]
        return cls(owed[0].person.recruiter, Sum.of([bonus.owed for bonus in owed]), lines)


def make_batches(session: Session, study: Study, stage: Payable, by: str) -> list[BatchInfo]:
    """As many as it takes to hold everyone at this stage who is owed, each for one recruiter."""
    due = _locked_after(session, study, partial(_batches_due, session, study, stage))
    earlier = session.exec(select(func.count()).where(Batch.study_id == study.id)).one()
    facts: dict[str, Any] = {"study_id": study.id, "made_by": by}
    batches = [
        Batch(number=number, recruiter=new.recruiter, **new.sum.model_dump(mode="json"), **facts)
        for number, new in enumerate(due, earlier + 1)
    ]
    session.add_all(batches)
    session.flush()
    rows = [(it.id, *line) for it, new in zip(batches, due, strict=True) for line in new.lines]
    bulk.add(session.connection(), table_of(Payment), ("batch_id", *_NewLine._fields), rows)
    return [BatchInfo(**it.model_dump(), withdrawn=0, unsent=it.people) for it in batches]


def _batches_due(session: Session, study: Study, stage: Payable) -> list[_NewBatch]:
    owed = defaultdict[str, list[Bonus]](list)
    for bonus in bonuses(session, study).values():
        if bonus.payable_as == stage and bonus.owed:
            owed[bonus.person.recruiter].append(bonus)
    if not owed:
        who = "has finished" if stage == "finished" else "stopped part-way"
        raise Conflict(f"Nobody who {who} is owed a bonus that is not in a batch already.")
    return [
        _NewBatch.of(theirs[at : at + LINES_IN_A_FILE])
        for theirs in owed.values()
        for at in range(0, len(theirs), LINES_IN_A_FILE)
    ]


def batch_numbered(session: Session, study_id: int, number: int, lock: bool = False) -> Batch:
    query = select(Batch).filter_by(study_id=study_id, number=number)
    if not (batch := session.exec(query.with_for_update() if lock else query).first()):
        raise NotFound(f"This study has no batch {number}.")
    return batch


def lines(session: Session, study: Study, batch: Batch) -> list[Line]:
    members = select(Payment.participant_id).filter_by(batch_id=batch.id).correlate(None)
    theirs = bonuses(session, study, col(Participant.id).in_(members)).values()
    return [line for bonus in theirs if (line := bonus.lines.get(batch.number))]


def download(session: Session, study: Study, number: int, by: str) -> str:
    """A batch's file, in Prolific's format: `id,amount` lines with no header.

    It lacks anyone whom Prolific has been asked to pay.
    """
    batch = batch_numbered(session, study.id, number)
    everyone = lines(session, study, batch)
    batch.downloaded_at, batch.downloaded_by = time.time(), by
    session.flush()  # from here on, a payout knows of this download, or this knows of the payout
    paid = select(Payment.participant_id).where(col(Payment.payout_id).is_not(None))
    claimed = set(session.exec(paid.filter_by(batch_id=batch.id)))
    unpaid = [line for line in everyone if line.participant_id not in claimed]
    if claimed and not unpaid:
        raise Conflict(f"Prolific has been asked to pay batch {number}. Its file would pay twice.")
    return "".join(f"{line.external_id},{line.amount}\n" for line in unpaid)


def leave_out(session: Session, study: Study, participant_id: int, left_out: bool) -> Participant:
    """Keep someone out of the batches to come, or put them back."""
    theirs = partial(bonuses, session, study, Participant.id == participant_id)
    if not (bonus := _locked_after(session, study, theirs).get(participant_id)):
        raise NotFound(f"This study has no participant {participant_id} with a recruiter id.")
    if left_out and bonus.batched:
        raise Conflict(
            f"They are in batch {max(bonus.batched)} already, and a batch never changes. "
            "Delete their line from its file before you pay it."
        )
    bonus.person.recruit.left_out_of_bonus = left_out
    return bonus.person.participant
