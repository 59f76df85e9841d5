"""REST routes for exports."""

import tempfile
from collections.abc import AsyncIterator, Iterable, Iterator
from functools import partial
from typing import IO, Literal

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse
from sqlmodel import Session, select

from pixelguess.accounts import audit
from pixelguess.accounts.access import Researcher
from pixelguess.database.engine import snapshot
from pixelguess.database.tables import Study
from pixelguess.exports import csv_text, tables
from pixelguess.exports.archive import write_archive
from pixelguess.participants.payment_routes import saved_as
from pixelguess.results.loading import current_trials
from pixelguess.results.named import named_results
from pixelguess.results.refutation import picture_bounds
from pixelguess.results.result_schema import Summary
from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.deleting import EXISTS
from pixelguess.studies.edition import load
from pixelguess.web.dependencies import Database, in_transaction

router = APIRouter(prefix="/studies/{slug}", tags=["exports"])
# Up to this size, an archive can be made while every disk is full.
LARGEST_IN_MEMORY = 500 * 2**20


class CsvStream(StreamingResponse):
    media_type = "text/csv"


class ZipStream(StreamingResponse):
    media_type = "application/zip"


def _worked_out_now(session: Session, row: Study) -> Iterable[Summary]:
    study = load(session, row)
    return current_trials(session, study).summaries(picture_bounds(session, study)).values()


@router.get("/results.csv", response_class=CsvStream)
def export_results(
    account: Researcher, session: Database, study: ViewedStudy, excel: csv_text.ForExcel = False
) -> CsvStream:
    """A row for each cell. Simulated participants have rows of their own, marked `simulated`."""
    audit.record(session, account, "exported", "results.csv", study.id)
    stored = [named_results(session, study, simulated) for simulated in (False, True)]
    # A file cannot say that the worker has yet to get to this study.
    worked_out = all(results.computed_at for results in stored)
    body = tables.results(*(stored if worked_out else _worked_out_now(session, study)))
    header = csv_text.header("results", excel)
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

    def rows(part: tables.Part, session: Session) -> str:
        text = tables.BY_PARTICIPANT[table](session, loaded, part)
        # Deleting the study must not look like the table's end.
        session.exec(select(Study.id).filter_by(id=loaded.id).where(EXISTS)).one()
        return text

    async def stream() -> AsyncIterator[str]:
        yield csv_text.header(table, excel)
        for part in parts:
            yield await in_transaction(request, partial(rows, part), crowd=False)

    return CsvStream(stream(), headers=saved_as(study, f"{table}.csv"))


@router.get("/archive.zip", response_class=ZipStream)
def export_archive(
    request: Request, account: Researcher, session: Database, study: ViewedStudy
) -> ZipStream:
    """Data, dictionary, protocol, pictures and checksums in Psych-DS layout, from one snapshot."""
    # Written out first, so that a slow download does not hold the snapshot open.
    file = tempfile.SpooledTemporaryFile(LARGEST_IN_MEMORY)  # noqa: SIM115
    with snapshot(request.app.state.engine) as frozen:
        write_archive(
            frozen, frozen.exec(select(Study).filter_by(id=study.id).where(EXISTS)).one(), file
        )
    audit.record(session, account, "exported", "archive.zip", study.id)
    headers = saved_as(study, "archive.zip") | {"Content-Length": str(file.tell())}
    return ZipStream(_pieces(file), headers=headers)


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, 2**20), b"")
