"""Deleting many runs without holding up anyone's guesses.

One short transaction takes them out of sight, into a study whose status is `DELETED`. They are
then wiped a few at a time: by the request, or if that is cut off, by the worker.
"""

import secrets
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate, groupby
from operator import itemgetter

from sqlalchemy import ColumnElement, Engine
from sqlmodel import Session, col, delete, func, insert, select, update

from pixelguess.database.engine import transaction
from pixelguess.database.pacing import paced
from pixelguess.database.tables import Deletion, Guess, Member, Participant, Rehearsal, Study
from pixelguess.web.dependencies import after_commit

DELETED = "deleted"
EXISTS = col(Study.status) != DELETED
WORKER_WAITS_SECONDS = 30
# A step takes about 5 ms. A run with no guesses still has rows, which cost as much as some.
GUESSES_IN_A_STEP, GUESSES_LIKE_A_RUN = 3000, 50


def delete_study(session: Session, study: Study) -> None:
    """The caller holds its lock. Its link name is free again at once."""
    session.exec(delete(Member).filter_by(study_id=study.id))
    session.exec(delete(Rehearsal).filter_by(study_id=study.id))
    session.connection().execute(update(Study).filter_by(id=study.id).values(_out_of_sight()))
    _wipe_soon(session, study.id, study)


def delete_runs(session: Session, study: Study, *where: ColumnElement[bool]) -> None:
    """The caller holds the study's lock. This also ends its rehearsals."""
    runs = col(Participant.study_id) == study.id, *where
    if session.exec(select(Participant.id).where(*runs).limit(1)).first():
        holder = session.scalar(insert(Study).values(_out_of_sight()).returning(col(Study.id)))
        assert holder is not None
        moved = {"study_id": holder, "secret": secrets.token_bytes(32)}
        session.connection().execute(update(Participant).where(*runs).values(moved))
        session.exec(delete(Rehearsal).filter_by(study_id=study.id))
        _wipe_soon(session, holder, study)


def _out_of_sight() -> dict[str, str]:
    """No link name can have this form."""
    return {"status": DELETED, "slug": f"~{secrets.token_hex()}"}


def _wipe_soon(session: Session, id: int, played_in: Study) -> None:
    session.add(Deletion(id=id, played_in=played_in.id, due_at=time.time() + WORKER_WAITS_SECONDS))
    after_commit(session, partial(wipe, id=id))


def wipe(engine: Engine, id: int, report: Callable[..., None] = lambda *_: None) -> None:
    """It can be cut off at any point, and can run twice at once."""
    with transaction(engine) as session:
        if not (deletion := session.get(Deletion, id)):
            return
        steps = _steps(session, id)
    # A guess from one of these runs may still be on its way, and takes this lock.
    lock = update(Study).filter_by(id=deletion.played_in).values(revision=Study.revision)
    for done, ids in enumerate(steps):
        report("Wiping", done, len(steps))
        with paced(engine) as session:
            session.connection().execute(lock)
            session.connection().execute(delete(Participant).where(col(Participant.id).in_(ids)))
    with paced(engine) as session:
        session.exec(delete(Study).filter_by(id=id))


def _steps(session: Session, study_id: int) -> list[list[int]]:
    guesses = select(func.count()).where(Guess.participant_id == Participant.id).scalar_subquery()
    runs = select(Participant.id, guesses + GUESSES_LIKE_A_RUN).filter_by(study_id=study_id)
    sizes = dict(session.exec(runs.order_by(col(Participant.id))).all())
    numbers = (total // GUESSES_IN_A_STEP for total in accumulate(sizes.values()))
    steps = groupby(zip(numbers, sizes, strict=True), itemgetter(0))
    return [[id for _, id in step] for _, step in steps]
