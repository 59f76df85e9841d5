"""Which of a study's cells a contrast compares, or why it cannot."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pixelguess.errors import Invalid
from pixelguess.pictures.tags import folded
from pixelguess.studies.answer_groups import AnswerGroup, two_groups
from pixelguess.studies.contrast import CONDITION, Contrast
from pixelguess.wording import listed

if TYPE_CHECKING:
    from pixelguess.studies.edition import LoadedStudy, StudyCell

MOST_VALUES_NAMED = 12
# A group's cells, with one list for each condition.
Group = list[list["StudyCell"]]


@dataclass(frozen=True)
class Comparison:
    """`contrast` is spelled as the study spells it.

    By a question, both sides have the same cells, and `people` says whose trials each takes.
    """

    contrast: Contrast
    a: Group
    b: Group
    people: tuple[AnswerGroup, AnswerGroup] | None = None

    @property
    def cells(self) -> list[StudyCell]:
        return list(dict.fromkeys(cell for cells in (*self.a, *self.b) for cell in cells))

    @property
    def question(self) -> tuple[object, ...]:
        """The same for contrasts that compare the same cells, either way round."""
        sides = (frozenset(c.id for cells in side for c in cells) for side in (self.a, self.b))
        return (
            self.contrast.by,
            self.contrast.measure,
            frozenset(sides),
            frozenset(self.people or ()),
        )


def value_of(cell: StudyCell, by: str) -> str | None:
    return cell.condition.name if by == CONDITION else cell.picture.tags.get(by)


def values_of(study: LoadedStudy, by: str) -> list[str]:
    """In the order of the study's pictures or conditions."""
    return list(dict.fromkeys(filter(None, (value_of(c, by) for c in study.cells.values()))))


def comparison(study: LoadedStudy, contrast: Contrast) -> Comparison:
    """Raises `Invalid`, about the contrast's field that is at fault."""
    question = study.protocol.question(contrast.by)
    if question and (question.groups_people or not values_of(study, contrast.by)):
        people = two_groups(question, contrast.a, contrast.b)
        spelled = _spelled(study, contrast, people[0].label, people[1].label)
        found = Comparison(spelled, cells := _group(study, spelled, None), cells, people)
    else:
        spelled = _spelled(study, contrast, *_two_values(study, contrast))
        a, b = (_group(study, spelled, value) for value in (spelled.a, spelled.b))
        found = Comparison(spelled, a, b)
    _check_alike(found)
    return found


def check_planned(study: LoadedStudy) -> None:
    asked = set()
    for place, contrast in enumerate(study.protocol.contrasts):
        try:
            if (question := comparison(study, contrast).question) in asked:
                raise Invalid.about("b", "This contrast is planned twice.")
        except Invalid as error:
            fields = {f"contrasts.{place}.{name}": text for name, text in error.fields.items()}
            raise Invalid(f"Planned contrast {place + 1}: {error}", fields) from error
        asked.add(question)


def _two_values(study: LoadedStudy, contrast: Contrast) -> tuple[str, str]:
    by = contrast.by
    if not (values := values_of(study, by)):
        raise Invalid.about("by", f"None of the study’s pictures has the tag “{by}”.")
    a, b = (_among(values, by, getattr(contrast, field), field) for field in ("a", "b"))
    if a == b:
        raise Invalid.about("b", f"A contrast needs two different values, and both are “{a}”.")
    return a, b


def _spelled(study: LoadedStudy, contrast: Contrast, a: str, b: str) -> Contrast:
    by, within = contrast.by, contrast.within or None
    if within and by == CONDITION:
        raise Invalid.about("within", "Conditions cannot be compared within one condition.")
    within = within and _among(values_of(study, CONDITION), CONDITION, within, "within")
    return Contrast(by=by, a=a, b=b, within=within, measure=contrast.measure)


def _among(values: list[str], by: str, given: str, field: str) -> str:
    alike = [value for value in values if folded(value) == folded(given)]
    if alike:
        return given if given in alike else alike[0]
    more = ["others"] * (len(values) > MOST_VALUES_NAMED)
    named = listed([*(f"“{value}”" for value in values[:MOST_VALUES_NAMED]), *more])
    raise Invalid.about(field, f"The study has no {by} “{given}”. It has {named}.")


def _group(study: LoadedStudy, contrast: Contrast, value: str | None) -> Group:
    """With no `value`, of every picture."""
    by_condition: dict[str, list[StudyCell]] = {}
    for cell in study.cells.values():
        has_value = value in (None, value_of(cell, contrast.by))
        if has_value and contrast.within in (None, cell.condition.name):
            by_condition.setdefault(cell.condition.name, []).append(cell)
    return list(by_condition.values())


def _check_alike(found: Comparison) -> None:
    if len(depths := _kinds(cell.picture.bits for cell in found.cells)) > 1:
        sentence = f"Pictures of {listed(depths)} bits cannot be compared. Prepare them alike."
        raise Invalid.about("b", sentence)
    if len(quantities := _kinds(cell.board.quantity for cell in found.cells)) > 1:
        sentence = f"The conditions bound the {listed(quantities, 'and the')}, which cannot be"
        if found.contrast.by == CONDITION:
            raise Invalid.about("b", f"{sentence} compared.")
        raise Invalid.about("within", f"{sentence} averaged. Compare within one condition.")


def _kinds(values: Iterable[object]) -> list[str]:
    return sorted(set(map(str, values)))
