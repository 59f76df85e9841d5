"""Bounds from crowds in which some leave early: `python -m benchmarks.leaving FOLDER`.

FOLDER holds photographs that the learned predictor was not trained on. Every observer is simulated,
and their guesses go through the server's own tallies, rules and results.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import typer
from numpy.random import Generator

from benchmarks.populations import LEVELS, Population, impressions, shading
from benchmarks.tighter import accuracy, spread_of
from pixelguess.play.run import Run
from pixelguess.play.tallies import RunTally, extend
from pixelguess.results.played_run import PlayedRun
from pixelguess.results.study_trials import StudyTrials
from pixelguess.results.verdicts import judge
from pixelguess.science.bounds.shannon import Interval, bounds
from pixelguess.science.entropy import histogram

NEVER = 10**6
# Gives the scored trial at which someone leaves, and the number of misses in a row that make them.
Patience = Callable[[Generator], tuple[int, int]]


def a_third(rng: Generator) -> tuple[int, int]:
    """Of those who leave, half do so at a random trial and half on their third miss in one."""
    return [(int(rng.integers(100)), NEVER), (NEVER, 3), (NEVER, NEVER)][min(rng.integers(6), 2)]


CROWDS: dict[str, Patience] = {
    "nobody leaves": lambda _: (NEVER, NEVER),
    "a third leave, half on a hard trial": a_third,
    "everyone leaves after three misses": lambda _: (NEVER, 3),
}


def guesses(crowd: Population, run: Run, patience: tuple[int, int]) -> Iterator[tuple]:
    observer, (trials, misses) = crowd.anyone(), patience
    for trial in map(run.trial, range(1, run.length + 1)):
        seen = trial.truth
        if trial.index is not None:
            if trial.index == trials:
                return
            seen = crowd.seen[observer, (trial.y - 1) * (crowd.picture.size - 2) + trial.x - 1]
        for tried, level in enumerate(sorted(range(LEVELS), key=lambda level: abs(level - seen))):
            if tried == misses:
                return
            yield trial.number, level, None, level == trial.truth, None, None, None
            if level == trial.truth:
                break


def experiment(crowd: Population, study, people: int, patience: Patience) -> StudyTrials:
    trials = StudyTrials(study)
    for id in range(1, people + 1):
        run = Run(study, id, crowd.rng.bytes(16), [(0, crowd.rng.bytes(16))])
        tally = extend(RunTally(id), run, guesses(crowd, run, patience(crowd.rng)))
        trials.runs[id] = PlayedRun(run, "simulated", tally)
    trials.play_predictors()
    judge(trials)
    return trials


def without_unfinished(trials: StudyTrials) -> Interval:
    """What leaving out the trials on which people stopped would give."""
    table = trials.table().counted()
    own = table.where(table["solved"])
    shape = len(trials.runs) + 1, LEVELS
    return bounds(histogram(own["participant"], own["guess_count"] - 1, shape=shape)).upper


def report(crowds: Sequence[Population], people: int, patience: Patience, runs: int) -> str:
    found, excluded = {"assisted": [], "plain": [], "left out": []}, []
    for crowd in crowds:
        study, truth = crowd.study(), crowd.upper()
        for _ in range(runs):
            trials = experiment(crowd, study, people, patience)
            [cell] = trials.summary("simulated").cells
            estimates = cell.upper_assisted, cell.upper, without_unfinished(trials)
            for pairs, estimate in zip(found.values(), estimates, strict=True):
                pairs.append((estimate, truth))
            excluded += [played.excluded for played in trials.runs.values()]
    results = {name: accuracy(pairs) for name, pairs in found.items()}
    figures = (f"{name} {r.bias:+.3f} {r.coverage:.1%}" for name, r in results.items())
    return f"{', '.join(figures)}; excluded {np.mean(excluded):.2%}"


def main(folder: Path, runs: int = 50, people: int = 18) -> None:
    """`runs` experiments are made on each of ten pictures, from the easiest to the hardest."""
    rng = np.random.default_rng(0)
    crowds = [Population(p, impressions(p, shading, rng), rng) for p in spread_of(folder)]
    print(f"{people} people, up to 100 trials each: each bound's bias and coverage")
    for name, patience in CROWDS.items():
        print(f"  {name:38}{report(crowds, people, patience, runs)}", flush=True)


if __name__ == "__main__":
    typer.run(main)
