"""A picture described by Haar or block-DCT coefficients instead of pixels.

Each band is quantised into L equally likely bins, so that guessing at chance costs log2 L bits.
The transforms use whole numbers throughout, so that every machine finds the same bins.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pixelguess.science.entropy import Floats
from pixelguess.science.stimuli.masks import Levels

Basis = Literal["haar", "dct"]
Greys = NDArray[np.uint16]
Pattern = NDArray[np.int64]
BLOCK = 8


def _haar() -> dict[str, Pattern]:
    """`h`, `v` and `d` change across, down and both ways. Scale 1 is the finest."""
    patterns = {"mean": np.ones((BLOCK, BLOCK), np.int64)}
    for scale in (1, 2, 3):
        step = np.repeat([1, -1], 2 ** (scale - 1))
        flat = np.abs(step)
        for kind, sides in {"h": (flat, step), "v": (step, flat), "d": (step, step)}.items():
            patterns[f"{kind}{scale}"] = np.outer(*sides)
    return patterns


def _dct() -> dict[str, Pattern]:
    """Band `u,v` has u half-cycles down the block and v across it."""
    angles = np.outer(np.arange(BLOCK), np.arange(BLOCK) + 0.5) * np.pi / BLOCK
    waves = np.rint(4096 * np.cos(angles)).astype(np.int64)
    return {f"{u},{v}": np.outer(waves[u], waves[v]) for u, v in np.ndindex(BLOCK, BLOCK)}


PATTERNS: dict[Basis, dict[str, Pattern]] = {"haar": _haar(), "dct": _dct()}
# On photographs of 4 bits, the next choice in these bands is typically 8 and 3 screen greys away.
# In Haar's other bands it is 1 or 2.
USUAL_BAND: dict[Basis, str] = {"haar": "mean", "dct": "0,1"}


@dataclass(frozen=True)
class Band:
    """`levels` holds each coefficient's bin. `patches[level]` is what that bin adds, in greys."""

    levels: Levels
    patches: Floats

    @classmethod
    def of(cls, greys: Greys, pattern: Pattern, bits: int) -> "Band":
        side = len(pattern)
        blocks = greys.astype(np.int64).reshape(len(greys) // side, side, -1, side)
        coefficients = np.einsum("iajb,ab->ij", blocks, pattern)
        bins = np.array_split(np.sort(coefficients, axis=None), 2**bits)
        levels = np.searchsorted([members[0] for members in bins[1:]], coefficients, side="right")
        unit = pattern / np.square(pattern, dtype=float).sum() * 255 / 65535
        return cls(levels.astype(np.uint8), np.array([members.mean() * unit for members in bins]))

    def drawn(self, levels: Levels) -> Floats:
        """This band's share of the picture, were these its levels."""
        size = len(levels) * self.patches.shape[1]
        return self.patches[levels].transpose(0, 2, 1, 3).reshape(size, size)


def without_band(greys: Greys, basis: Basis, band: str, bits: int) -> Floats:
    """The picture, in greys from 0 to 255, drawn from all its other bands once quantised."""
    others = (Band.of(greys, it, bits) for name, it in PATTERNS[basis].items() if name != band)
    return np.asarray(sum(other.drawn(other.levels) for other in others))
