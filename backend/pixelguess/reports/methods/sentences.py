"""What the paragraphs of the methods share."""

from collections.abc import Iterator
from typing import NamedTuple

from pixelguess.studies.protocol import Protocol
from pixelguess.wording import counted

Sentences = Iterator[str]


class EarlyRuns(NamedTuple):
    """Of `everyone`, so many ran under release 0.1.0, which arranged runs otherwise."""

    runs: int
    everyone: int

    def sentence(self, now: str, then: str) -> str:
        if not self.runs:
            return f"{now}."
        if self.runs == self.everyone:
            return f"{then}."
        early = counted(self.runs, "early run")
        return f"{now}, except in {early}, where {then[0].lower()}{then[1:]}."


def has_panels(design: Protocol) -> bool:
    return any(condition.panel > 1 for condition in design.conditions)
