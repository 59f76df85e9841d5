"""Pydantic's errors, worded for someone who is filling in a form."""

from collections.abc import Mapping, Sequence
from typing import Any

from pixelguess.fields import PATTERN_MEANINGS

# Each goes on from the field's label, which only the form knows.
_PREDICATES = {
    "missing": "must be filled in",
    "extra_forbidden": "must be left out, since there is no such setting",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be at most {le}",
    "string_too_short": "must be filled in",
    "string_too_long": "must have at most {max_length} characters",
    "too_short": "must number at least {min_length}",
    "too_long": "must number at most {max_length}",
    "literal_error": "must be {expected}",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "must be a whole number"),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), "must be a number"),
}


def by_field(errors: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    """A field is named by its path, as in `conditions.0.deleted`."""
    placed = (error for error in errors[:10] if error["type"] != "json_invalid")
    return {_path(error["loc"]): _message(error) for error in placed}


def _path(place: Sequence[str | int]) -> str:
    return ".".join(str(part) for part in place if part not in ("body", "query", "path"))


def _message(error: Mapping[str, Any]) -> str:
    context = error.get("ctx", {})
    if error["type"] == "value_error":
        sentence = str(context["error"]).replace("`", "").rstrip(".")
        return f"{sentence[:1].upper()}{sentence[1:]}."
    if meaning := PATTERN_MEANINGS.get(context.get("pattern")):
        return f"must be {meaning}"
    limits = {
        name: f"{value:,.15g}" if isinstance(value, int | float) else value
        for name, value in context.items()
    }
    return _PREDICATES.get(error["type"], "must be given in another form").format_map(limits)
