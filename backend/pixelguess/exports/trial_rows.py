"""The two long tables, of trials and of guesses, as CSV text."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session

from pixelguess.database import bulk
from pixelguess.database.engine import table_of
from pixelguess.database.tables import Guess
from pixelguess.exports import columns, csv_text
from pixelguess.exports.csv_arrays import Texts, joined, lines, texts, to_the_millisecond
from pixelguess.exports.csv_text import TRUTH
from pixelguess.results.predictions import stored_columns
from pixelguess.results.trial_table import LeftOut, TrialTable
from pixelguess.studies.edition import LoadedStudy

_GUESS = table_of(Guess)
_SHOWN_AS: dict[type, Callable[[Any], object]] = {int: int, float: float, bool: TRUTH.get}


def trials(study: LoadedStudy, table: TrialTable) -> bytes:
    return lines(_of_trials(study, table, columns.of(study, "trials")))


def guesses(
    session: Session, study: LoadedStudy, table: TrialTable, people: Sequence[int]
) -> bytes:
    """Each row is a guess's own columns, among those of its trial."""
    stored = bulk.columns(session.connection(), _GUESS, _GUESS.c.participant_id.in_(people))
    trials, wanted = (
        _key(table["participant"], table["trial"]),
        _key(stored["participant_id"], stored["trial"]),
    )
    order = np.lexsort([stored["attempt"], wanted])
    order = order[np.isin(wanted[order], trials)]  # else its trial was begun only this moment
    places, parts = np.searchsorted(trials, wanted[order]), []
    for of_trial, names in groupby(columns.of(study, "guesses"), _is_of_the_trial):
        if of_trial:
            parts.append(joined(_of_trials(study, table, names)).take(places))
        else:
            parts.append(joined([_of_guess(name, stored[name]) for name in names]).take(order))
    return lines(parts)


def _key(participant: NDArray[Any], trial: NDArray[Any]) -> NDArray[np.int64]:
    return np.asarray(participant.astype(np.int64) << 32 | trial.astype(np.int64))


def _is_of_the_trial(name: str) -> bool:
    return name in columns.TRIAL or name not in _GUESS.c


def _of_guess(name: str, values: NDArray[Any]) -> Texts:
    """Its texts are numbers and set words, which need no quoting."""
    if values.dtype.kind == "S":
        return values
    if name == "stored_at":
        return to_the_millisecond(values)
    return texts(values, _SHOWN_AS[_GUESS.c[name].type.python_type])


def _of_trials(study: LoadedStudy, table: TrialTable, names: Iterable[str]) -> list[Texts]:
    derived = {"catch": table["left_out"] == LeftOut.CATCH, "counted": table.counts}
    derived["sitting"] = study.protocol.sitting_of(table["block"])
    stored, pictures = stored_columns(), columns.about_pictures(study)

    def of_cell(name: str, id: int) -> str:
        cell = study.cells[id]
        facts = pictures[cell.picture.id] | {"condition": cell.condition.name}
        return csv_text.field(facts.get(name))

    def column(name: str) -> Texts:
        if name not in derived and name not in (table.rows.dtype.names or ()):
            return texts(table["cell"], partial(of_cell, name))
        values = derived[name] if name in derived else table[name]
        blank = stored[name].blank if name in stored else None
        return texts(values, TRUTH.get if values.dtype == bool else partial(_unless, blank))

    return list(map(column, names))


def _unless(blank: object, value: object) -> object:
    return "" if value == blank else value
