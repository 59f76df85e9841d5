"""A lab's own screen, as the researcher has measured it, and what is then shown on it."""

from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, field_validator, model_validator

from pixelguess.errors import Invalid
from pixelguess.fields import Line
from pixelguess.science.entropy import Floats
from pixelguess.science.stimuli import screens
from pixelguess.studies.luminances import in_order, pairs_in
from pixelguess.wording import counted

Gamma = Annotated[float, Field(ge=0.2, le=6)]
Reading = tuple[Annotated[float, Field(ge=0, le=255)], Annotated[float, Field(ge=0, le=100_000)]]


class StatedDisplay(BaseModel, extra="forbid"):
    """With nothing stated, participants are taken to use screens of their own."""

    name: Line = Field("", description="Its make and model, for the methods text")
    pixels_per_mm: float | None = Field(
        None, ge=0.1, le=50, description="Its pixels across, divided by its picture's width in mm"
    )
    distance_cm: float | None = Field(None, ge=10, le=2000, description="From the eyes to it")
    pixel_arcmin: float | None = Field(
        None, gt=0, le=120, description="A picture pixel's side. Kersten's was about 10 by 7"
    )
    gamma: Gamma | None = Field(None, description="As you measured it")
    luminances: list[Reading] | None = Field(
        None,
        max_length=2000,
        description="Instead of a gamma: greys from 0 to 255, each with its luminance in cd/m², "
        "as pairs or as lines of text",
    )
    wanted_gamma: Gamma | None = Field(
        None, description="Luminance is made to follow the level with this gamma. Kersten's was 1.3"
    )

    @property
    def stated(self) -> bool:
        return any(dict(self).values())

    @property
    def light(self) -> Floats | None:
        """Of each screen grey, from 0 for black to 1 for white, if that has been measured."""
        if self.luminances:
            return screens.interpolated(self.luminances)
        return screens.power_law(self.gamma) if self.gamma else None

    @property
    def greys(self) -> NDArray[np.int64]:
        """The screen grey that is shown in place of each of the 256."""
        if not self.wanted_gamma or (light := self.light) is None:
            return screens.GREYS
        return screens.nearest_greys(light, screens.power_law(self.wanted_gamma))

    def scale(self, pixel_mm: float | None) -> int | None:
        """Device pixels along a picture pixel's side, if this display settles that."""
        if self.pixel_arcmin and self.distance_cm:
            pixel_mm = screens.mm_of(self.pixel_arcmin, self.distance_cm)
        return round(pixel_mm * self.pixels_per_mm) if pixel_mm and self.pixels_per_mm else None

    def pixel_size(self, pixel_mm: float | None) -> str | None:
        """In words, what `scale` really comes to."""
        if not ((scale := self.scale(pixel_mm)) and self.pixels_per_mm):
            return None
        mm, distance = scale / self.pixels_per_mm, self.distance_cm
        angle = f", or {screens.arcmin_of(mm, distance):.3g} minutes of arc" if distance else ""
        return f"{counted(scale, 'screen pixel')} wide: {mm:.3g} mm{angle}"

    def check(self, pixel_mm: float | None, depths: set[int]) -> None:
        """Refuse what could not be shown as it is asked for."""
        if pixel_mm and self.pixel_arcmin:
            sentence = "Give the pixel’s size in mm or in minutes of arc, and not in both."
            raise Invalid.about("display.pixel_arcmin", sentence)
        if self.scale(pixel_mm) == 0:
            sentence = "A picture pixel would be less than half of one of the screen’s."
            raise Invalid.about("pixel_mm" if pixel_mm else "display.pixel_arcmin", sentence)
        for bits in sorted(depths):
            shown = self.greys[screens.greys_of(bits)].tolist()
            if (same := np.flatnonzero(np.diff(shown) == 0)).size:
                raise Invalid.about(
                    "display.wanted_gamma",
                    f"With a gamma of {self.wanted_gamma:g}, levels {same[0]} and {same[0] + 1} of "
                    f"{2**bits} would both be screen grey {shown[same[0]]}. Choose a gamma nearer "
                    "to the screen’s own, or pictures of fewer bits.",
                )

    @field_validator("luminances", mode="before")
    @classmethod
    def _read_text(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        return list(pairs_in(given)) if given.strip() else None

    @field_validator("luminances")
    @classmethod
    def _put_in_order(cls, pairs: list[Reading] | None) -> list[tuple[int, float]] | None:
        return None if pairs is None else in_order(pairs)

    @model_validator(mode="after")
    def _check_needs(self) -> Self:
        if self.gamma and self.luminances:
            raise ValueError("give the display’s measured gamma or its luminances, and not both")
        if self.wanted_gamma and not (self.gamma or self.luminances):
            raise ValueError("a wanted gamma needs the display’s measured gamma or its luminances")
        if self.pixel_arcmin and not (self.pixels_per_mm and self.distance_cm):
            raise ValueError("minutes of arc need the pixels to a millimetre and the distance")
        return self
