"""What a study's tiles, histograms and bounds show. `drawing` puts it on paper."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np

from pixelguess.games import descriptions
from pixelguess.games.condition import Condition
from pixelguess.results.result_schema import CellResult, ConditionResult, Mean, Results
from pixelguess.science.bounds.shannon import Interval
from pixelguess.science.stimuli.levels import greys
from pixelguess.science.stimuli.masks import Levels, Mask, Viewing
from pixelguess.studies.edition import StudyCell, StudyPicture
from pixelguess.studies.protocol import Protocol
from pixelguess.wording import guessers, percent

FigureName = Literal["deletion", "guesses", "bounds", "tiles", "bases"]

LADDER = (0.01, 0.1, 0.4, 1.0)
MOST_PANELS, MOST_SWEEPS, MOST_PICTURE_ROWS = 12, 3, 30
MACHINE = "median"
INTERVALS, ERRORS = "95 % intervals", "±1 standard error over pictures"
T = TypeVar("T")


@dataclass(frozen=True)
class TilePanel:
    """`target` is (row, column), where what is hidden depends on it."""

    title: str
    greys: Levels
    target: tuple[int, int] | None = None


@dataclass(frozen=True)
class Point:
    label: str
    known: float | None
    upper: Interval | None
    lower: Interval | None
    machine: Interval | None


@dataclass(frozen=True)
class BoundsChart:
    """Sweeps are a panel each, against known pixels. Anything else is one panel of rows."""

    panels: dict[str, list[Point]]
    swept: bool
    bars: str


def tiles(picture: StudyPicture, conditions: Sequence[Condition]) -> list[TilePanel]:
    """The picture under the study's conditions, or at a ladder of fractions if it has only one."""
    views = _views(conditions)
    mask = _telling_mask(picture)
    shown = [_tile(title, picture, replace(mask, viewing=viewing)) for title, viewing in views]
    if any(viewing.deleted <= LADDER[0] and not viewing.follows_target for _, viewing in views):
        return shown
    return [TilePanel("intact", greys(picture.levels, picture.bits)), *shown]


def _views(conditions: Sequence[Condition]) -> list[tuple[str, Viewing]]:
    if len(conditions) == 1:
        own = conditions[0].viewing
        titles = {fraction: f"{percent(fraction)} deleted" for fraction in (*LADDER, own.deleted)}
        titles[own.deleted] += "\n(this study)"
        return [(titles[fraction], replace(own, deleted=fraction)) for fraction in sorted(titles)]
    rising = sorted(conditions, key=lambda condition: condition.deleted)
    return [(_title(condition), condition.viewing) for condition in _few(rising)]


def _few(many: Sequence[T]) -> list[T]:
    spread = np.linspace(0, len(many) - 1, min(len(many), MOST_PANELS)).round().astype(int)
    return [many[place] for place in spread]


def _title(condition: Condition) -> str:
    named = condition.name not in (percent(condition.deleted), _heading(condition))
    return f"{condition.name}\n" * named + _heading(condition)


def _heading(condition: Condition) -> str:
    return descriptions.BOARDS[condition.board].heading(condition)


def _telling_mask(picture: StudyPicture) -> Mask:
    """A mask whose target is central, and light enough for an annulus to show.

    The seeds are the figure's own: no participant's mask is ever drawn.
    """
    size, everything = picture.size, Viewing(deleted=1)
    masks = (Mask(b"%d" % n, size, picture.bits, everything, trials=1) for n in itertools.count())
    central = (mask for mask in masks if all(size / 6 < at < size * 0.65 for at in _target(mask)))
    return max(itertools.islice(central, 4), key=lambda mask: picture.levels[_target(mask)])


def _target(mask: Mask) -> tuple[int, int]:
    return divmod(mask.targets.item(), mask.size)


def _tile(title: str, picture: StudyPicture, mask: Mask) -> TilePanel:
    shown = greys(mask.tile(picture.levels, solved=0), picture.bits)
    return TilePanel(title, shown, _target(mask) if mask.viewing.follows_target else None)


def halfway(cells: Sequence[StudyCell]) -> list[TilePanel]:
    """Each cell's own tile in the middle of a block, on a mask that no participant gets."""
    shown = []
    for cell in _few(cells):
        board, condition = cell.board, cell.condition
        mask, solved = board.mask(b"figure"), board.trials // 2
        x, y, _ = board.target(int(mask.targets[solved]))
        target = (y, x) if board.viewing.follows_target else None
        shown.append(TilePanel(_title(condition), board.tile(mask, solved).greys(), target))
    return shown


