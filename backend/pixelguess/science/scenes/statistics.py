"""Every statistic of a set of scenes."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

import numpy as np
from scipy.ndimage import uniform_filter

from pixelguess.science.checks import Source, each_picture
from pixelguess.science.entropy import Floats
from pixelguess.science.scenes.contrast import (
    FLOOR,
    NEGLIGIBLE,
    block_average,
    central,
    checked_light,
    log_contrast,
    square_side,
)
from pixelguess.science.scenes.distributions import Values, values
from pixelguess.science.scenes.linear import LinearPredictor, linear_predictor
from pixelguess.science.scenes.normalisation import Normalisation, normalisation
from pixelguess.science.scenes.pairs import Estimator, Information, estimator, information
from pixelguess.science.scenes.pooling import Pictures, Spool, as_set
from pixelguess.science.scenes.scaling import Scale, band_pass, nu, scales
from pixelguess.science.scenes.spectrum import FitRange, Spectrum, power_spectrum, ring_spectrum
from pixelguess.science.scenes.wiener import Decoding, decodings

T = TypeVar("T")
_STEPS = 9


@dataclass(frozen=True, repr=False)
class SceneStatistics:
    """Pooled over `pictures` squares of `side` pixels. None marks what they leave undefined.

    `plane` is log10 of the two-dimensional spectrum for a spacing of 1, smoothed to about 65×65,
    with zero frequency in the middle. `predictors` is keyed by the number of neighbours.
    """

    pictures: int
    side: int
    eta: float | None
    nu: float | None
    spectrum: Spectrum
    plane: list[list[float]]
    scales: list[Scale]
    information: Information
    estimator: Estimator
    predictors: dict[int, LinearPredictor]
    band_pass: Values | None
    normalisation: Normalisation
    decodings: list[Decoding]

    def __repr__(self) -> str:
        return f"SceneStatistics(pictures={self.pictures}, eta={self.eta}, nu={self.nu}, …)"


def scene_statistics(
    pictures: Source | Iterable[Source],
    *,
    side: int | None = None,
    reduce: int = 1,
    floor: float = FLOOR,
    white: float | None = None,
    fit_range: FitRange | None = None,
    spacing: float = 1,
) -> SceneStatistics:
    """The statistics of Ruderman (1994), pooled over pictures that are proportional to light.

    They may come in any form that `prepare` takes. Colour is weighted into luminance.

    The middle of each is averaged in blocks of `reduce` pixels, to a square of `side`: by default
    256, as in the paper, or 128 or 64 for smaller pictures. Light under `floor` times `white` is
    raised to it; without a `white`, each square's 99th percentile serves. η is fitted over
    `fit_range`, in cycles per picture. `spacing`, such as degrees per reduced pixel, sets only the
    spectrum's unit.

    Pictures are taken one at a time, so a generator of any length will do. A ValueError names the
    place of a picture that is flat, negative, not finite or too small.
    """
    with closing(Spool()) as spool:
        for number, picture in enumerate(each_picture(pictures), 1):
            try:
                spool.append(log_contrast(_square(picture, reduce, side), floor, white))
            except ValueError as error:
                raise ValueError(f"picture {number}: {error}") from None
        return pooled(spool, fit_range, spacing)


def pooled(
    pictures: Pictures,
    fit_range: FitRange | None = None,
    spacing: float = 1,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> SceneStatistics:
    """The same from squares of log-contrast."""
    pictures = as_set(pictures)
    steps = count(1)

    def step(result: T) -> T:
        progress(next(steps), _STEPS)
        return result

    power = step(power_spectrum(pictures))
    spectrum = ring_spectrum(power, fit_range, spacing)
    return SceneStatistics(
        pictures=len(pictures),
        side=len(power),
        eta=spectrum.eta,
        nu=step(nu(pictures)),
        spectrum=spectrum,
        plane=_plane(power),
        scales=step(scales(pictures)),
        information=step(information(pictures)),
        estimator=step(estimator(pictures)),
        predictors={
            8: step(linear_predictor(pictures, 1)),
            24: step(linear_predictor(pictures, 2)),
        },
        band_pass=step(values(pictures, band_pass)),
        normalisation=step(normalisation(pictures, spacing)),
        decodings=decodings(power),
    )


def _square(picture: Source, reduce: int, side: int | None) -> Floats:
    light = checked_light(picture)
    length = reduce * square_side(light.shape, reduce, side)
    return block_average(central(light, length, length), reduce)


def _plane(power: Floats) -> list[list[float]]:
    step = len(power) // 64
    bins = np.arange(-32, 33) * len(power) // 64
    smooth = uniform_filter(power, step | 1, mode="wrap")[np.ix_(bins, bins)]
    return list(np.log10(np.maximum(smooth, NEGLIGIBLE**2)).round(2).tolist())
