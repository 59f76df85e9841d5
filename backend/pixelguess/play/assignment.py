"""Who holds a place in a study, and which cells the next participant gets."""

import math
import secrets
import threading
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache, cached
from sqlalchemy import ColumnElement, Double, Select, bindparam
from sqlmodel import Session, col, func, select

from pixelguess.database import bulk
from pixelguess.database.engine import table_of
from pixelguess.database.tables import Block, Cell, Guess, Participant, Tally
from pixelguess.play.balancing import Balance
from pixelguess.play.run import Run
from pixelguess.studies.edition import LoadedStudy, StudyCell

# A panel shares a seed. By cell, that seed once for each free seat, with the fullest panel last.
Seats = dict[int, list[bytes]]
FEW_ROWS, ROWS_FOR_AN_ARRIVAL, CENSUS_SECONDS = 300, 30, 5
# About 10 ms of work, in which a participant weighs as much as four blocks.
BLOCKS_IN_A_TURN, GAP_SECONDS = 400, 0.002
T = TypeVar("T")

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
    return _active_within(study.protocol.abandon_minutes)


def _active_within(minutes: float) -> ColumnElement[bool]:
    since = bindparam(None, type_=Double, callable_=lambda: time.time() - 60 * minutes)
    recent = (col(Participant.seen_at) > since) | (func.coalesce(_LAST_GUESS_AT, 0) > since)
    return col(Participant.exit).is_(None) & recent


class _Holders:
    """Queries that count those who hold a place. Building one takes longer than running it.

    A place is held by whoever has finished a sitting and is not excluded, or is still at work:
    until the end, the rules' verdict can change.
    """

    def __init__(self, study_id: int, kind: str, abandon_minutes: float) -> None:
        finished = (
            (col(Participant.exit) == "finished") | (col(Participant.sittings_done) > 0)
        ) & ~EXCLUDED
        kept = col(Participant.excluded_by_researcher).is_not(True)
        everyone = Select[*tuple[Any, ...]](func.count()).select_from(Participant)
        everyone = everyone.filter_by(study_id=study_id, kind=kind).outerjoin(Tally)
        holders = everyone.where(finished | (_active_within(abandon_minutes) & kept))

        def by(*columns: Any) -> Select[*tuple[Any, ...]]:
            return holders.outerjoin(Block).add_columns(*columns).group_by(*columns)

        self.newer = holders.where(col(Participant.id) > bindparam("than"))
        self.by_cell = by(Block.cell_id)
        self.by_place = by(Block.cell_id, Block.number).add_columns(func.max(Participant.id))
        cells = select(Cell.id).filter_by(study_id=study_id, condition=bindparam("condition"))
        panels = by(Block.cell_id, Block.seed).where(col(Block.cell_id).in_(cells))
        self.short_panels = panels.having(func.count() < bindparam("size")).order_by(func.count())


@cached(
    LRUCache(256),
    key=lambda study, kind: (study.id, kind, study.protocol.abandon_minutes),
    lock=threading.Lock(),
)
def _holders(study: LoadedStudy, kind: str) -> _Holders:
    return _Holders(study.id, kind, study.protocol.abandon_minutes)


def usable_blocks(session: Session, study: LoadedStudy, kind: str) -> Counter[int]:
    by_cell = session.connection().execute(_holders(study, kind).by_cell)
    return Counter({cell: count for count, cell in by_cell if cell})


class Census:
    """Those who held a place a moment ago, with the runs that this process has given since.

    Counting takes longer as a study grows, so a large one is counted only now and then, and never
    under its lock. A place that was given up is then offered again some seconds late.
    """

    def __init__(self, session: Session, study: LoadedStudy, kind: str) -> None:
        self._taken_at, self.arrivals = time.monotonic(), 0
        found = session.connection().execute(_holders(study, kind).by_place)
        # Whoever has no blocks yet is in one row, of cell and number 0.
        rows = np.array([[value or 0 for value in row] for row in found], np.int64).reshape(-1, 4)
        times, cells, numbers, ids = rows.T
        self.holders, self.last_id = int(times[numbers <= 1].sum()), int(ids.max(initial=0))
        self.balance, given = Balance(study), numbers > 0
        self.balance.count(cells[given].tolist(), numbers[given].tolist(), times[given])

    @property
    def rows(self) -> int:
        return self.holders + int(self.balance.by_cell.sum())

    @property
    def due(self) -> bool:
        """Each arrival pays for counting a few rows, so its cost does not grow with the study."""
        paid_for = self.rows < ROWS_FOR_AN_ARRIVAL * self.arrivals
        return paid_for or time.monotonic() > self._taken_at + CENSUS_SECONDS


