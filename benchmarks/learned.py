"""Reproduce the figures of docs/learned-predictor.md: `python -m benchmarks.learned FOLDER`.

FOLDER holds photographs that the predictor was not trained on. Set OPENBLAS_NUM_THREADS=1 to time
one core.
"""

import time
import timeit
from collections.abc import Sequence
from pathlib import Path

import imagecodecs
import numpy as np
import typer
from numpy.lib.stride_tricks import sliding_window_view
from skimage.restoration import inpaint_biharmonic

from pixelguess.pictures.preparing import picture_files, prepare
from pixelguess.science.entropy import entropy
from pixelguess.science.predictors import MODEL
from pixelguess.science.predictors.rate import entropy_rate_bound
from pixelguess.science.predictors.scoring import play, score
from pixelguess.science.predictors.view import outwards, view_of
from pixelguess.science.stimuli.levels import greys
from pixelguess.science.stimuli.masks import Levels, Mask, Viewing

CONDITIONS = [(4, 0.5), (4, 0.9), (2, 0), (8, 0)]
HOLES = [1, 3, 7, 15]
# Biharmonic inpainting reads so many pixels beyond a hole. Every third row and column is played.
RIM, EVERY = 2, 3


def main(folder: Path) -> None:
    files = list(picture_files([folder]))
    pictures = [prepare(file) for file in files]
    print(f"Means over {len(files)} pictures of 128×128, in bits per pixel")
    headline(pictures)
    print("hole: biharmonic histogram, learned histogram, ratio, learned cross-entropy")
    for hole in HOLES:
        peer, ours, cost = np.mean([round_holes(levels, hole) for levels in pictures], axis=0)
        print(f"  {hole:2}: {peer:.3f} {ours:.3f} {ours / peer:.3f} {cost:.3f}")
    noise = np.random.default_rng(0).integers(16, size=(128, 128))
    print(f"Uniform 4-bit noise costs {score(noise, 'learned').cross_entropy:.3f}")
    speed(pictures[0])
    print("bits, deleted: median's histogram, learned histogram, learned cross-entropy")
    for bits, deleted in CONDITIONS:
        found = [erasure(prepare(file, bits=bits), bits, deleted) for file in files]
        print(f"  {bits}, {deleted:4.0%}:", *(f"{mean:.3f}" for mean in np.mean(found, axis=0)))


def headline(pictures: Sequence[Levels]) -> None:
    median, histogram, cross_entropy = np.transpose([erasure(p) for p in pictures])
    rate, jpeg_xl = np.transpose([(entropy_rate_bound(p), jpeg_xl_rate(p)) for p in pictures])
    for name, ours, peer in [
        ("histogram bound, over the median predictor's", histogram, median),
        ("cross-entropy, over the same", cross_entropy, median),
        ("entropy-rate bound, over JPEG XL at effort 9", rate, jpeg_xl),
    ]:
        print(
            f"  {name:45}{ours.mean():.3f} / {peer.mean():.3f} = {ours.mean() / peer.mean():.3f};",
            f"lower on {(ours < peer).sum()} of {len(pictures)}",
        )


def erasure(levels: Levels, bits: int = 4, deleted: float = 0) -> tuple[float, float, float | None]:
    """The median predictor's histogram bound, and the learned one's with its cross-entropy."""
    median, ours = (score(levels, name, bits, deleted) for name in ("median", "learned"))
    return median.upper_plugin, ours.upper_plugin, ours.cross_entropy


def round_holes(levels: Levels, hole: int) -> tuple[float, float, float]:
    """Biharmonic inpainting's histogram bound, and the learned one's with its cross-entropy.

    Both play the same targets, one hole at a time: those whose hole has its rim in the picture.
    """
    reach = hole + RIM
    targets = (slice(reach, -reach, EVERY),) * 2
    truth = levels[targets].ravel().astype(np.int16)
    view = view_of(levels, 4, MODEL.looks(len(levels), hole), targets, hole=hole)
    ours = MODEL.play(view, truth)
    gone = np.pad(np.ones((2 * hole + 1,) * 2, bool), RIM)
    patches = sliding_window_view(levels, gone.shape)[::EVERY, ::EVERY].reshape(-1, *gone.shape)
    estimates = inpaint_biharmonic(patches.astype(float), gone, channel_axis=0)[:, reach, reach]
    numbers = outwards(estimates, truth, 4), ours.guess_numbers
    return *(entropy(np.bincount(each)) for each in numbers), np.mean(ours.costs)


def jpeg_xl_rate(levels: Levels) -> float:
    """The shortest bare codestream of three forms: 4-bit samples, 8-bit levels, 8-bit greys."""
    forms = [(levels, 4), (levels, 8), (greys(levels, 4), 8)]
    streams = [
        imagecodecs.jpegxl_encode(form, lossless=True, effort=9, bitspersample=depth)
        for form, depth in forms
    ]
    return 8 * min(map(len, streams)) / levels.size


def speed(levels: Levels) -> None:
    large = np.tile(levels, (4, 4))
    mask, larger = (Mask(b"", len(each), 4, Viewing(), 100) for each in (levels, large))
    calls = {
        "scoring a picture": lambda: score(levels, "learned"),
        "its entropy-rate bound": lambda: entropy_rate_bound(levels),
        "100 trials": lambda: play(levels, mask, ["learned"]),
        "the same at 512 pixels": lambda: play(large, larger, ["learned"]),
        "JPEG XL, all three forms": lambda: jpeg_xl_rate(levels),
    }
    print("Processor time, best of 5")
    for name, call in calls.items():
        best = min(timeit.repeat(call, timer=time.process_time, number=1, repeat=5))
        print(f"  {name:25}{1000 * best:6.1f} ms")


if __name__ == "__main__":
    typer.run(main)
