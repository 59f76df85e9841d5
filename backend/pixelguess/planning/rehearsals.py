"""Playing a stored rehearsal, from wherever its players stand."""

import time
from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import zip_longest

import numpy as np
from sqlalchemy import Engine
from sqlmodel import col, select

from pixelguess import simulation
from pixelguess.database.engine import snapshot
from pixelguess.database.tables import Participant, Rehearsal
from pixelguess.planning.rehearsal_effects import Effect
from pixelguess.play import tokens
from pixelguess.play.checks import Check, store_checks
from pixelguess.play.guesses import GuessStore, Judged, NewGuess, judge
from pixelguess.play.run import Run, Trial
from pixelguess.play.states import TokenHolder, TrialState, playing

PLAYERS_AT_ONCE = 200


def play(engine: Engine, id: int, progress: Callable[[str, int, int], object]) -> None:
    """Each commit takes one guess from every player of a group, as when a crowd plays."""
    store = GuessStore(engine)
    while True:
        checks, runs, finished, total = _next_group(engine, id)
        if finished == total:
            return
        progress("Participants finished", finished, total)
        if checks:
            store_checks(engine, checks)
            continue
        unlocked = time.monotonic()
        for turn in zip_longest(*runs):
            locked = time.monotonic()
            if None in store([guess for guess in turn if guess]):
                break  # deleted, or played by another worker
            # People's guesses wait for the same lock, so it is left free for half of the time.
            held, free = time.monotonic() - locked, locked - unlocked
            time.sleep(max(held - free, 0))
            unlocked = time.monotonic()
            progress("Participants finished", finished + turn.count(None), total)


def _next_group(
    engine: Engine, id: int
) -> tuple[list[tuple[str, Check]], list[Iterator[Judged]], int, int]:
    """The next players' checks and guesses; how many have finished, and of how many."""
    checks, runs = [], []
    with snapshot(engine) as session:
        stored = select(Rehearsal.players, Rehearsal.effect).filter_by(id=id)
        ids, planted = session.exec(stored).first() or ([], None)
        effect = Effect(**planted) if planted else None
        unfinished = select(Participant).filter_by(exit=None).where(col(Participant.id).in_(ids))
        left = session.exec(unfinished.order_by(col(Participant.id))).all()
        for token in (tokens.sign(one, "play") for one in left[:PLAYERS_AT_ONCE]):
            state = (player := TokenHolder(session, token)).state()
            if state["state"] == "playing":
                runs.append(_guesses(player.run(), state["trial"], effect))
            elif state["state"] == "onboarding":
                checks.append((token, Check(**simulation.passed(state))))
    return checks, runs, len(ids) - len(left), len(ids)


def _guesses(run: Run, start: TrialState, effect: Effect | None) -> Iterator[Judged]:
    """The rest of a run. Its levels follow from its seed, so a restart changes none."""
    seed, before = int.from_bytes(run.seed), None
    skill = simulation.draw_skill(np.random.default_rng(seed))
    for trial in map(run.trial, range(start["number"], run.length + 1)):
        if not (before and run.keeps_tile(before, trial)):
            tile = deepcopy(run.tile(trial))
        shown = playing(trial, [])["trial"] if before else start
        rng = np.random.default_rng([seed, trial.number])
        trying = None if effect and _lapses(run, trial, effect, rng) else skill
        for body in simulation.tries(tile, trial.move, shown, trying, rng):
            yield (judged := judge(run, NewGuess(**body)))
            if judged.ends_trial:
                break
        tile.levels[trial.y, trial.x], before = trial.truth, trial


def _lapses(run: Run, trial: Trial, effect: Effect, rng: np.random.Generator) -> bool:
    """Never on a catch trial, which would get the player excluded."""
    touched = trial.index is not None and effect.touches(run.blocks[trial.block - 1].cell)
    return touched and rng.random() >= effect.skill
