"""The ways a request is refused. The message names the cause and is safe to show."""

from collections.abc import Mapping
from typing import Self


class Refusal(Exception):
    """`fields` gives the plain words that a form puts beside each field at fault, by its path.

    `cause` is a word for programs, where one status can have several.
    """

    status = 400
    cause: str | None = None

    def __init__(self, detail: str = "", fields: Mapping[str, str] | None = None) -> None:
        super().__init__(detail)
        self.fields = fields or {}

    @classmethod
    def about(cls, field: str, detail: str) -> Self:
        return cls(detail, {field: detail})


class NotSignedIn(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class Outdated(Refusal):
    status = 412


class Invalid(Refusal, ValueError):
    status = 422


class TooOften(Refusal):
    status = 429


class Busy(Refusal):
    status = 503
