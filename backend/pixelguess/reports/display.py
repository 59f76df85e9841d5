"""The methods' sentences on what participants were shown."""

from collections.abc import Iterator

from pixelguess.studies.protocol import Protocol


def sentences(design: Protocol, simulated: bool) -> Iterator[str]:
    if simulated:
        yield "Simulated participants were given the levels as numbers; people would see them"
        yield "on their own, uncalibrated sRGB displays."
        return
    yield "Participants saw the levels as equally spaced greys in a web browser, on their own,"
    yield "uncalibrated sRGB displays; luminance and viewing distance were not controlled."
    if design.pixel_mm:
        yield f"They matched a bank card on screen to size pixels to about {design.pixel_mm:g} mm."
    if design.onboarding:
        yield "A display check, instructions and practice came first."
