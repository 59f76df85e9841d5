"""A design's conditions in words, from what their boards and moves declare."""

from collections.abc import Sequence

from pixelguess.games import BOARDS, MOVES, Board, Move
from pixelguess.games.coefficients import basis
from pixelguess.games.condition import Condition
from pixelguess.wording import percent

Group = Sequence[Condition]


def is_the_papers(condition: Condition) -> bool:
    return BOARDS[condition.board].from_paper and MOVES[condition.move].from_paper


def boards(conditions: Group) -> list[type[Board]]:
    return [board for name, board in BOARDS.items() if any(c.board == name for c in conditions)]


def moves(conditions: Group) -> dict[Move, Group]:
    groups = {move: [c for c in conditions if c.move == name] for name, move in MOVES.items()}
    return {move: group for move, group in groups.items() if group}


def played(conditions: Group) -> list[type[Board] | Move]:
    return [*boards(conditions), *moves(conditions)]


def manner(condition: Condition) -> list[str]:
    """How a condition hides what it does."""
    parts = BOARDS[condition.board].manner(condition)
    if condition.window:
        parts.append("{0} × {0} window".format(2 * condition.window + 1))
    return parts + ["annulus"] * condition.annulus


def setting(condition: Condition) -> str:
    amount, move = BOARDS[condition.board].amount(condition), MOVES[condition.move].manner
    panels = [f"panels of {condition.panel}"] * (condition.panel > 1)
    return ", ".join([amount, *manner(condition), *move, *panels])


def heading(condition: Condition) -> str:
    return BOARDS[condition.board].heading(condition)


def adds_a_name(condition: Condition) -> bool:
    """Whether its name says anything that its heading does not."""
    return condition.name not in (percent(condition.deleted), heading(condition))


def labels(conditions: Group) -> dict[str, str]:
    """Each name with what is really hidden, since a name such as "10 %" can outlive its setting."""
    unnamed = [each.name for each in conditions] == [Condition().name]
    return {
        c.name: f"{c.name} ({heading(c)})" if adds_a_name(c) and not unnamed else heading(c)
        for c in conditions
    }


def by_manner(conditions: Group) -> list[Group]:
    """Groups of conditions whose tiles differ only in how much is deleted, least first."""
    groups: dict[tuple[str, ...], list[Condition]] = {}
    for condition in sorted(conditions, key=lambda condition: condition.deleted):
        alike = (condition.board, basis(condition), *manner(condition))
        groups.setdefault(alike, []).append(condition)
    return list(groups.values())
