"""The worker's job: bring one study's stored results up to date with its guesses.

It can be run again, twice at once, or killed at any point, because every write is derived from
stored guesses and replaces only an older one.
"""

import threading
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from cachetools import TTLCache
from pydantic_core import from_json
from sqlalchemy import Engine, tuple_
from sqlmodel import Session, SQLModel, func, select

from pixelguess.database.engine import table_of, transaction, upsert
from pixelguess.database.tables import MachinePlay, Result, Study, Tally
from pixelguess.results.ledger import Ledger
from pixelguess.results.result_schema import Results
from pixelguess.results.stopping import close_if_precise
from pixelguess.results.summary import summarise
from pixelguess.studies.edition import LoadedStudy, load

KINDS = ("person", "simulated")
# After a burst of arrivals the predictors catch up over several turns; people's bounds never wait.
MACHINE_SECONDS = 0.5
# A ledger is kept from one job to the next, but only once all that it holds has been saved.
_ledgers: TTLCache[LoadedStudy, Ledger] = TTLCache(32, ttl=600)
_lock = threading.Lock()


def stale_studies(session: Session) -> Sequence[int]:
    current = select(func.count()).where(
        Result.study_id == Study.id, Result.revision == Study.revision, Result.complete
    )
    behind = current.scalar_subquery() < len(KINDS)
    return session.exec(select(Study.id).where(Study.revision > 0, behind)).all()


def stored_results(session: Session, study: Study, simulated: bool) -> Results:
    if row := session.get(Result, (study.id, KINDS[simulated])):
        current = row.complete and row.revision >= study.revision
        facts = {"up_to_date": current, "computed_at": row.computed_at}
        return Results(**from_json(row.body), **facts, simulated=simulated)
    empty = dict(summarise(load(session, study), []))
    return Results(**empty, up_to_date=study.revision == 0, computed_at=None, simulated=simulated)


def refresh(engine: Engine, study_id: int) -> None:
    with transaction(engine) as session:
        # The revision is read first, so the results reflect at least that much.
        if not (study := session.get(Study, study_id)):
            return
        loaded = load(session, study)
        with _lock:
            ledger = _ledgers.pop(loaded, None) or Ledger(loaded, {})
        ledger.read_roster(session)
        changed = ledger.read_new_guesses(session)
    _save(engine, Tally, list(map(asdict, changed)), newer_by=("solved", "unsolved_guesses"))
    played, complete = ledger.play_machines(MACHINE_SECONDS)
    _save(engine, MachinePlay, played, newer_by=("block",))
    summaries = {kind: ledger.summary(kind) for kind in KINDS}
    # Closing comes first: once the results are saved, a killed job would not be run again.
    if margin := ledger.study.protocol.stop_at_margin:
        close_if_precise(engine, study, margin, summaries["person"])
    results = [
        Result(
            study_id=study_id,
            kind=kind,
            revision=study.revision,
            complete=complete,
            body=summaries[kind].model_dump_json(),
        ).model_dump()
        for kind in KINDS
    ]
    _save(engine, Result, results, newer_by=("revision", "complete"))
    with _lock:
        _ledgers[loaded] = ledger


def _save(
    engine: Engine, model: type[SQLModel], rows: list[dict[str, Any]], newer_by: Sequence[str]
) -> None:
    """Insert rows, replacing only those that are older by the given columns."""
    if not rows:
        return
    table = table_of(model)
    with transaction(engine) as session:
        insert = upsert(session, model)
        new, old = ([side[name] for name in newer_by] for side in (insert.excluded, table.c))
        statement = insert.on_conflict_do_update(
            index_elements=table.primary_key,
            set_={c.name: insert.excluded[c.name] for c in table.c if not c.primary_key},
            where=tuple_(*new) > tuple_(*old),
        )
        session.connection().execute(statement, rows)
