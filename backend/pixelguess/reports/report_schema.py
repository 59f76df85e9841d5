"""What a report looks like. Entropies are in bits per pixel, or per coefficient."""

from pydantic import BaseModel, Field

from pixelguess.figures.study import FigureName
from pixelguess.figures.study.bases import Comparison
from pixelguess.pictures.library import PictureInfo
from pixelguess.reports.answer import Answer
from pixelguess.reports.observer_table import ObserverTable
from pixelguess.reports.rate import Sweep
from pixelguess.results.result_schema import Mean, Results


class Column(BaseModel):
    name: str = Field(description="`upper`, `lower`, `serial`, or a predictor's name")
    label: str
    values: list[float | None] = Field(description="One for each of the table's pictures")
    mean: Mean | None = Field(description="Weighted by trials; for `lower`, from pooled trials")
    refuted: list[int] = Field([], description="Pictures whose value lies above an upper bound")
    mean_refuted: bool = False
    published: dict[str, float] = Field(
        {}, description="The paper's means by its row, only at 1 % deleted, 4 bits and a full view"
    )


class Table(BaseModel):
    """The paper's Table 1 for one condition and bit depth, by its formula with no correction."""

    condition: str
    bits: int | None = Field(description="Null without trials")
    pictures: list[int] = Field(description="Those that have trials")
    columns: list[Column]


class Report(Results):
    title: str
    answer: Answer
    added: Answer | None = Field(description="What people add to the model, once it has played")
    methods: str = Field(description="Plain text, with a blank line between paragraphs")
    references: list[str]
    cautions: list[str] = Field(description="What to know before comparing or quoting the bounds")
    captions: dict[FigureName, str] = Field(description="Of the figures that this design has")
    settings: dict[str, str] = Field(description="Each condition, in words")
    pictures: list[PictureInfo]
    tables: list[Table] = Field(description="For the conditions that are the paper's game")
    observer_tables: list[ObserverTable] = Field(
        description="The same with a row for each observer, unless they are a crowd"
    )
    bases: Comparison | None = Field(description="Where a condition deletes coefficients")
    sweep: Sweep | None = Field(description="Where the design can give an `entropy_rate`")
