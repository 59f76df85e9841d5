"""Answers to a study's questions. No guess and no completion code ever waits for one."""

import math
import random
from collections.abc import Callable
from typing import Annotated

from pydantic import BaseModel, Field, StrictFloat, StrictInt, ValidationError, field_validator
from sqlmodel import Session
from typing_extensions import TypedDict

from pixelguess.database.tables import Participant
from pixelguess.errors import Conflict, Invalid
from pixelguess.play.states import TokenHolder
from pixelguess.studies import lifecycle
from pixelguess.studies.answer_groups import two_groups
from pixelguess.studies.protocol import Design
from pixelguess.studies.questions import LONGEST_ANSWER, Answer, Question
from pixelguess.typed_numbers import plain


class NewAnswer(BaseModel, extra="forbid"):
    question: str = Field(max_length=32, description="Its name")
    answer: Annotated[str, Field(max_length=LONGEST_ANSWER)] | StrictInt | StrictFloat | None = (
        Field(description="A number may be text, as it was typed. Null skips the question")
    )

    @field_validator("answer", mode="wrap")
    @classmethod
    def _in_one_sentence(cls, given: object, check: Callable[[object], Answer]) -> Answer:
        try:
            return check(given)
        except ValidationError as error:
            text = f"a text of up to {LONGEST_ANSWER:,} characters"
            raise ValueError(f"an answer is a number, {text}, or null") from error


class Unanswered(TypedDict):
    questions: Annotated[list[str], Field(description="The names of those to ask now, in order")]


def still_to_ask(design: Design, person: Participant) -> list[str]:
    """Someone who was screened out is asked nothing more."""
    now = {None: "before", "finished": "after"}.get(person.exit)
    return [it.name for it in design.questions if it.when == now and it.name not in person.answers]


def unanswered(holder: TokenHolder) -> Unanswered:
    return Unanswered(questions=still_to_ask(holder.study.protocol, holder.participant))


def store(session: Session, token: str, new: NewAnswer) -> Unanswered:
    """The first answer stands. The reply is the same either way, so it gives none away."""
    holder = TokenHolder(session, token)
    if not (question := holder.study.protocol.question(new.question)):
        raise Invalid.about("question", f"This study has no question named “{new.question}”.")
    if question.when == "after" and holder.participant.exit != "finished":
        raise Conflict("This question comes after the last trial.")
    try:
        answer = question.read(new.answer)
    except ValueError as error:
        raise Invalid.about("answer", f"For “{question.name}”, {error}.") from error
    lifecycle.touch(session, holder.study.id)
    # Until the lock was taken, another tab could have answered, or withdrawn.
    session.expunge(holder.participant)
    person = (holder := TokenHolder(session, token)).participant
    if person.answers.get(question.name) is None:
        person.answers = person.answers | {question.name: answer}
    return unanswered(holder)


def made_up(design: Design, seed: str) -> dict[str, Answer]:
    """A simulated participant's. They fall into the groups of any planned contrast by chance."""
    chance = random.Random(seed)
    return {each.name: chance.choice(_likely(design, each)) for each in design.questions}


def _likely(design: Design, question: Question) -> list[Answer]:
    if question.kind == "text":
        return ["A simulated answer"]
    if question.options:
        return list(map(question.read, question.options))
    planned = (two_groups(question, c.a, c.b) for c in design.contrasts if c.by == question.name)
    spans = [(float(it.least), float(it.most)) for groups in planned for it in groups]
    return [_within(question, *span) for span in spans or [(18, 18), (30, 30), (60, 60)]]


def _within(question: Question, least: float, most: float) -> float:
    """A round number in the span, or as near to it as the question allows."""
    whole = math.ceil(least) if math.isfinite(least) else math.floor(most)
    return plain(min(max(min(whole, most), question.limits[0]), question.limits[1]))
