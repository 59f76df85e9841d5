"""Filling a study with simulated runs straight in the database, far faster than over HTTP."""

import time

import numpy as np
from sqlmodel import col, text, update

from pixelguess.database import bulk
from pixelguess.database.engine import connect, table_of, transaction
from pixelguess.database.tables import Guess, Participant
from pixelguess.play.assignment import assign
from pixelguess.play.enrolment import add_participants
from pixelguess.play.run import load_runs
from pixelguess.settings import Settings
from pixelguess.studies import lifecycle
from pixelguess.studies.edition import load
from tests.support.crowd import DISPLAY, OUTWARDS

# The columns that follow `stored_at`.
_SHOWN = [DISPLAY.get(name) for name in table_of(Guess).c.keys()[9:]]


def seed_runs(service, slug, guesses):
    """Add finished runs until `guesses` more are stored. They count as people's, to be timed."""
    engine = connect(Settings(data_dir=service.folder / "data", database_url=service.database_url))
    added = 0
    while added < guesses:
        with transaction(engine) as session:
            row = lifecycle.find(session, slug)
            study = load(session, row)
            count = min(200, max(1, (guesses - added) // (2 * study.protocol.trials)))
            ids = [int(t.split(".")[0]) for t in add_participants(engine, row.id, "person", count)]
            these = col(Participant.id).in_(ids)
            if study.protocol.onboarding:
                assign(session, study, [session.get(Participant, id) for id in ids])
            rows = [row for run in load_runs(session, study, these).values() for row in _play(run)]
            added += bulk.insert(session.connection(), table_of(Guess), rows)
            ended = {"exit": "finished", "ended_at": time.time(), "next_check": None}
            session.exec(update(Participant).where(these).values(ended))
    with engine.begin() as connection:
        connection.execute(text("ANALYZE"))
    engine.dispose()
    return added


def _play(run):
    rng = np.random.default_rng(run.participant)
    for number, jitter in enumerate(rng.random(run.length).tolist(), 1):
        trial = run.trial(number)
        start, levels = trial.truth, run.blocks[trial.block - 1].cell.picture.levels
        if trial.index is not None:
            y, x = trial.y, trial.x
            near = levels.item(y, x - 1) + levels.item(y, x + 1)
            start = (near + levels.item(y - 1, x) + levels.item(y + 1, x) + 2) // 4
        for attempt, level in enumerate(OUTWARDS[start], 1):
            right, at = level == trial.truth, round(1.8e9 + number + jitter, 3)
            yield (
                run.participant,
                number,
                attempt,
                level,
                None,
                right,
                right,
                1500,
                at,
                *_SHOWN,
            )
            if right:
                break
