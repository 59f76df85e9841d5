"""Who holds a place in a study, and which cells the next participant gets."""

import math
import random
import secrets
import time
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, insert, select

from pixelguess.database.tables import Block, Guess, Participant, Tally
from pixelguess.play.run import Run
from pixelguess.studies.edition import LoadedStudy, StudyCell

T = TypeVar("T")
# A panel shares a seed. By cell, that seed once for each free seat, with the fullest panel last.
Seats = dict[int, list[bytes]]

# Both expressions are for queries on Participant, outer-joined to Tally.
EXCLUDED = func.coalesce(
    Participant.excluded_by_researcher, col(Tally.excluded_by_rule).is_not(None)
)
_LAST_GUESS_AT = (
    select(Guess.stored_at)
    .where(Guess.participant_id == Participant.id)
    .order_by(col(Guess.trial).desc(), col(Guess.attempt).desc())
    .limit(1)
    .scalar_subquery()
)


def still_active(study: LoadedStudy) -> ColumnElement[bool]:
    since = time.time() - 60 * study.protocol.abandon_minutes
    recent = (col(Participant.seen_at) > since) | (func.coalesce(_LAST_GUESS_AT, 0) > since)
    return col(Participant.exit).is_(None) & recent


def holds_place(study: LoadedStudy, kind: str) -> ColumnElement[bool]:
    """Finished and not excluded, or still at work: until the end, the rules' verdict can change."""
    ours = (col(Participant.study_id) == study.id) & (col(Participant.kind) == kind)
    finished = (col(Participant.exit) == "finished") & ~EXCLUDED
    at_work = still_active(study) & col(Participant.excluded_by_researcher).is_not(True)
    return ours & (finished | at_work)


def free_places(session: Session, study: LoadedStudy) -> float:
    if study.protocol.max_participants is None:
        return math.inf
    holders = select(func.count()).select_from(Participant).outerjoin(Tally)
    taken = session.exec(holders.where(holds_place(study, "person"))).one()
    return study.protocol.max_participants - taken


def usable_blocks(session: Session, study: LoadedStudy, kind: str) -> Counter[int]:
    by_cell = select(Block.cell_id, func.count()).join(Participant).outerjoin(Tally)
    by_cell = by_cell.where(holds_place(study, kind)).group_by(col(Block.cell_id))
    return Counter(dict(session.exec(by_cell).all()))


def assign(session: Session, study: LoadedStudy, participants: Sequence[Participant]) -> list[Run]:
    """Give their blocks to participants of one kind. The caller holds the study's lock."""
    usable = usable_blocks(session, study, participants[0].kind)
    seats = _free_seats(session, study, participants[0].kind)
    runs = [
        Run(study, one.id, one.seed, plan_run(study, usable, seats), one.catch_first)
        for one in participants
    ]
    blocks = [
        {"participant_id": run.participant, "number": number, "cell_id": cell, "seed": seed}
        for run in runs
        for number, (cell, seed) in enumerate(run.plan, 1)
    ]
    session.connection().execute(insert(Block), blocks)
    return runs


def _free_seats(session: Session, study: LoadedStudy, kind: str) -> Seats:
    seats: Seats = {}
    if paneled := [id for id, cell in study.cells.items() if cell.condition.panel > 1]:
        panels = select(Block.cell_id, Block.seed, func.count()).join(Participant).outerjoin(Tally)
        panels = panels.where(holds_place(study, kind), col(Block.cell_id).in_(paneled))
        panels = panels.group_by(col(Block.cell_id), col(Block.seed)).order_by(func.count())
        for cell, seed, members in session.exec(panels):
            seats.setdefault(cell, []).extend(
                [seed] * (study.cells[cell].condition.panel - members)
            )
    return seats


def plan_run(study: LoadedStudy, usable: Counter[int], seats: Seats) -> list[tuple[int, bytes]]:
    """One run's cell ids and seeds, in the order of play. It adds to `usable` and takes `seats`."""
    cells = _choose_cells(study, usable)
    usable.update(cell.id for cell in cells)
    # Blocks on one picture share a seed, which nests their masks.
    seeds = {cell.picture: _take_seat(cell, seats) for cell in cells}
    return [(cell.id, seeds[cell.picture]) for cell in cells]


def _take_seat(cell: StudyCell, seats: Seats) -> bytes:
    free = seats.setdefault(cell.id, [])
    if not free:
        free += [secrets.token_bytes(16)] * cell.condition.panel
    return free.pop()


def _choose_cells(study: LoadedStudy, usable: Counter[int]) -> list[StudyCell]:
    """The cells with the fewest usable blocks, a scene at a time, in the order of play."""

    def neediest(cells: list[StudyCell], count: int) -> list[StudyCell]:
        return (sorted(_shuffled(cells), key=lambda cell: usable[cell.id]) * count)[:count]

    visits: list[list[StudyCell]] = []
    unmet = list(study.pictures)
    while left := study.protocol.blocks_per_participant - sum(map(len, visits)):
        count = min(left, study.blocks_per_picture)
        options = [neediest(study.pictures[picture], count) for picture in _shuffled(unmet)]
        chosen = min(options, key=lambda cells: sum(usable[cell.id] for cell in cells))
        # Most deleted first, so that no later target is ever shown.
        visits.append(sorted(_shuffled(chosen), key=lambda cell: -cell.condition.deleted))
        unmet = [p for p in unmet if study.scenes[p] != study.scenes[chosen[0].picture]]
    return [cell for visit in _shuffled(visits) for cell in visit]


def _shuffled(items: list[T]) -> list[T]:
    return random.sample(items, len(items))
