"""The ranked table, as the API gives it."""

from typing import Literal

from pydantic import BaseModel, Field

from pixelguess.results.result_schema import Freshness, JointBounds
from pixelguess.science.bounds.shannon import Interval


class Standing(JointBounds):
    """One guesser, on the counted trials that it has played."""

    name: str
    kind: Literal["people", "built-in", "uploaded"]
    model: int | None = Field(None, description="An uploaded model's id")
    trials: int
    unplayed_trials: int = Field(description="Trials that count, but that it has not played")
    speaks_for: str | None = Field(None, description="Whom and what its own intervals speak for")
    upper: Interval | None = Field(None, description="The plain bound from its guess numbers")
    difference: Interval | None = Field(
        None, description="People's `upper` on the same trials minus its own. Above 0, it is better"
    )
    cross_entropy: Interval | None = Field(None, description="Of its probabilities, or of bets")


class ConditionRanking(BaseModel):
    """A condition's pictures of one bit depth, pooled."""

    condition: str
    quantity: str
    bits: int
    trials: int
    participants: int
    speaks_for: str = Field(description="Whom and what the intervals speak for")
    rows: list[Standing] = Field(description="Best first, by `difference`")


class Ranking(Freshness):
    conditions: list[ConditionRanking] = Field(description="Those in which a trial counts")


class ModelCell(JointBounds):
    """One picture under one condition, on the counted trials that the model has played."""

    picture: int
    condition: str
    trials: int


class ModelCells(Freshness):
    cells: list[ModelCell] = Field(description="Those in which it has played a trial that counts")
