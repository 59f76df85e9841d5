"""Each observer's own bounds and learning curve, from their rows of the trial table."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from pixelguess.database.tables import Participant
from pixelguess.games.board import Quantity
from pixelguess.results.cells import Sample, machines
from pixelguess.results.loading import stored_trials
from pixelguess.results.predictions import guesses_by
from pixelguess.results.sums import Sums
from pixelguess.results.trial_table import TrialTable
from pixelguess.science.bounds.shannon import (
    Histograms,
    Interval,
    cross_entropy,
    redundancy,
    refutes,
)
from pixelguess.science.entropy import entropy
from pixelguess.science.predictors import REFERENCE
from pixelguess.studies.edition import LoadedStudy, StudyCell
from pixelguess.studies.protocol import Design

# Fewer trials than this say little about a bound.
FEWEST_TRIALS_IN_A_STRETCH, STRETCHES = 25, 12


class Stretch(BaseModel):
    """Trials that were played one after another, in one sitting."""

    sitting: int
    first_trial: int = Field(description="Among the run's scored trials, from 1")
    last_trial: int
    trials: int
    upper: Interval
    mean_guesses: float
    difference: Interval | None = Field(
        description=f"`upper` minus the {REFERENCE.name} predictor's on the same trials. This "
        "takes out most of how hard the stretch's pictures were"
    )


class OnePicture(BaseModel):
    picture: int
    trials: int
    upper_plugin: float


class ObserverResult(BaseModel):
    """One observer in one condition, at one bit depth. It speaks for them on these pictures."""

    participant: int
    label: str | None
    name: str = Field(description="What tables call them: their label, or else their number")
    condition: str
    quantity: Quantity
    bits: int
    trials: int = Field(description="Those that count, pooled over pictures and sittings")
    histogram: list[int]
    upper: Interval = Field(description="Upper entropy bound, corrected for bias")
    upper_plugin: float = Field(description="The paper's formula, on the pooled trials")
    cross_entropy: Interval | None = Field(description="The upper bound from bets")
    lower: Interval = Field(description="Provisional: true of an ideal guesser only")
    lower_refuted: bool = Field(description="It is above an upper bound from the same trials")
    redundancy_lower: Interval = Field(description="From `upper`, or with bets `cross_entropy`")
    mean_guesses: float
    pictures: list[OnePicture] = Field(description="Their row of the paper's Table 1")
    sittings: list[Stretch]
    learning: list[Stretch] = Field(description="Each sitting, in equal parts")


class Row(NamedTuple):
    participant: int
    condition: str
    bits: int


@dataclass(frozen=True)
class Observed:
    """A row's trials that count. `cell` is one of theirs."""

    row: Row
    label: str | None
    cell: StudyCell
    table: TrialTable

    @property
    def name(self) -> str:
        return self.label or f"Participant {self.row.participant}"


def rows(study: LoadedStudy, sums: Sums) -> list[Row]:
    """Every row that has a trial which counts. No trial is read for this."""
    places = {each.name: place for place, each in enumerate(study.protocol.conditions)}
    found = {
        Row(participant, study.cells[id].condition.name, study.cells[id].picture.bits)
        for id, own in sums.items()
        for participant in own.participants.tolist()
    }
    return sorted(found, key=lambda row: (row.participant, places[row.condition], row.bits))


def observed(session: Session, study: LoadedStudy, wanted: Sequence[Row]) -> list[Observed]:
    """Without those who have withdrawn or been excluded since the rows were found."""
    these = col(Participant.id).in_({row.participant for row in wanted})
    labels = dict(session.exec(select(Participant.id, Participant.label).where(these)).all())
    blocks: dict[Row, list[TrialTable]] = {row: [] for row in wanted}
    for id, played in stored_trials(session, study, these).runs.items():
        for cell, table in ((study.cells[cell], table) for cell, table in played.tables()):
            if (row := Row(id, cell.condition.name, cell.picture.bits)) in blocks:
                blocks[row].append(table.counted())
    tables = {row: TrialTable.joined(own) for row, own in blocks.items()}
    return [
        Observed(row, labels.get(row.participant), study.cells[table["cell"][0]], table)
        for row, table in tables.items()
        if table
    ]


def _all_it_rests_on(study: LoadedStudy, of: Observed) -> object:
    trials = hashlib.sha256(of.table.rows.tobytes()).digest()
    return study.id, study.edition, of.cell.picture.id, of.row, of.label, trials


@cached(LRUCache(2000), _all_it_rests_on, threading.Lock())
def result(study: LoadedStudy, of: Observed) -> ObserverResult:
    table, bits, design = of.table, of.row.bits, study.protocol
    sample = Sample(table, bits)
    own, bets = sample.people.bounds(), of.cell.move.gives_probabilities
    costs = cross_entropy(table["bet_cost"], sample.sampling, bits) if bets else None
    others = [it for each in machines(sample).values() for it in (each.upper, each.cross_entropy)]
    least = min(upper.estimate for upper in (own.upper, costs, *others) if upper)
    return ObserverResult(
        **of.row._asdict(),
        **vars(own) | {"redundancy_lower": redundancy(costs or own.upper, bits)},
        label=of.label,
        name=of.name,
        quantity=of.cell.board.quantity,
        cross_entropy=costs,
        lower_refuted=refutes(least, own.lower.estimate),
        pictures=list(_by_picture(study, table)),
        sittings=stretches(design, table, bits, 1),
        learning=learning_curve(design, table, bits),
    )


def _by_picture(study: LoadedStudy, table: TrialTable) -> Iterator[OnePicture]:
    for id in np.unique(table["cell"]).tolist():
        counts = np.bincount(table["guess_count"][table["cell"] == id])
        picture = study.cells[id].picture.id
        yield OnePicture(picture=picture, trials=counts.sum(), upper_plugin=entropy(counts))


def learning_curve(design: Design, table: TrialTable, bits: int) -> list[Stretch]:
    """The design decides where stretches end, so they are the same for every observer."""
    most = min(design.scored_trials // FEWEST_TRIALS_IN_A_STRETCH, STRETCHES)
    return stretches(design, table, bits, max(most // design.sessions, 1))


def stretches(design: Design, table: TrialTable, bits: int, parts: int) -> list[Stretch]:
    """Each sitting in so many `parts`, leaving out those that have none of these trials."""
    earlier = (table["block"].astype(int) - 1) * design.trials_per_block + table["place"]
    part = earlier * parts * design.sessions // design.scored_trials
    return [
        _stretch(Sample(table.where(part == each), bits), each // parts + 1, earlier[part == each])
        for each in np.unique(part).tolist()
    ]


def _stretch(sample: Sample, sitting: int, earlier: np.ndarray) -> Stretch:
    people, reference = sample.people, sample.table[guesses_by(REFERENCE.name)]
    machine = (
        Histograms.of(reference, sample.sampling, sample.bits) if (reference > 0).all() else None
    )
    return Stretch(
        sitting=sitting,
        first_trial=earlier.min() + 1,
        last_trial=earlier.max() + 1,
        trials=len(earlier),
        upper=people.upper_interval(people.upper),
        mean_guesses=people.mean_guesses(),
        difference=people.minus(machine) if machine else None,
    )
