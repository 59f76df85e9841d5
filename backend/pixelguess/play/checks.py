"""The display check and the comprehension check. The page grades them; the server counts tries."""

import time
from itertools import groupby
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import Engine
from sqlmodel import Session, col, select

from pixelguess.database.engine import transaction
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


def store_checks(engine: Engine, batch: list[tuple[str, Check]]) -> list[Run | None]:
    """Count each token's try. Whoever has just passed the last check gets their run."""
    with transaction(engine) as session:
        holders = _locked_holders(session, [token for token, _ in batch])
        ready = {
            token: (holders[token], check.seen)
            for token, check in batch
            if token in holders and _count(holders[token], check)
        }
        runs = {run.participant: run for run in _assign(session, list(ready.values()))}
    return [runs[holders[token].id] if token in ready else None for token, _ in batch]


def _locked_holders(session: Session, given: list[str]) -> dict[str, Participant]:
    among = col(Participant.id).in_([tokens.claimed_id(token) for token in given])
    crowds = select(Study, Participant.kind).join(Participant).where(among).distinct()
    studies = session.exec(crowds.order_by(col(Study.id))).all()
    for row, kind in studies:
        assignment.take_stock(session, load(session, row), kind)
    for row, _ in studies:
        session.connection().execute(lifecycle.TOUCH, {"id": row.id})
    found = {one.id: one for one in session.exec(select(Participant).where(among))}
    return {
        token: holder
        for token in given
        if (holder := found.get(tokens.claimed_id(token)))
        and tokens.purpose_of(token, holder) in tokens.TO_PLAY
    }


def _count(participant: Participant, check: Check) -> bool:
    """Whether this try ends the checks with a pass. One that was counted before changes nothing."""
    if (participant.next_check, participant.check_attempt) != (check.check, check.attempt):
        return False
    participant.seen_at = time.time()
    if not check.passed and check.attempt < TRIES:
        participant.check_attempt += 1
    elif not check.passed:
        participant.next_check, participant.exit = None, _EXIT_AFTER_FAILING[check.check]
        participant.ended_at = participant.seen_at
    elif check.check == "display":
        participant.next_check, participant.check_attempt = "comprehension", 1
    else:
        participant.next_check = None
        return True
    return False


def _assign(session: Session, ready: list[tuple[Participant, Seen]]) -> list[Run]:
    def crowd(one: tuple[Participant, Seen]) -> tuple[int, str]:
        return one[0].study_id, one[0].kind

    runs = []
    for (study_id, _), alike in groupby(sorted(ready, key=crowd), crowd):
        study = load(session, session.get_one(Study, study_id, populate_existing=True))
        runs += give_runs(session, study, list(alike))
    return runs
