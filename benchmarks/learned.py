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

from pixelguess.pictures.preparing import picture_files, prepare
from pixelguess.science.predictors.rate import entropy_rate_bound
from pixelguess.science.predictors.scoring import play, score
from pixelguess.science.stimuli.levels import greys
from pixelguess.science.stimuli.masks import Levels, Mask, Viewing

CONDITIONS = [(4, 0.5), (4, 0.9), (2, 0), (8, 0)]


def main(folder: Path) -> None:
    files = list(picture_files([folder]))
    pictures = [prepare(file) for file in files]
    print(f"Means over {len(files)} pictures of 128×128, in bits per pixel")
    headline(pictures)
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


def jpeg_xl_rate(levels: Levels) -> float:
    """The shortest bare codestream of three forms: 4-bit samples, 8-bit levels, 8-bit greys."""
    forms = [(levels, 4), (levels, 8), (greys(levels, 4), 8)]
    streams = [
        imagecodecs.jpegxl_encode(form, lossless=True, effort=9, bitspersample=depth)
        for form, depth in forms
    ]
    return 8 * min(map(len, streams)) / levels.size


def speed(levels: Levels) -> None:
    mask = Mask(b"", len(levels), 4, Viewing(), 100)
    calls = {
        "scoring a picture": lambda: score(levels, "learned"),
        "its entropy-rate bound": lambda: entropy_rate_bound(levels),
        "100 trials": lambda: play(levels, mask, ["learned"]),
        "JPEG XL, all three forms": lambda: jpeg_xl_rate(levels),
    }
    print("Processor time, best of 5")
    for name, call in calls.items():
        best = min(timeit.repeat(call, timer=time.process_time, number=1, repeat=5))
        print(f"  {name:25}{1000 * best:6.1f} ms")


if __name__ == "__main__":
    typer.run(main)
