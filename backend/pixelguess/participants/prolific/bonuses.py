"""Paying a batch through Prolific, exactly once.

Prolific pays again whenever it is asked again. So a line is first claimed for a `Payout`, whose
outcome is "unknown" until Prolific has answered. Only a plain refusal, or a researcher who has
looked, frees the line. Two tabs cannot both claim it, and a crash leaves it claimed.
"""

import time
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from pydantic import BaseModel, Field
from sqlmodel import Session, col, select, update

from pixelguess.database.tables import Batch, Payment, Payout, Study
from pixelguess.errors import Conflict, NotFound
from pixelguess.participants import payments
from pixelguess.participants.payments import PayoutInfo, Sum
from pixelguess.participants.prolific.actions import Action
from pixelguess.participants.prolific.service import (
    BulkBonus,
    NotDone,
    Submission,
    Unanswered,
    cents,
    from_cents,
)
from pixelguess.studies import lifecycle
from pixelguess.wording import counted

# Prolific pays "in the following minutes", so until then its site cannot show that it has not.
MINUTES_TO_SHOW = 15
_LOOK_FIRST = (
    f"It may have been paid, so it will not be sent again. After {MINUTES_TO_SHOW} minutes, look "
    "at the study’s bonuses on Prolific, and record what you find."
)


class Quote(BaseModel):
    """In pounds or dollars, as the study on Prolific is."""

    people: int
    bonuses: Decimal
    fees: Decimal = Field(description="With VAT")
    total: Decimal
    unknown: list[int] = Field(description="Participants left unpaid: Prolific never sent them")
    doubt: str | None = Field(description="Why it may have been paid already")
    warnings: list[str]


@dataclass(frozen=True)
class _Part:
    """The lines whose people came from one study on Prolific."""

    prolific_study: str
    lines: list[payments.Line]
    set_up: BulkBonus

    @property
    def sum(self) -> Sum:
        return Sum.of([line.amount for line in self.lines])

    @property
    def total(self) -> Decimal:
        return from_cents(self.set_up.total_amount)


def quote(action: Action, number: int) -> Quote:
    return _set_up(action, number)[0]


def _set_up(action: Action, number: int) -> tuple[Quote, list[_Part]]:
    with action.transaction() as session:
        batch = payments.batch_numbered(session, action.study.id, number)
        if batch.recruiter not in ("prolific", None):
            raise Conflict(f"The people in batch {number} did not come from Prolific.")
        if session.exec(select(Payout).filter_by(batch_id=batch.id, outcome="unknown")).first():
            raise Conflict(f"Batch {number} has been sent, and no answer has come. {_LOOK_FIRST}")
        lines = payments.lines(session, session.get_one(Study, action.study.id), batch)
        unpaid = [line for line in lines if not line.claimed]
    if not unpaid:
        raise Conflict(f"Nobody in batch {number} is left to pay.")
    by_study, unknown = _as_sent(action, unpaid)
    if not by_study:
        raise Conflict(f"Prolific sent none of those in batch {number} who are left to pay.")
    parts = [_part(action, study, theirs) for study, theirs in by_study.items()]
    with action.transaction() as session:
        batch = payments.batch_numbered(session, action.study.id, number)
        doubt = _doubt(session, batch, [line for part in parts for line in part.lines])
    return _quote(parts, unknown, doubt), parts


def _as_sent(
    action: Action, lines: list[payments.Line]
) -> tuple[dict[str, list[payments.Line]], list[int]]:
    """The lines by their study on Prolific, and the participants whom it never sent.

    Each has Prolific's spelling of its id, and the time when its person first came from there.
    That may have been for a run, and a bonus, which a restore has since lost.
    """
    known = defaultdict[str, list[tuple[str, Submission]]](list)
    for study, submissions in action.submissions().items():
        for each in submissions:
            known[each.participant_id.casefold()].append((study, each))
    by_study, unknown = defaultdict[str, list[payments.Line]](list), []
    for line in lines:
        if theirs := known.get(line.external_id.casefold()):
            study, last = theirs[-1]
            starts = [it.started_at.timestamp() for _, it in theirs if it.started_at]
            came = min([line.joined_at, *starts])
            by_study[study].append(line._replace(external_id=last.participant_id, joined_at=came))
        else:
            unknown.append(line.participant_id)
    return by_study, unknown


def _part(action: Action, study: str, lines: list[payments.Line]) -> _Part:
    set_up = action.prolific.set_up_bonus(study, [(it.external_id, it.amount) for it in lines])
    part = _Part(study, lines, set_up)
    meant = part.sum.total
    # Fees and VAT never double a sum, so this catches cents taken for pounds, or the reverse.
    if set_up.amount not in (None, cents(meant)) or not meant <= part.total <= 2 * meant:
        raise NotDone(f"Prolific would charge {part.total} for bonuses of {meant}. None was paid.")
    return part


