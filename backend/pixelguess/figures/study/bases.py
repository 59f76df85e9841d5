"""The figure of redundancy in each basis and band, beside that of pixels."""

from collections import Counter

from pydantic import BaseModel, Field

from pixelguess.figures.study import error_bars, layout
from pixelguess.figures.study.error_bars import HOLLOW, INTERVALS, POOLED, SOLID, bar
from pixelguess.figures.study.subject import Subject, report_figure
from pixelguess.figures.style import Figure
from pixelguess.games import BOARDS
from pixelguess.games.coefficients import BASES, basis
from pixelguess.games.descriptions import labels
from pixelguess.results.quoted import condition_groups
from pixelguess.results.result_schema import PooledResult, Results
from pixelguess.science.bounds.shannon import Interval
from pixelguess.studies.protocol import Protocol
from pixelguess.wording import guessers

REDUNDANCY = "Redundancy (%)"
ERRORS = POOLED.format("least redundancy")
SERIES = {
    "redundancy_lower": SOLID | {"label": "at least"},
    "redundancy_upper": HOLLOW | {"label": "at most (provisional)"},
}


class BasisRow(BaseModel):
    condition: str
    basis: str = Field(description="With its band")
    label: str = Field(description="Its basis, with whatever else tells it from the other rows")
    bits: int | None
    pictures: int
    trials: int
    machine_finished_trials: int
    redundancy_lower: Interval | None
    redundancy_upper: Interval | None = Field(description="Provisional; null if refuted")
    lower_refuted: bool


class Comparison(BaseModel):
    """Redundancy in each condition that deletes pixels or coefficients, and has trials."""

    rows: list[BasisRow]
    bars: str = Field(description="What the rows' intervals are")


def compare(design: Protocol, results: Results) -> Comparison | None:
    """Uncovered pixels are left out, since a coefficient is guessed with all round it in view."""
    if all(condition.basis == "pixel" for condition in design.conditions):
        return None
    alike = [each for each in design.conditions if BOARDS[each.board].quantity != "entropy rate"]
    uses, named = Counter(map(basis, alike)), labels(design.conditions)
    titles = {c.name: basis(c) + f": {named[c.name]}" * (uses[basis(c)] > 1) for c in alike}
    quoted = condition_groups(results)
    rows = [
        BasisRow(
            condition=condition.name,
            basis=basis(condition),
            label=results.with_depth(titles[condition.name], source.bits),
            bits=source.bits,
            pictures=source.pictures if isinstance(source, PooledResult) else 1,
            trials=source.trials,
            machine_finished_trials=source.machine_finished_trials,
            redundancy_lower=quoted[condition.name, source.bits].redundancy_lower,
            redundancy_upper=bar(source.redundancy_upper),
            lower_refuted=source.lower_refuted,
        )
        for condition in sorted(alike, key=lambda each: list(BASES).index(each.basis))
        for source in results.of_condition(condition.name)
    ]
    return Comparison(rows=rows, bars=INTERVALS if len(design.pictures) == 1 else ERRORS)


def _compared(of: Subject) -> Comparison | None:
    return compare(of.study.protocol, of.results)


def _caption(of: Subject) -> str:
    comparison = _compared(of)
    assert comparison
    pooled = "Each row is from the pooled trials of pictures of one bit depth. "
    refuted = "Where the lower bound is refuted, nothing is drawn from it. "
    return (
        f"Bounds on the redundancy that {guessers(of.results.simulated)} found in each basis and "
        "band, from the assisted upper bound (with bets, from theirs) and the provisional lower "
        f"bound. {refuted * any(row.lower_refuted for row in comparison.rows)}A band’s levels "
        "are equally likely, so zero is chance; pixels also owe redundancy to their uneven "
        f"histogram. {pooled * (comparison.bars == ERRORS)}Bars are {comparison.bars}."
        f"{of.cautions([row.condition for row in comparison.rows])}"
    )


@report_figure(_compared, applies=_compared, caption=_caption)
def bases(figure: Figure, comparison: Comparison) -> None:
    if not (rows := comparison.rows):
        layout.no_trials(figure, REDUNDANCY, "Basis")
        return
    names = [row.label for row in rows]
    figure.set_size_inches(*error_bars.size_of_rows(names))
    axes = figure.add_subplot()
    error_bars.in_rows(axes, rows, names, SERIES)
    for place in (place for place, row in enumerate(rows) if row.lower_refuted):
        axes.text(1, place + 0.3, "lower bound refuted", size=6, color="0.35", ha="right")
    axes.set(xlabel=REDUNDANCY, xlim=(0, 1))
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.0f}")
    error_bars.add_legend(figure, comparison.bars)
