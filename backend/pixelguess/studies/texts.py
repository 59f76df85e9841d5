"""The words that participants see. A study can replace any of those in `default_texts`.

A key that has a "_title" twin is the body of a screen, in Markdown; so are "loading" and the
instructions of each board and move. The rest are plain lines. Any text can use {title}, {minutes},
{trials}, {blocks}, {sittings}, {sitting_minutes} and {attention_check}, which is a sentence if the
study has catch trials. Texts whose key starts with "live_" change during play, and keep their other
placeholders.
A move or a board can have its own wording of one: "live_bet_confirm" is used before
"live_coefficients_confirm", and that before "live_confirm".
"""

import hashlib
import re
import tomllib
from collections.abc import Mapping
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

from markdown_it import MarkdownIt
from markupsafe import Markup

_FILES = (
    files(__package__) / "default_texts" / f"{stage}.toml"
    for stage in ("arriving", "asking", "playing", "sittings", "leaving")
)
DEFAULTS: dict[str, str] = tomllib.loads("\n".join(file.read_text("utf-8") for file in _FILES))
ATTENTION_CHECK = "A few easy trials check that you are paying attention."
# The usual words invite people to change the brightness, which would undo the measurement.
ON_A_STATED_DISPLAY = {
    "display": "In each group, **three squares** hold a faint disc. Select all six.",
    "display_again": "That was not quite it. Have your second and last try.",
}
# A study keeps the consent template of the release that it was made in.
_EARLIER_TEMPLATES = {"db78f79171c5", "3a0b7a2f780c"}
_RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"}
_markdown = MarkdownIt("js-default").disable("image")

# A study that has reworded only "full" says that when it is paused or closed too, in its language.
_STANDS_FOR = {key + end: "full" + end for key in ("paused", "closed") for end in ("", "_title")}


@lru_cache(maxsize=1024)
def _render(markdown: str) -> Markup:
    return Markup(_markdown.render(markdown))


def _filled(text: str, facts: Mapping[str, object]) -> str:
    return re.sub(r"\{(\w+)\}", lambda name: str(facts.get(name[1], name[0])), text)


class Consent(NamedTuple):
    """All that the consent screen says, and the name that it is stored under."""

    version: str
    text: str

    @classmethod
    def of(cls, paragraphs: list[str]) -> "Consent":
        text = "\n\n".join(paragraphs)
        return cls("v" + hashlib.sha256(text.encode()).hexdigest()[:12], text)


def is_consent_template(text: str) -> bool:
    return _digest(text) in {_digest(DEFAULTS["consent"]), *_EARLIER_TEMPLATES}


def _digest(text: str) -> str:
    return hashlib.sha256("".join(text.split()).encode()).hexdigest()[:12]


class Texts:
    """The defaults under a study's replacements, with `{name}` filled in from `facts`."""

    def __init__(
        self, language: str, replacements: Mapping[str, str], facts: Mapping[str, object]
    ) -> None:
        self.language = language
        self.direction = "rtl" if language.split("-")[0] in _RIGHT_TO_LEFT else "ltr"
        alike = {key: replacements[by] for key, by in _STANDS_FOR.items() if by in replacements}
        texts = {**DEFAULTS, **alike, **replacements}
        self.all = {key: _filled(text, facts) for key, text in texts.items()}
        form = ["consent", *["consent_sittings"] * (facts.get("sittings", 1) != 1)]
        self._consents = [
            Consent.of([self.all[key] for key in keys]) for keys in (form, [*form, "consent_label"])
        ]

    def consent(self, invited: bool) -> Consent:
        return self._consents[invited]

    def text(self, key: str, **facts: object) -> str:
        return _filled(self.all[key], facts)

    def prose(self, key: str) -> Markup:
        return _render(self.all[key])
