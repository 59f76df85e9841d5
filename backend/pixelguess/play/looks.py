"""How a study's games look, on its screen and in the practice that the page makes."""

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


def screen(design: Protocol) -> Json:
    """A stated display settles what a bank card otherwise would."""
    display = design.display
    return {
        "pixel_mm": None if display.pixels_per_mm else design.pixel_mm,
        "pixels_per_mm": display.pixels_per_mm,
        "scale": display.scale(design.pixel_mm),
        "greys": display.greys.tolist() if display.wanted_gamma else [],
    }


def _difficulty(condition: Condition) -> tuple[int, bool, bool, float]:
    return condition.hole or 0, condition.annulus, bool(condition.window), condition.deleted


def _look(condition: Condition) -> Json:
    fields = {"deleted", "fill", "window", "annulus", "hole"}
    look = condition.model_dump(include=fields, exclude_none=True)
    if condition.basis != "pixel":
        pattern = PATTERNS[condition.basis][str(condition.band)]
        look["pattern"] = (pattern / np.abs(pattern).max()).round(3).ravel().tolist()
    return look
