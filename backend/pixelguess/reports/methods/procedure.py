"""The task, how runs were put together, and the rules for excluding and stopping."""

import math
from collections.abc import Sequence

from pixelguess.games import BOARDS, descriptions
from pixelguess.pictures.library import PictureInfo
from pixelguess.pictures.tags import VERSION
from pixelguess.reports.methods.sentences import EarlyRuns, Sentences, has_panels
from pixelguess.science.bounds.precision import FEWEST_GROUPS_TO_STOP, FEWEST_PIXELS_TO_STOP
from pixelguess.science.players import cheating
from pixelguess.science.players.attention import CATCH_PASS, failures_to_exclude
from pixelguess.science.predictors import MODEL
from pixelguess.studies.contrast import CONDITION
from pixelguess.studies.edition import LoadedStudy
from pixelguess.studies.protocol import Protocol
from pixelguess.wording import counted, listed


def task(design: Protocol) -> Sentences:
    verb = "was" if all(map(descriptions.is_the_papers, design.conditions)) else "built on"
    yield f"The task {verb} Kersten’s (1987) version, for pictures, of Shannon’s (1951)"
    yield "guessing game."
    for group in descriptions.by_manner(design.conditions):
        yield f"{_where(group, design)}, {_hidden(group)}."
    yield from (game.task for game in descriptions.played(design.conditions))
    yield from _trial(design)


def _trial(design: Protocol) -> Sentences:
    targets = list(dict.fromkeys(board.unit for board in descriptions.boards(design.conditions)))
    yield f"On each trial one hidden {listed(targets, 'or')} was marked as the target."
    moves = descriptions.moves(design.conditions)
    for move, group in moves.items():
        who = f"{_where(group, design)}, the" if len(moves) > 1 else "The"
        yield f"{who} participant {move.answer}."
    places = listed((f"{target}s" for target in targets), "or")
    yield f"We drew targets at random from the {places} that have eight neighbours, made a new"
    yield f"mask for each participant{' or panel' * has_panels(design)}, and left solved targets"
    yield "restored."
    yield from descriptions.holes_and_regions(design.conditions)
    if design.bonus_per_point:
        yield f"A bonus was offered for {listed(move.point for move in moves)}."


def _where(group: descriptions.Group, design: Protocol) -> str:
    if len(group) == len(design.conditions):
        return "Depending on the condition" if _varies(group) else "In each picture"
    names = listed(f"“{condition.name}”" for condition in group)
    return f"In condition{'s' * (len(group) > 1)} {names}"


def _varies(group: descriptions.Group) -> bool:
    return len({BOARDS[each.board].amount(each) for each in group}) > 1


def _hidden(group: descriptions.Group) -> str:
    first = group[0]
    clauses = [BOARDS[first.board].hidden(group)]
    if first.window:
        side = 2 * first.window + 1
        clauses.append(f"only a window of {side} × {side} pixels round the target was visible")
    if first.annulus:
        clauses.append("the target’s eight neighbours were blacked out")
    if first.hole:
        side = 2 * first.hole + 1
        clauses.append(f"a grey hole of {side} × {side} pixels was centred on each unsolved target")
    if first.targets == "region":
        clauses.append("targets were kept to a region that had been marked on each picture")
    return ", and ".join(clauses)


def blocks(
    study: LoadedStudy, pictures: Sequence[PictureInfo], early: EarlyRuns, assigned: int
) -> Sentences:
    """`assigned` counts those who were given one condition for all their blocks."""
    blocks = counted(study.protocol.blocks, "block")
    yield f"A run had {blocks} of {counted(study.protocol.trials_per_block, 'trial')}."
    if (sittings := study.protocol.sessions) > 1:
        yield f"It was played in {sittings} sittings of equal length, and a participant counted"
        yield "once, however many of them they played."
    if len(study.cells) > 1:
        yield "A block was one picture under one condition, and newcomers were given the"
        yield "combinations that had the fewest blocks so far" + (
            ", within any condition assigned to them." if assigned else "."
        )
    if study.blocks_per_picture > 1:
        yield f"A participant met a picture in up to {study.blocks_per_picture} blocks, most"
        yield "deleted first and with nested masks, so that no later target was ever shown."
        if len({condition.deleted for condition in study.protocol.conditions}) > 1:
            yield "The fraction deleted is therefore confounded with order: practice or fatigue"
            yield "may account for differences between conditions."
    elif study.protocol.blocks > 1:
        yield "Each of a participant’s blocks had a different scene."
    yield from _balance(study, pictures, early, assigned)