def _quote(parts: list[_Part], unknown: list[int], doubt: str | None) -> Quote:
    owed = Sum.of([line.amount for part in parts for line in part.lines])
    total = sum((part.total for part in parts), payments.NOTHING)
    left = f"This leaves out {counted(len(unknown), 'id')} that Prolific never sent."
    return Quote(
        people=owed.people,
        bonuses=owed.total,
        fees=total - owed.total,
        total=total,
        unknown=unknown,
        doubt=doubt,
        warnings=[left] if unknown else [],
    )


def _doubt(session: Session, batch: Batch, lines: list[payments.Line]) -> str | None:
    if payments.restored_after(session, min(line.joined_at for line in lines)):
        return "These people came before a backup was restored, which knows of no later payment."
    if batch.downloaded_at or batch.inferred:
        return f"Batch {batch.number} has been downloaded, so it may have been paid by hand."
    return None


def pay(action: Action, number: int, total: Decimal, checked_unpaid: bool) -> list[PayoutInfo]:
    now, parts = _set_up(action, number)
    if now.total != total:
        raise Conflict(f"The total is now {now.total}, not {total}, so nothing was sent.")
    paid: list[PayoutInfo] = []
    for part in parts:
        with action.transaction() as session:
            payout = _claim(session, action, number, part, checked_unpaid)
        try:
            action.prolific.pay(part.set_up)
        except Unanswered as error:
            raise Unanswered(f"{error} {_LOOK_FIRST}") from None
        except NotDone as error:
            _answered(action, number, payout, paid=False)
            in_part = "The batch was paid only in part. Show the total again to pay the rest."
            raise NotDone(f"{in_part if paid else 'Nothing was paid.'} {error}") from None
        paid.append(_answered(action, number, payout, paid=True))
    return paid


def _claim(
    session: Session, action: Action, number: int, part: _Part, checked_unpaid: bool
) -> Payout:
    lifecycle.hold(session, action.study.id)
    batch = payments.batch_numbered(session, action.study.id, number, lock=True)
    if not checked_unpaid and (doubt := _doubt(session, batch, part.lines)):
        advice = "Look at the study’s bonuses on Prolific, and confirm that none of these is there."
        raise Conflict.about("checked_unpaid", f"{doubt} {advice}")
    payout = Payout(
        batch_id=batch.id,
        prolific_study=part.prolific_study,
        people=part.sum.people,
        bonuses=str(part.sum.total),
        total=str(part.total),
        sent_by=action.account.name,
    )
    session.add(payout)
    session.flush()
    free = update(Payment).filter_by(batch_id=batch.id, payout_id=None)
    theirs = col(Payment.participant_id).in_([line.participant_id for line in part.lines])
    claim = free.where(theirs).values(payout_id=payout.id)
    if session.connection().execute(claim).rowcount != len(part.lines):
        raise Conflict(f"Someone has just paid batch {number}, or withdrawn from it. Look again.")
    subject = f"batch {number}: {counted(payout.people, 'participant')}, {payout.total} with fees"
    action.log(session, "asked Prolific to pay", subject)
    return payout


def _answered(action: Action, number: int, payout: Payout, paid: bool) -> PayoutInfo:
    with action.transaction() as session:
        lifecycle.hold(session, action.study.id)
        action.log(session, "Prolific paid" if paid else "Prolific did not pay", f"batch {number}")
        return _record(session, session.get_one(Payout, payout.id), paid)


def settle(session: Session, study: Study, number: int, paid: bool, by: str) -> PayoutInfo:
    """Record what a researcher has seen on Prolific of a payout whose outcome is unknown."""
    lifecycle.hold(session, study.id)
    batch = payments.batch_numbered(session, study.id, number)
    unsettled = select(Payout).filter_by(batch_id=batch.id, outcome="unknown")
    if not (payout := session.exec(unsettled.order_by(col(Payout.id))).first()):
        raise NotFound(f"Batch {number} has no payment whose outcome is unknown.")
    if not paid and (wait := MINUTES_TO_SHOW - (time.time() - payout.sent_at) // 60) > 0:
        raise Conflict(f"Prolific may still pay it. Look again in {counted(int(wait), 'minute')}.")
    payout.settled_by = by
    return _record(session, payout, paid)


def _record(session: Session, payout: Payout, paid: bool) -> PayoutInfo:
    payout.outcome = "paid" if paid else "not_paid"
    if not paid:
        lines = update(Payment).filter_by(batch_id=payout.batch_id, payout_id=payout.id)
        session.connection().execute(lines.values(payout_id=None))
    return PayoutInfo(**payout.model_dump())
