"""The best estimate of φ from a noisy linear encoding y = (φ filtered by f) + noise.

F is the filter's transfer function, S the spectrum of φ and N that of the noise, all in the FFT's
order. On the scale of `power_spectrum`, white noise has N equal to its variance.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import fft

from pixelguess.science.entropy import Floats
from pixelguess.science.scenes.contrast import as_field

Gain = NDArray[np.inexact]

RATIOS = tuple(10 ** (half / 2) for half in range(-10, 7))


def wiener_gain(signal: Floats, noise: ArrayLike, transfer: ArrayLike = 1) -> Gain:
    """G = conj(F)·S / (|F|²·S + N): the best for Gaussian signals, and the best linear for any."""
    return np.asarray(
        np.conj(transfer) * signal / (np.abs(transfer) ** 2 * signal + _checked(noise))
    )


def low_snr_gain(signal: Floats, noise: ArrayLike, transfer: ArrayLike = 1) -> Gain:
    """G = conj(F)·S / N, the paper's equation 6, which is Wiener's limit in overwhelming noise.

    It is worse than guessing zero wherever |F|²·S > N, as at any scene's lowest frequencies.
    """
    return np.asarray(np.conj(transfer) * signal / _checked(noise))


def decode(encoded: Floats, gain: Gain) -> Floats:
    return np.asarray(fft.ifft2(gain * fft.fft2(as_field(encoded))).real)


def expected_error(gain: Gain, signal: Floats, noise: ArrayLike, transfer: ArrayLike = 1) -> float:
    """The mean squared error of `decode`: the mean over bins of |1 − G·F|²·S + |G|²·N."""
    missed = np.abs(1 - gain * np.asarray(transfer)) ** 2 * signal
    return float(np.mean(missed + np.abs(gain) ** 2 * np.asarray(noise)))


@dataclass(frozen=True)
class Decoding:
    """Mean squared errors, as shares of the variance, in white noise at a signal-to-noise ratio."""

    snr: float
    wiener: float
    low_snr: float


def decodings(power: Floats) -> list[Decoding]:
    """For pictures of this spectrum with no blur, at each of `RATIOS`."""
    signal = power / (power.mean() or 1)
    gains = wiener_gain, low_snr_gain
    return [
        Decoding(snr, *(expected_error(gain(signal, 1 / snr), signal, 1 / snr) for gain in gains))
        for snr in RATIOS
    ]


def _checked(noise: ArrayLike) -> Floats:
    power = np.asarray(noise, np.float64)
    if not (power > 0).all():
        raise ValueError("the noise must have some power at every frequency")
    return power
