"""What results look like.

A cell's bounds are on the entropy of a pixel given what is shown, which with little deleted is the
erasure entropy. Only the entropy rate limits compression.

One upper bound is quoted for anything: `leading` for a cell or a group, and for the study that of
its `headline`. A condition is quoted by its group. Contrasts compare the same bounds. Those are
from people alone. The tightest bound on a picture is `upper_joint`, from people and the model.
"""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from pixelguess.games.board import Quantity
from pixelguess.science.bounds.crossed import Uncertainty
from pixelguess.science.bounds.joint import Code
from pixelguess.science.bounds.precision import Variance
from pixelguess.science.bounds.shannon import Interval
from pixelguess.studies.contrast import MEASURE, Measure
from pixelguess.wording import counted

_QUANTITY = "What the upper bounds are on. For coefficients, they are in bits per coefficient"
_LEADING = "The upper bound to quote: `upper_assisted`, or with bets `cross_entropy`"
_REFUTED = "`lower` lies above an upper bound, from people or a machine, and so is false"


class MachineResult(BaseModel):
    """A predictor on the very trials that people played, seeing what they saw."""

    histogram: list[int]
    upper: Interval
    upper_plugin: float
    mean_guesses: float
    difference: Interval = Field(description="People's upper bound minus the predictor's, paired")
    cross_entropy: Interval | None = Field(
        None, description="A tighter upper bound, from a predictor that gives probabilities"
    )


class PanelResult(BaseModel):
    """The members' votes as one more guesser, on pixels that all of a full panel have met."""

    panels: int
    trials: int
    histogram: list[int]
    upper: Interval
    upper_plugin: float
    mean_guesses: float


class WithExcluded(BaseModel):
    participants: int = 0
    trials: int = 0
    upper: Interval | None = None


class JointBounds(BaseModel):
    """People and the learned predictor together. Null until it has played a trial that counts."""

    people_add: Interval | None = Field(
        None,
        description="The bits that people's answers take off the model's cross-entropy. It can be "
        "a little under zero",
    )
    model_alone: Interval | None = Field(
        None, description="The calibrated model's cross-entropy, under the same condition"
    )
    upper_joint: Interval | None = Field(
        None, description="The tightest upper bound: `model_alone` less `people_add`"
    )


class FittedCodes(BaseModel):
    """The joint code of one condition and bit depth. A target's pixel decides its fold."""

    condition: str
    bits: int
    model_version: int = Field(description="Of the learned predictor")
    folds: list[Code]


class CellResult(JointBounds):
    """The bounds are null until the cell has a trial."""

    picture: int
    condition: str
    quantity: Quantity = Field(description=_QUANTITY)
    bits: int
    participants: int = 0
    trials: int = 0
    machine_finished_trials: int = Field(
        0, description="Those of `trials` that the model finished for someone who stopped"
    )
    unfinished_trials: int = Field(0, description="Not counted yet: waiting for the model")
    histogram: list[int] = Field(description="Trials by the number of guesses that they took")
    leading: Interval | None = Field(None, description=_LEADING)
    upper: Interval | None = Field(None, description="Upper entropy bound, corrected for bias")
    upper_assisted: Interval | None = Field(
        None, description="The same bound, with the luck of which pixels were drawn taken out"
    )
    luck: float = Field(
        0, description="How much harder than usual its targets were, in mean log₂ guesses"
    )
    cross_entropy: Interval | None = Field(
        None,
        description="The upper bound from bets. The other bounds take the truth's rank among a "
        "bet's stakes as its number of guesses",
    )
    upper_plugin: float | None = Field(
        None, description="The paper's formula: too low with few trials"
    )
    lower: Interval | None = Field(None, description="Provisional: true of an ideal guesser only")
    lower_refuted: bool = Field(False, description=_REFUTED)
    redundancy_lower: Interval | None = Field(None, description="From `leading`")
    redundancy_upper: Interval | None = Field(None, description="From `lower`, unless refuted")
    mean_guesses: float | None = None
    interval_over: Literal["participants", "trials"] | None = Field(
        None,
        description="With under 5 participants, intervals speak for these observers only. In a "
        "panel cell, read whole panels for participants and whole pixels for trials",
    )
    variance: Variance | None = Field(None, description="Of the leading bound, for planning")
    panel: PanelResult | None = None
    known_pixels: float | None = Field(None, description="Pixels truly shown, on average")
    with_excluded: WithExcluded = Field(WithExcluded(), description="As if nobody were excluded")
    predictors: dict[str, MachineResult] = {}
    first_order_entropy: float
    serial_entropy: float


