"""Closing a study once it is as precise as its protocol asks. Only margins are looked at."""

from sqlalchemy import Engine
from sqlmodel import Session

from pixelguess.accounts import audit
from pixelguess.database.engine import transaction
from pixelguess.database.tables import Study
from pixelguess.errors import Conflict
from pixelguess.results.result_schema import CellResult, ContrastResult, Summary
from pixelguess.results.stored import stored_results
from pixelguess.science.bounds.precision import (
    FEWEST_GROUPS_TO_STOP,
    FEWEST_PIXELS_TO_STOP,
    is_precise,
)
from pixelguess.studies import lifecycle
from pixelguess.studies.edition import LoadedStudy, load
from pixelguess.studies.groups import comparison


def close_if_precise(engine: Engine, study: Study, edition: LoadedStudy, people: Summary) -> None:
    """`study` is the row as it was when `edition` and `people` were read."""
    margin = edition.protocol.stop_at_margin
    if not margin or study.status != "open" or not may_stop(edition, people, margin):
        return
    with transaction(engine) as session:
        now = lifecycle.touch(session, study.id)
        if (now.status, now.edition) == ("open", study.edition):
            lifecycle.set_status(session, now, "closed")
            what = "planned contrast" if people.contrasts else "cell"
            subject = f"study {now.slug}, with every {what} within ±{margin:g} bit"
            audit.record_as(session, "pixelguess", "closed", subject, now.id)


def refuse_futile_reopening(session: Session, study: Study) -> None:
    if study.status != "closed":
        return
    edition = load(session, study)
    margin = edition.protocol.stop_at_margin
    if margin and may_stop(edition, stored_results(session, study, simulated=False), margin):
        raise Conflict(
            f"The study has reached its margin of ±{margin:g} bit, so it would close again at "
            "once. First lower or clear the margin at which it stops, under Design."
        )


def may_stop(study: LoadedStudy, people: Summary, margin: float) -> bool:
    """By the planned contrasts where there are any, and otherwise by the cells."""
    if not people.contrasts:
        return all(_cell_is_precise(cell, margin) for cell in people.cells)
    cells = dict(zip(study.cells, people.cells, strict=True))
    return all(
        contrast_is_precise(result, margin)
        # An interval that leaves out the scenes still to come would be too narrow.
        and (
            result.pictures_in_general
            or all(cells[cell.id].trials for cell in comparison(study, contrast).cells)
        )
        for contrast, result in zip(study.protocol.contrasts, people.contrasts, strict=True)
    )


def _cell_is_precise(cell: CellResult, margin: float) -> bool:
    return bool(
        cell.upper_assisted
        and cell.variance
        and 2 * cell.machine_finished_trials <= cell.trials
        and is_precise(cell.upper_assisted, cell.variance, margin)
        and (cell.cross_entropy is None or cell.cross_entropy.margin <= margin)
    )


def contrast_is_precise(result: ContrastResult, margin: float) -> bool:
    return bool(
        (found := result.uncertainty)
        and result.people_in_general
        and round(found.participants_freedom) + 1 >= FEWEST_GROUPS_TO_STOP
        and result.trials >= 2 * FEWEST_PIXELS_TO_STOP
        and 2 * result.machine_finished_trials <= result.trials
        and result.difference
        and result.difference.margin <= margin
    )
