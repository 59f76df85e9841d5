"""Storing guesses. The database, not this process, decides whether a guess is in turn."""

import time
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from pydantic_core import to_json
from sqlalchemy import Engine, text

from pixelguess.database.engine import is_sqlite, json_rows, then_by_index
from pixelguess.errors import Conflict, Invalid
from pixelguess.fields import LARGEST_INTEGER
from pixelguess.games.moves import WHOLE_STAKE
from pixelguess.play import sittings
from pixelguess.play.run import Run, Trial
from pixelguess.studies.lifecycle import TOUCH
from pixelguess.web.metrics import COMMITS, GUESSES

Milliseconds = Annotated[int, Field(ge=0, le=LARGEST_INTEGER)]
Pixels = Annotated[int, Field(ge=0, le=100_000)]
Measure = Annotated[float, Field(ge=0, le=1000)]


class Display(BaseModel, extra="forbid"):
    """The circumstances of one guess, as the page reports them."""

    scale: Pixels | None = Field(None, description="Device pixels along a picture pixel's side")
    closeup_scale: Pixels | None = Field(None, description="`scale` in the close-up")
    pixel_ratio: Measure | None = Field(None, description="Device pixels to a CSS pixel")
    pixel_mm: Measure | None = Field(None, description="A picture pixel's side, by card sizing")
    viewport_width: Pixels | None = Field(None, description="The window's width in CSS pixels")
    viewport_height: Pixels | None = Field(None, description="The window's height in CSS pixels")
    input: Literal["mouse", "touch", "keyboard"] | None = Field(
        None, description="What the guess was made with"
    )
    away_ms: Milliseconds | None = Field(None, description="Time with the page hidden or unfocused")
    resumed: bool | None = Field(None, description="The first guess after a reload")


class NewGuess(BaseModel, extra="forbid"):
    trial: int = Field(ge=1, le=LARGEST_INTEGER, strict=True, description="From 1, through the run")
    attempt: int = Field(ge=1, le=64, strict=True, description="From 1, within the trial")
    level: int = Field(ge=0, le=63, strict=True)
    stakes: list[Annotated[int, Field(ge=1, le=WHOLE_STAKE, strict=True)]] | None = Field(
        None,
        max_length=64,
        description=f"A bet: one for each level, {WHOLE_STAKE} in all, the largest on `level`",
    )
    elapsed_ms: Milliseconds | None = Field(None, description="Time taken over this guess")
    display: Display | None = None


@dataclass(slots=True)
class Judged:
    """A guess with its verdict, which nobody learns until the guess is stored."""

    run: Run
    trial: Trial
    guess: NewGuess
    correct: bool
    ends_trial: bool
    key: tuple[int, int, int, int, str | None]


def judge(run: Run, guess: NewGuess) -> Judged:
    if guess.trial > run.length:
        raise Conflict(f"This run has only {run.length} trials.")
    trial = run.trial(guess.trial)
    if guess.level >> trial.bits:
        raise Invalid(f"level: must be from 0 to {2**trial.bits - 1} in this trial")
    try:
        trial.move.check(guess.level, guess.stakes, trial.bits)
    except ValueError as error:
        raise Invalid(str(error)) from error
    correct = guess.level == trial.truth
    stakes = " ".join(map(str, guess.stakes)) if guess.stakes else None
    key = run.participant, guess.trial, guess.attempt, guess.level, stakes
    return Judged(run, trial, guess, correct, trial.move.ends_trial(correct), key)


_COLUMNS = {
    "participant_id": "integer",
    "trial": "integer",
    "attempt": "integer",
    "level": "integer",
    "stakes": "text",
    "correct": "boolean",
    "ends_trial": "boolean",
    "elapsed_ms": "integer",
    "scale": "integer",
    "closeup_scale": "integer",
    "pixel_ratio": "float",
    "pixel_mm": "float",
    "viewport_width": "integer",
    "viewport_height": "integer",
    "input": "text",
    "away_ms": "integer",
    "resumed": "boolean",
}
# A guess follows a wrong one and tries another level, or follows a solved trial, or starts a run.
_INSERT = """
INSERT INTO guess ({columns}, stored_at)
SELECT {columns}, :now FROM {rows} AS new
WHERE CASE
  WHEN new.attempt > 1 THEN new.attempt - 1 = (
    SELECT count(*) FROM guess
    WHERE participant_id = new.participant_id AND trial = new.trial
      AND attempt < new.attempt AND level <> new.level AND NOT ends_trial)
  WHEN new.trial > 1 THEN (
    SELECT TRUE FROM guess
    WHERE participant_id = new.participant_id AND trial = new.trial - 1 AND ends_trial)
  ELSE (SELECT TRUE FROM participant WHERE id = new.participant_id)
END
ON CONFLICT DO NOTHING
RETURNING participant_id, trial, attempt, level, stakes,
  CASE WHEN attempt > 1 AND NOT ends_trial THEN (
    SELECT {joined}(CAST(64 * earlier.attempt + earlier.level AS text), ' ') FROM guess AS earlier
    WHERE earlier.participant_id = guess.participant_id AND earlier.trial = guess.trial
      AND earlier.attempt < guess.attempt)
  END
"""


class GuessStore:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine.execution_options(prepare=True)
        self._touch = then_by_index(engine, TOUCH)
        rows, joined = (
            json_rows(engine, _COLUMNS),
            "group_concat" if is_sqlite(engine) else "string_agg",
        )
        self._insert = text(_INSERT.format(columns=", ".join(_COLUMNS), rows=rows, joined=joined))

    def __call__(self, batch: list[Judged]) -> list[list[int] | None]:
        """Commit a batch. Each guess stored now gets its trial's levels so far, others None."""
        rows = to_json([_row(item) for item in batch if not self._too_soon(item)]).decode()
        with (
            COMMITS.time(),
            self._engine.connect() as connection,
            connection.begin() as transaction,
        ):
            for study in sorted({item.run.study.id for item in batch}):
                connection.execute(self._touch, {"id": study})
            now = time.time()
            inserted = connection.execute(self._insert, {"rows": rows, "now": now}).all()
            stored = {row[:-1]: row[-1] for row in inserted}
            for item in batch:
                if (
                    item.ends_trial
                    and item.trial.number in item.run.sitting_ends
                    and item.key in stored
                ):
                    sittings.end(connection, item.run, item.trial.number, now)
            if not stored:
                transaction.rollback()
        GUESSES.inc(len(stored))
        return [
            [*_levels(stored[item.key]), item.guess.level] if item.key in stored else None
            for item in batch
        ]

    def _too_soon(self, item: Judged) -> bool:
        """Whether it is for a sitting that has not been started."""
        if item.trial.number - 1 not in item.run.sitting_ends:
            return False
        with self._engine.connect() as connection:
            return sittings.is_between(connection, item.run.participant)


def _levels(earlier: str | None) -> list[int]:
    """Each comes as 64 × attempt + level, because SQL joins them in no certain order."""
    return [both % 64 for both in sorted(map(int, earlier.split()))] if earlier else []


def _row(item: Judged) -> dict[str, object]:
    row = dict(vars(item.guess.display)) if item.guess.display else {}
    row["participant_id"], row["trial"], row["attempt"], row["level"], row["stakes"] = item.key
    row["correct"], row["ends_trial"] = item.correct, item.ends_trial
    row["elapsed_ms"] = item.guess.elapsed_ms
    return row