def histograms(design: Protocol, results: Results) -> dict[str, list[int]]:
    """Trials by guess number for each condition that has any, least deleted first."""
    counts = {each.condition: each.histogram for each in results.conditions if each.trials}
    rising = sorted(design.conditions, key=lambda condition: condition.deleted)
    titles = [_title(each) for each in rising] if len(rising) > 1 else [_heading(rising[0])]
    return {t: counts[c.name] for t, c in zip(titles, rising, strict=True) if c.name in counts}


def bounds(design: Protocol, names: dict[int, str], results: Results) -> BoundsChart:
    ours = {condition.name for condition in design.conditions}
    cells = [cell for cell in results.cells if cell.trials and cell.condition in ours]
    if _by_picture(design):
        points = [_of_cell(names[cell.picture], cell) for cell in cells]
        return BoundsChart({"": points}, False, _bars(design))
    if len(design.pictures) == 1:
        played = {c.condition: _of_cell(c.condition, c) for c in cells}
    else:
        played = {c.condition: _of_means(c) for c in results.conditions if c.trials}
    sweeps = {
        ", ".join(descriptions.manner(each[0])): each
        for each in descriptions.by_manner(design.conditions)
    }
    groups = sweeps if _swept(design) else {"": design.conditions}
    panels = {
        title: [played[condition.name] for condition in group if condition.name in played]
        for title, group in groups.items()
    }
    return BoundsChart(panels, _swept(design), _bars(design))


def _by_picture(design: Protocol) -> bool:
    return len(design.conditions) == 1 and len(design.pictures) <= MOST_PICTURE_ROWS


def _bars(design: Protocol) -> str:
    return INTERVALS if _by_picture(design) or len(design.pictures) == 1 else ERRORS


def _swept(design: Protocol) -> bool:
    """Whether lines can join the conditions, because only the fraction deleted differs."""
    groups = descriptions.by_manner(design.conditions)
    rising = all(len({each.deleted for each in group}) == len(group) > 1 for group in groups)
    return rising and len(groups) <= MOST_SWEEPS


def _of_cell(label: str, cell: CellResult) -> Point:
    machine = cell.predictors[MACHINE].upper if cell.predictors else None
    return Point(label, cell.known_pixels, cell.upper, cell.lower, machine)


def _of_means(means: ConditionResult) -> Point:
    known = means.known_pixels.mean if means.known_pixels else None
    series = (means.upper, means.lower, means.predictors.get(MACHINE))
    return Point(means.condition, known, *map(bar, series))


def bar(value: Mean | Interval | None) -> Interval | None:
    """A mean's bar is a standard error either way."""
    if not isinstance(value, Mean):
        return value
    error = value.standard_error or 0
    return Interval(value.mean, value.mean - error, value.mean + error)


def _which(design: Protocol) -> str:
    count = len(design.conditions)
    if count == 1:
        return "at rising deletion; only the marked fraction was played"
    return f"under {'each' if count <= MOST_PANELS else MOST_PANELS} of the {count} conditions"


def captions(design: Protocol, simulated: bool) -> dict[FigureName, str]:
    who, bars = guessers(simulated), _bars(design)
    rows = "picture" if _by_picture(design) else "condition"
    across = (
        "against the number of known pixels"
        if _swept(design)
        else f"for each {rows}, with its mean number of known pixels"
    )
    insets = any(condition.viewing.follows_target for condition in design.conditions)
    means = "Points are means over the pictures that have trials. " * (bars == ERRORS)
    return {
        "deletion": f"One picture as a participant would first see it, {_which(design)}."
        + " Insets enlarge the target and its surroundings." * insets,
        "guesses": f"The share of trials that {who} solved on each guess, pooled over pictures"
        + ", for each condition" * (len(design.conditions) > 1)
        + ".",
        "bounds": f"Entropy bounds from {who} {across}, and the {MACHINE} predictor’s upper bound "
        "on the same trials. Upper bounds are plain, and corrected for small samples; the lower "
        f"bound is provisional. {means}Bars are {bars}.",
    }
