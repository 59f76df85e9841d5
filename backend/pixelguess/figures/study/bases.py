"""The figure of redundancy in each basis and band, beside that of pixels."""

from collections import Counter

from pydantic import BaseModel, Field

from pixelguess.figures.study import error_bars, layout
from pixelguess.figures.study.error_bars import ERRORS, HOLLOW, INTERVALS, SOLID, bar
from pixelguess.figures.study.subject import Subject, report_figure
from pixelguess.figures.style import Figure
from pixelguess.games import BOARDS
from pixelguess.games.coefficients import BASES, basis
from pixelguess.results.result_schema import Results
from pixelguess.science.bounds.shannon import Interval
from pixelguess.studies.protocol import Protocol
from pixelguess.wording import guessers

REDUNDANCY = "Redundancy (%)"
SERIES = {
    "redundancy_lower": SOLID | {"label": "at least"},
    "redundancy_upper": HOLLOW | {"label": "at most (provisional)"},
}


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
            basis=basis(condition),
            pictures=means[condition.name].pictures,
            trials=source.trials,
            redundancy_lower=bar(source.redundancy_lower),
            redundancy_upper=bar(source.redundancy_upper),
        )
        for condition in sorted(alike, key=lambda each: list(BASES).index(each.basis))
        if (source := sources[condition.name]).trials
    ]
    return Comparison(rows=rows, bars=INTERVALS if alone else ERRORS)


def _compared(of: Subject) -> Comparison | None:
    return compare(of.study.protocol, of.results)


def _caption(of: Subject) -> str:
    comparison = _compared(of)
    assert comparison
    return (
        f"Bounds on the redundancy that {guessers(of.results.simulated)} found in each basis and "
        "band, from the plain upper and the provisional lower entropy bound. A band’s levels "
        "are equally likely, so zero is chance; pixels also owe redundancy to their uneven "
        f"histogram. Bars are {comparison.bars}."
    )


@report_figure(_compared, applies=_compared, caption=_caption)
def bases(figure: Figure, comparison: Comparison) -> None:
    if not (rows := comparison.rows):
        layout.no_trials(figure, REDUNDANCY, "Basis")
        return
    alike = Counter(row.basis for row in rows)
    labels = [f"{r.basis}: {r.condition}" if alike[r.basis] > 1 else r.basis for r in rows]
    figure.set_size_inches(*error_bars.size_of_rows(labels))
    axes = figure.add_subplot()
    error_bars.in_rows(axes, rows, labels, SERIES)
    axes.set(xlabel=REDUNDANCY, xlim=(0, 1))
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.0f}")
    error_bars.add_legend(figure, comparison.bars)
