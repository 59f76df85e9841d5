"""The figure of how many guesses the trials took."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pixelguess.figures.study import layout
from pixelguess.figures.study.subject import Subject, papers_figure
from pixelguess.figures.style import COLOURS, ONE_COLUMN, TWO_COLUMNS, Figure
from pixelguess.games.descriptions import heading
from pixelguess.science.entropy import Counts, shares
from pixelguess.wording import counted, guessers

SHARE, GUESS = "Share of trials", "Guess number"


def histograms(of: Subject) -> dict[str, list[int]]:
    """Trials by guess number for each condition and bit depth that has any, least deleted first."""
    results = {each.condition: each for each in of.results.conditions}
    rising = sorted(of.classic.conditions, key=lambda condition: condition.deleted)
    title_of = layout.title_of if rising[1:] else heading
    return {
        of.results.with_depth(title_of(condition), pooled.bits): pooled.histogram
        for condition in rising
        for pooled in results[condition.name].depths
        if pooled.trials
    }


def _caption(of: Subject) -> str:
    who, each = guessers(of.results.simulated), ", for each condition"
    names = [condition.name for condition in of.classic.conditions]
    pooled = "pooled over pictures" + " of one bit depth" * of.results.mixes_depths
    return (
        f"The share of the trials of {who} that took each number of guesses, "
        f"{pooled}{each * (len(names) > 1)}.{of.cautions(names)}"
    )


@papers_figure(histograms, _caption)
def guesses(figure: Figure, histograms: dict[str, list[int]]) -> None:
    """A bar chart for each condition, or a map with a row for each if they are too many."""
    if not histograms:
        layout.no_trials(figure, GUESS, SHARE)
        return
    counts = np.zeros((len(histograms), max(map(len, histograms.values()))), int)
    for row, histogram in zip(counts, histograms.values(), strict=True):
        row[: len(histogram)] = histogram
    draw = _share_map if len(counts) > layout.MOST_PANELS else _share_bars
    draw(figure, list(histograms), counts)


def _share_bars(figure: Figure, names: Sequence[str], counts: Counts) -> None:
    rows, columns = layout.grid(len(counts))
    width = ONE_COLUMN if columns <= 2 else TWO_COLUMNS
    titles = [layout.fit_title(name, (width - 0.5) / columns) for name in names]
    panel = 1.8 if columns == 1 else 1.2
    figure.set_size_inches(width, 0.5 + rows * (panel + layout.height_of(titles)))
    for place, (title, row) in enumerate(zip(titles, counts, strict=True)):
        axes = figure.add_subplot(rows, columns, place + 1, **_guess_axis(len(row)))
        axes.bar(np.arange(len(row)) + 1, shares(row), color=COLOURS[0])
        axes.set(title=title, ylim=(0, 1.05 * shares(counts).max()))
        axes.tick_params(labelleft=place % columns == 0)
        trials = counted(int(row.sum()), "trial")
        axes.text(1, 0.95, trials, size=7, ha="right", va="top", transform=axes.transAxes)
    figure.supxlabel(GUESS)
    figure.supylabel(SHARE)


def _share_map(figure: Figure, names: Sequence[str], counts: Counts) -> None:
    from matplotlib.colors import PowerNorm

    labels, (rows, last) = [layout.fit(name.replace("\n", ", ")) for name in names], counts.shape
    figure.set_size_inches(layout.WIDE, 1 + rows * layout.height_of(labels))
    axes = figure.add_subplot(xlabel=GUESS, **_guess_axis(last))
    image = axes.imshow(
        shares(counts),
        cmap="Blues",
        norm=PowerNorm(0.5, 0, 1),
        aspect="auto",
        interpolation="none",
        extent=(0.5, last + 0.5, rows - 0.5, -0.5),
    )
    axes.set_yticks(range(rows), labels)
    figure.colorbar(image, label=SHARE, ticks=[0, 0.01, 0.05, 0.1, 0.25, 0.5, 1], aspect=40)


def _guess_axis(last: int) -> dict[str, Any]:
    step = max(last // 4, 1)
    return {"xticks": sorted({1, *range(step, last + 1, step)}), "xlim": (0.3, last + 0.7)}
