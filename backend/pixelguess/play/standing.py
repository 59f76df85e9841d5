"""Whether a newcomer may join. The page says so before consent, and enrolment holds to it."""

from typing import Literal, cast

from pixelguess.errors import Conflict
from pixelguess.play.known_ids import WITHDREW

Cause = Literal["full", "paused", "closed", "draft", "withdrew", "left", "joined", "took_part"]
_DETAILS: dict[Cause, str] = {
    "full": "The study is full.",
    "paused": "The study is not open: it is paused.",
    "closed": "The study is not open: it is closed.",
    "draft": "The study is not open: it is draft.",
    "withdrew": "Someone who withdrew cannot take part again.",
    "left": "This id has left the study with the code of another exit.",
    "joined": "This id has joined the study, and gets its code at the end of its run.",
    "took_part": "This id took part in an earlier study, whose participants cannot join this one.",
}


class TurnedAway(Conflict):
    def __init__(self, cause: Cause) -> None:
        super().__init__(_DETAILS[cause])
        self.cause = cause


def obstacle(status: str, places: float, departure: str | None, took_part: bool) -> Cause | None:
    """What keeps out someone who has no run. Their own past is told before the study's state."""
    if departure:
        return "withdrew" if departure == WITHDREW else "left"
    if took_part:
        return "took_part"
    if status != "open":
        return cast(Cause, status)
    return None if places > 0 else "full"
