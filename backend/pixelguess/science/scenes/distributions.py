"""The shape of a histogram, apart from its width. Natural scenes are far from Gaussian."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from pixelguess.science.entropy import Floats, histogram
from pixelguess.science.scenes.contrast import NEGLIGIBLE, as_field
from pixelguess.science.scenes.pooling import Pictures, as_set, moments

Transform = Callable[[Floats], Floats]

VALUE_EDGES = np.linspace(-8, 8, 81)
GRADIENT_EDGES = np.linspace(0, 8, 65)  # 0.25 and 3 are among them.


@dataclass(frozen=True)
class Values:
    """The `density` of x / rms between `VALUE_EDGES`, and the kurtosis of x.

    A Gaussian's kurtosis is 3, and a Laplace distribution's is 6.
    """

    rms: float
    kurtosis: float
    density: list[float]


def values(pictures: Pictures, transform: Transform) -> Values | None:
    """The pooled shape of the transformed pictures; None if they never vary."""
    pictures = as_set(pictures)
    x = moments(map(transform, pictures))
    if x.kurtosis is None:
        return None
    shares = _shares((transform(phi) / x.rms for phi in pictures), VALUE_EDGES)
    return Values(x.rms, x.kurtosis, (shares / np.diff(VALUE_EDGES)).tolist())


@dataclass(frozen=True)
class Gradients:
    """The `density` of g = G / ⟨G⟩ between `GRADIENT_EDGES`, its spread, and its two ends.

    A Gaussian field gives the Rayleigh density, with 0.523, 0.00085 and 0.048.
    """

    std: float
    above_3: float
    below_quarter: float
    density: list[float]


def gradients(pictures: Pictures, transform: Transform) -> Gradients | None:
    """The pooled shape of the transformed pictures' gradients; None if they have none."""
    pictures = as_set(pictures)
    g = moments(gradient(transform(phi)) for phi in pictures)
    if g.mean < NEGLIGIBLE:
        return None
    shares = _shares((gradient(transform(phi)) / g.mean for phi in pictures), GRADIENT_EDGES)
    upper = GRADIENT_EDGES[1:]
    return Gradients(
        std=max((g.rms / g.mean) ** 2 - 1, 0) ** 0.5,
        above_3=max(1 - float(shares[upper <= 3].sum()), 0.0),
        below_quarter=float(shares[upper <= 0.25].sum()),
        density=(shares / np.diff(GRADIENT_EDGES)).tolist(),
    )


def gradient(field: Floats) -> Floats:
    """The magnitude G on each 2×2 cell, from the differences along its two diagonals.

    Forward differences would share a pixel, and then not even white noise would be Rayleigh.
    """
    field = as_field(field)
    falling, rising = field[1:, 1:] - field[:-1, :-1], field[:-1, 1:] - field[1:, :-1]
    return np.asarray(np.sqrt((falling**2 + rising**2) / 2))


def gaussian(z: Floats) -> Floats:
    return np.asarray(np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))


def laplace(z: Floats) -> Floats:
    """The two-sided exponential density of unit variance."""
    return np.asarray(np.exp(-np.sqrt(2) * np.abs(z)) / np.sqrt(2))


def rayleigh(g: Floats) -> Floats:
    """The Rayleigh density of unit mean."""
    return np.asarray(np.pi / 2 * g * np.exp(-np.pi * g**2 / 4))


def _shares(fields: Iterable[Floats], edges: Floats) -> Floats:
    """The share of all values in each bin. Those outside are counted in two bins, then dropped."""
    counts = np.zeros(len(edges) + 1, np.int64)
    for field in fields:
        bins = ((field - edges[0]) / (edges[1] - edges[0]) + 1).clip(0, len(edges))
        counts += histogram(bins.astype(np.intp), shape=counts.shape)
    return np.asarray(counts[1:-1] / counts.sum())
