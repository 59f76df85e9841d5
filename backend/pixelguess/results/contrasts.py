"""Groups' bounds and the contrasts between them, from the sums of a study's cells."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pixelguess.errors import Invalid
from pixelguess.pictures.tags import SCENE
from pixelguess.results.joint_bounds import Joints, group_joint
from pixelguess.results.result_schema import ContrastResult, GroupResult
from pixelguess.results.sums import Sums, among, of_people_add, pool
from pixelguess.science.bounds import crossed
from pixelguess.science.bounds.crossed import Means, Pool, Uncertainty
from pixelguess.science.bounds.shannon import Interval, redundancy
from pixelguess.studies.answer_groups import AnswersOf
from pixelguess.studies.contrast import CONDITION, PEOPLE_ADD, Contrast
from pixelguess.studies.edition import LoadedStudy, StudyCell
from pixelguess.studies.groups import Comparison, Group, comparison, value_of, values_of

# A tag with more values names pictures rather than kinds of them. It can still be contrasted.
MOST_VALUES, MOST_GROUPS = 24, 200
NO_ANSWERS: AnswersOf = {}
SPEAKS_FOR = {
    (True, True): "people and pictures in general",
    (True, False): "people in general, on these pictures only",
    (False, True): "these observers only, on pictures in general",
    (False, False): "these observers and these pictures only",
}


def planned_results(study: LoadedStudy, sums: Sums, answers: AnswersOf) -> list[ContrastResult]:
    return [_planned(study, sums, contrast, answers) for contrast in study.protocol.contrasts]


def _planned(
    study: LoadedStudy, sums: Sums, contrast: Contrast, answers: AnswersOf
) -> ContrastResult:
    """A draft's pictures can lose their tags after it was saved."""
    try:
        return contrast_result(study, sums, contrast, answers)
    except Invalid as error:
        return ContrastResult(**_names(contrast), planned=True, unanswered=str(error))


def contrast_result(
    study: LoadedStudy, sums: Sums, contrast: Contrast, answers: AnswersOf = NO_ANSWERS
) -> ContrastResult:
    measured = of_people_add(sums) if contrast.measure == PEOPLE_ADD else sums
    return contrast_of(study, measured, contrast, answers)


def contrast_of(
    study: LoadedStudy, sums: Sums, contrast: Contrast, answers: AnswersOf
) -> ContrastResult:
    """`sums` are of the contrast's measure.

    Each condition has the same weight in both groups, so an uneven mix confounds nothing.
    """
    compared = comparison(study, contrast)
    of_a = of_b = sums
    if compared.people:
        ours, theirs = (group.members(answers) for group in compared.people)
        of_a, of_b, sums = among(sums, ours), among(sums, theirs), among(sums, ours + theirs)
    first, played = compared.cells[0], [cell for cell in compared.cells if cell.id in sums]
    fields = _names(compared.contrast) | {
        "conditions": list(dict.fromkeys(cell.condition.name for cell in compared.cells)),
        "quantity": first.board.quantity,
        "bits": first.picture.bits,
        "planned": compared.question in _planned_questions(study),
        "between_people": bool(compared.people),
        "paired": bool(_scenes(study, compared.a) & _scenes(study, compared.b)),
        "machine_finished_trials": sum(sums[cell.id].machine_finished for cell in played),
    }
    if missing := next(_missing(compared, of_a, of_b), None):
        return ContrastResult(**fields, **_counts(study, sums, played), unanswered=missing)
    kind = Means if contrast.measure == PEOPLE_ADD else Pool
    a, b = _pools(study, of_a, compared.a, kind), _pools(study, of_b, compared.b, kind)
    too_few = False
    if compared.people:
        (low, in_a), (high, in_b) = _pooled(compared.a, a), _pooled(compared.b, b)
        # Each group has to stand for its own population.
        too_few = not (in_a.participants_freedom and in_b.participants_freedom)
    else:
        low, high = _leading(sums, compared.a, a)[0], _leading(sums, compared.b, b)[0]
    signed = [*(replace(each, weight=-each.weight) for each in a), *b]
    if kind is Means:
        (difference, found), unassisted = crossed.mean_interval(signed), None
    else:
        found, plain = crossed.uncertainty(signed), [each.unassisted() for each in signed]
        most = crossed.highest(signed, bits := first.picture.bits)
        difference = found.around(high.estimate - low.estimate, most)
        unassisted = crossed.uncertainty(plain).around(crossed.bound(plain, bits), most)
    people = bool(found.participants_freedom) and not too_few
    return ContrastResult(
        **fields,
        **_counts(study, sums, played),
        **_generality(people, bool(found.scenes_freedom)),
        a=low,
        b=high,
        difference=difference,
        difference_unassisted=unassisted,
        uncertainty=found,
    )


def _names(contrast: Contrast) -> dict[str, Any]:
    return {
        "by": contrast.by,
        "a_value": contrast.a,
        "b_value": contrast.b,
        "within": contrast.within,
        "measure": contrast.measure,
    }