def _balance(
    study: LoadedStudy, pictures: Sequence[PictureInfo], early: EarlyRuns, assigned: int
) -> Sentences:
    """A tag that is not frozen may have been set after the runs were given out."""
    design = study.protocol
    others = {CONDITION, *(each.name for each in design.questions if each.groups_people)}
    tags = dict.fromkeys(each.by for each in design.contrasts if each.by not in others)
    made = len({tuple(picture.preparation.transforms) for picture in pictures}) > 1
    mixed = len(design.conditions) > 1 and study.blocks_per_picture == 1
    factors = ["conditions (unless one was assigned)" if assigned else "conditions"] * mixed
    if 0 < assigned == early.everyone:
        factors = []
    factors += ["versions"] * (made or VERSION in tags)
    factors += [f"the contrasted values of “{tag}”" for tag in tags if tag != VERSION]
    if factors and design.blocks > study.blocks_per_picture:
        named = listed(factors)
        named = named[0].upper() + named[1:]
        yield early.sentence(
            f"{named} were spread evenly over a participant’s blocks and, as far as possible, over "
            "the scenes, and their order was counterbalanced across participants",
            f"{named} and their order were left to chance",
        )
    elif assigned and design.blocks > 1:
        yield "The pictures came in a random order."


def quality(design: Protocol, early: EarlyRuns) -> Sentences:
    if count := design.catch_trials:
        yield f"We added {counted(count, 'unscored catch trial')} on smooth synthetic pictures,"
        yield f"and excluded participants who needed more than {CATCH_PASS} guesses on at least"
        yield f"{failures_to_exclude(count)} of them"
        yield "(in an unfinished run, two fifths of those met)."
        yield early.sentence(
            "They came before the first scored trial", "They were spread throughout the run"
        )
    else:
        yield "There were no catch trials."
    if design.exclude_cheats:
        ratio = math.exp(cheating.THRESHOLD)
        yield f"We excluded participants who did implausibly well on targets that the {MODEL.name}"
        yield f"predictor found hard (a likelihood ratio above {ratio:.0f}, at any trial, for"
        yield "looking up the answers), allowing for what could be read from elsewhere in the"
        yield "picture and for what most other participants also got right."
    if design.recruiter.own_devices and early.runs < max(early.everyone, 1):
        yield "Anyone who was given a scene that their browser had been given in an earlier run was"
        yield early.sentence("excluded before their first trial", "This was not checked")


def stopping(design: Protocol) -> Sentences:
    if design.stop_at_margin and design.contrasts:
        yield "The study was set to close itself once the 95 % interval of every planned contrast"
        yield f"lay within ±{design.stop_at_margin:g} bit, from at least {FEWEST_GROUPS_TO_STOP}"
        yield f"participants and {2 * FEWEST_PIXELS_TO_STOP} trials. The rule looked at the"
        yield "interval’s width, and never at where it lay."
    elif design.stop_at_margin:
        others = [move.stops_on for move in descriptions.moves(design.conditions) if move.stops_on]
        also = f", and of {listed(others)}," if others else ""
        groups = "participants" + " or panels" * has_panels(design)
        yield "The study was set to close itself once, for every picture and condition, the 95 %"
        yield f"interval of the machine-assisted bound{also} lay within"
        yield f"±{design.stop_at_margin:g} bit,"
        yield f"from at least {FEWEST_GROUPS_TO_STOP} {groups} and {FEWEST_PIXELS_TO_STOP} targets."
