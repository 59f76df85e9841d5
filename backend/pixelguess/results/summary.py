"""A study's results from its cells', with the entropy rate that a sweep bounds."""

from collections.abc import Mapping, Sequence

from pixelguess.results import contrasts
from pixelguess.results.conditions import condition_result
from pixelguess.results.joint_bounds import Joints
from pixelguess.results.labels import picture_names
from pixelguess.results.result_schema import (
    CellResult,
    EntropyRate,
    Mean,
    MeanRate,
    PictureRate,
    Summary,
)
from pixelguess.results.sums import Sums
from pixelguess.science.bounds.shannon import Interval, mean_and_error
from pixelguess.science.bounds.sweep import known_fraction, rate_interval
from pixelguess.science.predictors.rate import meaningful_pictures_log10
from pixelguess.studies.answer_groups import AnswersOf
from pixelguess.studies.edition import LoadedStudy, StudyCell
from pixelguess.studies.study_pictures import StudyPicture

# With fewer, a bound is too low, and the one from the next less known fraction stands in.
FEWEST_TRIALS_IN_A_SWEEP = 50


def summarise(
    study: LoadedStudy,
    by_id: Mapping[int, CellResult],
    sums: Sums,
    joints: Joints,
    answers: AnswersOf,
) -> Summary:
    cells, groups = list(by_id.values()), contrasts.group_results(study, sums, joints)
    return Summary(
        contrasts=contrasts.planned_results(study, sums, answers),
        headline=contrasts.headline(study, groups),
        groups=groups,
        cells=cells,
        conditions=[
            condition_result(each, [cell for cell in cells if cell.condition == each.name], groups)
            for each in study.protocol.conditions
        ],
        entropy_rate=_entropy_rate(study, by_id),
        order_confounded=study.blocks_per_picture > 1 and len(study.protocol.conditions) > 1,
        picture_names=picture_names(study),
    )


def is_a_sweep(study: LoadedStudy) -> bool:
    """Whether enough trials would give an entropy rate."""
    return len({c.condition.deleted for c in study.cells.values() if _sweeps(c)}) > 1


def _sweeps(cell: StudyCell) -> bool:
    """All else is visible, and any pixel can be a target: no window, hole, band or region."""
    return cell.board.keeps_tile and cell.condition.targets == "all"


def _entropy_rate(study: LoadedStudy, results: Mapping[int, CellResult]) -> EntropyRate | None:
    rates = {p: rate for p in study.pictures if (rate := _picture_rate(study, p, results))}
    if not rates:
        return None
    depths = sorted({picture.bits for picture in rates})
    by_depth = [_mean_rate({p: r for p, r in rates.items() if p.bits == bits}) for bits in depths]
    return EntropyRate(**dict(_mean_rate(rates)), by_depth=by_depth if depths[1:] else [])


def _mean_rate(rates: Mapping[StudyPicture, PictureRate]) -> MeanRate:
    one_depth = len({picture.bits for picture in rates}) == 1
    one_shape = one_depth and len({picture.size for picture in rates}) == 1
    counts = [rate.meaningful_pictures_log10 for rate in rates.values()]
    return MeanRate(
        pictures=list(rates.values()),
        bits=next(iter(rates)).bits if one_depth else None,
        upper=_mean([rate.upper for rate in rates.values()]) if one_depth else None,
        meaningful_pictures_log10=_mean(counts) if one_shape else None,
    )


def _mean(values: Sequence[Interval]) -> Mean:
    mean, error = mean_and_error([value.estimate for value in values])
    return Mean(mean=mean, standard_error=error)


def _picture_rate(
    study: LoadedStudy, picture: StudyPicture, results: Mapping[int, CellResult]
) -> PictureRate | None:
    cells = [
        cell
        for cell in study.pictures[picture]
        if results[cell.id].trials >= FEWEST_TRIALS_IN_A_SWEEP and _sweeps(cell)
    ]
    trials, pixels = study.protocol.trials_per_block, picture.size**2
    known = [known_fraction(cell.condition.viewing, picture.size, trials) for cell in cells]
    if len(set(known)) < 2:
        return None

    def rate_of(uppers: list[Interval]) -> Interval:
        return rate_interval(known, uppers, picture.bits, study.blocks_per_picture == 1)

    rate = rate_of([bound for cell in cells if (bound := results[cell.id].upper_assisted)])
    joint = [bound for cell in cells if (bound := results[cell.id].upper_joint)]
    return PictureRate(
        upper_joint=rate_of(joint) if len(joint) == len(cells) else None,
        picture=picture.id,
        conditions=[cell.condition.name for cell in cells],
        upper=rate,
        meaningful_pictures_log10=Interval(
            *(meaningful_pictures_log10(end, pixels) for end in vars(rate).values())
        ),
        possible_pictures_log10=meaningful_pictures_log10(picture.bits, pixels),
    )
