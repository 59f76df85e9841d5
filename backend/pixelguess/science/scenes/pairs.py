"""What one pixel tells of another, by distance and direction.

φ is cut into 64 equal bins over ±4 rms of the set, with outliers in the end bins. Angles run from
0° along a row to 90° up a column.
"""

import math
from dataclasses import dataclass

import numpy as np

from pixelguess.science.entropy import Counts, Floats, entropy
from pixelguess.science.scenes.pooling import Pictures, PowerLaw, as_set, moments, power_law
from pixelguess.science.spatial.pairs import Offset, joint_histogram, marginal, overlap, shared_bits
from pixelguess.science.stimuli.masks import Levels

BINS, REACH = 64, 4
DISTANCES = (1, 2, 4, 8, 16, 32)
ANGLES = tuple(range(0, 180, 15))
_FEWEST_TO_PLOT = 20


@dataclass(frozen=True)
class Direction:
    """Mutual information in `bits` at each true `distance`, falling as distance^(−α).

    Independent pixels would read about `floor`, so the fit leaves out what is under three times it.
    """

    angle: int
    distance: list[float]
    bits: list[float]
    floor: list[float]
    alpha: float | None


@dataclass(frozen=True)
class Information:
    """`redundancy` is the share of a binned pixel's entropy that the pixel above it tells."""

    directions: list[Direction]
    redundancy: float | None

    def at(self, angle: int) -> Direction:
        return self.directions[ANGLES.index(angle)]


def information(pictures: Pictures) -> Information:
    pictures = as_set(pictures)
    steps = {angle: _offsets(angle) for angle in ANGLES}
    pairs = {step: np.zeros((BINS, BINS), np.int64) for line in steps.values() for step in line}
    rms = moments(pictures).rms
    for phi in pictures:
        bins = _binned(phi, rms)
        for step, counts in pairs.items():
            counts += joint_histogram(BINS, *overlap(bins, bins, step))
    directions = [_direction(a, {step: pairs[step] for step in steps[a]}) for a in ANGLES]
    alone = float(entropy(marginal(pairs[-1, 0], 0)))
    return Information(directions, shared_bits(pairs[-1, 0]) / alone if alone else None)


def _offsets(angle: int) -> list[Offset]:
    sine, cosine = math.sin(math.radians(angle)), math.cos(math.radians(angle))
    # sin 30° is a hair under a half and cos 60° a hair over; mirror images should round alike.
    sine, cosine = round(sine, 12), round(cosine, 12)
    return list(dict.fromkeys((-round(d * sine), round(d * cosine)) for d in DISTANCES))


def _direction(angle: int, pairs: dict[Offset, Counts]) -> Direction:
    distance = np.array([math.hypot(*step) for step in pairs])
    bits = np.array([shared_bits(counts) for counts in pairs.values()])
    floor = (BINS - 1) ** 2 / (2 * np.log(2) * np.array([c.sum() for c in pairs.values()]))
    law = power_law(distance, np.where(bits >= 3 * floor, bits, 0))
    alpha = -law.exponent if law else None
    return Direction(angle, distance.tolist(), bits.tolist(), floor.tolist(), alpha)


@dataclass(frozen=True)
class Estimate:
    """Estimating φ2 from the pixel φ1 that lies `distance` above it.

    The best estimate is the mean of φ2 in φ1's bin: `estimate` against `given`, for each bin that
    holds 20 pixels. That curve is nearly straight.

        correlation  r = ⟨φ1·φ2⟩ / √(⟨φ1²⟩·⟨φ2²⟩)
        slope        m = ⟨φ1·φ2⟩ / ⟨φ1²⟩
        fidelity     F = 1 − ⟨(estimate − φ2)²⟩ / ⟨φ2²⟩
    """

    distance: int
    correlation: float
    slope: float
    fidelity: float
    given: list[float]
    estimate: list[float]


@dataclass(frozen=True)
class Estimator:
    """`error` is the rms error from the nearest pixel, √(1 − F), as a share of the rms of φ.

    Both laws leave out the distances at which the correlation is within three standard errors of 0.
    """

    estimates: list[Estimate]
    slope_law: PowerLaw | None
    fidelity_law: PowerLaw | None
    error: float


def estimator(pictures: Pictures) -> Estimator:
    pictures = as_set(pictures)
    rms = moments(pictures).rms
    estimates = [_estimate(pictures, distance, rms) for distance in DISTANCES]
    chance = 3 / math.sqrt(len(pictures) * next(iter(pictures)).size)
    clear = [each for each in estimates if each.correlation > chance]
    distances = [each.distance for each in clear]
    return Estimator(
        estimates,
        power_law(distances, [each.slope for each in clear]),
        power_law(distances, [each.fidelity for each in clear]),
        math.sqrt(max(1 - estimates[0].fidelity, 0)),
    )


def _estimate(pictures: Pictures, distance: int, rms: float) -> Estimate:
    counts, sums, products = np.zeros(BINS, np.int64), np.zeros((2, BINS)), np.zeros(3)
    for phi in pictures:
        first, second = phi[:-distance].ravel(), phi[distance:].ravel()
        bins = _binned(first, rms)
        counts += joint_histogram(BINS, bins)
        sums += [np.bincount(bins, pixel, BINS) for pixel in (first, second)]
        products += first @ first, second @ second, first @ second
    given, estimate = sums / np.maximum(counts, 1)
    first_power, second_power = np.maximum(products[:2], np.finfo(np.float32).tiny)
    return Estimate(
        distance,
        correlation=float(products[2] / math.sqrt(first_power * second_power)),
        slope=float(products[2] / first_power),
        fidelity=float(counts @ estimate**2 / second_power),
        given=given[counts >= _FEWEST_TO_PLOT].tolist(),
        estimate=estimate[counts >= _FEWEST_TO_PLOT].tolist(),
    )


def _binned(phi: Floats, rms: float) -> Levels:
    return np.asarray((phi * (BINS / (2 * REACH * rms)) + BINS / 2).clip(0, BINS - 1), np.uint8)
