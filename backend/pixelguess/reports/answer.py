"""A study's answer in a sentence, with which the live view and the report both open."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel, Field

from pixelguess.figures.study.naming import phrase
from pixelguess.figures.study.subject import Subject
from pixelguess.games import BOARDS, MOVES
from pixelguess.games.condition import Condition
from pixelguess.results.quoted import condition_groups
from pixelguess.results.result_schema import ContrastResult, Generality, GroupResult
from pixelguess.science.bounds.shannon import Interval
from pixelguess.studies.contrast import CONDITION
from pixelguess.wording import counted, listed


class Answer(BaseModel):
    sentence: str = Field(description="The first planned contrast, or else the study's one bound")
    notes: list[str] = Field([], description="What its numbers are")
    others: list[str] = Field([], description="A sentence for each further planned contrast")
    answered: bool = Field(False, description="Otherwise the sentence says what is missing")


def answer_of(of: Subject) -> Answer:
    if planned := of.results.contrasts:
        answer = of_contrast(of, planned[0])
        answer.others = [of_contrast(of, each).sentence for each in planned[1:]]
        several = f"{len(planned)} contrasts were planned, and no interval is widened for that."
        answer.notes += [several] * bool(answer.others)
        return answer
    if group := of.results.headline:
        return _of_group(of, group)
    return Answer(sentence="How predictable are the pictures? No trial counts yet.")


def of_contrast(of: Subject, found: ContrastResult) -> Answer:
    a, b = (phrase(found.by, value) for value in (found.a_value, found.b_value))
    marks = ["explored, not planned"] * (not found.planned)
    conditions = _named(of, found.conditions)
    where = _where(found.within, conditions)
    if not (gap := found.difference):
        question = _marked(marks, f"{where}did {b} take more bits than {a}?")
        return Answer(sentence=f"{question} {found.unanswered}")
    marks += ["no clear difference"] * _holds_zero(gap)
    took = f"{where}{b} took {_bits(gap.estimate)} {_way(gap.estimate)} than {a}"
    sentence = f"{took}, {_interval(_ends(gap), found)}; {_sample(of, found)}."
    notes = list(_contrast_notes(found, conditions, a, b))
    return Answer(sentence=_marked(marks, sentence), notes=notes, answered=True)


def _contrast_notes(
    found: ContrastResult, conditions: Sequence[Condition], a: str, b: str
) -> Iterator[str]:
    assert found.a
    assert found.b
    assert found.difference
    yield (
        f"This is a difference between upper bounds on the {_entropy(conditions)} "
        f"({_estimates(conditions)}): {found.b.estimate:.2f} bits per {_unit(conditions)} for {b}, "
        f"and {found.a.estimate:.2f} for {a}."
    )
    if _holds_zero(found.difference):
        yield "The interval holds zero, so either could take more. That does not show them equal."
    if found.by != CONDITION and conditions[1:]:
        yield f"Each of {len(conditions)} conditions has the same weight in both."
    yield _speaks_for(found)


def _of_group(of: Subject, group: GroupResult) -> Answer:
    bound, redundancy = group.leading, group.redundancy_lower
    assert bound
    assert redundancy
    conditions = _named(of, [group.condition])
    where = _where(group.condition if of.study.protocol.conditions[1:] else None, conditions)
    sentence = (
        f"{where}the {_entropy(conditions)} is at most {bound.estimate:.2f} of "
        f"{counted(group.bits, 'bit')} per {_unit(conditions)}, "
        f"{_interval(f'{bound.low:.2f} to {bound.high:.2f}', group)}, so redundancy is at least "
        f"{_percent(redundancy.estimate)}; {_sample(of, group)}."
    )
    notes = [*_group_notes(of, group, conditions), *_rates(of)]
    return Answer(sentence=_marked([], sentence), notes=notes, answered=True)


def _group_notes(of: Subject, group: GroupResult, conditions: Sequence[Condition]) -> Iterator[str]:
    meaning = "" if _narrowing(conditions[0]) else BOARDS[conditions[0].board].meaning
    yield f"This is an upper bound ({_estimates(conditions)}). {meaning}".strip()
    if len({each.value for each in condition_groups(of.results).values() if each.leading}) > 1:
        yield "Of the conditions that have trials, none hides less than this one."
    if of.results.mixes_depths:
        yield f"It is of the pictures of {counted(group.bits, 'bit')}. Depths are never pooled."
    yield _speaks_for(group)


def _rates(of: Subject) -> Iterator[str]:
    for depth in of.results.entropy_rate.depths if of.results.entropy_rate else []:
        assert depth.upper
        pictures = of.results.with_depth(counted(len(depth.pictures), "picture"), depth.bits)
        yield (
            f"From the sweep, the entropy rate is at most {depth.upper.mean:.2f} bits per pixel "
            f"({'the mean of ' * (len(depth.pictures) > 1)}{pictures})."
        )


def _named(of: Subject, names: Sequence[str]) -> list[Condition]:
    return [each for each in of.study.protocol.conditions if each.name in names]


def _where(name: str | None, conditions: Sequence[Condition]) -> str:
    """How a sentence opens if it is about one condition of several, a hole or a region."""
    shared = {_narrowing(each) for each in conditions}
    clauses = [name and f"in “{name}”", shared.pop() if len(shared) == 1 else ""]
    return "".join(f"{clause}, " for clause in clauses if clause)


def _narrowing(condition: Condition) -> str:
    side = 2 * (condition.hole or 0) + 1
    parts = [f"a hole of {side} × {side} pixels"] * bool(condition.hole)
    parts += ["targets kept to a region"] * (condition.targets == "region")
    return f"with {listed(parts)}" if parts else ""


def _entropy(conditions: Sequence[Condition]) -> str:
    return "entropy" if any(map(_narrowing, conditions)) else BOARDS[conditions[0].board].quantity


def _unit(conditions: Sequence[Condition]) -> str:
    return BOARDS[conditions[0].board].unit


def _estimates(conditions: Sequence[Condition]) -> str:
    return listed(dict.fromkeys(MOVES[each.move].estimate for each in conditions), "or")


def _marked(marks: Sequence[str], sentence: str) -> str:
    """As in "Explored, not planned. No clear difference: inverted pictures took"."""
    *earlier, last = [*marks[:-1], ": ".join([*marks[-1:], sentence])]
    return ". ".join(part[0].upper() + part[1:] for part in (*earlier, last))


def _holds_zero(gap: Interval) -> bool:
    return gap.low <= 0 <= gap.high


def _bits(value: float) -> str:
    return f"{abs(value):.2f} bit{'s' * (round(abs(value), 2) > 1)}"


def _way(value: float) -> str:
    return "less" if value < 0 else "more"


def _ends(gap: Interval) -> str:
    if _holds_zero(gap):
        return f"{abs(gap.low):.2f} less to {abs(gap.high):.2f} more"
    near, far = sorted((abs(gap.low), abs(gap.high)))
    return f"{near:.2f} to {far:.2f}"


def _percent(share: float) -> str:
    return f"{round(100 * share)} %".replace("-", "−")


def _is_general(found: Generality) -> bool:
    return found.people_in_general and found.pictures_in_general


def _interval(ends: str, found: Generality) -> str:
    return f"95 % interval {ends}" + f" for {found.speaks_for}" * (not _is_general(found))


def _speaks_for(found: Generality) -> str:
    few = ["participants"] * (not found.people_in_general)
    few += ["scenes"] * (not found.pictures_in_general)
    if few:
        return f"The {listed(few)} are too few, or too unequal in trials, to speak for others."
    return "The interval allows for differences between participants and between scenes."


def _sample(of: Subject, found: Generality) -> str:
    if of.results.simulated:
        who = counted(found.participants, "simulated participant")
    else:
        who = f"{found.participants:,} {'person' if found.participants == 1 else 'people'}"
    return f"{who}, {counted(found.scenes, 'scene')}"
