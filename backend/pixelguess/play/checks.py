"""The display check and the comprehension check. The page grades them; the server counts tries."""

import time
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import Engine, bindparam
from sqlmodel import Session, col, select

from pixelguess.database.engine import table_of
from pixelguess.database.tables import Participant, Study
from pixelguess.play import assignment, tokens
from pixelguess.play.browsers import Seen, give_runs
from pixelguess.play.run import Run
from pixelguess.studies import lifecycle
from pixelguess.studies.edition import load

CheckName = Literal["display", "comprehension"]
TRIES = 2
_EXIT_AFTER_FAILING = {"display": "device", "comprehension": "practice"}


class Check(BaseModel, extra="forbid"):
    check: CheckName
    attempt: int = Field(ge=1, le=TRIES)
    passed: bool
    seen: Seen = []


class PendingCheck(NamedTuple):
    name: CheckName
    attempt: int


FIRST_CHECK = PendingCheck("display", 1)
_PARTICIPANTS = table_of(Participant)
_AMONG = col(Participant.id).in_(bindparam("ids", expanding=True))
_CROWDS = select(Study, Participant.kind, Participant.id).join(Participant).where(_AMONG)
_HOLDERS = _PARTICIPANTS.select().where(_AMONG)
_NOTE = _PARTICIPANTS.update().where(col(Participant.id) == bindparam("holder"))
Try = tuple[str, Check]
Outcome = Run | PendingCheck | None


def store_checks(engine: Engine, batch: list[Try]) -> list[Outcome]:
    """Count each token's try, and give what follows: a check, a run, or None if neither is new."""
    outcomes: dict[int, Outcome] = {}
    ids = [tokens.claimed_id(token) for token, _ in batch]
    with Session(engine, expire_on_commit=False) as session:
        found = session.exec(_CROWDS, params={"ids": ids}).all()
        crowd_of = {id: (row.id, kind) for row, kind, id in found}
        for crowd, row in {(row.id, kind): row for row, kind, _ in found}.items():
            places = [place for place, id in enumerate(ids) if crowd_of.get(id) == crowd]
            for turn in assignment.in_turns(load(session, row), places):
                counted = _store(session, row, crowd[1], [batch[place] for place in turn])
                session.commit()
                outcomes.update(zip(turn, counted, strict=True))
    return [outcomes.get(place) for place in range(len(batch))]


def _store(session: Session, row: Study, kind: str, tries: list[Try]) -> list[Outcome]:
    study, execute = load(session, row), session.connection().execute
    assignment.take_stock(session, study, kind)
    execute(lifecycle.TOUCH, {"id": row.id})
    ids = [tokens.claimed_id(token) for token, _ in tries]
    holders: dict[int, Any] = {one.id: one for one in execute(_HOLDERS, {"ids": ids})}
    # A try that was counted before changes nothing.
    due = {
        id: check
        for id, (token, check) in zip(ids, tries, strict=True)
        if (holder := holders.get(id))
        and (holder.next_check, holder.check_attempt) == (check.check, check.attempt)
        and tokens.purpose_of(token, holder) in tokens.TO_PLAY
    }
    if due:
        execute(_NOTE, [{"holder": id, **_after(check)} for id, check in due.items()])
    following: dict[int, Outcome] = {id: _next_check(check) for id, check in due.items()}
    if ready := [(holders[id], c.seen) for id, c in due.items() if c.passed and not following[id]]:
        following |= {run.participant: run for run in give_runs(session, study, ready)}
    return [
        following[id] if due.get(id) is check else None
        for id, (_, check) in zip(ids, tries, strict=True)
    ]


def _next_check(check: Check) -> PendingCheck | None:
    if check.passed:
        return PendingCheck("comprehension", 1) if check.check == "display" else None
    return PendingCheck(check.check, check.attempt + 1) if check.attempt < TRIES else None


def _after(check: Check) -> dict[str, Any]:
    """What a try changes in its participant."""
    now, following = time.time(), _next_check(check)
    name, attempt = following or (None, check.attempt)
    failed = not check.passed and not following
    exit, ended_at = (_EXIT_AFTER_FAILING[check.check], now) if failed else (None, None)
    return {
        "seen_at": now,
        "next_check": name,
        "check_attempt": attempt,
        "exit": exit,
        "ended_at": ended_at,
    }
