"""A measured screen: the light that each of its 256 greys gives, and angles seen on it."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pixelguess.science.entropy import Floats

GREYS = np.arange(256)
Readings = Sequence[tuple[float, float]]


def power_law(gamma: float) -> Floats:
    """Each grey's *light*: its luminance above black's, as a share of white's above black's."""
    return np.asarray((GREYS / 255) ** gamma)


def fitted_gamma(readings: Readings) -> float:
    """By least squares on the light, to the nearest 0.01. Readings run from grey 0 to 255."""
    greys, light = _light(readings)
    gammas = np.arange(20, 601) / 100
    return float(gammas[np.square((greys / 255) ** gammas[:, None] - light).sum(1).argmin()])


def interpolated(readings: Readings) -> Floats:
    """Each grey's light. It passes through the readings, and is exact for a power law."""
    (greys, light), gamma = _light(readings), fitted_gamma(readings)
    return np.asarray(np.interp(GREYS, greys, light ** (1 / gamma)) ** gamma)


def _light(readings: Readings) -> tuple[Floats, Floats]:
    """A reading that a photometer's noise has put below the one before is raised to that."""
    greys, luminances = np.array(readings, float).T
    above = np.maximum.accumulate(luminances) - luminances[0]
    return greys, above / above[-1]


def nearest_greys(light: Floats, wanted: Floats) -> NDArray[np.int64]:
    """For each wanted light, the darkest of the greys that come nearest."""
    return np.asarray(np.abs(light - wanted[:, None]).argmin(axis=1))


def greys_of(bits: int) -> NDArray[np.int64]:
    """Those of the levels, equally spaced."""
    return np.rint(np.linspace(0, 255, 2**bits)).astype(np.int64)


def arcmin_of(mm: float, distance_cm: float) -> float:
    """For a length that is centred on the line of sight."""
    return 60 * math.degrees(2 * math.atan(mm / (20 * distance_cm)))


def mm_of(arcmin: float, distance_cm: float) -> float:
    return 20 * distance_cm * math.tan(math.radians(arcmin / 60) / 2)
