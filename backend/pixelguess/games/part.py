"""What boards and moves, the two parts of a game, both declare about themselves."""

from __future__ import annotations

from abc import ABC
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from pixelguess.games.condition import Condition


@dataclass(frozen=True)
class StudyTemplate:
    """A design that shows a game off. Each condition is given by the fields that it sets."""

    name: str
    title: str
    description: str
    conditions: Sequence[Mapping[str, Any]]


class Part(ABC):
    name: ClassVar[str]
    from_paper: ClassVar[bool] = False
    template: ClassVar[StudyTemplate | None] = None

    # Any one of these values in a condition chooses it. Each `game` named here becomes a choice.
    chosen_by: ClassVar[Sequence[tuple[str, Any]]] = ()
    # The editor hides both kinds of field. A refused one is an error, with this message, if set.
    ignores: ClassVar[Sequence[str]] = ()
    refuses: ClassVar[Mapping[str, str]] = {}
    # A clause that explains its `game` to a researcher.
    hint: ClassVar[str] = ""

    # Sentences for the methods' paragraphs on the task, the bounds, machines and scope.
    task: ClassVar[str] = ""
    bound: ClassVar[str] = ""
    machines: ClassVar[str] = ""
    scope: ClassVar[str] = ""
    references: ClassVar[Sequence[str]] = ()

    @classmethod
    def is_chosen(cls, condition: Condition) -> bool:
        return any(getattr(condition, field) == value for field, value in cls.chosen_by)

    @classmethod
    def settle(cls, condition: Condition) -> None:
        """Raise ValueError if the condition cannot be played, and fill in what it leaves open."""
        for field, message in cls.refuses.items():
            value = getattr(condition, field)
            if value and value != type(condition).model_fields[field].default:
                raise ValueError(message)
