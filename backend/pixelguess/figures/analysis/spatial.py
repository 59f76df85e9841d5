"""Spatial entropy: shuffling, fusion and registration."""

import numpy as np

from pixelguess.figures.analysis.panels import panels, view
from pixelguess.figures.declaring import declare
from pixelguess.figures.style import COLOURS, GUIDE, Axes, Figure, few_ticks
from pixelguess.picture_stats.analysis_results import PairAnalysis, PictureSetAnalysis, shown
from pixelguess.picture_stats.findings import PAPER_ROBUSTNESS, pair_settings
from pixelguess.science.spatial.registration import Curves

ISE = "ISE: image spatial entropy"
_of_experiments = declare(applies=lambda of: isinstance(of, PictureSetAnalysis) and of.experiments)
_of_pair = declare(applies=lambda of: isinstance(of, PairAnalysis))


@_of_experiments
def shuffling(figure: Figure, result: PictureSetAnalysis) -> None:
    """From order to noise. Shuffling keeps the histogram, so only a spatial measure responds,
    such as image spatial entropy (ISE). The details of aura matrix entropy (AME) and spatial
    disorder entropy (SDE) are ours, and Potts entropy is our stand-in for the paper’s generalised
    Ising entropy (GIE). MME is the histogram’s entropy.
    """
    found = result.experiments
    assert found
    steps, (width, height) = found.shuffling, found.shuffled_size
    used = (
        f"the first picture, reduced by {result.settings.reduce}, central {width}×{height}, "
        f"{2 ** steps[0].bits} levels\n5 % of the pixels change places at each step; {ISE}"
    )
    correlation = np.array([step.correlation for step in steps], float)
    with panels(figure, 2, used) as (by_correlation, by_step):
        for name in steps[0].normalised():
            values = [step.normalised()[name] for step in steps]
            by_correlation.plot(correlation, values, markersize=2, label=name)
            by_step.plot(values, marker="")
        by_correlation.set(
            xlabel="correlation of neighbours", title="Paper: SDE > AME > ISE when ordered"
        )
        by_step.set(xlabel="step", title="Paper: MME is constant, and GIE almost so")
        for axes in (by_correlation, by_step):
            axes.set(ylabel="normalised entropy", ylim=(0, None))


@_of_experiments
def exposures(figure: Figure, result: PictureSetAnalysis) -> None:
    """The fusion ceiling. The image spatial entropy (ISE) of a picture, of two exposures made from
    it and of their average. The two together bound what any fixed rule can fuse from them; for
    estimates this is a guide, not a theorem.
    """
    found = result.experiments
    assert found
    bits, pair, reduce = found.original.bits, found.fusion, result.settings.reduce
    used = f"the first picture × 0.6 and 1.6, reduced by {reduce}, {2**bits} levels"
    bars = {"original": found.original.ise, "dark": pair.first, "bright": pair.second}
    bars |= {"their average": pair.fused, "ceiling: joint spatial entropy": pair.joint}
    bars["joint histogram entropy (paper: 1.03)"] = pair.joint_first_order
    with panels(figure, 1, used, 2.2) as (axes,):
        _bars(axes, {name: value / bits for name, value in bars.items()}, "normalised entropy")
        beyond = shown((pair.joint - found.original.ise) / bits, 4)
        axes.set_title(f"Ceiling minus original = {beyond}  (paper: within 0.0046)")


def _bars(axes: Axes, values: dict[str, float], unit: str) -> None:
    colours = [COLOURS[name.startswith("ceiling")] for name in values]
    bars = axes.barh(list(values), list(values.values()), 0.6, color=colours)
    axes.bar_label(bars, [shown(value) for value in values.values()], padding=3)
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.set_xlabel(unit)


def _settings(result: PairAnalysis) -> str:
    return pair_settings(result.width, result.height, result.levels, result.settings)


@_of_pair
def pair(figure: Figure, result: PairAnalysis) -> None:
    """The pair. Both pictures in grey, and their average as given."""
    with panels(figure, 3, _settings(result), 2.4) as row:
        labels = {"first": "first", "second": "second", "fused": "their average"}
        for axes, (name, label) in zip(row, labels.items(), strict=True):
            view(axes, result.views[name], label)


@_of_pair
def fusion(figure: Figure, result: PairAnalysis) -> None:
    """The fusion ceiling. The two image spatial entropies (ISE), less their spatial mutual
    information (ISMI), bound what any fixed rule can fuse from the pair; for estimates this is a
    guide, not a theorem.
    """
    found = result.fusion
    bars = {"ISE of the first": found.first, "ISE of the second": found.second}
    bars |= {"shared: ISMI": found.ismi, "ISE of their average": found.fused}
    bars["ceiling: joint spatial entropy"] = found.joint
    with panels(figure, 1, f"{_settings(result)}\n{ISE}", 2.1) as (axes,):
        _bars(axes, bars, "bits per pixel")
        axes.set_title(f"Ceiling minus average = {shown(found.gap)}  (paper: not below 0)")


@_of_pair
def search(figure: Figure, result: PairAnalysis) -> None:
    """The search. Mutual information at every whole shift. At the best, the second picture shows
    what the first does, that much further right and down.
    """
    found, edge = result.search, (result.settings.radius + 0.5) * result.shift_step
    with panels(figure, 1, _settings(result)) as (axes,):
        extent, key = (-edge, edge, edge, -edge), axes.inset_axes((1.05, 0, 0.05, 1))
        grid = axes.imshow(found.information, extent=extent, interpolation="none")
        figure.colorbar(grid, cax=key, label="mutual information, bits")
        axes.plot(found.right, found.down, "+", color="black")
        axes.set(xlabel="shift to the right, pixels", ylabel="shift down, pixels")
        axes.set_title(f"Best: {shown(found.right)} right, {shown(found.down)} down")
        for axis in (axes.xaxis, axes.yaxis):
            few_ticks(axis, 5, integer=True)


@_of_pair
def registration(figure: Figure, result: PairAnalysis) -> None:
    """Registration curves. ISMI has the sharpest peak, with a trough on either side, so it confirms
    a shift but would mislead a search. The paper’s values are for a picture slid against itself.
    """
    used = (
        f"reduced by {result.settings.reduce}, up to the central 512×512, {result.curve_levels} "
        "levels\nin brackets the robustness: the value at 0 over its magnitude at "
        f"{2.5 * result.shift_step:g}"
    )
    with panels(figure, 2, used, 3.2) as row:
        _curves(row[0], result.horizontal, "to the right")
        _curves(row[1], result.vertical, "down")


def _curves(axes: Axes, curves: Curves, way: str) -> None:
    names = {"correlation": "correlation", "mutual_information": "MI", "ismi": "ISMI"}
    for key, name in names.items():
        curve = getattr(curves, key)
        paper = f"; paper {PAPER_ROBUSTNESS[key]}" if key in PAPER_ROBUSTNESS else ""
        relative = np.divide(curve.values, max(np.abs(curve.values).max(), 1e-9))
        label = f"{name} ({shown(curve.robustness, 1)}{paper})"
        axes.plot(curves.shifts, relative, marker="", label=label)
    axes.axhline(0, **GUIDE)
    axes.set(xlabel=f"pixels {way} from the best shift", ylabel="share of the peak")
    axes.set_ylim(-1.05, 1.05)
