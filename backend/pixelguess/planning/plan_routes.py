"""REST routes that say what a wanted interval will take, in people, time and money."""

import math
import statistics
from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlmodel import Session, select

from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import Participant, Tally
from pixelguess.planning.contrast_plans import ContrastPlan, Stated, plan_contrasts
from pixelguess.planning.pilot import piloted, spread_out
from pixelguess.play.assignment import EXCLUDED
from pixelguess.results.result_schema import CellResult, ContrastResult
from pixelguess.results.stored import stored_results
from pixelguess.science.bounds import precision
from pixelguess.studies import lifecycle
from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.edition import LoadedStudy, load
from pixelguess.studies.files import StudyFile, localised
from pixelguess.studies.protocol import Margin
from pixelguess.web.dependencies import Database

router = APIRouter(tags=["studies"])

# About that of the simulated observers, and of the paper's two, whose means were 1.32 and 1.47.
ASSUMED_SPREAD = 0.1
ASSUMED_EXCLUSION_RATE = 0.1
FEWEST_PIXELS, FEWEST_FINISHED, MOST_PILOT_CELLS = 200, 5, 16

Input = Literal["variance_per_pixel", "spread", "seconds_per_trial", "exclusion_rate"]


class Wanted(Stated):
    margin: Margin = Field(
        0.1,
        description="The wanted ±, in bits, of every planned contrast, or with none of every "
        "cell's leading bound",
    )
    hourly_rate: float = Field(0, ge=0, le=10**9, description="Pay, in your currency")


class PlanRequest(Wanted):
    protocol: StudyFile = Field(description="As `POST /studies` takes it, with any slug and title")


class Basis(BaseModel):
    """What a plan rests on."""

    variance_per_pixel: float = Field(description="In the least precise cell, in squared bits")
    spread: float = Field(description="The standard deviation between participants, or panels")
    seconds_per_trial: float = Field(description="A run's length, onboarding and all, per trial")
    exclusion_rate: float
    measured: list[Input] = Field(
        description="Which of these come from the study's own people. Until they do, the variance "
        "is that of simulated observers on the pictures, and the others are assumed"
    )


class Plan(BaseModel):
    """For the whole study, counting those who have already taken part."""

    margin: float = Field(description="Expected in the least precise contrast or cell")
    trials_per_cell: int
    trials: int = Field(description="Scored trials that count, in all")
    places: int = Field(description="Participants who count: the value for `max_participants`")
    participants: int = Field(description="To be paid, allowing for exclusions")
    minutes_each: float
    minutes: int = Field(description="In all")
    cost: float = Field(description="Before bonuses and the recruiter's fees")
    basis: Basis
    contrast: ContrastPlan | None = Field(description="Where a planned contrast sets the size")


@router.post("/plans")
def plan_protocol(account: Researcher, session: Database, wanted: PlanRequest) -> Plan:
    """What a protocol would take, judging by its pictures. Only missing `versions` are stored."""
    study = lifecycle.checked(session, account, localised(session, account, wanted.protocol))
    return plan(study, wanted, basis(study, cells=[], runs=[]))


@router.get("/studies/{slug}/plan")
def plan_study(session: Database, study: ViewedStudy, wanted: Annotated[Wanted, Query()]) -> Plan:
    """What the study will take, judging by its own people wherever they are enough."""
    loaded, results = load(session, study), stored_results(session, study, simulated=False)
    measured = basis(loaded, results.cells, _finished_runs(session, study.id))
    return plan(loaded, wanted, measured, results.contrasts)


def plan(
    study: LoadedStudy, wanted: Wanted, basis: Basis, so_far: Sequence[ContrastResult] = ()
) -> Plan:
    design, contrast = study.protocol, None
    if design.contrasts:
        contrast = plan_contrasts(study, wanted.margin, wanted, so_far, basis.spread)
        places, margin = contrast.places, contrast.margin
    else:
        places, margin = _for_every_cell(study, wanted.margin, basis)
    participants = math.ceil(places / (1 - basis.exclusion_rate))
    minutes_each = design.trials * basis.seconds_per_trial / 60
    return Plan(
        margin=margin,
        trials_per_cell=places * design.scored_trials // len(study.cells),
        trials=places * design.scored_trials,
        places=places,
        participants=participants,
        minutes_each=minutes_each,
        minutes=math.ceil(round(participants * minutes_each, 6)),
        cost=round(participants * minutes_each / 60 * wanted.hourly_rate, 2),
        basis=basis,
        contrast=contrast,
    )


def _for_every_cell(study: LoadedStudy, margin: float, basis: Basis) -> tuple[int, float]:
    """The places and their margin. Cells are filled evenly, so all get what the worst needs."""
    design = study.protocol
    cells_each = min(design.blocks, len(study.cells))
    model = design.scored_trials / cells_each, basis.variance_per_pixel, basis.spread**2
    groups = precision.groups_needed(margin, *model)
    largest_panel = max(condition.panel for condition in design.conditions)
    places = math.ceil(groups * largest_panel * len(study.cells) / cells_each)
    return places, precision.expected_margin(groups, *model)


def basis(
    study: LoadedStudy, cells: Sequence[CellResult], runs: Sequence[tuple[float, bool]]
) -> Basis:
    """From the cells' results so far, and each finished run's seconds and exclusion."""
    design, measured = study.protocol, list[Input]()
    variances = {id: c.variance for id, c in zip(study.cells, cells, strict=False) if c.variance}
    per_pixel = {id: v.per_pixel for id, v in variances.items() if v.pixels >= FEWEST_PIXELS}
    if not (unknown := [cell for id, cell in study.cells.items() if id not in per_pixel]):
        measured.append("variance_per_pixel")
    if (between := precision.pooled_between_groups(list(variances.values()))) is not None:
        measured.append("spread")
    seconds = 60.0 * study.minutes
    excluded = ASSUMED_EXCLUSION_RATE if design.catch_trials or design.exclude_cheats else 0
    if len(runs) >= FEWEST_FINISHED:
        if design.sessions == 1:  # else a run's length takes in the days between its sittings
            measured.append("seconds_per_trial")
            seconds = statistics.median(seconds for seconds, _ in runs)
        measured.append("exclusion_rate")
        # The assumption counts as one more run, which keeps the rate under 1.
        excluded = (excluded + sum(out for _, out in runs)) / (len(runs) + 1)
    # A contrast has pilots of its own, and does not go by this figure.
    most = 1 if design.contrasts else MOST_PILOT_CELLS
    pilots = map(piloted, spread_out(sorted(unknown, key=lambda cell: cell.condition.name), most))
    return Basis(
        variance_per_pixel=max([*per_pixel.values(), *(pilot.variance for pilot in pilots)]),
        spread=ASSUMED_SPREAD if between is None else math.sqrt(between),
        seconds_per_trial=seconds / design.trials,
        exclusion_rate=excluded,
        measured=measured,
    )


def _finished_runs(session: Session, study_id: int) -> list[tuple[float, bool]]:
    runs = select(Participant.joined_at, Participant.ended_at, EXCLUDED).outerjoin(Tally)
    runs = runs.where(
        Participant.study_id == study_id,
        Participant.kind == "person",
        Participant.exit == "finished",
    )
    return [(end - start, bool(out)) for start, end, out in session.exec(runs) if end]
