"""What the REST routes take and give."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from pixelguess.database.jobs import JobState, Status
from pixelguess.fields import LARGEST_INTEGER, Line
from pixelguess.picture_stats.analysis_results import PairAnalysis, PictureSetAnalysis
from pixelguess.picture_stats.machine_measures import MachineMeasures
from pixelguess.picture_stats.options import PairSettings, PictureSettings

MOST_PICTURES = 1000
USUAL_SIDE = 256

PictureId = Annotated[int, Field(ge=1, le=LARGEST_INTEGER)]
Kind = Literal["picture", "set", "pair"]
MeasuresStatus = Literal["not started", Status]


class _Titled(BaseModel, extra="forbid"):
    title: Line = Field("", description="If left out, it is named after its pictures")


class NewAnalysis(_Titled):
    pictures: list[PictureId] = Field(
        min_length=1,
        max_length=MOST_PICTURES,
        description="Your own. Their crops are measured, and the same crop of a file counts once",
    )
    settings: PictureSettings = PictureSettings()

    @model_validator(mode="after")
    def _fits_on_disk(self) -> Self:
        side = self.settings.side or USUAL_SIDE
        if len(self.pictures) > (most := MOST_PICTURES * USUAL_SIDE**2 // side**2):
            raise ValueError(f"at a side of {side}, a set may have at most {most} pictures")
        return self


class NewPair(_Titled):
    first: PictureId
    second: PictureId = Field(description="Its crop must be of the same size")
    settings: PairSettings = PairSettings()


class AnalysisInfo(JobState):
    id: int
    kind: Kind
    title: str
    pictures: list[int]
    settings: PictureSettings | PairSettings
    created_at: datetime
    missing: str | None = Field(description="What a finished analysis could not measure")
    outdated: bool = Field(description="The result is from an earlier version of the methods")


class AnalysisDetail(AnalysisInfo):
    figures: list[str] = Field(description="The names of the figures that the result fills")
    result: PictureSetAnalysis | PairAnalysis | None


class StoredMeasures(JobState):
    picture: int
    status: MeasuresStatus = Field(  # type: ignore[assignment]
        description="They start with the first guess on the picture, or when its owner asks"
    )
    measures: MachineMeasures | None = None
