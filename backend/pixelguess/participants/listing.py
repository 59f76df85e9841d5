"""Who took part, how far they got, and who is excluded."""

from datetime import datetime
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field
from sqlalchemy import case
from sqlmodel import Session, col, func, select

from pixelguess.database.tables import ExitCount, Participant, Study, Tally
from pixelguess.participants.exclusion import is_excluded
from pixelguess.play.assignment import EXCLUDED, still_active, usable_blocks
from pixelguess.play.enrolment import Kind
from pixelguess.play.tallies import RunTally
from pixelguess.studies.edition import LoadedStudy, load
from pixelguess.studies.recruiting import PageExit

Stage = Literal["onboarding", "playing", "abandoned", "finished", "device", "practice"]


class ParticipantInfo(BaseModel):
    participant: int = Field(description="The participant's number; not a recruiter id")
    kind: Kind = Field(description="A person, a simulated participant or a researcher's preview")
    stage: Stage = Field(
        description="How far they got; `device` and `practice` are the exits for failed checks"
    )
    consent_version: str = Field(description="Names the consent text that they agreed to")
    joined_at: datetime = Field(description="When they consented, in UTC")
    ended_at: datetime | None = Field(description="When they finished or were screened out")
    solved_trials: int = Field(description="Trials solved, catch trials included")
    guesses: int = Field(description="Guesses made. A bet is one")
    points: float = Field(description="Right first guesses, and bits won by bets, in scored trials")
    excluded: bool = Field(description="Left out of the results")
    exclusion_reason: str | None = Field(description="The researcher's reason, or else the rule's")
    overridden: bool = Field(
        description="A researcher decided on exclusion, whatever the rules say"
    )
    flags: list[str] = Field(description="Things worth a look; they exclude nobody")


class CellProgress(BaseModel):
    picture: int
    condition: str
    usable_blocks: int = Field(
        description="Blocks of finished or active runs that are not excluded"
    )


class Progress(BaseModel):
    consented: int = Field(description="Everyone who joined and has not withdrawn")
    stages: dict[Stage, int]
    excluded: int
    withdrawn: int
    page_exits: dict[PageExit, int] = Field(
        description="How often the page showed each of its own exits; only the count is kept"
    )
    cells: list[CellProgress]


def stage(study: LoadedStudy) -> Any:
    return case(
        (col(Participant.exit).is_not(None), Participant.exit),
        (~still_active(study), "abandoned"),
        (col(Participant.next_check).is_not(None), "onboarding"),
        else_="playing",
    )


def everyone(study: LoadedStudy) -> Any:
    """A query for the rows that `describe` takes."""
    rows = select(Participant, Tally, stage(study)).outerjoin(Tally)
    return rows.where(Participant.study_id == study.id).order_by(col(Participant.id))


def describe(row: tuple[Participant, Tally | None, Stage]) -> ParticipantInfo:
    participant, stored, reached = row
    tally = (
        RunTally(**stored.model_dump(exclude={"version", "revision"}))
        if stored
        else RunTally(participant.id)
    )
    return with_tally(participant, tally, reached)


def with_tally(participant: Participant, tally: RunTally, reached: Stage) -> ParticipantInfo:
    overridden = participant.excluded_by_researcher is not None
    return ParticipantInfo(
        participant=participant.id,
        **participant.model_dump(include={"kind", "consent_version", "joined_at", "ended_at"}),
        stage=reached,
        solved_trials=tally.solved,
        guesses=tally.moves + tally.unsolved_guesses,
        points=tally.points,
        excluded=is_excluded(participant.excluded_by_researcher, tally.excluded_by_rule),
        exclusion_reason=participant.researcher_reason if overridden else tally.excluded_by_rule,
        overridden=overridden,
        flags=tally.flags(),
    )


def progress(session: Session, row: Study, kind: Kind) -> Progress:
    study = load(session, row)
    ours = select(stage(study).label("stage"), EXCLUDED.label("excluded")).select_from(Participant)
    people = ours.outerjoin(Tally).where(Participant.study_id == row.id, Participant.kind == kind)
    reached, excluded = people.subquery().c
    groups = session.exec(select(reached, excluded, func.count()).group_by(reached, excluded)).all()
    stages = {name: sum(n for at, _, n in groups if at == name) for name in get_args(Stage)}
    usable = usable_blocks(session, study, kind)
    real = kind == "person"
    exits = dict(
        session.exec(select(ExitCount.exit, ExitCount.count).filter_by(study_id=row.id)).all()
    )
    return Progress(
        consented=sum(stages.values()),
        stages=stages,
        excluded=sum(count for _, out, count in groups if out),
        withdrawn=row.withdrawals * real,
        page_exits={name: exits.get(name, 0) * real for name in get_args(PageExit)},
        cells=[
            CellProgress(picture=c.picture.id, condition=c.condition.name, usable_blocks=usable[id])
            for id, c in study.cells.items()
        ],
    )