_censuses: WeakKeyDictionary[LoadedStudy, dict[str, Census]] = WeakKeyDictionary()


def take_stock(session: Session, study: LoadedStudy, kind: str = "person") -> None:
    """Call this before taking the study's lock to give out places or runs."""
    held = _censuses.setdefault(study, {})
    if kind not in held or (_standing(study, kind) and held[kind].due):
        held[kind] = Census(session, study, kind)


def _standing(study: LoadedStudy, kind: str) -> Census | None:
    """None for a study that is small enough to be counted afresh each time."""
    census = _censuses.setdefault(study, {}).get(kind)
    return census if census and census.rows > FEW_ROWS else None


def free_places(session: Session, study: LoadedStudy) -> float:
    if study.protocol.max_participants is None:
        return math.inf
    census = _standing(study, "person")
    counted, last_id = (census.holders, census.last_id) if census else (0, 0)
    newer: int = session.connection().scalar(_holders(study, "person").newer, {"than": last_id})
    return study.protocol.max_participants - counted - newer


def in_turns(study: LoadedStudy, arrivals: Sequence[T]) -> Iterator[Sequence[T]]:
    """As many as one transaction may take, with a gap before the next for the waiting guesses."""
    most = max(BLOCKS_IN_A_TURN // (study.protocol.blocks + 4), 1)
    for start in range(0, len(arrivals), most):
        if start:
            time.sleep(GAP_SECONDS)
        yield arrivals[start : start + most]


def assign(
    session: Session,
    study: LoadedStudy,
    participants: Sequence[Participant],
    seen: Mapping[int, Collection[int]] = {},
) -> list[Run]:
    """Give their blocks to participants of one kind. The caller holds the study's lock.

    `seen` has, by participant id, the scenes to keep from them as far as the design allows.
    """
    kind = participants[0].kind
    census = _censuses[study][kind] = _standing(study, kind) or Census(session, study, kind)
    seats = _free_seats(session, study, kind)
    census.arrivals += len(participants)
    plans = (
        plan_run(census.balance, seats, seen.get(one.id, ()), one.assigned_condition)
        for one in participants
    )
    runs = [
        Run(study, one.id, one.seed, plan, one.catch_first)
        for one, plan in zip(participants, plans, strict=True)
    ]
    blocks = [(run.participant, n, *block) for run in runs for n, block in enumerate(run.plan, 1)]
    bulk.insert(session.connection(), table_of(Block), blocks)
    return runs


def _free_seats(session: Session, study: LoadedStudy, kind: str) -> Seats:
    seats: Seats = {}
    for condition in study.protocol.conditions:
        if (size := condition.panel) > 1:
            query, wanted = _holders(study, kind).short_panels, {"condition": condition.name}
            for members, cell, seed in session.connection().execute(query, wanted | {"size": size}):
                seats.setdefault(cell, []).extend([seed] * (size - members))
    return seats


def plan_run(
    balance: Balance, seats: Seats, seen: Collection[int] = (), only: str | None = None
) -> list[tuple[int, bytes]]:
    """One run's cell ids and seeds, in the order of play. It adds to the counts and takes seats."""
    cells = balance.next_run(seen, only)
    # Blocks on one picture share a seed, which nests their masks.
    seeds = {cell.picture: _take_seat(cell, seats) for cell in cells}
    return [(cell.id, seeds[cell.picture]) for cell in cells]


def _take_seat(cell: StudyCell, seats: Seats) -> bytes:
    free = seats.setdefault(cell.id, [])
    if not free:
        free += [secrets.token_bytes(16)] * cell.condition.panel
    return free.pop()
