"""Choosing a run's cells and their order, so that everything that is compared stays level.

The *factors* are the condition, the version, and the tags of the planned contrasts. A *treatment*
is one value of each. A run meets each scene once, and each treatment as often as the scenes offer
it. Across runs, each scene gets each treatment, and each treatment each place in the order, equally
often. A treatment's visits are spread over the run's sittings.
"""

import random
from collections.abc import Collection, Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment

from pixelguess.pictures.tags import VERSION
from pixelguess.studies.edition import LoadedStudy, StudyCell

Numbers = NDArray[np.int64]
ROUNDING = 1e-9


class Balance:
    """Counts the blocks that have been given out, and chooses the next run's by them.

    A run is a series of visits to pictures. An *option* for a visit is a cell or, in a nested
    design, a picture, on which the run then has several blocks.
    """

    def __init__(self, study: LoadedStudy) -> None:
        self._cells = list(study.cells.values())
        self._position = {id: position for position, id in enumerate(study.cells)}
        self._blocks, self._stay = study.protocol.blocks, study.blocks_per_picture
        self._sittings = study.protocol.sessions
        self._conditions = np.array([cell.condition.name for cell in self._cells])
        self._width = 1 if self._stay == 1 else len(study.protocol.conditions)
        options = self._cells[:: self._width]
        factors = _factors(study, options, with_condition=self._stay == 1)
        self._treatments, self._treatment = np.unique(factors, axis=0, return_inverse=True)
        self._scenes, scene = np.unique([study.scenes[o.picture] for o in options], False, True)
        self._by_scene = np.argsort(scene, kind="stable")
        self._scene_starts = np.searchsorted(scene[self._by_scene], range(len(self._scenes) + 1))
        self._shares = np.bincount(
            self._treatment, 1 / np.bincount(scene)[scene] / len(self._scenes)
        )
        self._rng = np.random.default_rng(random.getrandbits(64))
        self.by_cell = np.zeros(len(self._cells), np.int64)
        self._by_place = np.zeros((self._blocks, len(self._treatments)), np.int64)

    def count(self, cell_ids: Iterable[int], numbers: Sequence[int], times: Numbers | int) -> None:
        """Add blocks on these cells, at these numbers in their runs."""
        positions = np.array([self._position[id] for id in cell_ids], np.int64)
        np.add.at(self.by_cell, positions, times)
        places = np.array(numbers, np.int64) - 1, self._treatment[positions // self._width]
        np.add.at(self._by_place, places, times)

    def next_run(self, seen: Collection[int] = (), only: str | None = None) -> list[StudyCell]:
        """Its cells in the order of play, on scenes that are not in `seen` as far as may be.

        `only` keeps it to one condition, which a nested design cannot do.
        """
        starts = range(0, self._blocks, self._stay)
        costs = np.sort(self.by_cell.reshape(-1, self._width))[:, : self._stay].sum(axis=1)
        barred = only is not None and self._conditions != only
        options = self._on_different_scenes(self._wanted(len(starts), costs), costs, seen, barred)
        order = self._in_order(self._treatment[options])
        cells = [
            cell
            for option, start in zip(options[order].tolist(), starts, strict=True)
            for cell in self._visit(option, min(self._stay, self._blocks - start))
        ]
        self.count((cell.id for cell in cells), range(1, len(cells) + 1), 1)
        return cells

    def _wanted(self, visits: int, costs: Numbers) -> Numbers:
        """A treatment for each visit. Each factor's values get their shares, to within one."""
        total = len(self._treatments)
        least = np.full(total, costs.max())
        np.minimum.at(least, self._treatment, costs)
        mean = np.bincount(self._treatment, costs) / np.bincount(self._treatment)
        neediest = np.lexsort((self._rng.random(total), mean, least))
        values, shares = self._treatments[neediest], visits * self._shares[neediest]
        whole = (shares + ROUNDING).astype(int)
        chosen, own = np.repeat(range(total), whole).tolist(), shares - whole
        due = np.bincount(values.ravel(), own.repeat(values.shape[1]))
        while len(chosen) < visits:
            owed = np.digitize(due, (ROUNDING, 1 - ROUNDING))  # nothing, a part, or a whole visit
            urgency = 2 * owed[values].sum(axis=1) + (own > ROUNDING)
            chosen.append(best := urgency.argmax())
            due[values[best]] -= 1
            own[best] -= 1
        return np.asarray(neediest[chosen])

    def _on_different_scenes(
        self, wanted: Numbers, costs: Numbers, seen: Collection[int], barred: ArrayLike
    ) -> Numbers:
        """An option for each wanted treatment, or the nearest where its scenes have run out."""
        kinds, kind = np.unique(wanted, return_inverse=True)
        unlike = sum(factor[kinds, None] != factor for factor in self._treatments.T)
        # Each concern outweighs all of the next: a scene seen, a factor missed, a cell's count.
        missed = len(wanted) * (costs.max() + 1)
        again = len(wanted) * self._treatments.shape[1] * missed + missed
        # The option rides in the remainder, so the cheapest of a scene can be read back.
        draw = self._rng.permutation(len(costs))
        priced = (missed * np.asarray(unlike)[:, self._treatment] + costs) * len(costs) + draw
        priced += again * len(costs) * np.asarray(barred)
        best = np.minimum.reduceat(priced[:, self._by_scene], self._scene_starts[:-1], axis=1)[kind]
        scenes = self._cheapest(best // len(costs) + again * np.isin(self._scenes, list(seen)))
        return np.argsort(draw).take(best[np.arange(len(wanted)), scenes] % len(costs))

    def _in_order(self, treatments: Numbers) -> Numbers:
        """The visit for each place. Of a treatment's n, each lies in its own nth of the run.

        That is kept only to the nearest sitting, which leaves room to counterbalance.
        """
        costs = self._by_place[:: self._stay, treatments]
        if (sittings := self._sittings) > 1:
            alike = treatments[:, None] == treatments
            k, n = np.tril(alike, -1).sum(axis=1), alike.sum(axis=1)
            sitting = np.arange(0, self._blocks, self._stay)[:, None] * sittings // self._blocks
            astray = ((sitting + 1) * n <= k * sittings) | (sitting * n >= (k + 1) * sittings)
            costs = costs + astray * len(treatments) * (costs.max() + 1)
        return self._cheapest(costs)

    def _visit(self, option: int, blocks: int) -> list[StudyCell]:
        """A picture's neediest cells, most deleted first so that no later target is shown."""
        if self._width == 1:
            return [self._cells[option]] * blocks
        positions = self._rng.permutation(self._width) + option * self._width
        neediest = positions[np.argsort(self.by_cell[positions], kind="stable")]
        cells = [self._cells[at] for at in self._rng.permutation(np.resize(neediest, blocks))]
        return sorted(cells, key=lambda cell: -cell.condition.deleted)

    def _cheapest(self, costs: Numbers) -> Numbers:
        """A different column for each row, at the least total cost. Chance settles ties."""
        rows, columns = map(self._rng.permutation, costs.shape)
        found = columns[linear_sum_assignment(costs[rows][:, columns])[1]]
        return np.asarray(found[np.argsort(rows)])


def _factors(study: LoadedStudy, cells: Sequence[StudyCell], with_condition: bool) -> Numbers:
    """Each cell's value of each factor, as a number. Values that no contrast names are all one."""
    contrasted: dict[str, set[str]] = {}
    for contrast in study.protocol.contrasts:
        contrasted.setdefault(contrast.by, set()).update((contrast.a, contrast.b))
    contrasted.pop(VERSION, None)

    def values(cell: StudyCell) -> list[Hashable]:
        tags = cell.picture.tags
        named = [tags.get(by) in among and tags[by] for by, among in contrasted.items()]
        return [with_condition and cell.condition.name, tags.get(VERSION), *named]

    numbers: dict[Hashable, int] = {}
    rows = (enumerate(values(cell)) for cell in cells)
    return np.array([[numbers.setdefault(value, len(numbers)) for value in row] for row in rows])
