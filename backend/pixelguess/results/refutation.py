"""Holding lower bounds against what the model gives for the whole picture.

A cell's own results know only its trials. These bounds come from the picture's measures, which are
taken apart from any study, so they are applied when results are read.
"""

from collections.abc import Mapping

from pydantic_core import from_json
from sqlmodel import Session, col, select

from pixelguess.database.tables import Measurement
from pixelguess.results.result_schema import Summary
from pixelguess.science.bounds.shannon import refutes
from pixelguess.studies.edition import LoadedStudy, StudyCell

# As in the paper, so few deleted pixels are taken for none.
ALL_BUT_INTACT = 0.01
_MEASURES = {"erasure entropy": "cross_entropy", "entropy rate": "entropy_rate_bound"}
# By picture id, and then by the quantity that is bounded.
PictureBounds = Mapping[int, Mapping[str, float]]


def picture_bounds(session: Session, study: LoadedStudy) -> PictureBounds:
    ours = col(Measurement.id).in_(study.protocol.pictures)
    stored = session.exec(select(Measurement.id, Measurement.result).where(ours))
    measures = {id: from_json(result) for id, result in stored if result}
    return {
        id: {quantity: found[name] for quantity, name in _MEASURES.items()}
        for id, found in measures.items()
    }


def refute(summary: Summary, study: LoadedStudy, bounds: PictureBounds) -> None:
    conditions = {each.condition: each for each in summary.conditions}
    for cell, result in zip(study.cells.values(), summary.cells, strict=True):
        upper = bounds.get(result.picture, {}).get(result.quantity) if _sees_all(cell) else None
        if result.lower and upper is not None and refutes(upper, result.lower.estimate):
            condition = conditions[result.condition]
            pooled = [each for each in (condition, *condition.by_depth) if each.bits == result.bits]
            result.lower_refuted, result.redundancy_upper = True, None
            for each in pooled:
                each.lower_refuted, each.redundancy_upper = True, None


def _sees_all(cell: StudyCell) -> bool:
    """With more hidden than the model had, the entropy is higher than its bound."""
    few_deleted = "deleted" in cell.board.ignores or cell.condition.deleted <= ALL_BUT_INTACT
    return few_deleted and cell.condition.targets == "all" and not cell.board.viewing.follows_target
