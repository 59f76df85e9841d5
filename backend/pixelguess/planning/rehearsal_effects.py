"""An effect planted in a rehearsal's players, so that a contrast can be tried before paying."""

from pydantic import BaseModel, Field

from pixelguess.errors import Invalid
from pixelguess.fields import Line
from pixelguess.pictures.tags import folded
from pixelguess.studies.edition import LoadedStudy, StudyCell


class Effect(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    by: Line = Field(min_length=1, description="A tag's name, or `condition`")
    value: Line = Field(min_length=1, description="The group on which players do worse")
    skill: float = Field(
        0.9,
        ge=0,
        le=1,
        description="The share of that group's trials on which they try. On the rest they click "
        "at random. At 16 greys, 0.9 costs about half a bit",
    )

    def touches(self, cell: StudyCell) -> bool:
        if folded(self.by) == "condition":
            return cell.condition.name == self.value
        return folded(cell.picture.tags.get(folded(self.by), "")) == folded(self.value) != ""

    def check(self, study: LoadedStudy) -> None:
        if not any(map(self.touches, study.cells.values())):
            raise Invalid.about(
                "effect.value", f"Nothing in this study has “{self.value}” as its “{self.by}”."
            )
