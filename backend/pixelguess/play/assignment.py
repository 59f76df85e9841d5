"""Who holds a place in a study, and which cells the next participant gets."""

import math
import secrets
import time
from collections import Counter
from collections.abc import Sequence

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, insert, select

from pixelguess.database.tables import Block, Cell, Guess, Participant, Tally
from pixelguess.play.balancing import Orders, choose_cells
from pixelguess.play.run import Run
from pixelguess.studies.edition import LoadedStudy, StudyCell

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
    orders = _orders(session, study, participants[0].kind)
    runs = [
        Run(study, one.id, one.seed, plan_run(study, usable, seats, orders), one.catch_first)
        for one in participants
    ]
    blocks = [
        {"participant_id": run.participant, "number": number, "cell_id": cell, "seed": seed}
        for run in runs
        for number, (cell, seed) in enumerate(run.plan, 1)
    ]
    session.connection().execute(insert(Block), blocks)
    return runs


def _orders(session: Session, study: LoadedStudy, kind: str) -> Orders:
    if min(study.protocol.blocks_per_participant, len(study.protocol.conditions)) == 1:
        return Counter()
    place = col(Cell.condition), col(Block.number)
    blocks = select(*place, func.count()).select_from(Block).join(Participant).outerjoin(Tally)
    blocks = blocks.join(Cell, col(Cell.id) == Block.cell_id).where(holds_place(study, kind))
    return Counter({(name, n): count for name, n, count in session.exec(blocks.group_by(*place))})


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


def plan_run(
    study: LoadedStudy, usable: Counter[int], seats: Seats, orders: Orders
) -> list[tuple[int, bytes]]:
    """One run's cell ids and seeds, in the order of play. It adds to the counts and takes seats."""
    cells = choose_cells(study, usable, orders)
    usable.update(cell.id for cell in cells)
    orders.update((cell.condition.name, number) for number, cell in enumerate(cells, 1))
    # Blocks on one picture share a seed, which nests their masks.
    seeds = {cell.picture: _take_seat(cell, seats) for cell in cells}
    return [(cell.id, seeds[cell.picture]) for cell in cells]


def _take_seat(cell: StudyCell, seats: Seats) -> bytes:
    free = seats.setdefault(cell.id, [])
    if not free:
        free += [secrets.token_bytes(16)] * cell.condition.panel
    return free.pop()
