"""What a researcher may choose."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class _Reading(Model):
    linear: bool = Field(False, description="The values are proportional to light.")
    reduce: int = Field(1, ge=1, le=32, description="Average blocks of this many pixels a side.")
    bits: int | None = Field(
        None,
        ge=1,
        le=8,
        description="Bits for image spatial entropy (ISE); by default as many as supported.",
    )


class PictureSettings(_Reading):
    side: int | None = Field(
        None, ge=64, le=1024, description="The central square for scene statistics; by default 256."
    )
    floor: float = Field(1e-3, gt=0, lt=1, description="The least light, as a share of white.")
    fit_range: tuple[int, int] | None = Field(
        None, description="Cycles per picture for η; by default 4 to a quarter of the side."
    )
    degrees_per_pixel: float | None = Field(
        None,
        ge=1e-6,
        le=10,
        description="Of the original; gives the spectrum in cycles per degree.",
    )

    @model_validator(mode="after")
    def _fit_range_is_measurable(self) -> Self:
        if self.fit_range:
            (low, high), most = self.fit_range, (self.side or 256) // 2
            if not 2 <= 2 * low <= high <= most:
                raise ValueError(f"the fit range must span an octave between 1 and {most}")
        return self


class PairSettings(_Reading):
    radius: int = Field(
        8, ge=1, le=32, description="The largest shift searched, in pixels after reduction."
    )
