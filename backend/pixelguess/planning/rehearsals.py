"""Playing a stored rehearsal, a stretch at a time, from wherever its players stand."""

import time
from collections.abc import Callable, Iterator
from itertools import islice, zip_longest
from typing import Any, cast

import numpy as np
from sqlalchemy import Engine
from sqlmodel import Session, col, select

from pixelguess import simulation
from pixelguess.database.engine import transaction
from pixelguess.database.tables import Participant, Rehearsal, Study
from pixelguess.play import tokens
from pixelguess.play.checks import Check, CheckName, store_checks
from pixelguess.play.guesses import GuessStore, NewGuess, judge
from pixelguess.play.run import Run, load_runs
from pixelguess.play.states import Player, TrialState
from pixelguess.studies.edition import load

PLAYERS_AT_ONCE, TRIALS_IN_A_STRETCH = 100, 1000


def play(engine: Engine, id: int, in_child: Callable[[Any], dict[int, list[NewGuess]]]) -> None:
    """The child process does the thinking, and only the storing is done here."""
    while _pass_checks(engine, id):
        _store(engine, id, in_child(next_guesses))


def _unfinished(session: Session, id: int) -> list[Participant]:
    rehearsal = session.get(Rehearsal, id)
    players = col(Participant.id).in_(rehearsal.players if rehearsal else [])
    query = select(Participant).filter_by(exit=None).where(players)
    return list(session.exec(query.order_by(col(Participant.id))))


def _pass_checks(engine: Engine, id: int) -> bool:
    """Bring the next players to their trials, and say whether any are left."""
    while True:
        with transaction(engine) as session:
            players = _unfinished(session, id)[:PLAYERS_AT_ONCE]
        checks = [
            (tokens.sign(one, "play"), Check(check=name, attempt=one.check_attempt, passed=True))
            for one in players
            if (name := cast(CheckName, one.next_check))
        ]
        if not checks:
            return bool(players)
        store_checks(engine, checks)


def next_guesses(
    engine: Engine, id: int, progress: Callable[[str, int, int], object]
) -> dict[int, list[NewGuess]]:
    """What each of the next players would send in the next stretch, by participant."""
    with transaction(engine) as session:
        if not (rehearsal := session.get(Rehearsal, id)):
            return {}
        left, total = _unfinished(session, id), len(rehearsal.players)
        players = [Player(session, tokens.sign(one, "play")) for one in left[:PLAYERS_AT_ONCE]]
        states = [(one.run(), one.state()) for one in players]
    places = [(run, state["trial"]) for run, state in states if state["state"] == "playing"]
    progress("Participants finished", total - len(left), total)
    return {
        run.participant: list(_guesses(run, place, TRIALS_IN_A_STRETCH // len(places)))
        for run, place in places
    }


def _guesses(run: Run, start: TrialState, trials: int) -> Iterator[NewGuess]:
    """They follow from the participant's seed, so a restart changes none."""
    seed, first = int.from_bytes(run.seed), start["number"]
    skill = simulation.draw_skill(np.random.default_rng(seed))
    for number in range(first, min(first + trials, run.length + 1)):
        trial, rng = run.trial(number), np.random.default_rng([seed, number])
        tries = simulation.tries(run.tile(trial), trial.move, number, trial.x, trial.y, skill, rng)
        for body in islice(tries, len(start["wrong"]) if number == first else 0, None):
            yield (guess := NewGuess(**body))
            if judge(run, guess).ends_trial:
                break


def _store(engine: Engine, id: int, guesses: dict[int, list[NewGuess]]) -> None:
    """Each commit takes one guess from every player, as when a crowd plays."""
    with transaction(engine) as session:
        if not (study := session.exec(select(Study).join(Rehearsal).filter_by(id=id)).first()):
            return
        runs = load_runs(session, load(session, study), col(Participant.id).in_(guesses))
    store = GuessStore(engine)
    for turn in zip_longest(*([judge(run, g) for g in guesses[one]] for one, run in runs.items())):
        began = time.monotonic()
        if None in store([judged for judged in turn if judged]):
            return  # deleted, or played by another worker
        time.sleep(time.monotonic() - began)  # people's guesses wait for the same lock
