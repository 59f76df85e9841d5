"""Numbers and lists in English."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def were(count: int) -> str:
    return f"{count:,} {'was' if count == 1 else 'were'}"


def listed(items: Iterable[object], last: str = "and") -> str:
    *others, final = map(str, items)
    return f"{', '.join(others)} {last} {final}" if others else final


def percent(*fractions: float) -> str:
    return listed((f"{100 * fraction:g}" for fraction in fractions), "or") + " %"


def guessers(simulated: bool) -> str:
    return "simulated participants" if simulated else "people"
