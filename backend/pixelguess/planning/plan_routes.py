"""REST routes that say what a wanted interval will take, in people, time and money."""

import math
import statistics
import threading
from collections.abc import Sequence
from typing import Annotated, Literal

from cachetools import LRUCache, cached
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlmodel import Session, select

from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import Participant, Tally
from pixelguess.planning.pilot import pilot_variance
from pixelguess.play.assignment import EXCLUDED
from pixelguess.results.result_schema import CellResult
from pixelguess.results.stored import stored_results
from pixelguess.science.bounds import precision
from pixelguess.studies import lifecycle
from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.edition import LoadedStudy, StudyCell, load
from pixelguess.studies.files import StudyFile, localised
from pixelguess.studies.protocol import Margin
from pixelguess.web.dependencies import Database

router = APIRouter(tags=["studies"])

# About that of the simulated observers, and of the paper's two, whose means were 1.32 and 1.47.
ASSUMED_SPREAD = 0.1
ASSUMED_EXCLUSION_RATE = 0.1
FEWEST_PIXELS, FEWEST_FINISHED, MOST_PILOT_CELLS = 200, 5, 16

Input = Literal["variance_per_pixel", "spread", "seconds_per_trial", "exclusion_rate"]


class Wanted(BaseModel, extra="forbid"):
    margin: Margin = Field(0.1, description="The wanted ± of every cell's leading bound, in bits")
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

    margin: float = Field(description="Expected in the least precise cell; at most the wanted one")
    trials_per_cell: int
    trials: int = Field(description="Scored trials that count, in all")
    places: int = Field(description="Participants who count: the value for `max_participants`")
    participants: int = Field(description="To be paid, allowing for exclusions")
    minutes_each: float
    minutes: int = Field(description="In all")
    cost: float = Field(description="Before bonuses and the recruiter's fees")
    basis: Basis


@router.post("/plans")
def plan_protocol(account: Researcher, session: Database, wanted: PlanRequest) -> Plan:
    """What a protocol would take, judging by its pictures. Nothing is stored."""
    study = lifecycle.checked(session, account, localised(session, account, wanted.protocol))
    return plan(study, wanted, basis(study, cells=[], runs=[]))


@router.get("/studies/{slug}/plan")
def plan_study(session: Database, study: ViewedStudy, wanted: Annotated[Wanted, Query()]) -> Plan:
    """What the study will take, judging by its own people wherever they are enough."""
    loaded, cells = load(session, study), stored_results(session, study, simulated=False).cells
    return plan(loaded, wanted, basis(loaded, cells, _finished_runs(session, study.id)))


def plan(study: LoadedStudy, wanted: Wanted, basis: Basis) -> Plan:
    """Cells are filled evenly, so every one gets what the least precise needs."""
    design = study.protocol
    cells_each = min(design.blocks_per_participant, len(study.cells))
    model = design.scored_trials / cells_each, basis.variance_per_pixel, basis.spread**2
    groups = precision.groups_needed(wanted.margin, *model)
    largest_panel = max(condition.panel for condition in design.conditions)
    places = math.ceil(groups * largest_panel * len(study.cells) / cells_each)
    participants = math.ceil(places / (1 - basis.exclusion_rate))
    minutes_each = design.trials * basis.seconds_per_trial / 60
    return Plan(
        margin=precision.expected_margin(groups, *model),
        trials_per_cell=places * design.scored_trials // len(study.cells),
        trials=places * design.scored_trials,
        places=places,
        participants=participants,
        minutes_each=minutes_each,
        minutes=math.ceil(round(participants * minutes_each, 6)),
        cost=round(participants * minutes_each / 60 * wanted.hourly_rate, 2),
        basis=basis,
    )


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
        measured += ["seconds_per_trial", "exclusion_rate"]
        seconds = statistics.median(seconds for seconds, _ in runs)
        # The assumption counts as one more run, which keeps the rate under 1.
        excluded = (excluded + sum(out for _, out in runs)) / (len(runs) + 1)
    return Basis(
        variance_per_pixel=max([*per_pixel.values(), *map(_pilot, _spread_out(unknown))]),
        spread=ASSUMED_SPREAD if between is None else math.sqrt(between),
        seconds_per_trial=seconds / design.trials,
        exclusion_rate=excluded,
        measured=measured,
    )


def _spread_out(cells: list[StudyCell]) -> list[StudyCell]:
    """As many as can be piloted in about a second, from all over the design."""
    ordered = sorted(cells, key=lambda cell: cell.condition.name)
    count = min(len(cells), MOST_PILOT_CELLS)
    return [ordered[(2 * n + 1) * len(cells) // (2 * count)] for n in range(count)]


def _what_is_played(cell: StudyCell) -> tuple[object, ...]:
    board, game = cell.board, cell.condition.model_dump_json(exclude={"name"})
    region = board.region is None or hash(board.region.tobytes())
    return hash(board.levels.tobytes()), board.bits, board.viewing, region, game


@cached(LRUCache(4096), _what_is_played, threading.Lock())
def _pilot(cell: StudyCell) -> float:
    return pilot_variance(cell.board, cell.move)


def _finished_runs(session: Session, study_id: int) -> list[tuple[float, bool]]:
    runs = select(Participant.joined_at, Participant.ended_at, EXCLUDED).outerjoin(Tally)
    runs = runs.where(
        Participant.study_id == study_id,
        Participant.kind == "person",
        Participant.exit == "finished",
    )
    return [(end - start, bool(out)) for start, end, out in session.exec(runs) if end]
