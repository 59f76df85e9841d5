"""Tiles as a participant sees them, and the figure of those that are not the paper's game."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from pixelguess.figures.study import layout
from pixelguess.figures.study.subject import Subject, report_figure
from pixelguess.figures.style import TWO_COLUMNS, Axes, Figure
from pixelguess.games import descriptions
from pixelguess.science.stimuli.masks import Levels, Region

INSET_RADIUS = 4
T = TypeVar("T")


@dataclass(frozen=True)
class TilePanel:
    """`target` is (row, column), where what is hidden depends on it. A `region` is outlined."""

    title: str
    greys: Levels
    target: tuple[int, int] | None = None
    region: Region | None = None


def halfway(of: Subject) -> list[TilePanel]:
    """Each cell's own tile in the middle of a block, on a mask that no participant gets."""
    cells, shown = of.study.pictures[of.picture], []
    for cell in few([each for each in cells if not descriptions.is_the_papers(each.condition)]):
        board, condition = cell.board, cell.condition
        mask, solved = board.mask(b"figure"), board.trials // 2
        x, y, _ = board.target(int(mask.targets[solved]))
        needs_inset = board.viewing.follows_target and board.viewing.hole < INSET_RADIUS
        target = (y, x) if needs_inset else None
        greys = board.tile(mask, solved).greys()
        shown.append(TilePanel(layout.title_of(condition), greys, target, board.region))
    return shown


def _caption(of: Subject) -> str:
    which = "some conditions" if of.other_conditions > layout.MOST_PANELS else "each condition"
    outline = " The outline of the region, which held the targets, was not shown to them."
    regions = any(each.targets == "region" for each in of.study.protocol.conditions)
    return (
        "One picture as a participant would see it halfway through a block, under "
        f"{which} whose game is not that of Kersten (1987).{outline * regions}"
    )


@report_figure(halfway, caption=_caption, applies=lambda of: of.other_conditions, of_picture=True)
def tiles(figure: Figure, shown: Sequence[TilePanel]) -> None:
    draw_tiles(figure, shown)


def draw_tiles(figure: Figure, shown: Sequence[TilePanel]) -> None:
    rows, columns = layout.grid(len(shown))
    side = TWO_COLUMNS / max(columns, 4)
    titles = [layout.fit_title(tile.title, side) for tile in shown]
    height = rows * (side + 0.05 + layout.height_of(titles))
    figure.set_size_inches(side * columns, height + 0.2 * bool(figure.get_suptitle()))
    for place, (title, tile) in enumerate(zip(titles, shown, strict=True), 1):
        axes = figure.add_subplot(rows, columns, place, anchor="S")
        axes.set_title(title, pad=3)
        _show(axes, tile)


def _show(axes: Axes, tile: TilePanel) -> None:
    grey: dict[str, Any] = {"cmap": "gray", "vmin": 0, "vmax": 255, "interpolation": "none"}
    axes.imshow(tile.greys, **grey)
    axes.set(xticks=[], yticks=[], frame_on=False)
    if tile.region is not None:
        around = np.arange(-1, len(tile.region) + 1)
        axes.set_autoscale_on(False)
        axes.contour(around, around, np.pad(tile.region, 1), [0.5], colors="C1", linewidths=0.8)
    if tile.target:
        near = tuple(slice(max(at - INSET_RADIUS, 0), at + INSET_RADIUS + 1) for at in tile.target)
        inset = axes.inset_axes((0.66, 0.02, 0.32, 0.32), xticks=[], yticks=[])
        inset.imshow(tile.greys[near], **grey)
        inset.spines[:].set(visible=True, color="white", linewidth=1)


def few(many: Sequence[T]) -> list[T]:
    spread = np.linspace(0, len(many) - 1, min(len(many), layout.MOST_PANELS)).round().astype(int)
    return [many[place] for place in spread]
