"""What a report looks like. Entropies are in bits per pixel, or per coefficient."""

from pydantic import BaseModel, Field

from pixelguess.figures.study import FigureName
from pixelguess.figures.study.bases import Comparison
from pixelguess.pictures.library import PictureInfo
from pixelguess.results.result_schema import Mean, Results


class Column(BaseModel):
    name: str = Field(description="`upper`, `lower`, `serial`, or a predictor's name")
    label: str
    values: list[float | None] = Field(description="One for each of the table's pictures")
    mean: Mean | None
    published: dict[str, float] = Field(description="The paper's means at 1 % deleted, by its row")


class Table(BaseModel):
    """The paper's Table 1 for one condition. Bounds are by its formula, with no correction."""

    condition: str
    pictures: list[int] = Field(description="Those that have trials")
    columns: list[Column]


class Report(Results):
    title: str
    methods: str = Field(description="Plain text, with a blank line between paragraphs")
    references: list[str]
    captions: dict[FigureName, str] = Field(description="Of the figures that this design has")
    settings: dict[str, str] = Field(description="Each condition, in words")
    pictures: list[PictureInfo]
    tables: list[Table] = Field(description="For the conditions that are the paper's game")
    bases: Comparison | None = Field(description="Where a condition deletes coefficients")
