"""Uploaded files, stored in parts so that no transaction is long and none is held whole.

A file is *loose* while it is being written, and again once its last picture has gone. The worker
wipes a loose file when it is due, so an upload that is cut off leaves nothing behind.
"""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from itertools import count
from typing import IO

from sqlalchemy import Engine
from sqlalchemy.exc import OperationalError
from sqlmodel import Session, col, delete, insert, select, update

from pixelguess.database import jobs
from pixelguess.database.engine import transaction, upsert
from pixelguess.database.pacing import paced
from pixelguess.database.tables import FilePart, LooseFile, Original, Picture
from pixelguess.errors import Busy

PART_BYTES = 512 * 1024
ABANDONED_SECONDS = 600

Step = Callable[[], AbstractContextManager[Session]]


def parts_of(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(lambda: file.read(PART_BYTES), b"")


def digest_of(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts_of(file):
        digest.update(part)
    return digest.hexdigest()


def write(step: Step, file: IO[bytes]) -> int:
    """Store a loose file, with a transaction from `step` for each part. Gives its id."""
    parts = parts_of(file)
    with step() as session:
        session.add(loose := LooseFile())
        session.flush()
        _add_part(session, loose.id, 0, next(parts))
    try:
        for number, content in enumerate(parts, 1):
            with step() as session:
                _add_part(session, loose.id, number, content)
    except OperationalError:
        # On a full disk, the room that the parts took is needed at once.
        with suppress(OperationalError), step() as session:
            _set_due(session, loose.id, 0)
        raise
    return loose.id


def _add_part(session: Session, id: int, number: int, content: bytes) -> None:
    _set_due(session, id, time.time() + ABANDONED_SECONDS)
    session.exec(insert(FilePart).values(file_id=id, number=number, content=content))


def _set_due(session: Session, id: int, due_at: float) -> None:
    untouched = update(LooseFile).filter_by(id=id, attempts=0)
    if not session.exec(untouched.values(due_at=due_at)).rowcount:
        raise Busy("Storing the file was held up for too long. Upload it again.")


def keep(session: Session, id: int, digest: str) -> None:
    """Make a loose file the original of this digest, unless another upload has come first."""
    _set_due(session, id, 0)
    original = upsert(session, Original).values(digest=digest, file_id=id)
    if session.scalar(original.on_conflict_do_nothing().returning(col(Original.file_id))):
        session.exec(delete(LooseFile).filter_by(id=id))


def read(engine: Engine, digest: str) -> Iterator[bytes]:
    """No connection is held between two parts."""
    its = select(FilePart.content).join(Original, col(Original.file_id) == FilePart.file_id)
    for number in count():
        with transaction(engine) as session:
            part = session.scalar(its.where(Original.digest == digest, FilePart.number == number))
        if part is None:
            return
        yield part


def release(session: Session, digest: str) -> None:
    """Leave an original to be wiped, if no picture is made from it any more."""
    # Under this lock, the second of two deletions at once sees the first.
    original = session.get_one(Original, digest, with_for_update=True)
    if not session.exec(select(Picture.id).filter_by(original_digest=digest)).first():
        session.delete(original)
        jobs.queue(session, LooseFile, [original.file_id])


def wipe(engine: Engine, id: int, report: Callable[[str, int, int], None]) -> None:
    with transaction(engine) as session:
        numbers = session.exec(select(FilePart.number).filter_by(file_id=id)).all()
    for done, number in enumerate(numbers):
        report("Wiping", done, len(numbers))
        with paced(engine) as session:
            session.exec(delete(FilePart).filter_by(file_id=id, number=number))
    with transaction(engine) as session:
        session.exec(delete(LooseFile).filter_by(id=id))
