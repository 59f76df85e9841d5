"""The exported tables as CSV text, a few participants at a time, so that memory stays flat."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from sqlmodel import Session, col, select

from pixelguess.database.engine import table_of
from pixelguess.database.tables import Guess, Participant
from pixelguess.exports import columns
from pixelguess.exports.csv_text import TRUTH, lines, records
from pixelguess.participants import listing
from pixelguess.play.run import load_runs
from pixelguess.play.tallies import RunTally
from pixelguess.results.labels import picture_names
from pixelguess.results.loading import current_trials
from pixelguess.results.predictions import stored_columns
from pixelguess.results.result_schema import Summary
from pixelguess.results.study_trials import StudyTrials
from pixelguess.results.trial_table import LeftOut, TrialTable
from pixelguess.studies.edition import LoadedStudy, StudyCell

TRIALS_IN_A_PART = 10_000

Part = Sequence[int]
Table = Callable[[Session, LoadedStudy, Part], str]


def parts(session: Session, study: LoadedStudy) -> list[Part]:
    everyone = select(Participant.id).filter_by(study_id=study.id).order_by(col(Participant.id))
    ids, step = (
        session.exec(everyone).all(),
        min(TRIALS_IN_A_PART // study.protocol.trials + 1, 500),
    )
    return [ids[start : start + step] for start in range(0, len(ids), step)]


def _trials_of(session: Session, study: LoadedStudy, part: Part) -> StudyTrials:
    return current_trials(session, study, col(Participant.id).in_(part))


def _column(study: LoadedStudy, table: TrialTable, name: str) -> Iterable[str]:
    """One exported column of the trial table, as text."""
    names = picture_names(study) if name == "picture_name" else {}
    of_cell: dict[str, Callable[[StudyCell], object]] = {
        "picture_name": lambda cell: names[cell.picture.id],
        "picture": lambda cell: cell.picture.id,
        "condition": lambda cell: cell.condition.name,
    }
    if name in of_cell:
        cells = table["cell"].tolist()
        texts = {id: lines([[of_cell[name](study.cells[id])]])[:-1] for id in set(cells)}
        return map(texts.__getitem__, cells)
    derived = {"catch": table["left_out"] == LeftOut.CATCH, "counted": table.counts}
    distinct, places = np.unique(
        derived[name] if name in derived else table[name], return_inverse=True
    )
    blank = stored.blank if (stored := stored_columns().get(name)) else None
    shown = [
        "" if value == blank or value != value else _text(value) for value in distinct.tolist()
    ]
    return map(shown.__getitem__, places.tolist())


def _text(value: object) -> str:
    return TRUTH[value] if isinstance(value, bool) else str(value)


def _rows(study: LoadedStudy, table: TrialTable, names: Iterable[str]) -> Iterable[str]:
    return map(",".join, zip(*(_column(study, table, name) for name in names), strict=True))


@lru_cache(maxsize=4096)
def _display(*facts: Any) -> str:
    return lines([facts])[:-1]


def guesses(session: Session, study: LoadedStudy, part: Part) -> str:
    """Each row is its own columns, none of which needs quoting, between those of its trial."""
    table, guess = _trials_of(session, study, part).table(), table_of(Guess).c
    keys = zip(table["participant"].tolist(), table["trial"].tolist(), strict=True)
    sides = _rows(study, table, columns.TRIAL), _column(study, table, "picture_name")
    of_trial = dict(zip(keys, zip(*sides, strict=True), strict=True))
    own = [guess[name] for name in columns.GUESSES if name not in (*columns.TRIAL, "picture_name")]
    query = select(guess.participant_id, guess.trial).add_columns(*own)
    query = query.where(guess.participant_id.in_(part)).order_by(*table_of(Guess).primary_key)
    rows = session.connection().execute(query).all()
    return "".join(
        [
            f"{ends[0]},{attempt},{level},{stakes or ''},{TRUTH[correct]},"
            f"{'' if elapsed is None else elapsed},{at:.3f},{_display(*shown)},{ends[1]}\n"
            for participant, trial, attempt, level, stakes, correct, elapsed, at, *shown in rows
            if (ends := of_trial.get((participant, trial)))  # else it was begun only this moment
        ]
    )


def trials(session: Session, study: LoadedStudy, part: Part) -> str:
    table = _trials_of(session, study, part).table()
    return "".join(f"{row}\n" for row in _rows(study, table, columns.tables()["trials"]))


def participants(session: Session, study: LoadedStudy, part: Part) -> str:
    runs = _trials_of(session, study, part).runs
    rows = []
    for person, _, stage in session.exec(
        listing.everyone(study).where(col(Participant.id).in_(part))
    ):
        tally = runs[person.id].tally if person.id in runs else RunTally(person.id)
        info = listing.with_tally(person, tally, stage).model_dump(mode="json")
        rows.append(info | {"simulated": person.kind == "simulated"})
    return records("participants", rows)


def blocks(session: Session, study: LoadedStudy, part: Part) -> str:
    places = {id: place for place, id in enumerate(study.cells)}
    names = picture_names(study)
    runs = load_runs(session, study, col(Participant.id).in_(part))
    return records(
        "blocks",
        (
            {
                "participant": id,
                "block": block.number,
                "picture": block.cell.picture.id,
                "condition": block.cell.condition.name,
                "cell": places[block.cell.id],
                "mask_seed": f"0x{block.seed.hex()}",
                "run_seed": f"0x{run.seed.hex()}",
                "catch_first": run.catch_first,
                "picture_name": names[block.cell.picture.id],
            }
            for id, run in runs.items()
            for block in run.blocks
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
        yield dict(
            _flattened(nested),
            simulated=simulated,
            picture_name=summary.picture_names[cell.picture],
            order_confounded=summary.order_confounded,
        )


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
