"""Reading a participant's link, however hands, mail programs and recruiters have mangled it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from pixelguess.errors import Invalid
from pixelguess.studies.recruiting import Recruiter, is_id

# A base address that ends in a slash doubles the first one.
START = "/*[sS]"
MOST_ENCODINGS = 4
_PATH = re.compile(r"\W*([a-z0-9][a-z0-9_-]{0,62})(?![\w-])\W*(.*)", re.IGNORECASE | re.DOTALL)
_TOKEN = re.compile(r"[0-9]+\.[0-9a-f]{36}")
_SEPARATOR = r"[?&](?:amp;|#38;)*"
# What was percent-encoded may be part of a value, so it is cut only where a parameter follows.
_DECODED_SEPARATOR = rf"(?:{_SEPARATOR}|^amp;)(?=\s*[\w%-]+\s*[=%]|$)"
_BLANKS = " \t\r\n\u00a0\u200b\u200e\u200f\ufeff"
# The start loses only quotes. Without its bracket, a placeholder such as [ID] would become an id.
_QUOTES = "\"'“\u2018«"
_PUNCTUATION = ".,;:!)]>\"'/\\*”’»。"


class TwoIds(Invalid):
    """Either could be the visitor's."""


@dataclass(frozen=True)
class Link:
    """`slug` is empty if the link names no study."""

    slug: str
    query: str = ""
    withdrawal_token: str | None = None

    @classmethod
    def read(cls, path: str, query: str) -> "Link":
        """From all that follows /s/, decoded once, and the query as it came."""
        slug, rest = found.groups() if (found := _PATH.fullmatch(path)) else ("", "")
        if rest.lower().startswith("withdraw"):
            token = _TOKEN.search(re.sub(f"[{_BLANKS}]", "", unquote(rest).lower()))
            return cls(slug.lower(), withdrawal_token=token[0] if token else "")
        if rest and not re.search("=|%3D", rest, re.IGNORECASE):
            return cls("")
        return cls(slug.lower(), f"{rest}&{query.replace('+', ' ')}")

    def values(self, name: str) -> list[str]:
        return list(_values(self.query, name.casefold()))

    def external_id(self, recruiter: Recruiter) -> str | None:
        """The one good id in the link. Unfilled placeholders beside it do no harm."""
        given = self.values(recruiter.id_parameter) if recruiter.id_parameter else []
        ids = list(filter(is_id, given))
        if len({id.casefold() for id in ids}) > 1:
            raise TwoIds("The link holds two different ids.")
        external_id = next(iter(ids), None)
        recruiter.check_id(external_id)
        return external_id


def _values(query: str, wanted: str, decoded: int = 0) -> Iterator[str]:
    for parameter in re.split(_DECODED_SEPARATOR if decoded else _SEPARATOR, query):
        name, equals, value = parameter.partition("=")
        ours = name.strip(_BLANKS).casefold() == wanted
        if (ours or "%" in name) and unquote(parameter) != parameter and decoded < MOST_ENCODINGS:
            yield from _values(unquote(parameter), wanted, decoded + 1)
        elif ours and equals:
            once = re.sub(f"^(?:{re.escape(wanted)}=)+", "", value, flags=re.IGNORECASE)
            yield once.lstrip(_BLANKS + _QUOTES).rstrip(_BLANKS + _PUNCTUATION)
