"""Choosing a run's cells and their order, so that cells, conditions and orders all stay level."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

from pixelguess.studies.edition import LoadedStudy, StudyCell

T = TypeVar("T")
# How many usable runs have each condition as their first block, their second, and so on.
Orders = Counter[tuple[str, int]]


def choose_cells(study: LoadedStudy, usable: Counter[int], orders: Orders) -> list[StudyCell]:
    """In the order of play. `usable` counts each cell's blocks."""
    if study.blocks_per_picture > 1:
        return _nested(study, usable)
    cells = _on_different_scenes(study, usable)
    numbers = range(1, len(cells) + 1)
    costs = [[orders[cell.condition.name, number] for cell in cells] for number in numbers]
    return [cells[place] for place in _cheapest(costs)]


def _on_different_scenes(study: LoadedStudy, usable: Counter[int]) -> list[StudyCell]:
    """No condition comes twice until each has come once."""

    def need(cells: Sequence[StudyCell]) -> tuple[int, int]:
        counts = [usable[cell.id] for cell in cells]
        return min(counts), sum(counts)

    by_condition = zip(*_shuffled(study.pictures.values()), strict=True)
    options = [_one_a_scene(study, it, usable) for it in sorted(_shuffled(by_condition), key=need)]
    blocks = [options[n % len(options)] for n in range(study.protocol.blocks_per_participant)]
    scenes = _cheapest([[usable[cell.id] for cell in block] for block in blocks])
    return [block[scene] for block, scene in zip(blocks, scenes, strict=True)]


def _one_a_scene(
    study: LoadedStudy, cells: Sequence[StudyCell], usable: Counter[int]
) -> list[StudyCell]:
    """Each scene's neediest version, in the order in which the scenes first come."""
    neediest: dict[int, StudyCell] = {}
    for cell in cells:
        scene = study.scenes[cell.picture]
        if usable[cell.id] < usable[neediest.setdefault(scene, cell).id]:
            neediest[scene] = cell
    return list(neediest.values())


def _cheapest(costs: list[list[int]]) -> list[int]:
    """A different column for each row, at the least total cost. Chance settles ties."""
    chance = np.random.default_rng(random.getrandbits(64)).random(np.shape(costs)) / len(costs)
    return list(linear_sum_assignment(chance + costs)[1])


def _nested(study: LoadedStudy, usable: Counter[int]) -> list[StudyCell]:
    """The cells with the fewest usable blocks, a scene at a time."""

    def neediest(cells: list[StudyCell], count: int) -> list[StudyCell]:
        return (sorted(_shuffled(cells), key=lambda cell: usable[cell.id]) * count)[:count]

    visits: list[list[StudyCell]] = []
    unmet = list(study.pictures)
    while left := study.protocol.blocks_per_participant - sum(map(len, visits)):
        count = min(left, study.blocks_per_picture)
        options = [neediest(study.pictures[picture], count) for picture in _shuffled(unmet)]
        chosen = min(options, key=lambda cells: sum(usable[cell.id] for cell in cells))
        # Most deleted first, so that no later target is ever shown.
        visits.append(sorted(_shuffled(chosen), key=lambda cell: -cell.condition.deleted))
        unmet = [p for p in unmet if study.scenes[p] != study.scenes[chosen[0].picture]]
    return [cell for visit in _shuffled(visits) for cell in visit]


def _shuffled(items: Iterable[T]) -> list[T]:
    listed = list(items)
    return random.sample(listed, len(listed))
