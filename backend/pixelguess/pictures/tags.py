"""Tags: a researcher's own facts about a picture, such as `kind: face`."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field
from sqlmodel import Session, select

from pixelguess.database.tables import FrozenPicture, Picture
from pixelguess.fields import Line

SCENE, VERSION = "scene", "version"
ORIGINAL = {VERSION: "original"}
MOST_TAGS = 30
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff"))


def tidied(text: str) -> str:
    """Without the differences that nobody can see."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


def folded(text: str) -> str:
    """The same for all spellings of one name or value. Names are stored like this."""
    return tidied(text).lower()


def _as_text(value: Any) -> Any:
    return str(value) if type(value) in (int, float) else value


def _name(text: str) -> str:
    if not (name := folded(text)):
        raise ValueError("a tag needs a name")
    if name == "condition":
        raise ValueError("a tag cannot be named “condition”, since studies have conditions")
    return name


def _named(tags: dict[str, str]) -> dict[str, str]:
    """A tag with an empty value is left out."""
    names = list(map(_name, tags))
    if len(set(names)) < len(names):
        raise ValueError(f"the tag “{max(names, key=names.count)}” is given twice")
    return {name: value for name, value in zip(names, tags.values(), strict=True) if value}


TagName = Annotated[Line, AfterValidator(_name)]
TagValue = Annotated[Line, BeforeValidator(_as_text), AfterValidator(tidied)]
Tags = Annotated[dict[Line, TagValue], Field(max_length=MOST_TAGS), AfterValidator(_named)]


def tags_of(picture: Picture | FrozenPicture) -> dict[str, str]:
    return ORIGINAL | picture.tags


class Spellings:
    """The first spelling of each value, which later ones take, so that case splits no group."""

    def __init__(self, known: Iterable[Mapping[str, str]] = ()) -> None:
        self._first: dict[tuple[str, str], str] = {}
        for tags in (ORIGINAL, *known):
            self.of(tags)

    @classmethod
    def in_library(cls, session: Session, owner_id: int, but: Collection[int] = ()) -> "Spellings":
        rows = session.exec(select(Picture.id, Picture.tags).filter_by(owner_id=owner_id))
        return cls(tags for id, tags in sorted(rows) if id not in but)

    def of(self, tags: Mapping[str, str]) -> dict[str, str]:
        first = self._first.setdefault
        return {name: first((name, folded(value)), value) for name, value in tags.items()}


def spelled_as_in_library(
    session: Session, owner_id: int, tags: Mapping[str, str]
) -> dict[str, str]:
    return Spellings.in_library(session, owner_id).of(tags) if tags else {}


def has_all(tags: Mapping[str, str], wanted: Collection[str]) -> bool:
    """Each of `wanted` is a name and a value, as in `kind:face`, or `kind:` for no such tag."""

    def pair(text: str) -> list[str]:
        return list(map(folded, text.split(":")))

    held = [pair(f"{name}:{value}") for name, value in tags.items()]
    absent = [[name, ""] for name, *_ in map(pair, wanted) if name not in tags]
    return all(pair(text) in held + absent for text in wanted)


def counts(all_tags: Iterable[Mapping[str, str]]) -> dict[str, dict[str, int]]:
    """How many pictures have each value of each tag, in alphabetical order."""
    spellings, found = Spellings(), dict[str, dict[str, int]]()
    pairs = Counter(pair for tags in all_tags for pair in spellings.of(tags).items())
    for name, value in sorted(pairs, key=lambda pair: (pair[0], folded(pair[1]))):
        found.setdefault(name, {})[value] = pairs[name, value]
    return found
