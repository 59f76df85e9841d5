"""How many people a planned contrast needs, and whether it needs more scenes instead.

With P participants and S scenes, the variance of the difference is p²/P + s²/S. Here p is the
spread of one participant's own difference, and s is that of one scene's true difference.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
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
        _plan(Forecast(study, contrast, skill_spread), margin, stated, result)
        for contrast, result in zip_longest(study.protocol.contrasts, results)
    ]
    return max(plans, key=lambda plan: (not plan.reachable, plan.places))


def _plan(
    forecast: Forecast, margin: float, stated: Stated, result: ContrastResult | None
) -> ContrastPlan:
    spreads = stated.model_dump(include=set(Stated.model_fields), exclude_none=True)
    given = {name: spread**2 for name, spread in spreads.items()}
    measured = _measured(result) if result else {}
    known, scenes = measured | given, forecast.scenes
    per_scene = known["scene_spread"] if "scene_spread" in known else forecast.per_scene()
    of_scenes = per_scene / scenes * forecast.general
    worth = forecast.worth if forecast.general else math.inf

    def per_participant(places: int) -> float:
        known_part = known.get("participant_spread")
        return forecast.per_participant(places) if known_part is None else known_part

    def expected(places: int) -> float:
        return _margin(per_participant(places) / places + of_scenes, min(places, worth))

    def enough(places: int) -> bool:
        if reachable:
            return expected(places) <= margin
        return per_participant(places) / places <= of_scenes / 2

    reachable, floor = expected(MOST_GROUPS) <= margin, _margin(of_scenes, worth)
    places = bisect_left(range(MOST_GROUPS), True, lo=forecast.fewest, key=enough)
    limited = floor**2 > LARGE_SHARE * margin**2
    needed = _scenes_needed(per_scene, margin, scenes, worth) if limited else None
    return ContrastPlan(
        contrast=forecast.contrast,
        places=places,
        margin=expected(places),
        scenes=scenes,
        participant_spread=per_participant(places) ** 0.5,
        scene_spread=per_scene**0.5,
        sources={
            name: "stated" if name in given else "measured" if name in measured else "assumed"
            for name in Stated.model_fields
        },
        reachable=reachable,
        scenes_needed=needed,
        advice=_advice(forecast, margin, floor, needed),
    )


def _measured(result: ContrastResult) -> dict[str, float]:
    """The two variances, as far as the study's own people show them."""
    found = result.uncertainty
    if not found or not result.people_in_general or result.participants < FEWEST_TO_MEASURE:
        return {}
    of_people = max(found.over_participants, found.over_blocks, found.over_pixels)
    measured = {"participant_spread": of_people * result.participants}
    if result.pictures_in_general:
        measured["scene_spread"] = max(found.over_scenes - found.over_blocks, 0) * result.scenes
    return measured


def _margin(variance: float, fewest: float) -> float:
    return float(stdtrit(fewest - 1, QUANTILE) * variance**0.5)


def _scenes_needed(per_scene: float, margin: float, scenes: int, worth: float) -> int:
    """So many that they leave half of the variance for the participants."""

    def enough(more: int) -> bool:
        return _margin(2 * per_scene / more, worth * more / scenes) <= margin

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
