"""How a study's games look, so that the page can make practice that looks the same."""

from typing import Any

import numpy as np

from pixelguess.games.condition import Condition
from pixelguess.science.stimuli.bands import PATTERNS
from pixelguess.studies.protocol import Protocol

Json = dict[str, Any]


def games(design: Protocol) -> list[Json]:
    """Each board and move that is played, with its conditions' looks, the easiest first."""
    found: dict[tuple[str, str], list[Json]] = {}
    for condition in sorted(design.conditions, key=_difficulty):
        found.setdefault((condition.board, condition.move), []).append(_look(condition))
    return [{"board": board, "move": move, "looks": of} for (board, move), of in found.items()]


def _difficulty(condition: Condition) -> tuple[int, bool, bool, float]:
    return condition.hole or 0, condition.annulus, bool(condition.window), condition.deleted


def _look(condition: Condition) -> Json:
    fields = {"deleted", "fill", "window", "annulus", "hole"}
    look = condition.model_dump(include=fields, exclude_none=True)
    if condition.basis != "pixel":
        pattern = PATTERNS[condition.basis][str(condition.band)]
        look["pattern"] = (pattern / np.abs(pattern).max()).round(3).ravel().tolist()
    return look
