"""How many people a planned contrast needs, and whether it needs more scenes instead.

With P participants and S scenes, the variance of the difference is p²/P + s²/S. Here p is the
spread of one participant's own difference, and s is that of one scene's true difference.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from scipy.special import stdtrit

from pixelguess.planning.forecast import Forecast
from pixelguess.results.result_schema import ContrastResult
from pixelguess.science.bounds.jackknife import QUANTILE
from pixelguess.science.bounds.precision import MOST_GROUPS
from pixelguess.studies.contrast import Contrast
from pixelguess.studies.edition import LoadedStudy

FEWEST_TO_MEASURE = 10
# Beyond this share of the variance that the margin allows, scenes are cheaper than people.
LARGE_SHARE = 0.8

Source = Literal["stated", "measured", "assumed"]
Spread = Annotated[float, Field(ge=0, le=16)]


class Stated(BaseModel, extra="forbid"):
    participant_spread: Spread | None = Field(
        None, description="For a planned contrast, as a pilot study's plan gives it, in bits"
    )
    scene_spread: Spread | None = Field(None, description="Likewise")


class ContrastPlan(BaseModel):
    """For the planned contrast that is hardest to measure."""

    contrast: Contrast
    places: int
    margin: float = Field(description="Expected with that many")
    scenes: int
    participant_spread: float = Field(description="Of one participant's own difference, in bits")
    scene_spread: float = Field(description="Of one scene's true difference, in bits")
    sources: dict[str, Source] = Field(description="Of the two spreads")
    reachable: bool = Field(description="Otherwise `places` is where more people stop helping much")
    scenes_needed: int | None = Field(description="Where the scenes limit the margin")
    advice: str | None


def plan_contrasts(
    study: LoadedStudy,
    margin: float,
    stated: Stated,
    results: Sequence[ContrastResult],
    skill_spread: float,
) -> ContrastPlan:
    """`results` are those of the study's own people so far, if it has any."""
    plans = [
        _plan(_Outlook(Forecast(study, contrast, skill_spread), stated, result), margin)
        for contrast, result in zip_longest(study.protocol.contrasts, results)
    ]
    if out_of_reach := [plan for plan in plans if not plan.reachable]:
        # Their places say little: the worse the scenes, the sooner more people stop helping.
        return max(out_of_reach, key=lambda plan: (plan.scenes_needed or 0, plan.margin))
    return max(plans, key=lambda plan: plan.places)


class _Outlook:
    """What is stated comes first, then what the study's own people show, then the forecast."""

    def __init__(self, forecast: Forecast, stated: Stated, result: ContrastResult | None) -> None:
        self.forecast, self._stated = forecast, stated
        self._people = result.participants if result and result.people_in_general else 0
        self._found = result.uncertainty if result and self._people >= FEWEST_TO_MEASURE else None
        self._scenes_met = (
            result.scenes if self._found and result and result.pictures_in_general else 0
        )
        self.worth = forecast.worth if forecast.general else math.inf

    @property
    def sources(self) -> dict[str, Source]:
        measured = {"participant_spread": self._found, "scene_spread": self._scenes_met}
        return {
            name: "stated"
            if getattr(self._stated, name) is not None
            else "measured"
            if known
            else "assumed"
            for name, known in measured.items()
        }

    def per_participant(self, places: int) -> float:
        if self._stated.participant_spread is not None:
            return self._stated.participant_spread**2
        if not (found := self._found):
            return self.forecast.per_participant(places)
        thinner = self.forecast.thinness(places) / self.forecast.thinness(self._people)
        return max(found.over_participants, found.over_blocks) * self._people * thinner

    @cached_property
    def per_scene(self) -> float:
        """A few people's noise hides it, so the forecast keeps a weight that falls as they come."""
        if self._stated.scene_spread is not None:
            return self._stated.scene_spread**2
        expected, found, scenes = self.forecast.per_scene(), self._found, self._scenes_met
        if not (found and scenes):
            return expected
        doubt = 2 / found.scenes_freedom * (found.over_blocks * scenes / expected) ** 2
        measured = max(found.over_scenes - found.over_blocks, 0) * scenes
        return (measured + doubt * expected) / (1 + doubt)

    @property
    def of_scenes(self) -> float:
        return self.per_scene / self.forecast.scenes if self.forecast.general else 0

    def margin(self, places: int) -> float:
        variance = self.per_participant(places) / places + self.of_scenes
        return _margin(variance, min(places, self.worth))


def _plan(outlook: _Outlook, margin: float) -> ContrastPlan:
    def enough(places: int) -> bool:
        if reachable:
            return outlook.margin(places) <= margin
        return outlook.per_participant(places) / places <= outlook.of_scenes / 2

    forecast, floor = outlook.forecast, _margin(outlook.of_scenes, outlook.worth)
    reachable = outlook.margin(MOST_GROUPS) <= margin
    places = bisect_left(range(MOST_GROUPS), True, lo=forecast.fewest, key=enough)
    needed = _scenes_needed(outlook, margin) if floor**2 > LARGE_SHARE * margin**2 else None
    return ContrastPlan(
        contrast=forecast.contrast,
        places=places,
        margin=outlook.margin(places),
        scenes=forecast.scenes,
        participant_spread=outlook.per_participant(places) ** 0.5,
        scene_spread=outlook.per_scene**0.5,
        sources=outlook.sources,
        reachable=reachable,
        scenes_needed=needed,
        advice=_advice(forecast, margin, floor, needed),
    )


def _margin(variance: float, fewest: float) -> float:
    return float(stdtrit(fewest - 1, QUANTILE) * variance**0.5)


def _scenes_needed(outlook: _Outlook, margin: float) -> int:
    """So many that they leave half of the variance for the participants."""
    scenes = outlook.forecast.scenes

    def enough(more: int) -> bool:
        return _margin(2 * outlook.per_scene / more, outlook.worth * more / scenes) <= margin

    return bisect_left(range(MOST_GROUPS), True, lo=scenes, key=enough)


def _advice(forecast: Forecast, margin: float, floor: float, needed: int | None) -> str | None:
    if not forecast.general:
        return "With so few scenes, the interval will speak for these pictures only."
    if not needed:
        return None
    verdict = "no number of people would give" if floor >= margin else "it takes many people to get"
    return (
        f"With {forecast.scenes} scenes, {verdict} ±{margin:g} bit, because the scenes alone leave "
        f"±{floor:.2g}. Use about {needed:,} scenes, or accept a wider interval."
    )
