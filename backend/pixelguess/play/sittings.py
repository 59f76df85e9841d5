"""A run in several sittings: ending one, and starting the next.

A sitting is a stretch of whole blocks in one stored run. So the scenes, the place, the verdicts,
the pay and the withdrawal are all the person's.
"""

import time
from collections.abc import Collection

from sqlalchemy import Connection, text
from sqlmodel import Session, col, select, update

from pixelguess.database.tables import Participant
from pixelguess.play import tokens
from pixelguess.play.run import Run

BETWEEN = "between_sittings"
_FINISH = text(
    "UPDATE participant SET exit = 'finished', ended_at = :now, sittings_done = :done "
    "WHERE id = :id"
)
# Simulated participants need no rest.
_REST = text(
    f"UPDATE participant SET exit = '{BETWEEN}', sittings_done = :done "
    "WHERE id = :id AND kind <> 'simulated'"
)


def end(connection: Connection, run: Run, trial: int, now: float) -> None:
    """In the transaction of the guess that ends `trial`, the last of its sitting."""
    facts = {"id": run.participant, "done": run.sitting_ends[trial], "now": now}
    connection.execute(_FINISH if trial == run.length else _REST, facts)


def is_between(connection: Connection, participant: int) -> bool:
    return connection.scalar(select(Participant.exit).filter_by(id=participant)) == BETWEEN


def start(session: Session, participants: Collection[int]) -> None:
    if participants:
        theirs = update(Participant).where(col(Participant.id).in_(participants))
        started = theirs.filter_by(exit=BETWEEN).values(exit=None, seen_at=time.time())
        session.connection().execute(started)


def start_own(session: Session, token: str) -> None:
    start(session, [tokens.verify(session, token, *tokens.TO_PLAY)[0].id])
