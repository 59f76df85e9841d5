"""Each participant: how far they got, and whether they are excluded."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import case
from sqlmodel import col, select

from pixelguess.database.tables import Participant, Tally
from pixelguess.participants.exclusion import is_excluded
from pixelguess.play.assignment import still_active
from pixelguess.play.browsers import MET_AGAIN
from pixelguess.play.enrolment import Kind
from pixelguess.play.tallies import RunTally
from pixelguess.studies.edition import LoadedStudy
from pixelguess.studies.questions import Answer

Stage = Literal[
    "onboarding", "playing", "between_sittings", "abandoned", "finished", "device", "practice"
]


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
        description="A researcher, meeting a scene again or an id unknown to Prolific decided on "
        "exclusion, whatever the rules say"
    )
    flags: list[str] = Field(description="Things worth a look, such as a shared browser")
    edition: int = Field(description="The edition of the protocol when they joined, from 1")
    label: str | None = Field(
        description="What researchers call them. An archive has it only with free text"
    )
    assigned_condition: str | None = Field(description="The one that a researcher chose for them")
    answers: dict[str, Answer] = Field(description="By question. Null is one that was skipped")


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
        **participant.model_dump(
            include={"kind", "edition", "consent_version", "joined_at", "ended_at", "answers"}
        ),
        label=participant.label,
        assigned_condition=participant.assigned_condition,
        stage=reached,
        solved_trials=tally.solved,
        guesses=tally.moves + tally.unsolved_guesses,
        points=tally.points,
        excluded=is_excluded(participant.excluded_by_researcher, tally.excluded_by_rule),
        exclusion_reason=participant.researcher_reason if overridden else tally.excluded_by_rule,
        overridden=overridden,
        flags=tally.flags() + _browser_flags(participant),
    )


def _browser_flags(participant: Participant) -> list[str]:
    raised = {"shared browser": participant.shared_browser, MET_AGAIN: participant.met_again}
    return [flag for flag, is_raised in raised.items() if is_raised]
