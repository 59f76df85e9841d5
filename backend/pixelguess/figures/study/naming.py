"""What sentences and figures call the two sides of a contrast."""

from typing import get_args

from pixelguess.pictures.tags import VERSION
from pixelguess.results.result_schema import ContrastResult
from pixelguess.science.stimuli.versions import Transform
from pixelguess.studies.contrast import CONDITION

_VERSIONS = {name: name.replace("_", "-") for name in ("original", *get_args(Transform))}


def label(by: str, value: str) -> str:
    return _VERSIONS.get(value, value) if by == VERSION else value


def sides(found: ContrastResult) -> tuple[str, str]:
    return _phrase(found, found.a_value), _phrase(found, found.b_value)


def _phrase(found: ContrastResult, value: str) -> str:
    """A researcher's own words are quoted, so that any value makes a sentence."""
    by = found.by
    if found.between_people:
        return f"participants with {by} “{value}”"
    if by == CONDITION:
        return f"condition “{value}”"
    if by == VERSION and value in _VERSIONS:
        return f"{_VERSIONS[value]} pictures"
    return f"pictures with {by} “{value}”"
