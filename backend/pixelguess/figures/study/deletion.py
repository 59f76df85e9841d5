"""The figure of one picture with more and more of it deleted."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from pixelguess.figures.study import layout
from pixelguess.figures.study.subject import Subject, papers_figure
from pixelguess.figures.study.tiles import TilePanel, draw_tiles, few
from pixelguess.figures.style import Figure
from pixelguess.games.condition import Condition
from pixelguess.science.stimuli.levels import greys
from pixelguess.science.stimuli.masks import Mask, Viewing
from pixelguess.studies.study_pictures import StudyPicture
from pixelguess.wording import percent

LADDER = (0.01, 0.1, 0.4, 1.0)


def first_views(of: Subject) -> list[TilePanel]:
    """The picture under the study's conditions, or at a ladder of fractions if it has only one."""
    picture, views = of.picture, _views(of.classic.conditions)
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
    return [(layout.title_of(condition), condition.viewing) for condition in few(rising)]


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


def _caption(of: Subject) -> str:
    count = len(of.classic.conditions)
    some = "each" if count <= layout.MOST_PANELS else layout.MOST_PANELS
    which = f"under {some} of the {count} conditions"
    if count == 1:
        which = "at rising deletion; only the marked fraction was played"
    insets = any(condition.viewing.follows_target for condition in of.classic.conditions)
    enlarged = " Insets enlarge the target and its surroundings." * insets
    return f"One picture as a participant would first see it, {which}.{enlarged}"


@papers_figure(first_views, _caption, of_picture=True)
def deletion(figure: Figure, shown: Sequence[TilePanel]) -> None:
    draw_tiles(figure, shown)
