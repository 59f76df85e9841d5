"""Reproduce the figures of docs/scene-statistics.md: `python -m benchmarks.scenes FOLDER`.

FOLDER holds photographs, or van Hateren's calibrated scenes. Each column is one reduction.
"""

import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import typer

from pixelguess.picture_stats.reading import opened, scene_of
from pixelguess.pictures.preparing import picture_files
from pixelguess.science.entropy import Floats
from pixelguess.science.scenes.pairs import DISTANCES
from pixelguess.science.scenes.pooling import power_law
from pixelguess.science.scenes.spectrum import power_spectrum, ring_spectrum
from pixelguess.science.scenes.statistics import pooled, scene_statistics

SIDE = 256


def main(folder: Path) -> None:
    files = list(picture_files([folder]))
    smallest = min(min(opened(file).upright.shape[:2]) for file in files)
    reductions = [reduce for reduce in (1, 4) if reduce * SIDE <= smallest]
    columns = [dict(table(list(contrasts(files, reduce)))) for reduce in reductions]
    print(f"{f'{len(files)} pictures, reduced by':44}", *(f"{n:<26}" for n in reductions))
    for label in columns[0]:
        print(f"{label:44}", *(f"{column[label]:26}" for column in columns))
    cost(files)


def contrasts(files: list[Path], reduce: int) -> Iterator[Floats]:
    return (scene_of(opened(file), reduce, SIDE).phi for file in files)


def table(pictures: list[Floats]) -> Iterator[tuple[str, str]]:
    def shown(digits: int, *numbers: float) -> str:
        return "; ".join(f"{number:.{digits}f}" for number in numbers)

    s, power = pooled(pictures), power_spectrum(pictures)
    finest, near = s.scales[0], s.predictors[8]
    first, second = s.normalisation.first, s.normalisation.second
    lines = s.information.at(90), s.information.at(0)
    laws = s.estimator.slope_law, s.estimator.fidelity_law
    errors = s.estimator.error, near.error, s.predictors[24].error
    r = {each.distance: each.correlation for each in s.estimator.estimates}
    etas = [ring_spectrum(power, fit).eta for fit in ((4, 64), (2, 85), (4, 128))]
    yield "η over 4–64; 2–85; 4–128", shown(2, *etas)
    yield "ν", shown(2, s.nu)
    yield "kurtosis at N = 1; 32", shown(1, finest.values.kurtosis, s.scales[-1].values.kurtosis)
    yield "std(g)", shown(2, finest.gradients.std)
    yield "P(g > 3)", shown(3, finest.gradients.above_3)
    yield "I(1) in bits; redundancy", shown(2, lines[0].bits[0], s.information.redundancy)
    yield "α vertical; horizontal", shown(2, *(line.alpha for line in lines))
    every = (-power_law(DISTANCES, line.bits).exponent for line in lines)
    yield "the same on all six distances", shown(2, *every)
    yield "r(1); r(16)", shown(2, r[1], r[16])
    yield "exponents of m; F", shown(2, *(law.exponent for law in laws))
    yield "error from 1; 8; 24 neighbours", shown(2, *errors)
    weights = near.around((0, 1), (1, 0)), near.around((1, 1), (1, -1))
    yield "weights on axes; diagonals", shown(2, *weights)
    yield "band-pass kurtosis", shown(1, s.band_pass.kurtosis)
    yield "kurtosis of ψ at N = 3; 5; 7; 11", shown(2, *first.kurtosis.values())
    yield "kurtosis of ζ at N = 5; 11; 15; 21", shown(2, *second.kurtosis.values())
    yield "std(g) of ψ; ξ", shown(2, first.normalised_gradients.std, first.variance_gradients.std)
    yield "kurtosis of ξ", shown(1, first.variance.kurtosis)
    yield "η of ξ over 2–16", shown(2, s.normalisation.spectrum.eta)


def cost(files: list[Path]) -> None:
    def measure(repeats: int) -> None:
        scene_statistics(2.0**phi for phi in contrasts(files * repeats, 1))

    def peak_memory(repeats: int) -> int:
        tracemalloc.start()
        measure(repeats)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak

    start = time.process_time()
    measure(1)
    print(f"Processor time: {1000 * (time.process_time() - start) / len(files):.0f} ms a picture")
    print(f"Peak memory on ten times the folder: {peak_memory(10) / peak_memory(1):.2f} times")


if __name__ == "__main__":
    typer.run(main)
