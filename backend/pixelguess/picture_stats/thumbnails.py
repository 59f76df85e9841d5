"""Small pictures to look at, kept inside a result. Nothing is measured on them."""

import base64
import io

import numpy as np
from PIL import Image

from pixelguess.science.entropy import Floats
from pixelguess.science.scenes.normalisation import (
    FIRST_WINDOW,
    SECOND_WINDOW,
    normalised,
    variance_picture,
)
from pixelguess.science.scenes.spectrum import power_spectrum
from pixelguess.science.scenes.wiener import decode, wiener_gain
from pixelguess.science.stimuli.masks import Levels

VIEWED_SNR = 0.5
_LONGEST = 256


def scene_views(phi: Floats) -> dict[str, str]:
    """Both stages of variance normalisation, and a noisy copy before and after decoding."""
    xi, power = variance_picture(phi, FIRST_WINDOW), power_spectrum([phi])
    noise = phi.var() / VIEWED_SNR
    noisy = phi + np.random.default_rng(0).normal(0, noise**0.5, phi.shape)
    stages = {
        "psi": normalised(phi, FIRST_WINDOW),
        "xi": xi,
        "zeta": normalised(xi, SECOND_WINDOW),
        "z": variance_picture(xi, SECOND_WINDOW),
    }
    decoding = {"phi": phi, "noisy": noisy, "wiener": decode(noisy, wiener_gain(power, noise))}
    return {name: _contrast_view(field, field.std()) for name, field in stages.items()} | {
        name: _contrast_view(field, phi.std()) for name, field in decoding.items()
    }


def _contrast_view(field: Floats, spread: float) -> str:
    """Black and white are three standard deviations from zero."""
    grey = 128 + 128 * field / (3 * max(spread, 1e-6))
    return packed(grey.clip(0, 255).astype(np.uint8))


def packed(grey: Levels) -> str:
    image, file = Image.fromarray(grey), io.BytesIO()
    image.thumbnail((_LONGEST, _LONGEST))
    image.save(file, "JPEG", quality=70, optimize=True)
    return base64.b64encode(file.getvalue()).decode()


def unpacked(view: str) -> Levels:
    with Image.open(io.BytesIO(base64.b64decode(view))) as image:
        return np.asarray(image)
