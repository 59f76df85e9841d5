"""Field types that several models share, and plain words for their patterns."""

from typing import Annotated

from pydantic import StringConstraints

LARGEST_INTEGER = 2**31 - 1
LONGEST_LINE = 200
PATTERN_MEANINGS: dict[str, str] = {}


def shaped(pattern: str, meaning: str) -> str:
    """A pattern whose refusal says "must be `meaning`" instead of quoting the pattern."""
    PATTERN_MEANINGS[pattern] = meaning
    return pattern


Line = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True,
        max_length=LONGEST_LINE,
        pattern=shaped(r"^[^\x00-\x1f]*$", "one line of text"),
    ),
]
