"""The machines' measures of prepared pictures, computed once for each version of the methods."""

from collections.abc import Sequence

from pydantic_core import from_json
from sqlalchemy import Engine
from sqlmodel import Session, col, select

from pixelguess.database import jobs
from pixelguess.database.engine import transaction
from pixelguess.database.tables import Block, BlockColumn, Cell, Measurement, Picture
from pixelguess.picture_stats.analysis_schema import StoredMeasures
from pixelguess.picture_stats.machine_measures import machine_measures, version
from pixelguess.picture_stats.sets import Progress
from pixelguess.pictures import library
from pixelguess.results.stored import stale_studies

# The worker gives columns to each block that has been begun.
_BEGUN = (
    select(BlockColumn).filter_by(participant_id=Block.participant_id, block=Block.number).exists()
)
_PLAYED_BUT_UNMEASURED = select(Cell.picture_id).where(
    col(Cell.picture_id).not_in(select(Measurement.id)),
    select(Block).filter_by(cell_id=Cell.id).where(_BEGUN).exists(),
)


def due(session: Session) -> list[int]:
    """Queues the pictures that have been played, or that other methods measured.

    A study's pictures wait for a lull, when its results have caught up. They are all first played
    as the crowd arrives, which is when guesses most need the cores.
    """
    in_a_lull = col(Cell.study_id).not_in(stale_studies(session))
    ended = select(Measurement.id).filter_by(due_at=None)
    outdated = session.exec(ended.where(Measurement.version != version())).all()
    ids = {*outdated, *session.exec(_PLAYED_BUT_UNMEASURED.where(in_a_lull))}
    jobs.queue(session, Measurement, ids, version=version())
    return jobs.due(session, Measurement)


def measure(engine: Engine, id: int, progress: Progress) -> dict[str, str]:
    with transaction(engine) as session:
        picture = session.get_one(Picture, id)
    measures = machine_measures(library.levels_of(picture), picture.bits)
    return {"result": measures.model_dump_json(), "version": version()}


def ask_for(session: Session, picture_id: int) -> None:
    if stored(session, [picture_id])[picture_id].status != "done":
        jobs.queue(session, Measurement, [picture_id], version=version())
        session.expire_all()


def stored(session: Session, picture_ids: Sequence[int]) -> dict[int, StoredMeasures]:
    rows = session.exec(select(Measurement).where(col(Measurement.id).in_(picture_ids)))
    missing = {id: StoredMeasures(picture=id, status="not started") for id in picture_ids}
    return missing | {row.id: _described(row) for row in rows}


def _described(row: Measurement) -> StoredMeasures:
    if row.due_at is None and row.version != version():
        return StoredMeasures(picture=row.id, status="queued")
    measures = from_json(row.result) if row.result else None
    return StoredMeasures(picture=row.id, measures=measures, **jobs.state_of(row))
