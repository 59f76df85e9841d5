"""Redundancy in each basis and band, beside that of pixels."""

from pydantic import BaseModel, Field

from pixelguess.figures.study_series import ERRORS, INTERVALS, bar
from pixelguess.games import BOARDS, descriptions
from pixelguess.results.result_schema import Results
from pixelguess.science.bounds.shannon import Interval
from pixelguess.studies.protocol import Protocol


class BasisRow(BaseModel):
    condition: str
    basis: str = Field(description="With its band")
    pictures: int
    trials: int
    redundancy_lower: Interval | None
    redundancy_upper: Interval | None = Field(description="Provisional")


class Comparison(BaseModel):
    """Redundancy in each condition that deletes pixels or coefficients, and has trials."""

    rows: list[BasisRow]
    bars: str = Field(description="What the rows' intervals are")


def compare(design: Protocol, results: Results) -> Comparison | None:
    """Uncovered pixels are left out, since a coefficient is guessed with all round it in view."""
    if all(condition.basis == "pixel" for condition in design.conditions):
        return None
    alike = [each for each in design.conditions if BOARDS[each.board].quantity != "entropy rate"]
    means, alone = {each.condition: each for each in results.conditions}, len(design.pictures) == 1
    sources = {cell.condition: cell for cell in results.cells} if alone else means
    rows = [
        BasisRow(
            condition=condition.name,
            basis=descriptions.basis(condition),
            pictures=means[condition.name].pictures,
            trials=source.trials,
            redundancy_lower=bar(source.redundancy_lower),
            redundancy_upper=bar(source.redundancy_upper),
        )
        for condition in sorted(alike, key=lambda each: list(descriptions.BASES).index(each.basis))
        if (source := sources[condition.name]).trials
    ]
    return Comparison(rows=rows, bars=INTERVALS if alone else ERRORS)
