"""Closing a study once every cell is as precise as its protocol asks."""

from sqlalchemy import Engine

from pixelguess.accounts import audit
from pixelguess.database.engine import transaction
from pixelguess.database.tables import Study
from pixelguess.results.result_schema import Summary
from pixelguess.science.bounds.precision import is_precise
from pixelguess.studies import lifecycle


def close_if_precise(engine: Engine, study: Study, margin: float, people: Summary) -> None:
    """`study` is the row as it was when `margin` and `people` were read."""
    precise = all(
        cell.upper_assisted
        and cell.variance
        and 2 * cell.machine_finished_trials <= cell.trials
        and is_precise(cell.upper_assisted, cell.variance, margin)
        and (cell.cross_entropy is None or cell.cross_entropy.margin <= margin)
        for cell in people.cells
    )
    if not precise or study.status != "open":
        return
    with transaction(engine) as session:
        now = lifecycle.touch(session, study.id)
        if (now.status, now.edition) == ("open", study.edition):
            lifecycle.set_status(session, now, "closed")
            subject = f"study {now.slug}, with every cell within ±{margin:g} bit"
            audit.record_as(session, "pixelguess", "closed", subject, now.id)