def _planned_questions(study: LoadedStudy) -> Iterator[object]:
    for contrast in study.protocol.contrasts:
        try:
            yield comparison(study, contrast).question
        except Invalid:
            continue


def _scenes(study: LoadedStudy, group: Group) -> set[int]:
    return {study.scenes[cell.picture] for cells in group for cell in cells}


def _missing(compared: Comparison, of_a: Sums, of_b: Sums) -> Iterator[str]:
    contrast = compared.contrast
    if not any(cell.id in of_a or cell.id in of_b for cell in compared.cells):
        yield f"No trial counts yet{' for either group' * bool(compared.people)}."
    for value, group, sums in ((contrast.a, compared.a, of_a), (contrast.b, compared.b, of_b)):
        for cells in group:
            if not any(cell.id in sums for cell in cells):
                where = f" in “{cells[0].condition.name}”" * (len(group) > 1)
                yield f"No trial counts yet for “{value}”{where}."


def _pools(study: LoadedStudy, sums: Sums, group: Group, kind: type[Pool] = Pool) -> list[Pool]:
    played = ([cell for cell in cells if cell.id in sums] for cells in group)
    return [pool(study, sums, cells, 1 / len(group), kind) for cells in played]


def _pooled(group: Group, pools: Sequence[Pool]) -> tuple[Interval, Uncertainty]:
    means, bits = isinstance(pools[0], Means), group[0][0].picture.bits
    return crossed.mean_interval(pools) if means else crossed.bound_interval(pools, bits)


def _leading(sums: Sums, group: Group, pools: Sequence[Pool]) -> tuple[Interval, Uncertainty]:
    """A group with only one cell played has that cell's very bound."""
    interval, found = _pooled(group, pools)
    played = [sums[cell.id] for cells in group for cell in cells if cell.id in sums]
    return (interval if played[1:] else played[0].leading), found


def _counts(study: LoadedStudy, sums: Sums, played: Sequence[StudyCell]) -> dict[str, Any]:
    parts = [sums[cell.id] for cell in played]
    return {
        "participants": len(np.unique(np.concatenate([[], *(p.participants for p in parts)]))),
        "scenes": len({study.scenes[cell.picture] for cell in played}),
        "trials": round(sum(part.rows[:, crossed.TRIALS].sum() for part in parts)),
    }


def _generality(people: bool, pictures: bool) -> dict[str, Any]:
    return {
        "people_in_general": people,
        "pictures_in_general": pictures,
        "speaks_for": SPEAKS_FOR[people, pictures],
    }


def group_results(study: LoadedStudy, sums: Sums, joints: Joints) -> list[GroupResult]:
    """Every condition, and as many tags as there is room for, those of planned contrasts first."""
    groups = _groups(study, CONDITION)
    tags = sorted({name for picture in study.pictures for name in picture.tags} - {SCENE})
    for tag in sorted(tags, key=lambda name: name not in study.protocol.frozen_tags):
        if 1 < len(values_of(study, tag)) <= MOST_VALUES:
            own = _groups(study, tag)
            groups |= own if len(groups) + len(own) <= MOST_GROUPS else {}
    return [_group_result(study, sums, joints, by, cells) for (by, *_), cells in groups.items()]


def _groups(study: LoadedStudy, by: str) -> dict[tuple[Any, ...], list[StudyCell]]:
    groups: dict[tuple[Any, ...], list[StudyCell]] = {}
    places = {condition.name: at for at, condition in enumerate(study.protocol.conditions)}
    for cell in sorted(study.cells.values(), key=lambda cell: places[cell.condition.name]):
        if value := value_of(cell, by):
            groups.setdefault((by, value, cell.condition.name, cell.picture.bits), []).append(cell)
    return groups


def _group_result(
    study: LoadedStudy, sums: Sums, joints: Joints, by: str, cells: list[StudyCell]
) -> GroupResult:
    first, played = cells[0], [cell for cell in cells if cell.id in sums]
    fields = _counts(study, sums, played)
    if played:
        leading, found = _leading(sums, [cells], _pools(study, sums, [cells]))
        people = bool(found.participants_freedom) if played[1:] else sums[played[0].id].general
        fields |= _generality(people, bool(found.scenes_freedom))
        fields |= {"leading": leading, "redundancy_lower": redundancy(leading, first.picture.bits)}
    return GroupResult(
        **fields,
        **dict(group_joint(study, joints, cells)),
        by=by,
        value=value_of(first, by),
        condition=first.condition.name,
        quantity=first.board.quantity,
        bits=first.picture.bits,
        pictures=len(cells),
        played_pictures=len(played),
    )


def headline(study: LoadedStudy, groups: Sequence[GroupResult]) -> GroupResult | None:
    """The design chooses it, and never the bounds, of which the lowest would be too low."""
    hidden = {
        each.name: (
            each.board != "deleted",
            each.targets != "all",
            bool(each.window or each.annulus or each.hole),
            each.deleted,
        )
        for each in study.protocol.conditions
    }
    played = [group for group in groups if group.by == CONDITION and group.leading]
    return min(played, key=lambda group: (hidden[group.value], -group.pictures), default=None)
