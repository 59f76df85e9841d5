"""The votes of a cell's panels, taken as one more guesser."""

import numpy as np

from pixelguess.results.result_schema import PanelResult
from pixelguess.results.trial_table import TrialTable
from pixelguess.science.bounds.jackknife import Sampling
from pixelguess.science.bounds.panel import panel_guess_numbers
from pixelguess.science.bounds.shannon import Histograms


def panel_result(table: TrialTable, size: int, bits: int) -> PanelResult | None:
    """On each pixel that `size` members have played, the earliest `size` of them vote."""
    if size == 1:
        return None
    sampling = table.sampling()
    by_pixel = np.argsort(sampling.pixel, kind="stable")  # the table is in the order of arrival
    firsts = (sampling.pixel_sizes.cumsum() - sampling.pixel_sizes)[sampling.pixel_sizes >= size]
    if not firsts.size:
        return None
    votes = by_pixel[firsts + np.arange(size)[:, None]]
    starts = table["guess_count"].cumsum(dtype=np.int64) - table["guess_count"]
    numbers = panel_guess_numbers(table.levels, starts[votes], table["truth"][votes[0]], bits)
    panels = Sampling(sampling.group[votes[0]])
    found = Histograms.of(numbers, panels, bits).bounds()
    return PanelResult(panels=len(panels.group_sizes), **vars(found))