class Mean(BaseModel):
    mean: float
    standard_error: float | None = Field(description="Over pictures")


class PooledResult(JointBounds):
    """Pictures of one bit depth. Bounds are from their pooled trials; the rest are means over
    pictures, weighted by trials.
    """

    bits: int | None = Field(None, description="Null without trials, or where depths are mixed")
    pictures: int = 0
    trials: int = 0
    machine_finished_trials: int = 0
    histogram: list[int] = []
    leading: Mean | None = Field(None, description=_LEADING)
    upper: Mean | None = None
    upper_assisted: Mean | None = None
    cross_entropy: Mean | None = None
    panel_upper: Mean | None = None
    upper_plugin: Mean | None = Field(None, description="A mean over pictures, as in the paper")
    lower: Mean | None = None
    lower_refuted: bool = Field(False, description=_REFUTED)
    redundancy_lower: Mean | None = None
    redundancy_upper: Mean | None = None
    mean_guesses: Mean | None = None
    known_pixels: Mean | None = None
    first_order_entropy: Mean | None = None
    serial_entropy: Mean | None = None
    predictors: dict[str, Mean] = Field({}, description="Their corrected upper bounds")
    predictors_plugin: dict[str, Mean] = Field({}, description="Their `upper_plugin`")
    predictors_cross_entropy: dict[str, Mean] = {}


class ConditionResult(PooledResult):
    """Bits of different depths cannot be pooled, so a condition that mixes them has only counts."""

    condition: str
    quantity: Quantity = Field(description=_QUANTITY)
    deleted: float
    about: str = Field("", description="With a hole or a region, what its bounds are about")
    by_depth: list[PooledResult] = Field([], description="Only where bit depths are mixed")

    @property
    def depths(self) -> list[PooledResult]:
        return self.by_depth or [self]


class PictureRate(BaseModel):
    picture: int
    conditions: list[str] = Field(description="Those of the sweep that have enough trials")
    upper: Interval = Field(description="Upper bound on the entropy rate")
    upper_joint: Interval | None = Field(None, description="The same from the cells' `upper_joint`")
    meaningful_pictures_log10: Interval = Field(description="At most 10 to this power")
    possible_pictures_log10: float


class MeanRate(BaseModel):
    """Means over pictures, each with the same weight."""

    pictures: list[PictureRate]
    bits: int | None = Field(None, description="Null where the pictures differ in bit depth")
    upper: Mean | None = Field(description="Null where the pictures differ in bit depth")
    meaningful_pictures_log10: Mean | None = Field(description="Null if in depth or in size")


class EntropyRate(MeanRate):
    """From people's deletion sweep. This limits compression, which the erasure entropy does not."""

    by_depth: list[MeanRate] = Field([], description="Only where bit depths are mixed")

    @property
    def depths(self) -> list[MeanRate]:
        return self.by_depth or [self]


class Generality(BaseModel):
    """Whom and what an interval speaks for."""

    participants: int = 0
    scenes: int = 0
    trials: int = 0
    people_in_general: bool = Field(False, description="Otherwise, these observers only")
    pictures_in_general: bool = Field(False, description="Otherwise, these pictures only")
    speaks_for: str | None = Field(None, description="The same in words. Null with no interval")


