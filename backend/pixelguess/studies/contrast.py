"""A contrast: two groups of a study's cells or people, whose difference is a question."""

from typing import Annotated, Final, Literal

from pydantic import AfterValidator, BaseModel, Field

from pixelguess.fields import Line
from pixelguess.pictures.tags import folded

CONDITION = "condition"
PEOPLE_ADD: Final = "people_add"
Measure = Literal["upper", "people_add"]
BY = "A tag's name, a question's name, or `condition`"
MEASURE = "`upper`, the bound that is quoted, or `people_add`, what people add to the model"


class Contrast(BaseModel, extra="forbid", frozen=True, coerce_numbers_to_str=True):
    by: Annotated[Line, AfterValidator(folded)] = Field(min_length=1, description=BY)
    a: Line = Field(min_length=1, description="The value to compare with")
    b: Line = Field(min_length=1, description="The other value. The difference is b − a")
    within: Line | None = Field(
        None,
        description="Compare a tag's values in this condition only. Without it, every condition "
        "has the same weight",
        exclude_if=lambda within: not within,
    )
    measure: Measure = Field(
        "upper", description=MEASURE, exclude_if=lambda measure: measure == "upper"
    )
