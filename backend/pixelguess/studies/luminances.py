"""A photometer's readings, as they are typed or pasted."""

import csv
import re
import statistics
from collections.abc import Iterable, Iterator
from itertools import pairwise

from pixelguess.typed_numbers import read_number

FEWEST_READINGS, LONGEST_TEXT = 5, 50_000
# As a share of the screen's range: the most that a reading may fall short of a darker grey's.
NOISE = 0.01
_UNIT = re.compile(r"(?<=[\d\s])\s*(cd ?/ ?m(\^?2|²)|nits?)", re.IGNORECASE)
_NOTE = re.compile(r"(?<=\d)[\s,;|\"]+[^\W\d].*")


def pairs_in(text: str) -> Iterator[tuple[float, float]]:
    """Titles, headings and notes are passed over. Any other line must be a grey and a luminance."""
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"the readings may have at most {LONGEST_TEXT:,} characters")
    lines = [_UNIT.sub("", line).strip() for line in text.splitlines()]
    begun = [at for at, line in enumerate(lines, 1) if _has_number(line, 0)] or [0]
    rows = {
        at: line
        for at, line in enumerate(lines[: begun[-1]], 1)
        if _has_number(line, 0) or (at > begun[0] and _has_number(line, -1))
    }
    for place, (at, line) in enumerate(rows.items()):
        try:
            numbers = [read_number(cell, decimals_likely=True) for cell in _cells(line)]
            if len(numbers) == 1 and len(rows) == 256:
                numbers.insert(0, place)
            if len(numbers) != 2:
                raise ValueError("give just a grey and its luminance, such as “128 21.4”")
        except ValueError as error:
            raise ValueError(f"in line {at} of the readings, “{line[:40]}”: {error}") from error
        yield numbers[0], numbers[1]


def _has_number(line: str, place: int) -> bool:
    try:
        read_number(_cells(line)[place], decimals_likely=True)
    except (ValueError, IndexError):
        return False
    return True


def _cells(line: str) -> list[str]:
    """A comma parts cells only where nothing else does, since it may be a decimal mark."""
    line = re.sub(r"[\t;|]|[,:=]?\s+", ";", _NOTE.sub("", line))
    cells = next(csv.reader([line], delimiter=";" if ";" in line else ","), [])
    return [cell for cell in cells if cell.strip(",")]


def in_order(pairs: Iterable[tuple[float, float]]) -> list[tuple[int, float]]:
    """From black to white, with repeated readings averaged. Greys may run from 0 to 1 instead."""
    pairs, by_grey = list(pairs), dict[int, list[float]]()
    fractions = all(grey <= 1 for grey, _ in pairs)
    for grey, luminance in pairs:
        by_grey.setdefault(round(grey * 255 if fractions else grey), []).append(luminance)
    readings = [(grey, statistics.fmean(by_grey[grey])) for grey in sorted(by_grey)]
    if len(readings) < FEWEST_READINGS or (readings[0][0], readings[-1][0]) != (0, 255):
        raise ValueError(
            f"give the luminances of at least {FEWEST_READINGS} greys, the darkest 0 and the "
            "lightest 255, each with its grey first"
        )
    if (span := readings[-1][1] - readings[0][1]) <= 0:
        raise ValueError("white must be brighter than black")
    for (darker, more), (lighter, less) in pairwise(readings):
        if more - less > NOISE * span:
            raise ValueError(
                f"grey {lighter} reads {less:g}, which is less than the {more:g} of grey {darker}. "
                "Check those two readings"
            )
    return readings
