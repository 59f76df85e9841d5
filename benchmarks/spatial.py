"""Reproduce the figures of docs/spatial-entropy.md: `python -m benchmarks.spatial FOLDER`.

FOLDER holds colour photographs. The peer is scikit-image.
"""

import time
import timeit
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import typer
from PIL import Image
from scipy import stats
from skimage.feature import graycomatrix
from skimage.metrics import normalized_mutual_information

from pixelguess.picture_stats.reading import grey_of, levels_of, opened
from pixelguess.pictures.preparing import picture_files
from pixelguess.science.entropy import first_order_entropy
from pixelguess.science.spatial.ise import spatial_entropy
from pixelguess.science.spatial.mutual import exposures, fusion
from pixelguess.science.spatial.registration import best_shift, registration_curves
from pixelguess.science.spatial.shuffling import ramp, shuffling_experiment
from pixelguess.science.stimuli.masks import Levels

RADIUS = 3


def main(folder: Path) -> None:
    files = list(picture_files([folder]))
    greys = [classic_grey(file) for file in files]
    means("grey = (30 R + 59 G + 11 B + 50) // 100", greys)
    means("the grey of `pixelguess stats`", [levels_of(grey_of(opened(f), 1)) for f in files])
    experiments(greys)
    shuffling()
    speed(greys[0])


def classic_grey(file: Path) -> Levels:
    with Image.open(file) as image:
        return ((np.asarray(image.convert("RGB")) @ [30, 59, 11] + 50) // 100).astype(np.uint8)


def means(name: str, greys: list[Levels]) -> None:
    print(f"Means over {len(greys)} pictures, {name}")
    for bits in (8, 6, 4):
        pictures = [grey >> (8 - bits) for grey in greys]
        h, ise = (np.mean([*map(f, pictures)]) for f in (first_order_entropy, spatial_entropy))
        print(f"  {2**bits:3} levels: H {h:.3f}, ISE {ise:.3f}")


def experiments(greys: list[Levels]) -> None:
    pairs = [fusion(*exposures(grey)) for grey in greys]
    print(
        f"Normalised ISE at 256 levels: original {np.mean([*map(spatial_entropy, greys)]) / 8:.3f}"
    )
    for name in ("first", "second", "fused", "joint"):
        print(f"  {name:8}{np.mean([getattr(pair, name) for pair in pairs]) / 8:.3f}")
    print(f"  the ceiling held for {sum(pair.gap >= 0 for pair in pairs)} of {len(pairs)}")
    curves = [registration_curves(grey, grey) for grey in greys]
    print("Median robustness, horizontal, at 256 levels")
    for name in ("correlation", "mutual_information", "ismi"):
        print(f"  {name:20}{np.median([getattr(each, name).robustness for each in curves]):.2f}")


def shuffling() -> None:
    steps = shuffling_experiment(ramp(), 8)
    print("Shuffling the ramp: step, correlation,", ", ".join(steps[0].normalised()))
    for step in (0, 1, 5, 10, 20, 60):
        values = steps[step].correlation, *steps[step].normalised().values()
        print(f"  {step:2}", *(f"{value:z6.3f}" for value in values))


def speed(grey: Levels) -> None:
    print("Times as fast as scikit-image: ISE against SciPy's entropy, and against NumPy; search")
    for size, bits in product([(128, 128), (512, 384), (1600, 1200)], (4, 6, 8)):
        x = np.asarray(Image.fromarray(grey).resize(size)) >> (8 - bits)
        moved = np.roll(x, (1, -2), (0, 1))
        ratios = [
            race(partial(spatial_entropy, x), partial(peer_ise, x, 2**bits, entropy), 25)
            for entropy in (partial(stats.entropy, base=2), lean_entropy)
        ]
        ratios.append(
            race(partial(our_search, x, moved), partial(peer_search, x, moved, 2**bits), 3)
        )
        print(f"  {size[0]:4}×{size[1]:<4} {2**bits:3} levels", *(f"{r:6.2f}" for r in ratios))


def race(ours: Callable[[], object], peer: Callable[[], object], repeats: int) -> float:
    np.testing.assert_allclose(ours(), peer(), atol=1e-9)
    mine, theirs = (
        min(timeit.repeat(call, timer=time.process_time, number=1, repeat=repeats))
        for call in (ours, peer)
    )
    return theirs / mine


def lean_entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return -shares @ np.log2(shares)


def peer_ise(x: Levels, count: int, entropy: Callable[[np.ndarray], float]) -> float:
    matrices = graycomatrix(x, [1], np.arange(4) * np.pi / 4, count)
    along, falling, down, rising = (entropy(matrices[..., 0, angle].ravel()) for angle in range(4))
    return along + down - entropy(np.bincount(x.ravel())) - (rising + falling) / 2


def our_search(a: Levels, b: Levels) -> tuple[int, int]:
    found = best_shift(a, b, RADIUS)
    return found.down, found.right


def peer_search(a: Levels, b: Levels, count: int) -> tuple[int, int]:
    rows, columns = np.subtract(a.shape, 2 * RADIUS)

    def score(shift: tuple[int, int]) -> float:
        top, left = np.add(shift, RADIUS)
        moved = b[top : top + rows, left : left + columns]
        return normalized_mutual_information(a[RADIUS:-RADIUS, RADIUS:-RADIUS], moved, bins=count)

    return max(product(range(-RADIUS, RADIUS + 1), repeat=2), key=score)


if __name__ == "__main__":
    typer.run(main)
