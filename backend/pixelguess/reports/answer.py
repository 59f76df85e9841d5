"""A study's answer in a sentence, with which the live view and the report both open."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel, Field

from pixelguess.figures.study.naming import sides
from pixelguess.figures.study.subject import Subject
from pixelguess.games import BOARDS, MOVES
from pixelguess.games.condition import Condition
from pixelguess.results.quoted import condition_groups
from pixelguess.results.result_schema import ContrastResult, Generality, GroupResult
from pixelguess.science.bounds.shannon import Interval
from pixelguess.studies.contrast import CONDITION, PEOPLE_ADD
from pixelguess.wording import counted, guessers, listed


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
    a, b = sides(found)
    marks = ["explored, not planned"] * (not found.planned)
    conditions = _named(of, found.conditions)
    where = _where(found.within, conditions)
    who, added = guessers(of.results.simulated), found.measure == PEOPLE_ADD
    if not (gap := found.difference):
        asked = f"{who} add more for {b} than for {a}" if added else f"{b} take more bits than {a}"
        return Answer(sentence=f"{_marked(marks, f'{where}did {asked}?')} {found.unanswered}")
    marks += ["no clear difference"] * _holds_zero(gap)
    much = f"{_bits(gap.estimate)} {_way(gap.estimate)}"
    took = f"{b} took {much} than {a}"
    if added:
        took = f"{who} added {much} to the model for {b} than for {a}"
    sentence = f"{where}{took}, {_interval(_ends(gap), found)}; {_sample(of, found)}."
    notes = list(_contrast_notes(found, conditions, a, b))
    return Answer(sentence=_marked(marks, sentence), notes=notes, answered=True)


def _contrast_notes(
    found: ContrastResult, conditions: Sequence[Condition], a: str, b: str
) -> Iterator[str]:
    assert found.a
    assert found.b
    assert found.difference
    what = f"between upper bounds on the {_entropy(conditions)} ({_estimates(conditions)})"
    either = "take"
    if found.measure == PEOPLE_ADD:
        what, either = "in what the answers take off the learned predictor’s cross-entropy", "gain"
    yield (
        f"This is a difference {what}: {_signed(found.b.estimate)} bits per {_unit(conditions)} "
        f"for {b}, and {_signed(found.a.estimate)} for {a}."
    )
    if _holds_zero(found.difference):
        yield (
            f"The interval holds zero, so either could {either} more. "
            "That does not show them equal."
        )
    if found.by != CONDITION and conditions[1:]:
        yield f"Each of {len(conditions)} conditions has the same weight in both."
    if found.between_people:
        yield "Nobody was assigned to these groups, so they may differ in other ways too."
    yield _speaks_for(found)


def _of_group(of: Subject, group: GroupResult) -> Answer:
    bound, redundancy = group.leading, group.redundancy_lower
    assert bound
    assert redundancy
    conditions, where = _setting(of, group)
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
    if group.upper_joint:
        yield (
            f"It is from {guessers(of.results.simulated)} alone. What they give together with a "
            "model is further down."
        )
    if len({each.value for each in condition_groups(of.results).values() if each.leading}) > 1:
        yield "Of the conditions that have trials, none hides less than this one."
    if of.results.mixes_depths:
        yield f"It is of the pictures of {counted(group.bits, 'bit')}. Depths are never pooled."
    yield _speaks_for(group)


def what_people_add(of: Subject) -> Answer | None:
    """For the group of the study's one bound, once the model has played it."""
    if not ((group := of.results.headline) and (gain := group.people_add)):
        return None
    assert group.leading
    assert group.model_alone
    assert group.upper_joint
    (conditions, where), who = _setting(of, group), guessers(of.results.simulated)
    ends = _interval(f"{_signed(gain.low)} to {_signed(gain.high)}", group)
    added = f"added nothing clear to the model: {_signed(gain.estimate)} bit"
    if gain.low > 0:
        added = f"added {_bits(gain.estimate)} to the model"
    three = (
        f"Alone, {who} bound the {_entropy(conditions)} at {group.leading.estimate:.2f} bits per "
        f"{_unit(conditions)}. The model alone gives {group.model_alone.estimate:.2f}, and both "
        f"together {group.upper_joint.estimate:.2f}."
    )
    notes = [three, *_added_notes(of, group)]
    return Answer(
        sentence=_marked([], f"{where}{who} {added}, {ends}."), notes=notes, answered=True
    )


def _added_notes(of: Subject, group: GroupResult) -> Iterator[str]:
    assert group.leading
    assert group.upper_joint
    if group.upper_joint.estimate <= group.leading.estimate:
        least = _percent(1 - group.upper_joint.estimate / group.bits)
        rank = "It is the tightest of the three"
        if group.people_add and group.people_add.estimate < 0:
            rank = "Joining the two has a small cost, which here was more than the gain"
        yield (
            "For the pictures themselves, quote the bound from both, by which redundancy is at "
            f"least {least}. {rank}."
        )
    else:
        yield "With enough trials both together give the tightest bound. These are too few, so far."
    others = [each for each in condition_groups(of.results).values() if each.value != group.value]
    if gains := [f"“{it.value}”" for it in others if it.people_add and it.people_add.low > 0]:
        yield f"Of the other conditions, there was a clear gain in {listed(dict.fromkeys(gains))}."
    yield (
        "The model is the learned predictor. A gain shows knowledge that this model lacks, and "
        "another model may have it."
    )


def _setting(of: Subject, group: GroupResult) -> tuple[list[Condition], str]:
    conditions, several = _named(of, [group.condition]), of.study.protocol.conditions[1:]
    return conditions, _where(group.condition if several else None, conditions)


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


def _signed(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")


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
