"""A run's guesses, packed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from typing import Any

import numpy as np
from pydantic_core import to_json
from sqlmodel import Session, text

from pixelguess.database.engine import json_rows, looked_up
from pixelguess.games.moves import stakes_of
from pixelguess.play.run import Run
from pixelguess.science.players import attention, cheating

# Raise it whenever what a tally holds changes. The worker then tallies every run again.
VERSION = 3
HASTY_MS = 250
STAKE = "<i2"
Row = Sequence[Any]
_UNTALLIED = """
SELECT guess.participant_id, trial, level, stakes, ends_trial, elapsed_ms, away_ms, resumed
FROM {rows} AS run {guesses}
ORDER BY guess.participant_id, trial, attempt
"""


@dataclass(slots=True)
class RunTally:
    """`levels` has a byte for each guess, and `guess_counts` one for each solved trial.

    A bet stands there as its ranking of the levels. Each scored one also has an entry in `costs`,
    and its `stakes`. `moves` counts what was really sent.
    """

    participant_id: int
    solved: int = 0
    levels: bytes = b""
    guess_counts: bytes = b""
    costs: bytes = b""
    points: float = 0
    moves: int = 0
    unsolved_guesses: int = 0
    hasty_trials: int = 0
    away_trials: int = 0
    resumed_trials: int = 0
    cheating_evidence: float = 0
    excluded_by_rule: str | None = None
    stakes: bytes = b""

    def guess_lists(self) -> list[bytes]:
        return [self.levels[a:b] for a, b in pairwise(accumulate(self.guess_counts, initial=0))]

    @property
    def spared(self) -> bool:
        """Too good for the model, but kept for what the picture or the crowd shows."""
        return self.cheating_evidence > cheating.THRESHOLD and self.excluded_by_rule is None

    def flags(self) -> list[str]:
        """Things worth a look. None of them excludes."""
        raised = {
            "fast": self.solved >= 10 and self.hasty_trials > self.solved / 2,
            "lost focus": self.away_trials >= max(3, self.solved / 20),
            "resumed": self.resumed_trials > 0,
            "script-like order": attention.looks_scripted(self.guess_lists()),
            "far better than the model": self.spared,
        }
        return [flag for flag, is_raised in raised.items() if is_raised]


def untallied(session: Session, tallies: Iterable[RunTally]) -> Iterator[tuple[int, list[Row]]]:
    """For each participant who has any, the guesses that follow their tally's solved trials."""
    cursors = to_json([{"id": tally.participant_id, "solved": tally.solved} for tally in tallies])
    connection = session.connection()
    rows = json_rows(connection.engine, {"id": "integer", "solved": "integer"})
    later = looked_up(connection.engine, "guess", "participant_id = run.id AND trial > run.solved")
    query = text(_UNTALLIED.format(rows=rows, guesses=later))
    guesses = connection.execute(query, {"rows": cursors.decode()})
    for id, own in groupby(guesses.all(), itemgetter(0)):
        yield id, [guess[1:] for guess in own]


def extend(before: RunTally, run: Run, guesses: Iterable[Row]) -> RunTally:
    """Add guesses, each (trial, level, stakes, ends_trial, elapsed_ms, away_ms, resumed)."""
    tally = replace(before, levels=before.levels[: sum(before.guess_counts)], unsolved_guesses=0)
    for number, made in groupby(guesses, itemgetter(0)):
        _, levels, staked, ends, elapsed, away, resumed = zip(*made, strict=True)
        if not ends[-1]:
            tally.levels, tally.unsolved_guesses = tally.levels + bytes(levels), len(levels)
            break
        trial, stakes = run.trial(number), stakes_of(staked[-1])
        ranking = trial.move.ranking(levels, stakes, trial.truth)
        tally.solved += 1
        tally.moves += len(levels)
        tally.levels += bytes(ranking)
        tally.guess_counts += bytes([len(ranking)])
        if trial.index is not None:
            tally.points += trial.move.points(len(ranking), stakes, trial.truth)
            tally.costs += trial.move.costs(stakes, trial.truth)
            if stakes:
                tally.stakes += np.array(stakes, STAKE).tobytes()
        tally.hasty_trials += elapsed[0] is not None and elapsed[0] < HASTY_MS
        tally.away_trials += any(away)
        tally.resumed_trials += any(resumed)
    return tally


def from_scratch(session: Session, runs: Mapping[int, Run]) -> dict[int, RunTally]:
    """By participant, for those who have guessed."""
    guessed = untallied(session, map(RunTally, runs))
    return {id: extend(RunTally(id), runs[id], guesses) for id, guesses in guessed}
