"""What participants are asked before or after the task, and what counts as an answer."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, field_validator, model_validator

from pixelguess.fields import Line, shaped
from pixelguess.pictures.tags import SCENE, VERSION, folded
from pixelguess.studies.contrast import CONDITION
from pixelguess.typed_numbers import plain, read_number
from pixelguess.wording import listed

MOST_QUESTIONS, MOST_POINTS, LARGEST_NUMBER = 20, 11, 10**12
# In UTF-8 this many characters always fit a participant's request.
LONGEST_ANSWER = 1000
_NAME = shaped(r"^[a-z][a-z0-9_]{0,31}$", "a small letter, and then up to 31 of a-z, 0-9 and _")
_FIELDS_OF = {
    "number": {"least", "most"},
    "choice": {"choices"},
    "scale": {"least", "most", "least_label", "most_label"},
    "text": set(),
}
# None is a question that was skipped.
Answer = int | float | str | None
Answers = Mapping[str, Answer]
Limit = Annotated[float, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]

READY: dict[str, dict[str, Any]] = {
    "age": {"text": "How old are you, in years?", "kind": "number", "least": 1, "most": 120},
    "vision": {
        "text": "How is your eyesight at this screen, just now?",
        "kind": "choice",
        "choices": ["Normal", "Corrected by glasses or lenses", "Not fully corrected"],
    },
    "comments": {
        "text": "Is there anything you would like to tell us? Please leave out names.",
        "kind": "text",
        "when": "after",
    },
}


class Question(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    name: str = Field(pattern=_NAME, description="Names its column, and is a contrast's `by`")
    text: Line = Field(min_length=1, description="What participants read")
    kind: Literal["number", "choice", "scale", "text"]
    when: Literal["before", "after"] = Field("before", description="Before or after the task")
    required: bool = Field(False, description="Otherwise it can be skipped")
    choices: list[Annotated[Line, Field(min_length=1)]] = Field([], max_length=30)
    least: Limit | None = Field(None, description="The lowest number, or a scale's first point")
    most: Limit | None = Field(None, description="The highest number, or a scale's last point")
    least_label: Line = Field("", description="What a scale's first point means")
    most_label: Line = Field("", description="What its last point means")

    @property
    def groups_people(self) -> bool:
        return self.kind != "text"

    @property
    def limits(self) -> tuple[float, float]:
        least = -LARGEST_NUMBER if self.least is None else self.least
        return plain(least), plain(LARGEST_NUMBER if self.most is None else self.most)

    @property
    def options(self) -> list[str]:
        """Those of a choice or a scale."""
        if self.kind != "scale":
            return self.choices
        return list(map(str, range(int(self.limits[0]), int(self.limits[1]) + 1)))

    def read(self, given: Answer) -> Answer:
        """An answer as it is stored. Raises `ValueError` if it is none to this question."""
        if given is None or not (text := str(given).strip()):
            if self.required:
                raise ValueError("this question needs an answer")
            return None
        if self.kind == "text":
            return text.replace("\r\n", "\n").replace("\0", "")
        if self.kind == "choice":
            return self._option(text)
        number = plain(self._in_range(read_number(given) if isinstance(given, str) else given))
        return int(self._option(str(number))) if self.kind == "scale" else number

    def _option(self, text: str) -> str:
        for option in self.options:
            if folded(option) == folded(text):
                return option
        raise ValueError(f"the answer must be {listed((f'“{it}”' for it in self.options), 'or')}")

    def _in_range(self, number: float) -> float:
        least, most = self.limits
        if not least <= number <= most:
            raise ValueError(f"the answer must be from {least} to {most}")
        return number

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if name in (CONDITION, SCENE, VERSION):
            raise ValueError(f"a question cannot be named “{name}”, which has another meaning")
        return name

    @field_validator("choices", mode="before")
    @classmethod
    def _one_to_a_line(cls, choices: Any) -> Any:
        return [*filter(str.strip, choices.splitlines())] if isinstance(choices, str) else choices

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        given = self.model_dump(exclude_defaults=True).keys() & set().union(*_FIELDS_OF.values())
        if unused := sorted(given - _FIELDS_OF[self.kind]):
            raise ValueError(f"a {self.kind} question has no use for `{unused[0]}`")
        if self.kind == "choice" and not 1 < len({*map(folded, self.choices)}) == len(self.choices):
            raise ValueError("a choice question needs two or more choices, all different")
        if self.kind == "scale":
            self.least = 1 if self.least is None else self.least
            self.most = 5 if self.most is None else self.most
            if self.least % 1 or self.most % 1 or self.most - self.least >= MOST_POINTS:
                raise ValueError(f"a scale has whole numbers, and at most {MOST_POINTS} of them")
        if self.least is not None and self.most is not None and self.least >= self.most:
            raise ValueError("a question’s lowest answer must be below its highest")
        return self


def _ready(question: Any) -> Any:
    if not isinstance(question, str):
        return question
    if question not in READY:
        raise ValueError(f"the ready questions are {listed(READY)}")
    return {"name": question, **READY[question]}


QuestionOrReady = Annotated[
    Question, BeforeValidator(_ready, json_schema_input_type=Question | str)
]
