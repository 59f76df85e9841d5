"""A set of pictures that is kept on disk, its moments, and the fit of a power law."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from pixelguess.science.checks import Source, each_picture
from pixelguess.science.entropy import Floats
from pixelguess.science.scenes.contrast import NEGLIGIBLE, as_field


class Pictures(Protocol):
    """Squares of log-contrast that can be gone through more than once: a list, or a `Spool`."""

    def __iter__(self) -> Iterator[Floats]: ...
    def __len__(self) -> int: ...


class Spool:
    """Squares of one size in a temporary file, so that memory does not grow with their number.

    Bins are scaled by the whole set's contrast, so one pass over the pictures is not enough.
    """

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115 (closed by `close`)
        self._count = self.side = 0

    def append(self, phi: Floats) -> None:
        if len(phi) != phi.shape[1]:
            raise ValueError(f"the pictures must be square, not of shape {phi.shape}")
        if self._count and len(phi) != self.side:
            raise ValueError(
                f"the pictures differ in size: this one gives a square of {len(phi)} pixels and "
                f"those before it {self.side}; choose a side that fits all"
            )
        self._file.seek(self._count * phi.nbytes)
        self._file.write(phi.tobytes())
        self._count, self.side = self._count + 1, len(phi)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Floats]:
        length = 8 * self.side**2
        for place in range(self._count):
            self._file.seek(place * length)
            yield np.frombuffer(self._file.read(length)).reshape(self.side, self.side)

    def close(self) -> None:
        self._file.close()


def each_field(pictures: Iterable[Source]) -> Iterator[Floats]:
    """A set of any form, or one picture, as arrays of floats."""
    empty = True
    for phi in each_picture(pictures):
        empty = False
        yield as_field(phi)
    if empty:
        raise ValueError("there are no pictures to measure")


def as_set(pictures: Iterable[Source]) -> Pictures:
    return pictures if isinstance(pictures, Spool) and pictures else list(each_field(pictures))


@dataclass(frozen=True)
class Moments:
    """Pooled over all values. The `kurtosis` is about their mean, and None if they never vary."""

    mean: float
    rms: float
    kurtosis: float | None


def moments(fields: Iterable[Floats]) -> Moments:
    sums, count = np.zeros(4), 0
    for field in fields:
        x = field.ravel()
        squares = x * x
        sums += (
            x.sum(),
            squares.sum(),
            np.einsum("i,i", squares, x),
            np.einsum("i,i", squares, squares),
        )
        count += x.size
    mean, second, third, fourth = (sums / max(count, 1)).tolist()
    variance = second - mean**2
    about_mean = fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4
    varies = variance > NEGLIGIBLE**2 + 1e-6 * second
    return Moments(mean, math.sqrt(second), about_mean / variance**2 if varies else None)


@dataclass(frozen=True)
class PowerLaw:
    """y = amplitude · x^exponent."""

    exponent: float
    amplitude: float


def power_law(x: ArrayLike, y: ArrayLike, above: float = 0) -> PowerLaw | None:
    """The unweighted line through ln y against ln x, where y is `above`. It needs two points."""
    x, y = np.asarray(x, float), np.asarray(y, float)
    kept = y > above
    if kept.sum() < 2:
        return None
    slope, intercept = np.polyfit(np.log(x[kept]), np.log(y[kept]), 1)
    return PowerLaw(float(slope), math.exp(intercept))
