"""The two groups of people that a contrast by a question compares."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from pixelguess.errors import Invalid
from pixelguess.studies.questions import Answer, Answers, Question
from pixelguess.typed_numbers import plain, read_number

# By participant.
AnswersOf = Mapping[int, Answers]
_RANGES = [
    r"(?P<least>.+?) ?(?:to|\.\.|[-–]) ?(?P<most>.+)",
    r"(?P<least>.+?) ?(?:\+|or more)",
    r"(?:>=|≥) ?(?P<least>.+)",
    r"(?:<=|≤|up to) ?(?P<most>.+)",
    r"(?:<|under) ?(?P<under>.+)",
    r"(?:>|over) ?(?P<over>.+)",
    r"(?P<only>.+)",
]


@dataclass(frozen=True)
class AnswerGroup:
    """Those whose answer to `question` lies from `least` to `most`, as a number or a choice."""

    question: str
    least: float | str
    most: float | str
    label: str = field(compare=False)

    def holds(self, answer: Answer) -> bool:
        return answer is not None and self.least <= answer <= self.most  # type: ignore[operator]

    def members(self, answers: AnswersOf) -> list[int]:
        return [id for id, own in answers.items() if self.holds(own.get(self.question))]


def two_groups(question: Question, a: str, b: str) -> tuple[AnswerGroup, AnswerGroup]:
    if not question.groups_people:
        raise Invalid.about("by", f"“{question.name}” is free text, which cannot group people.")
    first, second = _group(question, a, "a"), _group(question, b, "b")
    if first.holds(second.least) or second.holds(first.least):
        raise Invalid.about("b", f"Someone could be in both “{first.label}” and “{second.label}”.")
    return first, second


def _group(question: Question, value: str, side: str) -> AnswerGroup:
    try:
        if question.kind != "choice":
            return _range(question, value.lower())
        choice = str(question.read(value))
    except ValueError as error:
        raise Invalid.about(side, f"For “{question.name}”, {error}.") from error
    return AnswerGroup(question.name, choice, choice, choice)


def _range(question: Question, value: str) -> AnswerGroup:
    for found in filter(None, (re.fullmatch(pattern, value) for pattern in _RANGES)):
        try:
            ends = {end: plain(read_number(text)) for end, text in found.groupdict().items()}
        except ValueError:
            continue
        group = _between(question.name, ends)
        least, most = question.limits
        if max(float(group.least), least) > min(float(group.most), most):
            raise ValueError(f"no answer can be {group.label}")
        return group
    raise ValueError("give a number or a range, such as 18 to 39, 40+ or under 40")


def _between(question: str, ends: dict[str, float]) -> AnswerGroup:
    match ends:
        case {"least": least, "most": most}:
            return AnswerGroup(question, least, most, f"{least} to {most}")
        case {"least": least}:
            return AnswerGroup(question, least, math.inf, f"{least} or more")
        case {"most": most}:
            return AnswerGroup(question, -math.inf, most, f"up to {most}")
        case {"under": end}:
            return AnswerGroup(question, -math.inf, math.nextafter(end, -math.inf), f"under {end}")
        case {"over": end}:
            return AnswerGroup(question, math.nextafter(end, math.inf), math.inf, f"over {end}")
    return AnswerGroup(question, ends["only"], ends["only"], str(ends["only"]))
