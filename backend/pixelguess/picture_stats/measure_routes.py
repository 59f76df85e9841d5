"""REST routes for the measures of a prepared picture, and of all of a study's."""

from collections import Counter, defaultdict
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from pixelguess.database.tables import Picture
from pixelguess.errors import NotFound
from pixelguess.games.condition import Condition
from pixelguess.games.descriptions import labels
from pixelguess.picture_stats import overview, stored_measures
from pixelguess.picture_stats.analysis_schema import MeasuresStatus, StoredMeasures
from pixelguess.picture_stats.overview import Measure, Overview
from pixelguess.pictures.access import OwnedPicture, ViewedPicture
from pixelguess.results.cautions import cautions
from pixelguess.results.named import named_results
from pixelguess.results.result_schema import Results
from pixelguess.studies.access import ViewedStudy
from pixelguess.studies.edition import protocol_of
from pixelguess.studies.protocol import Protocol
from pixelguess.web.dependencies import Database, Simulated

router = APIRouter(tags=["measures"])
Compared = Annotated[
    str | None, Query(description="Set against the machines; else the one that shows the most")
]
Depth = Annotated[
    int | None, Query(description="Correlate the pictures of this bit depth; else the commonest")
]


class StudyPictureMeasures(Overview):
    machines: MeasuresStatus = Field(description="The status of the machines' measures")
    error: str | None = Field(description="Why they failed, or why their last try did")


class StudyMeasures(BaseModel):
    pictures: list[StudyPictureMeasures]
    condition: str = Field(description="The one that `correlations` are for")
    bits: int = Field(description="The depth of the pictures that `correlations` are across")
    depths: list[int] = Field(description="Those at which there is something to compare")
    labels: dict[str, str] = Field(description="Each condition's name, with what it hides")
    cautions: list[str] = Field(description="What to know before comparing or quoting the bounds")
    correlations: dict[str, float | None] = Field(
        description="Pearson's, across pictures, of the participants' bound with each machine's"
    )
    up_to_date: bool = Field(description="Of the participants' bounds, as in the results")
    simulated: bool


@router.get("/pictures/{picture_id}/measures")
def get_picture_measures(session: Database, picture: ViewedPicture) -> StoredMeasures:
    """The machines' measures over every pixel of the prepared levels, in bits per pixel."""
    return stored_measures.stored(session, [picture.id])[picture.id]


@router.post("/pictures/{picture_id}/measures", status_code=202)
def measure_picture(session: Database, picture: OwnedPicture) -> StoredMeasures:
    """Queue them without waiting for a guess, or again if they failed."""
    stored_measures.ask_for(session, picture.id)
    return get_picture_measures(session, picture)


@router.get("/studies/{slug}/measures")
def get_measures(
    session: Database,
    study: ViewedStudy,
    condition: Compared = None,
    simulated: Simulated = False,
    bits: Depth = None,
) -> StudyMeasures:
    """Every measure of each picture, with the quantity that it bounds."""
    design, results = protocol_of(session, study), named_results(session, study, simulated)
    if condition is None:
        condition = min(design.conditions, key=_hiddenness).name
    elif condition not in [each.name for each in design.conditions]:
        raise NotFound("This study has no condition of that name.")
    pictures = study_overviews(session, design, results, design.pictures)
    played = Counter(each.bits for each in pictures if each.bound_under(condition))
    if bits is None:
        bits = max(played, key=played.__getitem__, default=pictures[0].bits)
    scatters = overview.scatters(pictures, condition, bits)
    return StudyMeasures(
        pictures=pictures,
        condition=condition,
        bits=bits,
        depths=[n for n in sorted(played) if any(overview.scatters(pictures, condition, n))],
        labels=labels(design.conditions),
        cautions=cautions(results),
        correlations={each.key: each.correlation for each in scatters},
        up_to_date=results.up_to_date,
        simulated=simulated,
    )


def _hiddenness(condition: Condition) -> tuple[bool, bool, bool, float]:
    in_region, other_board = condition.targets == "region", condition.board != "deleted"
    return in_region, other_board, condition.viewing.follows_target, condition.deleted


def study_overviews(
    session: Session, design: Protocol, results: Results, ids: list[int]
) -> list[StudyPictureMeasures]:
    found = overviews(session, ids, _played_measures(design, results))
    return [each.model_copy(update={"name": results.picture_names[each.picture]}) for each in found]


def _played_measures(design: Protocol, results: Results) -> dict[int, list[Measure]]:
    who, named = "simulated" if results.simulated else "people", labels(design.conditions)
    played: dict[int, list[Measure]] = defaultdict(list)
    # The machines' measures are of the whole picture, so a region's bound is not set beside them.
    whole = {each.name for each in design.conditions if each.targets == "all"}
    for cell in (each for each in results.cells if each.condition in whole):
        played[cell.picture] += overview.of_cell(cell, f"{who}, {named[cell.condition]}")
    for rate in results.entropy_rate.pictures if results.entropy_rate else []:
        played[rate.picture].append(overview.of_sweep(rate, who))
    return played


def overviews(
    session: Session, ids: list[int], played: dict[int, list[Measure]]
) -> list[StudyPictureMeasures]:
    facts = select(Picture.id, Picture.name, Picture.size, Picture.bits)
    rows = session.connection().execute(
        facts.add_columns(col(Picture.preparation)).where(col(Picture.id).in_(ids))
    )
    machines, found = stored_measures.stored(session, ids), {}
    for id, name, size, bits, preparation in rows:
        stored = machines[id]
        by_machine = overview.of_machines(stored.measures) if stored.measures else []
        measures = [*played.get(id, []), *by_machine, *overview.of_formula(preparation)]
        whole = overview.overview(id, name, size, bits, measures)
        # The worker queues a played picture within a second.
        status = "queued" if stored.status == "not started" and played.get(id) else stored.status
        found[id] = StudyPictureMeasures(**dict(whole), machines=status, error=stored.error)
    return [found[id] for id in ids]
