"""The worker's job: bring one study's stored results up to date with its guesses.

It can be run again, twice at once, or killed at any point, because every write is derived from
stored guesses and replaces only an older one.
"""

import threading
import time
import zlib
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from cachetools import TTLCache
from sqlalchemy import Engine, tuple_
from sqlalchemy.exc import IntegrityError
from sqlmodel import SQLModel, select

from pixelguess.database.engine import table_of, transaction, upsert
from pixelguess.database.pacing import paced
from pixelguess.database.tables import BlockColumn, FreshPlay, Participant, Result, Study, Tally
from pixelguess.play import tallies
from pixelguess.play.tallies import RunTally
from pixelguess.results import loading, verdicts
from pixelguess.results.stopping import close_if_precise
from pixelguess.results.stored import version
from pixelguess.results.study_trials import KINDS, StudyTrials
from pixelguess.results.sums import packed
from pixelguess.studies.edition import LoadedStudy, load
from pixelguess.studies.protocol import Design

# The predictors' time in one turn. While guesses come in it is short, since those need the same
# cores. After a rush the predictors catch up over several turns; people's bounds never wait.
MACHINE_SECONDS, WHILE_GUESSES_COME = 0.75, 0.2
ROWS_IN_A_STEP = 300
# A trial table is kept from one job to the next, but only once all that it holds has been saved.
# Results older than that saving mean that the database has gone back, as in a restore.
_tables: TTLCache[int, tuple[object, float, StudyTrials]] = TTLCache(32, ttl=600)
_lock = threading.Lock()


def refresh(engine: Engine, study_id: int) -> None:
    with transaction(engine) as session:
        # The revision is read first, so the results reflect at least that much.
        if not (study := session.get(Study, study_id)):
            return
        edition = load(session, study)
        played = _what_is_played(study, edition)
        stamps = select(Result.version, Result.computed_at).filter_by(study_id=study_id)
        stored, stored_at = session.exec(stamps).first() or (None, 0.0)
        with _lock:
            kept_for, saved_at, trials = _tables.pop(study_id, (None, 0.0, None))
        if trials is None or kept_for != played or stored_at < saved_at:
            trials = StudyTrials(edition)
            loading.read_fresh(session, trials)
        loading.read_participants(session, trials)
        changed = loading.read_new_guesses(session, trials)
    deadline = time.monotonic() + (WHILE_GUESSES_COME if changed else MACHINE_SECONDS)
    try:
        columns, complete = trials.play_predictors(deadline - time.monotonic())
        spare = deadline - time.monotonic()
        _save_derived(engine, study, trials, columns, changed)
        # After an upgrade the model may have every block to play, and until then nobody is judged.
        if complete or stored in (None, version()):
            trials.fresh.allow(spare)
            stored_at = time.time()
            _publish(engine, study, edition, trials, complete)
    except IntegrityError:
        # A withdrawal or a deletion has overtaken this job, and has left the study stale.
        if _all_still_there(engine, trials):
            raise
        return
    with _lock:
        _tables[study_id] = played, stored_at, trials


def _what_is_played(study: Study, edition: LoadedStudy) -> object:
    """All that a trial table rests on. It outlasts a change of title, text, name or tag."""
    design = edition.protocol.model_dump(include=set(Design.model_fields))
    pictures = [(p.shared, p.region is None or hash(p.region.tobytes())) for p in edition.pictures]
    return version(), study.created_at, design, list(edition.cells), pictures


def _save_derived(
    engine: Engine,
    study: Study,
    trials: StudyTrials,
    columns: list[dict[str, Any]],
    changed: list[RunTally],
) -> None:
    _save(engine, BlockColumn, columns, newer_by=("block",))
    stamp = {"version": tallies.VERSION, "revision": study.revision}
    by_run = {t.participant_id: asdict(t) | stamp for t in [*changed, *verdicts.judge(trials)]}
    _save(engine, Tally, [*by_run.values()], newer_by=("solved", "unsolved_guesses", "revision"))


def _all_still_there(engine: Engine, trials: StudyTrials) -> bool:
    with transaction(engine) as session:
        ids = set(session.exec(select(Participant.id).filter_by(study_id=trials.study.id)))
        return trials.runs.keys() <= ids and session.get(Study, trials.study.id) is not None


def _publish(
    engine: Engine, study: Study, edition: LoadedStudy, trials: StudyTrials, complete: bool
) -> None:
    """The pictures' own bounds are left out here, since stored results meet them when read."""
    found = {kind: trials.summary_and_sums(kind, edition) for kind in KINDS}
    _save(engine, FreshPlay, trials.fresh.unsaved, newer_by=("cell_id",))
    # Closing comes first: once the results are saved, a killed job would not be run again.
    if complete:
        close_if_precise(engine, study, edition, found["person"][0])
    complete &= not trials.fresh.behind
    stamp: dict[str, Any] = {"version": version(), "revision": study.revision, "complete": complete}
    results = [
        Result(
            study_id=study.id,
            kind=kind,
            body=zlib.compress(summary.model_dump_json().encode(), level=1),
            sums=packed(sums),
            **stamp,
        ).model_dump()
        for kind, (summary, sums) in found.items()
    ]
    _save(engine, Result, results, newer_by=("revision", "complete"))


def _save(
    engine: Engine, model: type[SQLModel], rows: list[dict[str, Any]], newer_by: Sequence[str]
) -> None:
    """Insert rows, replacing those of another version, and those no newer by the given columns."""
    table = table_of(model)
    for start in range(0, len(rows), ROWS_IN_A_STEP):
        with paced(engine) as session:
            insert = upsert(session, model)
            new, old = ([side[name] for name in newer_by] for side in (insert.excluded, table.c))
            newer = tuple_(*new) >= tuple_(*old)
            statement = insert.on_conflict_do_update(
                index_elements=table.primary_key,
                set_={c.name: insert.excluded[c.name] for c in table.c if not c.primary_key},
                where=(insert.excluded.version != table.c.version) | newer,
            )
            session.connection().execute(statement, rows[start : start + ROWS_IN_A_STEP])
