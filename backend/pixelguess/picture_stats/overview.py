"""Every measure of a study's pictures side by side: people's, and the machines'."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import correlation
from typing import Any, Literal

from pydantic import BaseModel, Field

from pixelguess.games.board import Quantity
from pixelguess.picture_stats.machine_measures import MachineMeasures
from pixelguess.results.result_schema import CellResult, PictureRate
from pixelguess.science.bounds.shannon import Interval
from pixelguess.science.predictors import MODEL, PREDICTORS
from pixelguess.science.predictors.rate import meaningful_pictures_log10

ERASURE: Quantity = "erasure entropy"
RATE: Quantity = "entropy rate"
FEWEST_TO_CORRELATE = 3


class Measure(BaseModel):
    """An upper bound on `quantity`, in bits per pixel or per coefficient, unless `calculated`."""

    key: str
    label: str
    quantity: Quantity
    source: Literal["participants", "machine", "both", "calculated"]
    condition: str | None = None
    value: float
    low: float | None = Field(None, description="With `high`, a 95 % interval")
    high: float | None = None
    reads_low: bool = Field(False, description="Too few pixels for this many levels")
    meaningful_pictures_log10: float | None = Field(
        None, description="From an entropy rate: at most 10 to this power"
    )


class Overview(BaseModel):
    picture: int
    name: str
    size: int
    bits: int
    possible_pictures_log10: float
    measures: list[Measure]

    def find(self, key: str, condition: str | None = None) -> Measure | None:
        return next((m for m in self.measures if (m.key, m.condition) == (key, condition)), None)

    def bound_under(self, condition: str) -> Measure | None:
        """The participants' own bound: from their bets where they bet, else from their guesses."""
        return self.find("cross_entropy", condition) or self.find("upper_assisted", condition)


class Scatter(BaseModel):
    """One machine measure, and the participants' bound, on each picture that has both."""

    key: str
    label: str
    quantity: Quantity
    machine: list[Measure]
    participants: list[Measure]
    correlation: float | None


def of_cell(cell: CellResult, label: str) -> Iterator[Measure]:
    bets = cell.cross_entropy is not None
    for key, suffix, bound in (
        ("cross_entropy", ", bets", cell.cross_entropy),
        ("upper_assisted", ", ranks" * bets, cell.upper_assisted),
        ("panel", ", panel", cell.panel.upper if cell.panel else None),
    ):
        if bound:
            yield _played(key, label + suffix, cell.quantity, bound, cell.condition)
    if bound := cell.upper_joint:
        both = _played("upper_joint", f"{label} + model", cell.quantity, bound, cell.condition)
        yield both.model_copy(update={"source": "both"})


def of_sweep(rate: PictureRate, who: str) -> Measure:
    return _played("sweep", f"{who}, deletion sweep", RATE, rate.upper, None)


def _played(
    key: str, label: str, quantity: Quantity, bound: Interval, condition: str | None
) -> Measure:
    return Measure(
        key=key,
        label=label,
        quantity=quantity,
        source="participants",
        condition=condition,
        value=bound.estimate,
        low=bound.low,
        high=bound.high,
    )


def machine_labels() -> dict[str, tuple[str, Quantity]]:
    """Each machine measure's label, and what it bounds."""
    return {
        **{name: (f"{name} predictor", ERASURE) for name in PREDICTORS},
        "cross_entropy": (f"{MODEL.name} cross-entropy", ERASURE),
        "entropy_rate_bound": (f"{MODEL.name} code", RATE),
        "spatial_entropy": ("spatial entropy", RATE),
        "serial_entropy": ("serial entropy", RATE),
        "first_order_entropy": ("first-order entropy", RATE),
    }


def of_machines(found: MachineMeasures) -> Iterator[Measure]:
    values = dict(found) | found.predictors
    for key, (label, quantity) in machine_labels().items():
        low = key in found.reads_low
        yield Measure(
            key=key,
            label=label,
            quantity=quantity,
            source="machine",
            value=values[key],
            reads_low=low,
        )


def of_formula(preparation: Mapping[str, Any]) -> Iterator[Measure]:
    """A fractal's."""
    for quantity in (ERASURE, RATE):
        key = f"calculated_{quantity.replace(' ', '_')}"
        if (value := preparation.get(key)) is not None:
            yield Measure(
                key=key, label="calculated", quantity=quantity, source="calculated", value=value
            )


def overview(picture: int, name: str, size: int, bits: int, measures: list[Measure]) -> Overview:
    """The count of meaningful pictures follows from a rate, and from nothing else."""
    for each in measures:
        if each.quantity == RATE and not each.reads_low:
            rate = min(max(each.value, 0), bits)
            each.meaningful_pictures_log10 = meaningful_pictures_log10(rate, size**2)
    return Overview(
        picture=picture,
        name=name,
        size=size,
        bits=bits,
        possible_pictures_log10=meaningful_pictures_log10(bits, size**2),
        measures=measures,
    )


def scatters(pictures: Sequence[Overview], condition: str, bits: int) -> Iterator[Scatter]:
    """Of one bit depth, since a mixture would correlate any two measures."""
    alike = [each for each in pictures if each.bits == bits]
    played = [(each, bound) for each in alike if (bound := each.bound_under(condition))]
    for key, (label, quantity) in machine_labels().items():
        if both := [(found, bound) for each, bound in played if (found := each.find(key))]:
            machine, participants = map(list, zip(*both, strict=True))
            yield Scatter(
                key=key,
                label=label,
                quantity=quantity,
                machine=machine,
                participants=participants,
                correlation=_correlation(machine, participants),
            )


def _correlation(*sides: list[Measure]) -> float | None:
    x, y = ([each.value for each in side] for side in sides)
    varied = len(x) >= FEWEST_TO_CORRELATE and min(len(set(x)), len(set(y))) > 1
    return correlation(x, y) if varied else None