class GroupResult(JointBounds, Generality):
    """A condition, or the pictures in it with one value of a tag, at one bit depth."""

    by: str = Field(description="`condition`, or a tag's name")
    value: str
    condition: str
    quantity: Quantity = Field(description=_QUANTITY)
    bits: int
    pictures: int = Field(description="In the group, played or not")
    played_pictures: int = Field(0, description="Those in which a trial counts")
    leading: Interval | None = Field(None, description=f"{_LEADING}, from the pooled trials")
    redundancy_lower: Interval | None = Field(None, description="From `leading`")


class ContrastResult(Generality):
    """The bounds are null, and `unanswered` says why, until both groups have trials."""

    by: str
    a_value: str
    b_value: str
    within: str | None = None
    conditions: list[str] = Field([], description="Those in it, which all have the same weight")
    measure: Measure = Field("upper", description=MEASURE)
    quantity: Quantity | None = Field(None, description=_QUANTITY)
    bits: int | None = None
    planned: bool = Field(description="Otherwise it is exploratory")
    a: Interval | None = None
    b: Interval | None = None
    difference: Interval | None = Field(None, description="b − a")
    difference_unassisted: Interval | None = Field(
        None,
        description="With the luck of the targets left in, as the exported guesses alone give it. "
        "For checking; quote `difference`",
    )
    unanswered: str | None = None
    machine_finished_trials: int = Field(0, description="In its cells, whoever played them")
    between_people: bool = Field(False, description="It is by a question, and not by pictures")
    paired: bool = Field(False, description="Some scenes are in both groups")
    uncertainty: Uncertainty | None = Field(None, description="Of the difference, for planning")


class Summary(BaseModel):
    participants: int = Field(0, description="Those who gave at least one trial that counts")
    spared_participants: int = Field(
        0,
        description="Those of them who far outdid the model, as the picture or crowd allows",
    )
    contrasts: list[ContrastResult] = Field([], description="The planned ones, in their order")
    headline: GroupResult | None = Field(
        None,
        description="The one bound to quote for the study: that of the condition which hides "
        "least, of those with trials",
    )
    groups: list[GroupResult] = Field(
        [], description="The conditions, and then the values of each tag that has a few"
    )
    cells: list[CellResult]
    conditions: list[ConditionResult]
    codes: list[FittedCodes] = Field([], description="By which `people_add` was worked out")
    entropy_rate: EntropyRate | None = Field(
        None, description="Needs two fractions deleted, with no window or annulus"
    )
    order_confounded: bool = Field(
        False,
        description="Participants met a picture under several conditions, always most deleted "
        "first, so a difference between conditions may be one of practice or tiredness",
    )
    picture_names: dict[int, str] = Field({}, exclude=True)  # never stored: they can be edited

    @property
    def mixes_depths(self) -> bool:
        return len({cell.bits for cell in self.cells}) > 1

    def of_condition(self, name: str) -> list[CellResult | PooledResult]:
        """Its results at each bit depth played: pooled, unless the study has only one picture."""
        alone = len(self.cells) == len(self.conditions)
        cells = [cell for cell in self.cells if cell.condition == name]
        pooled = [each for c in self.conditions if c.condition == name for each in c.depths]
        return [each for each in (cells if alone else pooled) if each.trials]

    def with_depth(self, label: str, bits: int | None) -> str:
        """A row's label, which names its bit depth wherever the study has several."""
        depth = f", {counted(bits, 'bit')}" if bits and self.mixes_depths else ""
        return label if label.endswith(f"{depth})") else label + depth


class Freshness(BaseModel):
    up_to_date: bool = Field(description="Every stored guess and exclusion is reflected")
    computed_at: datetime | None = Field(description="When the worker last wrote these results")
    simulated: bool = Field(description="These are simulated participants' results, not people's")


class ContrastAnswer(Freshness, ContrastResult):
    """In bits per pixel."""


class Results(Freshness, Summary):
    """Entropies are in bits per pixel, and redundancy runs from 0 to 1."""

    picture_names: dict[int, str] = Field(
        {}, description="By id. Pictures that share a name have more added, to tell them apart"
    )
