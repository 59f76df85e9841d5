"""What differs between two protocols, in words that give away no code or link."""

from dataclasses import dataclass
from typing import Any

from pixelguess.studies import texts
from pixelguess.studies.protocol import Protocol

_WORDS = {
    "slug": "link name",
    "sessions": "number of sittings",
    "nested": "nesting",
    "contrasts": "planned contrasts",
    "closeup": "close-up",
    "pixel_mm": "pixel size in mm",
    "display.name": "display",
    "display.pixel_arcmin": "pixel size in minutes of arc",
    "display.distance_cm": "viewing distance in cm",
    "exclude_cheats": "exclusion of cheats",
    "max_participants": "number of places",
    "stop_at_margin": "stopping rule’s margin in bits",
    "abandon_minutes": "idle limit in minutes",
    "exclude_studies": "excluded studies",
    "published": "publishing of results",
    "recruiter.kind": "recruiter",
    "recruiter.parameter": "id parameter",
}
_LISTS = ("pictures", "conditions", "contrasts", "questions", "display.luminances")
_NOT_QUOTED = ("recruiter.exits", "texts", "title", *_LISTS)
_NOT_METHODS = ("recruiter.exits", "recruiter.parameter", "published", "authors", "debrief")


@dataclass(frozen=True)
class Change:
    """`path` names a field, as in `texts.consent`."""

    path: str
    before: Any
    after: Any

    @property
    def bears_on_methods(self) -> bool:
        return not self.path.startswith(_NOT_METHODS)

    @property
    def subject(self) -> str:
        match self.path.replace("_", " ").split("."):
            case ["texts", key]:
                return f"the “{key}” text"
            case ["recruiter", "exits", way_out, part]:
                return f"the “{way_out}” {part}"
            case parts:
                return f"the {_WORDS.get(self.path, parts[-1])}"

    def __str__(self) -> str:
        if self.path.startswith(_NOT_QUOTED):
            return self.subject
        return f"{self.subject} from {_shown(self.before)} to {_shown(self.after)}"


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, list):
        return " + ".join(map(str, value)) or "none"
    return "none" if value in (None, "") else str(value)


def between(before: Protocol, after: Protocol) -> list[Change]:
    old, new = _by_path(before), _by_path(after)
    pairs = ((path, old.get(path), new.get(path)) for path in old | new)
    return [Change(path, was, now) for path, was, now in pairs if was != now]


def _by_path(protocol: Protocol) -> dict[str, Any]:
    return _flattened(protocol.model_dump() | {"texts": texts.DEFAULTS | protocol.texts})


def _flattened(fields: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in fields.items():
        path = prefix + key
        flat |= _flattened(value, f"{path}.") if isinstance(value, dict) else {path: value}
    return flat


def merged(fields: dict[str, Any], patch: dict[str, Any]) -> dict[str, Any]:
    """A JSON merge patch (RFC 7396): objects are merged, and null removes a field."""
    result = dict(fields)
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict) and isinstance(fields.get(key), dict):
            result[key] = merged(fields[key], value)
        else:
            result[key] = value
    return result
