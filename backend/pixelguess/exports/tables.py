"""The exported tables as CSV text, a few participants at a time, so that memory stays flat."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from sqlmodel import Session, col, select

from pixelguess.database.engine import table_of
from pixelguess.database.tables import Guess, Participant
from pixelguess.exports import columns
from pixelguess.games.moves import COST
from pixelguess.participants import listing
from pixelguess.play.tallies import RunTally
from pixelguess.results.ledger import Entry, Ledger
from pixelguess.results.machines import COSTS, TRIAL
from pixelguess.results.result_schema import Summary
from pixelguess.science.predictors import PREDICTORS
from pixelguess.studies.edition import LoadedStudy

TRIALS_IN_A_PART = 10_000
_BY_MACHINE = ["known", *PREDICTORS, *COSTS.values()]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

Part = Sequence[int]
Table = Callable[[Session, LoadedStudy, Part], str]


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = ("; " if value and isinstance(value[0], str) else " ").join(map(str, value))
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"  # so that a spreadsheet takes it as text
    return value


def lines(rows: Iterable[Iterable[Any]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(map(_cell, r) for r in rows)
    return text.getvalue()


def records(table: str, rows: Iterable[Mapping[str, Any]]) -> str:
    return lines(map(row.get, columns.TABLES[table]) for row in rows)


def header(table: str) -> str:
    return lines([columns.TABLES[table]])


def parts(session: Session, study: LoadedStudy) -> list[Part]:
    everyone = select(Participant.id).filter_by(study_id=study.id).order_by(col(Participant.id))
    ids, step = (
        session.exec(everyone).all(),
        min(TRIALS_IN_A_PART // study.protocol.trials + 1, 500),
    )
    return [ids[start : start + step] for start in range(0, len(ids), step)]


def _ledger(session: Session, study: LoadedStudy, part: Part) -> Ledger:
    return Ledger.current(session, study, col(Participant.id).in_(part))


def _trial_starts(entry: Entry) -> list[str]:
    """The columns that a trial's row and its guesses' rows begin with, for each trial in turn."""
    run, who = entry.run, (entry.run.participant, entry.kind == "simulated", entry.excluded)
    starts, catch_numbers = list[str](), set(run.catch_numbers)
    for block in run.blocks:
        cell = lines([(*who, block.number, block.cell.picture.id, block.cell.condition.name)])[:-1]
        for x, y, truth in map(block.cell.board.target, block.targets.tolist()):
            starts.append(f"{cell},{len(starts) + 1},False,{x},{y},{truth},")
            while len(starts) + 1 in catch_numbers:
                catch = run.trial(len(starts) + 1)
                starts.append(f"{cell},{catch.number},True,{catch.x},{catch.y},{catch.truth},")
    return starts


@lru_cache(maxsize=4096)
def _display(facts: tuple[Any, ...]) -> str:
    return lines([facts])


def guesses(session: Session, study: LoadedStudy, part: Part) -> str:
    """Written by hand, for speed: nothing in a guess's own columns needs quoting."""
    entries, guess = _ledger(session, study, part).entries, table_of(Guess).c
    names = list(columns.GUESSES)
    own = [guess[name] for name in names[names.index("attempt") :]]
    query = select(guess.participant_id, guess.trial).add_columns(*own)
    query = query.where(guess.participant_id.in_(entries))
    rows = session.connection().execute(query.order_by(*table_of(Guess).primary_key))
    text = []
    for participant, made in groupby(rows.all(), itemgetter(0)):
        starts = _trial_starts(entries[participant])
        for row in made:
            trial, attempt, level, stakes, correct, elapsed, at = row[1:8]
            text.append(
                f"{starts[trial - 1]}{attempt},{level},{stakes or ''},{correct},"
                f"{'' if elapsed is None else elapsed},{at:.3f},{_display(row[8:])}"
            )
    return "".join(text)


def trials(session: Session, study: LoadedStudy, part: Part) -> str:
    ledger = _ledger(session, study, part)
    ledger.read_machines(session, col(Participant.id).in_(part))
    ledger.play_machines()
    return "".join(line for entry in ledger.entries.values() for line in _trial_lines(entry))


def _trial_lines(entry: Entry) -> Iterator[str]:
    tally, starts = entry.tally, _trial_starts(entry)
    machines = {
        block: np.frombuffer(played, TRIAL)[_BY_MACHINE].tolist()
        for block, played in entry.machines.items()
    }
    unknown, costs = [""] * len(_BY_MACHINE), iter(np.frombuffer(tally.costs, COST).tolist())
    counting = {b.cell for b in entry.blocks() if b.guess_counts and not b.excluded}
    for number, count in enumerate([*tally.guess_counts, tally.unsolved_guesses], 1):
        if count:
            block, index = entry.run.locate(number)
            played = machines.get(block.number)
            known, *counts = played[index] if played and index is not None else unknown
            solved, by_machine = number <= tally.solved, ",".join(map(str, counts))
            counted = solved and index is not None and block.cell.id in counting
            cost = next(costs) if block.cell.move.gives_probabilities and index is not None else ""
            yield f"{starts[number - 1]}{known},{count},{solved},{counted},{cost},{by_machine}\n"


def participants(session: Session, study: LoadedStudy, part: Part) -> str:
    entries = _ledger(session, study, part).entries
    rows = []
    for person, _, stage in session.exec(
        listing.everyone(study).where(col(Participant.id).in_(part))
    ):
        tally = entries[person.id].tally if person.id in entries else RunTally(person.id)
        info = listing.with_tally(person, tally, stage).model_dump(mode="json")
        rows.append(info | {"simulated": person.kind == "simulated"})
    return records("participants", rows)


def blocks(session: Session, study: LoadedStudy, part: Part) -> str:
    places = {id: place for place, id in enumerate(study.cells)}
    entries = Ledger.stored(session, study, col(Participant.id).in_(part)).entries
    return records(
        "blocks",
        (
            {
                "participant": id,
                "block": block.number,
                "picture": block.cell.picture.id,
                "condition": block.cell.condition.name,
                "cell": places[block.cell.id],
                "mask_seed": f"0x{block.mask.seed.hex()}",
                "run_seed": f"0x{entry.run.seed.hex()}",
            }
            for id, entry in entries.items()
            for block in entry.run.blocks
        ),
    )


def results(people: Summary, simulated: Summary) -> str:
    """Every cell for people, and the cells that simulated participants have played."""
    rehearsed = (row for row in _result_rows(simulated, True) if row["with_excluded_trials"])
    return records("results", [*_result_rows(people, False), *rehearsed])


def _result_rows(summary: Summary, simulated: bool) -> Iterator[dict[str, Any]]:
    rates = {
        rate.picture: {
            "entropy_rate_upper": vars(rate.upper),
            "meaningful_pictures_log10": vars(rate.meaningful_pictures_log10),
        }
        for rate in (summary.entropy_rate.pictures if summary.entropy_rate else ())
    }
    for cell in summary.cells:
        nested = cell.model_dump() | rates.get(cell.picture, {})
        yield dict(_flattened(nested), simulated=simulated)


def _flattened(value: Any, *path: str) -> Iterator[tuple[str, Any]]:
    """`{"upper": {"estimate": 1, "low": 0}}` gives `upper` and `upper_low`."""
    if not isinstance(value, Mapping):
        yield "_".join(path), value
        return
    for key, inner in value.items():
        yield from _flattened(inner, *path, *([] if key in ("estimate", "predictors") else [key]))


BY_PARTICIPANT: dict[str, Table] = {
    "guesses": guesses,
    "trials": trials,
    "participants": participants,
    "blocks": blocks,
}
