"""The machines' measures of prepared pictures, each computed once."""

from collections.abc import Sequence

from pydantic_core import from_json
from sqlalchemy import Engine
from sqlmodel import Session, col, delete, select

from pixelguess.database.engine import transaction, upsert
from pixelguess.database.tables import Block, Cell, Guess, MachinePlay, Measurement
from pixelguess.picture_stats.analysis_schema import StoredMeasures, status_of

# The predictors play each block that has been begun. A first block need not wait for them.
_BEGUN = (
    select(MachinePlay).filter_by(participant_id=Block.participant_id, block=Block.number).exists()
    | (col(Block.number) == 1)
    & select(Guess).filter_by(participant_id=Block.participant_id).exists()
)
_PLAYED_BUT_UNMEASURED = select(Cell.picture_id).where(
    col(Cell.picture_id).not_in(select(Measurement.id)),
    select(Block).filter_by(cell_id=Cell.id).where(_BEGUN).exists(),
)


def queue_played_pictures(engine: Engine) -> None:
    with transaction(engine) as session:
        queue(session, sorted(set(session.exec(_PLAYED_BUT_UNMEASURED))))


def queue(session: Session, picture_ids: Sequence[int]) -> None:
    if rows := [Measurement(id=id).model_dump() for id in picture_ids]:
        session.connection().execute(upsert(session, Measurement).on_conflict_do_nothing(), rows)


def ask_for(session: Session, picture_id: int) -> None:
    session.exec(delete(Measurement).filter_by(id=picture_id, status="failed"))
    queue(session, [picture_id])


def stored(session: Session, picture_ids: Sequence[int]) -> dict[int, StoredMeasures]:
    rows = session.exec(select(Measurement).where(col(Measurement.id).in_(picture_ids)))
    missing = {id: StoredMeasures(picture=id, status="not started") for id in picture_ids}
    return missing | {row.id: _described(row) for row in rows}


def _described(row: Measurement) -> StoredMeasures:
    measures = from_json(row.result) if row.result else None
    return StoredMeasures.model_validate(
        {"picture": row.id, "status": status_of(row), "error": row.error, "measures": measures}
    )
