"""The worker's job: bring one study's stored results up to date with its guesses.

It can be run again, twice at once, or killed at any point, because every write is derived from
stored guesses and replaces only an older one.
"""

import threading
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from cachetools import TTLCache
from sqlalchemy import Engine, tuple_
from sqlalchemy.exc import IntegrityError
from sqlmodel import SQLModel, select

from pixelguess.database.engine import table_of, transaction, upsert
from pixelguess.database.tables import BlockColumn, Participant, Result, Study, Tally
from pixelguess.play import tallies
from pixelguess.play.tallies import RunTally
from pixelguess.results import loading, verdicts
from pixelguess.results.stopping import close_if_precise
from pixelguess.results.stored import version
from pixelguess.results.study_trials import StudyTrials
from pixelguess.studies.edition import LoadedStudy, load

# After a burst of arrivals the predictors catch up over several turns; people's bounds never wait.
MACHINE_SECONDS = 0.5
# A trial table is kept from one job to the next, but only once all that it holds has been saved.
_tables: TTLCache[tuple[LoadedStudy, str], StudyTrials] = TTLCache(32, ttl=600)
_lock = threading.Lock()


def refresh(engine: Engine, study_id: int) -> None:
    with transaction(engine) as session:
        # The revision is read first, so the results reflect at least that much.
        if not (study := session.get(Study, study_id)):
            return
        key = load(session, study), version()
        with _lock:
            trials = _tables.pop(key, None) or StudyTrials(key[0])
        loading.read_participants(session, trials)
        changed = loading.read_new_guesses(session, trials)
        stored = session.exec(select(Result.version).filter_by(study_id=study_id)).first()
    try:
        _derive(engine, study, trials, changed, upgrading=stored not in (None, version()))
    except IntegrityError:
        # A withdrawal or a deletion has overtaken this job, and has left the study stale.
        if _all_still_there(engine, trials):
            raise
        return
    with _lock:
        _tables[key] = trials


def _derive(
    engine: Engine, study: Study, trials: StudyTrials, changed: list[RunTally], upgrading: bool
) -> None:
    columns, complete = trials.play_predictors(MACHINE_SECONDS)
    _save(engine, BlockColumn, columns, newer_by=("block",))
    stamp = {"version": tallies.VERSION, "revision": study.revision}
    by_run = {t.participant_id: asdict(t) | stamp for t in [*changed, *verdicts.judge(trials)]}
    _save(engine, Tally, [*by_run.values()], newer_by=("solved", "unsolved_guesses", "revision"))
    # After an upgrade the model may have every block to play. Until it has, nobody could be judged.
    if complete or not upgrading:
        _publish(engine, study, trials, complete)


def _all_still_there(engine: Engine, trials: StudyTrials) -> bool:
    with transaction(engine) as session:
        ids = set(session.exec(select(Participant.id).filter_by(study_id=trials.study.id)))
        return trials.runs.keys() <= ids and session.get(Study, trials.study.id) is not None


def _publish(engine: Engine, study: Study, trials: StudyTrials, complete: bool) -> None:
    summaries = trials.summaries(bounds={})
    # Closing comes first: once the results are saved, a killed job would not be run again.
    if complete and (margin := trials.study.protocol.stop_at_margin):
        close_if_precise(engine, study, margin, summaries["person"])
    stamp: dict[str, Any] = {"version": version(), "revision": study.revision, "complete": complete}
    results = [
        Result(study_id=study.id, kind=kind, body=summary.model_dump_json(), **stamp).model_dump()
        for kind, summary in summaries.items()
    ]
    _save(engine, Result, results, newer_by=("revision", "complete"))


def _save(
    engine: Engine, model: type[SQLModel], rows: list[dict[str, Any]], newer_by: Sequence[str]
) -> None:
    """Insert rows, replacing those of another version, and those no newer by the given columns."""
    if not rows:
        return
    table = table_of(model)
    with transaction(engine) as session:
        insert = upsert(session, model)
        new, old = ([side[name] for name in newer_by] for side in (insert.excluded, table.c))
        statement = insert.on_conflict_do_update(
            index_elements=table.primary_key,
            set_={c.name: insert.excluded[c.name] for c in table.c if not c.primary_key},
            where=(insert.excluded.version != table.c.version) | (tuple_(*new) >= tuple_(*old)),
        )
        session.connection().execute(statement, rows)
