"""REST routes for exports."""

import asyncio
import tempfile
from collections import deque
from collections.abc import AsyncIterator, Coroutine, Iterable, Iterator
from functools import partial
from typing import IO, Annotated, Any, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse
from sqlmodel import Session, select

from pixelguess.accounts import audit
from pixelguess.accounts.access import Researcher
from pixelguess.database.engine import snapshot
from pixelguess.database.tables import Study
from pixelguess.exports import csv_text, tables
from pixelguess.exports.archive import write_archive
from pixelguess.participants.payment_routes import saved_as
from pixelguess.studies.access import ViewedStudy, study_owner
from pixelguess.studies.deleting import EXISTS
from pixelguess.studies.edition import load
from pixelguess.web.dependencies import Database, in_transaction

router = APIRouter(prefix="/studies/{slug}", tags=["exports"])
# Up to this size, an archive can be made while every disk is full.
LARGEST_IN_MEMORY = 500 * 2**20
FreeText = Annotated[
    bool,
    Query(
        description="For an owner: include free-text answers and labels, which can identify someone"
    ),
]


class CsvStream(StreamingResponse):
    media_type = "text/csv"


class ZipStream(StreamingResponse):
    media_type = "application/zip"


def _still_there(session: Session, id: int) -> Study:
    """Deleting the study must not look like the end of its data."""
    return session.exec(select(Study).filter_by(id=id).where(EXISTS)).one()


@router.get("/results.csv", response_class=CsvStream)
def export_results(
    account: Researcher, session: Database, study: ViewedStudy, excel: csv_text.ForExcel = False
) -> CsvStream:
    """A row for each cell. Simulated participants have rows of their own, marked `simulated`."""
    audit.record(session, account, "exported", "results.csv", study.id)
    loaded = load(session, study)
    body = tables.results(loaded, *tables.summaries(session, study, may_lag=True).values())
    header = csv_text.header(loaded, "results", excel)
    return CsvStream([header, body], headers=saved_as(study, "results.csv"))


@router.get("/{table}.csv", response_class=CsvStream)
def export_table(
    request: Request,
    account: Researcher,
    session: Database,
    study: ViewedStudy,
    table: Literal["guesses", "trials", "participants"],
    excel: csv_text.ForExcel = False,
) -> CsvStream:
    """Every stored row, with no recruiter ids. A download that is cut short ends in an error."""
    audit.record(session, account, "exported", f"{table}.csv", study.id)
    loaded = load(session, study)
    parts = tables.parts(session, loaded)

    def rows(part: tables.Part, session: Session) -> bytes:
        text = tables.BY_PARTICIPANT[table](session, loaded, part)
        _still_there(session, loaded.id)
        return text

    async def stream() -> AsyncIterator[bytes]:
        yield csv_text.header(loaded, table, excel)
        making = (in_transaction(request, partial(rows, part), crowd=False) for part in parts)
        async for text in _two_at_a_time(making):
            yield text

    return CsvStream(stream(), headers=saved_as(study, f"{table}.csv"))


async def _two_at_a_time(parts: Iterable[Coroutine[Any, Any, bytes]]) -> AsyncIterator[bytes]:
    """In order. The database reads one while the other is turned into text."""
    begun = deque[asyncio.Task[bytes]]()
    try:
        for part in parts:
            begun.append(asyncio.create_task(part))
            if len(begun) == 2:
                yield await begun.popleft()
        if begun:
            yield await begun.pop()
    finally:
        for unwanted in begun:
            unwanted.cancel()


@router.get("/archive.zip", response_class=ZipStream)
def export_archive(
    request: Request,
    account: Researcher,
    session: Database,
    study: ViewedStudy,
    free_text: FreeText = False,
) -> ZipStream:
    """Data, dictionary, protocol, pictures and checksums in Psych-DS layout, from one snapshot."""
    if free_text:
        study_owner(account, session, study)
    # Written out first, so that a slow download does not hold the snapshot open.
    file = tempfile.SpooledTemporaryFile(LARGEST_IN_MEMORY)  # noqa: SIM115
    with snapshot(request.app.state.engine) as frozen:
        write_archive(frozen, _still_there(frozen, study.id), file, free_text)
    audit.record(
        session, account, "exported", "archive.zip" + " with free text" * free_text, study.id
    )
    headers = saved_as(study, "archive.zip") | {"Content-Length": str(file.tell())}
    return ZipStream(_pieces(file), headers=headers)


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, 2**20), b"")
