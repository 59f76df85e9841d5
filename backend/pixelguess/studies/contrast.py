"""A contrast: two groups of a study's cells, whose difference is a question."""

from pydantic import BaseModel, Field

from pixelguess.fields import Line


class Contrast(BaseModel, extra="forbid", frozen=True):
    by: Line = Field(min_length=1, description="A tag's name, or `condition`")
    a: Line = Field(min_length=1, description="The value to compare with")
    b: Line = Field(min_length=1, description="The other value. The difference is b − a")
