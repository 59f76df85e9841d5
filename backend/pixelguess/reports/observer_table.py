"""Table 1 as the paper lays it out: a column for each picture, and a row for each guesser."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel, Field

from pixelguess.games import descriptions
from pixelguess.results.observers import ObserverResult
from pixelguess.results.result_schema import CellResult, Mean, Results
from pixelguess.science.bounds.pooling import weighted_mean
from pixelguess.science.predictors import PREDICTORS
from pixelguess.studies.protocol import Design

# A picture, its trials and their bound.
Entry = tuple[int, int, float]


class Guesser(BaseModel):
    label: str
    participant: int | None = Field(None, description="Null for a machine")
    condition: str | None = None
    values: list[float | None] = Field(description="`upper_plugin` on each of the table's pictures")
    mean: Mean = Field(description="Over pictures, weighted by trials")


class ObserverTable(BaseModel):
    """As in the paper, conditions that differ only in their fill share a table."""

    conditions: list[str]
    bits: int
    pictures: list[int]
    rows: list[Guesser]


def observer_tables(
    design: Design, results: Results, observers: Sequence[ObserverResult]
) -> list[ObserverTable]:
    manner = {
        each.name: each.model_dump_json(exclude={"name", "fill"})
        for each in design.conditions
        if descriptions.is_the_papers(each)
    }
    alike: dict[tuple[str, int], list[ObserverResult]] = {}
    for one in observers:
        if one.condition in manner:
            alike.setdefault((manner[one.condition], one.bits), []).append(one)
    return [_table(design, results, own) for own in alike.values()]


def _table(design: Design, results: Results, observers: Sequence[ObserverResult]) -> ObserverTable:
    conditions = list(dict.fromkeys(one.condition for one in observers))
    played = {each.picture for one in observers for each in one.pictures}
    pictures = [id for id in design.pictures if id in played]
    cells = [
        c for c in results.cells if c.trials and c.picture in played and c.condition in conditions
    ]

    def row(entries: Sequence[Entry], label: str, one: ObserverResult | None = None) -> Guesser:
        by_picture = (_mean([each for each in entries if each[0] == id]) for id in pictures)
        return Guesser(
            label=label,
            participant=one and one.participant,
            condition=one and one.condition,
            values=[mean and mean.mean for mean in by_picture],
            mean=_mean(entries),
        )

    people = [
        row([(it.picture, it.trials, it.upper_plugin) for it in one.pictures], one.name, one)
        for one in observers
    ]
    others = [row(entries, label) for label, entries in _machines(cells) if entries]
    return ObserverTable(
        conditions=conditions, bits=observers[0].bits, pictures=pictures, rows=people + others
    )


def _machines(cells: Sequence[CellResult]) -> Iterator[tuple[str, list[Entry]]]:
    yield "third-order serial entropy", [(c.picture, c.trials, c.serial_entropy) for c in cells]
    for name in PREDICTORS:
        played = [cell for cell in cells if name in cell.predictors]
        yield (
            f"{name} predictor",
            [(c.picture, c.trials, c.predictors[name].upper_plugin) for c in played],
        )


def _mean(entries: Sequence[Entry]) -> Mean | None:
    """A picture that is in several conditions counts once towards the standard error."""
    totals: dict[int, tuple[int, float]] = {}
    for picture, trials, value in entries:
        before = totals.get(picture, (0, 0))
        totals[picture] = before[0] + trials, before[1] + trials * value
    if not totals:
        return None
    mean, error = weighted_mean(
        [bits / n for n, bits in totals.values()], [n for n, _ in totals.values()]
    )
    return Mean(mean=mean, standard_error=error)
