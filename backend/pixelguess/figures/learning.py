"""The learning curve: observers' bounds over their trials and sittings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pixelguess.figures.declaring import declare
from pixelguess.figures.study import layout
from pixelguess.figures.study.error_bars import BARS, INTERVALS, add_legend, series_of
from pixelguess.figures.style import COLOURS, GUIDE, TWO_COLUMNS, Figure, few_ticks
from pixelguess.results.observers import Observed, Stretch, learning_curve
from pixelguess.results.trial_table import TrialTable
from pixelguess.science.predictors import REFERENCE
from pixelguess.studies.protocol import Design
from pixelguess.wording import counted

TRIAL, BOUND = "Scored trial", "Upper bound (bits)"


class Curves(NamedTuple):
    series: list[tuple[str, list[Stretch]]]
    sittings: int
    trials: int
    simulated: bool


def curves(design: Design, observed: Sequence[Observed], simulated: bool) -> Curves:
    """One for each row while their colours last. More rows are pooled by condition."""
    few, depths = len(observed) <= len(COLOURS), len({each.row.bits for each in observed})
    groups: dict[tuple[str, str, int], list[TrialTable]] = {}
    for each in observed:
        groups.setdefault((each.name * few, *each.row[1:]), []).append(each.table)
    series = []
    for (who, condition, bits), tables in groups.items():
        words = [layout.fit(who or counted(len(tables), "observer"))]
        words += [layout.fit(condition)] * (len(design.conditions) > 1)
        words += [counted(bits, "bit")] * (depths > 1)
        series.append((", ".join(words), learning_curve(design, TrialTable.joined(tables), bits)))
    return Curves(series, design.sessions, design.scored_trials, simulated)


@declare(
    caption=lambda _: (
        "The upper bound over successive stretches of trials (left). Pictures differ in "
        f"difficulty, so learning shows better against the {REFERENCE.name} predictor on the same "
        "trials (right), where it makes the curve fall. Any dotted lines divide the sittings."
    )
)
def learning(figure: Figure, shown: Curves) -> None:
    if not shown.series:
        layout.no_trials(figure, TRIAL, BOUND)
        return
    if shown.simulated:
        figure.suptitle("Study with simulated participants", fontweight="bold")
    figure.set_size_inches(TWO_COLUMNS, 2.9 + 0.15 * (len(shown.series) // 2))
    panels = {"upper": BOUND, "difference": f"Minus the {REFERENCE.name} predictor (bits)"}
    # Side by side, so that the bars of one stretch do not hide each other.
    shifts = (np.arange(len(shown.series)) - (len(shown.series) - 1) / 2) * shown.trials / 120
    for place, (field, label) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(
            1, 2, place, xlabel=TRIAL, ylabel=label, xlim=(0, shown.trials + 1)
        )
        for (name, stretches), shift in zip(shown.series, shifts, strict=True):
            middles = ((it.first_trial + it.last_trial) / 2 + shift for it in stretches)
            bars = list(zip(middles, (getattr(it, field) for it in stretches), strict=True))
            # A legend leaves out any label that begins with an underscore.
            axes.errorbar(*series_of(bars), label=f" {name}", **BARS)
        for sitting in range(1, shown.sittings):
            axes.axvline(sitting * shown.trials / shown.sittings + 0.5, linestyle=":", **GUIDE)
        few_ticks(axes.xaxis, 6, integer=True)
    axes.axhline(0, **GUIDE)
    add_legend(figure, INTERVALS)
