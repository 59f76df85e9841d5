"""A lab's stated display: what was measured, and the sizes and greys that really came of it."""

from collections.abc import Iterator

import numpy as np

from pixelguess.science.stimuli import screens
from pixelguess.studies.stated_display import StatedDisplay


def described(display: StatedDisplay, depths: set[int]) -> Iterator[str]:
    name = f" ({display.name})" * bool(display.name)
    yield f"Participants saw the task in a web browser on our display{name}."
    if display.pixels_per_mm:
        yield f"It had {display.pixels_per_mm:g} pixels to the millimetre."
    distance = f"{display.distance_cm:g} cm" if display.distance_cm else "not controlled"
    yield f"The viewing distance was {distance}."
    yield _measured(display)
    if not display.wanted_gamma or (light := display.light) is None:
        yield "The levels were shown as equally spaced screen greys."
        return
    errors = (
        light[display.greys[screens.greys_of(bits)]]
        - np.linspace(0, 1, 2**bits) ** display.wanted_gamma
        for bits in depths
    )
    worst = np.ceil(1000 * max(np.abs(each).max() for each in errors)) / 10
    yield "We chose among its 256 greys so that luminance above black followed the level with a"
    yield f"gamma of {display.wanted_gamma:g}; by that measurement, every level lay within"
    yield f"{worst:g} % of the luminance range from its aim."


def _measured(display: StatedDisplay) -> str:
    if readings := display.luminances:
        return (
            f"We measured the display’s luminance at {len(readings)} greys, from "
            f"{readings[0][1]:g} to {readings[-1][1]:g} cd/m² "
            f"(best-fitting gamma {screens.fitted_gamma(readings):g})."
        )
    if display.gamma:
        return f"The display’s measured gamma was {display.gamma:g}."
    return "The display’s luminance was not measured."
