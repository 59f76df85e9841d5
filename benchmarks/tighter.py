"""Reproduce the figures for the tighter bounds: `python -m benchmarks.tighter FOLDER`.

FOLDER holds photographs that the learned predictor was not trained on. Every observer here is
simulated. Set OPENBLAS_NUM_THREADS=1 to time one core.
"""

import time
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path

import numpy as np
import typer
from numpy.random import Generator

from benchmarks import learned
from benchmarks.populations import EYES, MIDDLING, Population, impressions, shading
from benchmarks.simulations import Accuracy
from pixelguess.pictures.preparing import picture_files, prepare
from pixelguess.planning import plan_routes
from pixelguess.results.result_schema import CellResult
from pixelguess.science.bounds.shannon import Interval
from pixelguess.science.bounds.sweep import known_fraction, rate_interval
from pixelguess.science.entropy import entropy
from pixelguess.science.predictors.rate import entropy_rate_bound, rate_from_sweep
from pixelguess.science.predictors.scoring import score
from pixelguess.science.stimuli.masks import Levels, Viewing

PICTURES = 10
SWEEP = (0.01, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 1)
Found = Sequence[tuple[Interval, float]]


def main(folder: Path, runs: int = 200) -> None:
    """`runs` experiments are made on each of ten pictures, from the easiest to the hardest."""
    learned.main(folder)
    pictures, rng = spread_of(folder), np.random.default_rng(0)
    crowds = [Population(p, impressions(p, shading, rng), rng) for p in pictures]
    assistance(pictures, rng, runs)
    panels(crowds, runs // 2)
    sweep(pictures[len(pictures) // 2], rng, runs * 2)
    planning(crowds, runs // 10)
    stopping(crowds, runs // 4)
    speed(crowds[0])


def spread_of(folder: Path) -> list[Levels]:
    pictures = sorted(map(prepare, picture_files([folder])), key=median_bound)
    return [pictures[(2 * n + 1) * len(pictures) // (2 * PICTURES)] for n in range(PICTURES)]


def median_bound(levels: Levels) -> float:
    return score(levels, "median").upper_plugin


def accuracy(found: Found) -> Accuracy:
    """Of intervals that each have a truth of their own."""
    return Accuracy.of((Interval(*(np.array([*vars(i).values()]) - t)) for i, t in found), 0)


def experiments(crowds: Sequence[Population], people: int, trials: int, runs: int) -> list[Found]:
    """The plain and the assisted estimates. One observer has middling skill; more have any."""
    plain, assisted = [], []
    for crowd in crowds:
        truth = crowd.upper(MIDDLING) if people == 1 else crowd.upper()
        for _ in range(runs):
            who = [[MIDDLING]] if people == 1 else crowd.anyone(people, 1)
            cell = crowd.experiment(who, trials)
            plain.append((cell.upper, truth))
            assisted.append((cell.upper_assisted, truth))
    return [plain, assisted]


def assistance(pictures: Sequence[Levels], rng: Generator, runs: int) -> None:
    print("Assisted estimate: squared error over the plain one's, bias, margins, coverage")

    def report(name: str, crowds: Sequence[Population], people: int = 1, trials: int = 100) -> None:
        plain, ours = map(accuracy, experiments(crowds, people, trials, runs))
        print(
            f"  {name:14}{people:3} ×{trials:4}{ours.squared_error / plain.squared_error:7.2f}",
            f"{ours.bias:+7.3f} (plain {plain.bias:+.3f})",
            f" ±{plain.margin:.3f} → ±{ours.margin:.3f}",
            f"{ours.coverage:7.1%} (plain {plain.coverage:.1%})",
        )

    for name, eye in EYES.items():
        crowds = [Population(p, impressions(p, eye, rng), rng) for p in pictures]
        for design in [(1, 100), (5, 100), (30, 100)] + [(1, 10), (1, 25)] * (eye is shading):
            report(name, crowds, *design)
    noise = rng.integers(16, size=(len(pictures), 128, 128), dtype=np.uint8)
    for name, some, viewing in [
        ("white noise", noise, {}),
        ("100 % deleted", pictures, {"deleted": 1}),
        ("annulus", pictures, {"annulus": True}),
    ]:
        report(name, [Population(p, impressions(p, shading, rng, **viewing), rng) for p in some])
    report("random clicks", [Population(p, None, rng) for p in pictures])


def panel_coverage(crowd: Population, count: int, runs: int) -> dict[str, Found]:
    """Panels of 5. Under five panels, intervals speak for the same five observers throughout."""
    fixed = [4, 12, 20, 28, 36]
    people = crowd.upper(fixed) if count < 5 else crowd.upper()
    machine = float(entropy(np.bincount(crowd.machine["guesses_median"])))
    truths = {
        "upper": people,
        "upper_assisted": people,
        "panel.upper": crowd.panel_upper([fixed] if count < 5 else crowd.anyone(30, 5)),
        "median.upper": machine,
        "median.difference": people - machine,
        "learned.cross_entropy": float(crowd.machine["cost_learned"].mean()),
    }
    groups = ([fixed] * count if count < 5 else crowd.anyone(count, 5) for _ in range(runs))
    cells = [crowd.experiment(members, machines=True) for members in groups]
    return {name: [(field(c, name), truth) for c in cells] for name, truth in truths.items()}


def field(cell: CellResult, name: str) -> Interval:
    first, _, rest = name.partition(".")
    return (
        getattr(cell.predictors[first], rest)
        if first in cell.predictors
        else attrgetter(name)(cell)
    )


def panels(crowds: Sequence[Population], runs: int) -> None:
    gains = [crowd.panel_upper(crowd.anyone(10, 5)) / crowd.upper() for crowd in crowds]
    print(f"A panel of 5 gives {min(gains):.2f} to {max(gains):.2f} of its members' bound")
    for count in (1, 3, 6):
        print(f"  {count} of them, on 100 pixels each: bias and coverage")
        found = [panel_coverage(crowd, count, runs) for crowd in crowds]
        for name in found[0]:
            result = accuracy([pair for each in found for pair in each[name]])
            print(f"    {name:24}{result.bias:+.3f}{result.coverage:7.1%}")


def sweep(levels: Levels, rng: Generator, runs: int) -> None:
    crowds = [Population(levels, impressions(levels, shading, rng, d), rng) for d in SWEEP]
    known = [known_fraction(Viewing(deleted), len(levels), 100) for deleted in SWEEP]
    truth = rate_from_sweep([(t, c.upper()) for t, c in zip(known, crowds, strict=True)], 4)
    print(f"Sweep's entropy-rate bound {truth:.2f}, the machine's {entropy_rate_bound(levels):.2f}")
    for name, independent in {"other people at each fraction": True, "the same": False}.items():
        rates = []
        for _ in range(runs):
            same = crowds[0].anyone(10, 1)
            cells = [c.experiment(c.anyone(10, 1) if independent else same) for c in crowds]
            rates.append(rate_interval(known, [c.upper_assisted for c in cells], 4, independent))
        found = Accuracy.of(rates, truth)
        print(f"  10 a cell, {name:30}{found.bias:+.3f} ±{found.margin:.3f}{found.coverage:7.1%}")


def followed_plan(crowd: Population, margin: float, pilot: int) -> float:
    """The margin reached over the one wanted, planning after `pilot` participants."""
    study, blocks = crowd.study(), crowd.blocks(crowd.anyone(pilot, 1), 100)
    basis = plan_routes.basis(study, [crowd.result(blocks)], runs=[])
    places = plan_routes.plan(study, plan_routes.Wanted(margin=margin), basis).places
    blocks += crowd.blocks(crowd.anyone(max(places - pilot, 0), 1), 100)
    return crowd.result(blocks).upper_assisted.margin / margin


def planning(crowds: Sequence[Population], runs: int) -> None:
    print("Following a plan: margin reached over margin wanted, with its 5th and 95th percentiles")
    for margin, pilot in [(0.1, 0), (0.05, 0), (0.05, 12), (0.025, 40)]:
        ratios = [followed_plan(crowd, margin, pilot) for crowd in crowds for _ in range(runs)]
        low, middle, high = np.percentile(ratios, [5, 50, 95])
        print(f"  ±{margin:<6} after {pilot:2} people: {middle:.2f} ({low:.2f} to {high:.2f})")


def stopping(crowds: Sequence[Population], runs: int) -> None:
    print("Stopping at a margin: participants, bias, coverage")
    for margin in (0.15, 0.1, 0.07):
        ended = [(c.until_precise(margin), c.upper()) for c in crowds for _ in range(runs)]
        found = accuracy([(cell.upper_assisted, truth) for cell, truth in ended])
        people = np.mean([cell.participants for cell, _ in ended])
        print(f"  ±{margin:<6}{people:5.1f}{found.bias:+8.3f}{found.coverage:7.1%}")


def speed(crowd: Population, people: int = 500) -> None:
    print(f"Processor time for the results of a cell of {100 * people:,} trials")
    for machines in (False, True):
        blocks, start = crowd.blocks(crowd.anyone(people, 1), 100, machines), time.process_time()
        crowd.result(blocks)
        name = f"{'with' if machines else 'without'} the predictors"
        print(f"  {name:36}{1000 * (time.process_time() - start):5.0f} ms")


if __name__ == "__main__":
    typer.run(main)
