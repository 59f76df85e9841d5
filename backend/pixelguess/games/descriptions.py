"""A design's conditions in words, from what their boards and moves declare."""

from collections.abc import Sequence

from pixelguess.games import BOARDS, MOVES, Board, Move
from pixelguess.games.coefficients import basis
from pixelguess.games.condition import Condition
from pixelguess.science.stimuli.holes import GAP
from pixelguess.wording import percent

Group = Sequence[Condition]


def is_the_papers(condition: Condition) -> bool:
    parts = BOARDS[condition.board], MOVES[condition.move]
    return all(part.from_paper for part in parts) and not _narrowings(condition)


def _narrowings(condition: Condition) -> list[str]:
    """What makes its bounds about something other than any pixel, given those round it."""
    hole = [f"hole of {condition.hole}"] * bool(condition.hole)
    return hole + ["targets in region"] * (condition.targets == "region")


def about(condition: Condition) -> str:
    """A clause on what the bounds are about, where a hole or a region changes that."""
    if not _narrowings(condition):
        return ""
    pixel = "a pixel"
    if condition.targets == "region":
        pixel += " of the marked region, not of the whole picture"
    if condition.hole:
        side = 2 * condition.hole + 1
        pixel += f", given only what is shown outside the {side} × {side} pixels centred on it"
    return f"the bounds are on the entropy of {pixel}"


def boards(conditions: Group) -> list[type[Board]]:
    return [board for name, board in BOARDS.items() if any(c.board == name for c in conditions)]


def moves(conditions: Group) -> dict[Move, Group]:
    groups = {move: [c for c in conditions if c.move == name] for name, move in MOVES.items()}
    return {move: group for move, group in groups.items() if group}


def played(conditions: Group) -> list[type[Board] | Move]:
    return [*boards(conditions), *moves(conditions)]


def holes_and_regions(conditions: Group) -> list[str]:
    """Sentences for the methods."""
    sentences = []
    if any(condition.hole for condition in conditions):
        sentences.append(
            "The holes of all a block’s targets were there from its start, and each was filled in "
            "when its target was solved, so no pixel in a hole had been seen before. Those targets "
            f"lay on a randomly placed lattice that kept holes at least {GAP} pixels apart and "
            "left every possible target equally likely. The predictors saw past a hole by reading "
            "its surroundings at a spacing that grew with its radius."
        )
    if any(condition.targets == "region" for condition in conditions):
        sentences.append(
            "A region held all of a block’s targets, and the fraction deleted was the same inside "
            "and outside it."
        )
    return sentences + [f"In “{c.name}”, {clause}." for c in conditions if (clause := about(c))]


def manner(condition: Condition) -> list[str]:
    """How a condition hides what it does."""
    return BOARDS[condition.board].manner(condition) + _round_the_target(condition)


def _round_the_target(condition: Condition) -> list[str]:
    side = 2 * (condition.window or 0) + 1
    window = [f"{side} × {side} window"] * bool(condition.window)
    return window + ["annulus"] * condition.annulus + _narrowings(condition)


def setting(condition: Condition) -> str:
    amount, move = BOARDS[condition.board].amount(condition), MOVES[condition.move].manner
    panels = [f"panels of {condition.panel}"] * (condition.panel > 1)
    return ", ".join([amount, *manner(condition), *move, *panels])


def heading(condition: Condition) -> str:
    return ", ".join([BOARDS[condition.board].heading(condition), *_round_the_target(condition)])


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
