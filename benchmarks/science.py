"""Reproduce the figures of docs/validation.md: `python -m benchmarks.science FOLDER`.

FOLDER holds photographs. Every player here is simulated.
"""

import timeit
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import typer
from numpy.random import Generator
from scipy import stats

from benchmarks.simulations import (
    Player,
    bounds_accuracy,
    crowd,
    difference_accuracy,
    population,
    take_part,
)
from pixelguess.pictures.preparing import picture_files, prepare
from pixelguess.science.bounds.shannon import bounds
from pixelguess.science.entropy import first_order_entropy, serial_entropy
from pixelguess.science.predictors import PREDICTORS
from pixelguess.science.predictors.scoring import play, score
from pixelguess.science.stimuli.fractal import fractal
from pixelguess.science.stimuli.masks import Levels, Mask, Viewing

RUNS = 4000
PAPER_PREDICTORS = [name for name, predictor in PREDICTORS.items() if predictor.from_paper]
DESIGNS = {
    "1 observer": ([100], 0),
    "5 of unequal skill": ([100] * 5, 0.7),
    "30 of unequal skill": ([100] * 30, 0.7),
    "6, half with a tenth of the trials": ([100, 10] * 3, 0.7),
    "5 of equal skill": ([100] * 5, 0),
    "1 observer, 20 trials": ([20], 0),
}
PLAYERS = {
    "honest, least skill": Player(0),
    "honest, most skill": Player(1),
    "gifted: sees 15 % of answers": Player(1, 0.15),
    "random clicker": Player(None),
    **{f"looks up {share:.0%}": Player(0.5, share) for share in (1, 0.8, 0.6, 0.4)},
}


def main(folder: Path) -> None:
    files, seeded = list(picture_files([folder])), partial(np.random.default_rng, 0)
    pictures = [prepare(file) for file in files]
    machines(pictures)
    intervals(pictures, seeded())
    by_bits = {bits: [prepare(file, bits=bits) for file in files] for bits in (1, 2, 4, 6)}
    exclusions(by_bits, seeded())
    flawless(pictures, seeded())
    crowds(pictures, seeded())
    speed(pictures[0], seeded())


def machines(pictures: Sequence[Levels]) -> None:
    print(f"Means over {len(pictures)} pictures")
    for measure in (first_order_entropy, serial_entropy):
        print(f"  {measure.__name__:20}{np.mean([measure(levels) for levels in pictures]):.3f}")
    for name in PREDICTORS:
        print(f"  {name:20}{np.mean([score(p, name).upper_plugin for p in pictures]):.3f}")
    found = [
        (f.contrast, f.entropy_rate, f.erasure_entropy, score(f.levels, "median").upper_plugin)
        for f in (fractal(seed=seed) for seed in range(100))
    ]
    print("100 fractals: contrast, entropy rate, erasure entropy, median predictor")
    print(*(f"  {np.mean(v):.2f} ± {np.std(v):.2f}" for v in np.transpose(found)))


def intervals(pictures: Sequence[Levels], rng: Generator) -> None:
    """The true shares are the median predictor's, on the easiest, middle and hardest picture."""
    scores = sorted((score(p, "median") for p in pictures), key=lambda s: s.upper_plugin)
    truths = [scores[index].histogram for index in (0, len(scores) // 2, -1)]
    print(f"Upper bound's bias and margin; coverage of upper, difference, lower; {RUNS} runs each")
    for name, (trials, spread) in DESIGNS.items():
        rows = []
        for typical in truths:
            people, machine = population(typical, spread), population(typical, 0.3)[0]
            upper, lower = bounds_accuracy(people, trials, RUNS, rng)
            gap = difference_accuracy(people, machine, trials, RUNS, rng)
            rows.append((upper.bias, upper.margin, upper.coverage, gap.coverage, lower.coverage))
        print(f"  {name:36}", *(f"{min(v):.3f} to {max(v):.3f}  " for v in np.transpose(rows)))
    for name, typical in {"white noise": [1] * 16, "1 bit, 60:40": [60, 40]}.items():
        upper, lower = bounds_accuracy(population(typical, 0), [100], RUNS, rng)
        print(f"  {name:36} {upper.bias:.3f}  {upper.coverage:.3f}  lower {lower.coverage:.3f}")


def exclusions(prepared: dict[int, list[Levels]], rng: Generator, runs: int = 12) -> None:
    print(f"Share excluded at {list(prepared)} bits, and mean bound at 4; {runs} to a picture pair")
    for name, player in PLAYERS.items():
        played = {
            bits: [
                take_part(player, pair, rng, Viewing(), bits)
                for pair in zip(pictures[::2], pictures[1::2], strict=False)
                for _ in range(runs)
            ]
            for bits, pictures in prepared.items()
        }
        excluded = [np.mean([run.excluded for run in each]) for each in played.values()]
        upper = np.mean([bounds(row).upper.estimate for run in played[4] for row in run.counts])
        print(f"  {name:30}", *(f"{share:7.1%}" for share in excluded), f"{upper:7.2f}")


def flawless(pictures: Sequence[Levels], rng: Generator, runs: int = 30) -> None:
    print("Share of flawless players caught within 10, 20 and 50 trials")
    ranked = sorted(pictures, key=lambda levels: score(levels, "median").upper_plugin)
    for name, fifth in zip(
        ("easiest", "middle", "hardest"), np.array_split(ranked, 5)[::2], strict=True
    ):
        caught = [
            np.mean(
                [
                    take_part(Player(0.5, 1), [p], rng, Viewing(), 4, trials).cheating
                    for p in fifth
                    for _ in range(runs)
                ]
            )
            for trials in (10, 20, 50)
        ]
        print(f"  {name + ' fifth of the pictures':34}", *(f"{share:7.1%}" for share in caught))


def crowds(pictures: Sequence[Levels], rng: Generator, runs: int = 40) -> None:
    print(
        f"{runs} crowds with 10 % random clickers and one cheat: shift on the worse of 2 pictures"
    )
    for size in (100, 300):
        results = [crowd(rng.choice(pictures, 2), size, rng) for _ in range(runs)]
        shift, without, wronged = np.transpose(results)
        print(
            f"  {size} players: mean {shift.mean():.3f}, worst {shift.max():.3f},",
            f"within 0.03 in {np.mean(shift < 0.03):.0%}; without the rules {without.mean():.2f};",
            f"honest players excluded {wronged.mean():.2%}",
        )


def speed(levels: Levels, rng: Generator) -> None:
    mask = Mask(b"", len(levels), 4, Viewing(), 100)
    rows = rng.multinomial(100, np.ones(16) / 16, 5000)
    total = rows.sum(axis=0)
    races = {
        "the paper's predictors, against only drawing the 100 tiles": (
            lambda: play(levels, mask, PAPER_PREDICTORS),
            lambda: [mask.tile(levels, solved) for solved in range(100)],
        ),
        "bounds of 5,000 participants, against a jackknife loop on SciPy": (
            lambda: bounds(rows),
            lambda: [stats.entropy(total - row) for row in rows],
        ),
    }
    for name, race in races.items():
        ours, baseline = (min(timeit.repeat(call, number=1, repeat=5)) for call in race)
        print(f"{name}: {1000 * ours:.2f} ms, {baseline / ours:.0f} times faster")


if __name__ == "__main__":
    typer.run(main)
