"""The list that ties recruiter ids to participant numbers, for a study's owners."""

import io
from collections.abc import Iterator
from datetime import UTC, datetime

from fastapi import APIRouter, Response
from sqlmodel import Session, col, func, select

from pixelguess.accounts import audit
from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import Account, Guess, Participant, Study
from pixelguess.exports import csv_text
from pixelguess.participants import payments
from pixelguess.participants.payment_routes import Csv, saved_as
from pixelguess.studies.access import OwnedStudy
from pixelguess.studies.edition import load
from pixelguess.web.dependencies import Database

router = APIRouter(prefix="/studies/{slug}", tags=["exports"])
COLUMNS = {
    "recruiter_id": "The id, as it first came",
    "participant": "Their number in every other table",
    "stage": "How far they got",
    "solved_trials": "Trials solved, catch trials included",
    "total_trials": "Trials in a whole run",
    "joined_at": "When they consented, in UTC",
    "minutes": "From consent to the last thing that they did, breaks included",
    "guessing_minutes": "The time taken over guesses, by their own device",
    "points": "Right first guesses, and bits won by bets",
    "bonus_in_batches": "The bonus that batches hold for them",
    "bonus_owed": "The bonus that they have earned and that is in no batch",
    "recruiter": "The recruiter that sent them: `prolific`, `sona`, `connect` or `open`",
}
MEANINGS = "\n".join(f"- `{name}`: {meaning}" for name, meaning in COLUMNS.items())


class Workbook(Response):
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def _guessing(session: Session, study: Study) -> dict[int, tuple[float, int]]:
    """By participant: when they last guessed, and the milliseconds that their guesses took."""
    times = select(Guess.participant_id, func.max(Guess.stored_at), func.sum(Guess.elapsed_ms))
    ours = times.join(Participant).where(Participant.study_id == study.id)
    rows = session.exec(ours.group_by(col(Guess.participant_id)))
    return {id: (last, taken or 0) for id, last, taken in rows}


def _rows(session: Session, study: Study) -> Iterator[list[object]]:
    guessing, trials = _guessing(session, study), load(session, study).protocol.trials
    for id, bonus in payments.bonuses(session, study).items():
        person, run = bonus.person, bonus.person.participant
        last_guess, taken = guessing.get(id, (0, 0))
        last_active = run.ended_at or max(run.seen_at, last_guess)
        yield [
            person.recruit.external_id,
            id,
            person.stage,
            person.solved_trials,
            trials,
            f"{datetime.fromtimestamp(run.joined_at, UTC):%Y-%m-%dT%H:%M:%SZ}",
            round((last_active - run.joined_at) / 60, 2),
            round(taken / 60_000, 2),
            round(person.points, 4),
            sum(bonus.batched.values(), payments.NOTHING),
            bonus.owed,
            person.recruiter,
        ]


def _logged_table(session: Session, account: Account, study: Study) -> list[list[object]]:
    rows = list(_rows(session, study))
    audit.record(session, account, "exported", "the recruiter ids", study.id)
    return [list(COLUMNS), *rows]


@router.get(
    "/recruiter-ids.csv",
    response_class=Csv,
    description=f"Everyone who joined with a recruiter id. Each download is logged.\n\n{MEANINGS}",
)
def export_recruiter_ids(account: Researcher, session: Database, study: OwnedStudy) -> Csv:
    text = csv_text.lines(_logged_table(session, account, study))
    return Csv(text, headers=saved_as(study, "recruiter-ids.csv"))


@router.get("/recruiter-ids.xlsx", response_class=Workbook)
def export_recruiter_ids_for_excel(
    account: Researcher, session: Database, study: OwnedStudy
) -> Workbook:
    """The same as a workbook. From a CSV file, Excel would read the id 000123 as a number."""
    import xlsxwriter

    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(file := io.BytesIO(), options) as workbook:
        sheet = workbook.add_worksheet()
        for place, row in enumerate(_logged_table(session, account, study)):
            sheet.write_row(place, 0, row)
        sheet.autofit()
    return Workbook(file.getvalue(), headers=saved_as(study, "recruiter-ids.xlsx"))
