"""From the cells' results to those of conditions and of sweeps."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest

from pixelguess.games import BOARDS
from pixelguess.games.condition import Condition
from pixelguess.results.result_schema import (
    CellResult,
    ConditionResult,
    EntropyRate,
    Mean,
    PictureRate,
    Summary,
)
from pixelguess.science.bounds.shannon import Interval, mean_and_error
from pixelguess.science.bounds.sweep import known_fraction, rate_interval
from pixelguess.science.predictors import PREDICTORS
from pixelguess.science.predictors.rate import meaningful_pictures_log10
from pixelguess.studies.edition import LoadedStudy, StudyPicture

# With fewer, a bound reads low, and the one from the next less known fraction stands in.
FEWEST_TRIALS_IN_A_SWEEP = 50
_AVERAGED = [
    name
    for name, field in ConditionResult.model_fields.items()
    if field.annotation == Mean | None and name in CellResult.model_fields
]


def summarise(study: LoadedStudy, by_id: Mapping[int, CellResult], participants: int) -> Summary:
    cells = list(by_id.values())
    conditions = [_condition_result(condition, cells) for condition in study.protocol.conditions]
    return Summary(
        participants=participants,
        cells=cells,
        conditions=conditions,
        entropy_rate=_entropy_rate(study, by_id),
    )


def _mean(values: Iterable[Interval | float | None]) -> Mean | None:
    numbers = [v.estimate if isinstance(v, Interval) else v for v in values if v is not None]
    if not numbers:
        return None
    mean, error = mean_and_error(numbers)
    return Mean(mean=mean, standard_error=error)


def _condition_result(condition: Condition, cells: Sequence[CellResult]) -> ConditionResult:
    played = [cell for cell in cells if cell.condition == condition.name and cell.trials]
    machines = [cell.predictors for cell in played if cell.predictors]
    by_guess_count = zip_longest(*(cell.histogram for cell in played), fillvalue=0)

    def by_predictor(field: str) -> dict[str, Mean]:
        means = {
            name: _mean(getattr(m[name], field) for m in machines if name in m)
            for name in PREDICTORS
        }
        return {name: mean for name, mean in means.items() if mean}

    return ConditionResult.model_validate(
        {
            "condition": condition.name,
            "quantity": BOARDS[condition.board].quantity,
            "deleted": condition.deleted,
            "pictures": len(played),
            "trials": sum(cell.trials for cell in played),
            "histogram": [sum(counts) for counts in by_guess_count],
            "predictors": by_predictor("upper"),
            "predictors_plugin": by_predictor("upper_plugin"),
            "predictors_cross_entropy": by_predictor("cross_entropy"),
            "panel_upper": _mean(cell.panel.upper for cell in played if cell.panel),
            **{field: _mean(getattr(cell, field) for cell in played) for field in _AVERAGED},
        }
    )


def _entropy_rate(study: LoadedStudy, results: Mapping[int, CellResult]) -> EntropyRate | None:
    rates = [rate for p in study.pictures if (rate := _picture_rate(study, p, results))]
    upper = _mean(rate.upper for rate in rates)
    count = _mean(rate.meaningful_pictures_log10 for rate in rates)
    if not upper or not count:
        return None
    return EntropyRate(pictures=rates, upper=upper, meaningful_pictures_log10=count)


def _picture_rate(
    study: LoadedStudy, picture: StudyPicture, results: Mapping[int, CellResult]
) -> PictureRate | None:
    sweep = [
        (cell.condition, upper)
        for cell in study.pictures[picture]
        if (upper := results[cell.id].upper_assisted)
        and results[cell.id].trials >= FEWEST_TRIALS_IN_A_SWEEP
        and cell.board.keeps_tile  # so all else is visible: no window, raster order or band
    ]
    trials, pixels = study.protocol.trials_per_block, picture.size**2
    known = [known_fraction(condition.viewing, picture.size, trials) for condition, _ in sweep]
    if len(set(known)) < 2:
        return None
    uppers, independent = [upper for _, upper in sweep], study.blocks_per_picture == 1
    rate = rate_interval(known, uppers, picture.bits, independent)
    return PictureRate(
        picture=picture.id,
        conditions=[condition.name for condition, _ in sweep],
        upper=rate,
        meaningful_pictures_log10=Interval(
            *(meaningful_pictures_log10(end, pixels) for end in vars(rate).values())
        ),
        possible_pictures_log10=meaningful_pictures_log10(picture.bits, pixels),
    )
