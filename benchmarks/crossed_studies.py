"""Simulated studies of upright and inverted pictures, whose true difference is known.

Each draws its people and its scenes afresh. Both differ in how much inversion blurs an observer's
impression. Runs are dealt, and results worked out, by the product's own code.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from benchmarks.populations import BITS, LEVELS, edges, impressions
from pixelguess.games.board import Grid
from pixelguess.play.balancing import Balance
from pixelguess.results.cells import cell_result
from pixelguess.results.contrasts import contrast_result
from pixelguess.results.result_schema import ContrastResult
from pixelguess.results.trial_table import TrialTable, blank_rows
from pixelguess.science.entropy import entropy
from pixelguess.science.predictors.view import outwards
from pixelguess.science.stimuli.masks import Levels
from pixelguess.studies.contrast import Contrast
from pixelguess.studies.edition import assemble
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.questions import Question
from pixelguess.studies.study_pictures import StudyPicture

VERSIONS = ("original", "inverted")
# The blur of an impression, in levels, and then how its logarithm varies.
BLUR, INVERSION = 0.3, 0.6
SKILL, EFFECT_BY_PERSON, EFFECT_BY_SCENE = 0.25, 0.2, 0.2
_STAKES = np.arange(1, LEVELS + 1) ** -2.0
BET_COSTS = -np.log2(_STAKES / _STAKES.sum())


class World:
    """All the scenes and people that there are. Pictures must have one size."""

    def __init__(self, pictures: Sequence[Levels], rng: Generator, skill: float = SKILL) -> None:
        self.skill = skill
        self.rng, self.grids = rng, [Grid(levels, None, BITS) for levels in pictures]
        self.targets = np.arange(pictures[0].size).reshape(pictures[0].shape)[1:-1, 1:-1].ravel()
        self.truth = np.array([levels.take(self.targets) for levels in pictures], np.int16)
        self.seen = np.array([impressions(levels, edges, rng) for levels in pictures])

    def people(self, count: int):
        """Each one's part in the logarithm of the blur, for each version."""
        skill, effect = self.rng.normal(0, [[self.skill], [EFFECT_BY_PERSON]], (2, count))
        return np.column_stack([skill, skill + INVERSION + effect])

    def scenes(self, count: int):
        """Each one's photograph, and its part in the logarithm of the blur for each version."""
        effect = self.rng.normal(0, EFFECT_BY_SCENE, (count, 1)) * [0, 1]
        return self.rng.integers(len(self.grids), size=count), effect

    def guess_numbers(self, photograph, pixels, log_blur):
        errors = BLUR * np.exp(log_blur) * self.rng.standard_normal(np.shape(pixels))
        return outwards(
            self.seen[photograph, pixels] + errors, self.truth[photograph, pixels], BITS
        )

    @cached_property
    def histograms(self, trials: int = 2_000_000):
        """Of each version, with a new person and scene in every trial."""
        (photograph, by_scene), pixels = self.scenes(trials), self.pixels(trials)
        blurs = (self.people(trials) + by_scene).T
        numbers = (self.guess_numbers(photograph, pixels, blur) for blur in blurs)
        return np.array([np.bincount(each - 1, minlength=LEVELS) for each in numbers]) / trials

    def bounds(self, bets: bool = False):
        return self.histograms @ BET_COSTS if bets else entropy(self.histograms)

    def pixels(self, shape):
        return self.rng.integers(len(self.targets), size=shape)


class Study:
    """Unless it is `paired`, each scene is shown in only one of the versions."""

    def __init__(
        self, world: World, scenes: int, blocks: int, trials: int, paired=True, **condition
    ) -> None:
        self.world, self.trials = world, trials
        self.photographs, self.effects = world.scenes(scenes)
        ids = [id for id in range(2, 2 * scenes + 2) if paired or id % 4 in (0, 3)]
        protocol = Protocol(
            slug="simulated",
            title="Simulated",
            pictures=ids,
            conditions=[condition],
            blocks_per_participant=blocks,
            trials_per_block=trials,
            contrasts=[{"by": "version", "a": VERSIONS[0], "b": VERSIONS[1]}],
        )
        self.loaded = assemble(0, protocol, list(map(self._picture, ids)))
        # A photograph that is drawn twice stands for two scenes.
        vars(self.loaded)["scenes"] = {each: each.id // 2 for each in self.loaded.pictures}
        self._parts, self._sums, self.people = {id: [] for id in self.loaded.cells}, {}, 0

    def _picture(self, id: int) -> StudyPicture:
        grid, tags = self.world.grids[self.photographs[id // 2 - 1]], {"version": VERSIONS[id % 2]}
        return StudyPicture(grid.levels, None, BITS, id, "", tags=tags, shared=grid)

    def deal(self, people: int) -> list[list[int]]:
        """The cells of so many runs. They suit any study of the same design."""
        balance = Balance(self.loaded)
        return [[cell.id for cell in balance.next_run()] for _ in range(people)]

    def play(self, runs: Sequence[Sequence[int]]) -> ContrastResult:
        """Add these runs to those that have been played."""
        self._add(runs)
        return contrast_result(self.loaded, self._sums, self.loaded.protocol.contrasts[0])

    def _add(self, runs: Sequence[Sequence[int]]) -> None:
        people = self.world.people(len(runs))
        cells, who = np.concatenate(runs), np.repeat(range(len(runs)), list(map(len, runs)))
        for id in np.unique(cells).tolist():
            self._parts[id].append(self._table(id, who[cells == id], people))
            table = TrialTable.joined(self._parts[id])
            self._sums[id] = cell_result(self.loaded.cells[id], table)[1]
        self.people += len(runs)

    def _versions(self, shown: int, who):
        return shown

    def _table(self, id: int, who, people) -> TrialTable:
        world, cell = self.world, self.loaded.cells[id]
        scene, version = divmod(cell.picture.id - 2, 2)
        panels = np.arange(len(who)) // cell.condition.panel
        pixels = world.pixels((len(who), self.trials))[panels]
        version = self._versions(version, who)
        blur = (people[who, version] + self.effects[scene, version])[:, None]
        rows = blank_rows(pixels.size)
        rows["participant"] = np.repeat(self.people + who, self.trials)
        rows["panel"] = np.repeat(panels + 1, self.trials) * (cell.condition.panel > 1)
        rows["target"] = world.targets[pixels].ravel()
        rows["guess_count"] = world.guess_numbers(self.photographs[scene], pixels, blur).ravel()
        rows["bet_cost"] = BET_COSTS[rows["guess_count"] - 1]
        # Only a panel's votes read the levels: any will do that end on the truth, which is 0.
        ends = rows["guess_count"].cumsum(dtype=int)
        levels = np.repeat(ends, rows["guess_count"]) - np.arange(ends[-1]) - 1
        return TrialTable(rows, levels.astype(np.uint8))


class AskedStudy(Study):
    """Whoever answers "b" sees every picture as if it were inverted. So `many` of them do."""

    def __init__(self, world: World, scenes: int, blocks: int, trials: int, many: int) -> None:
        super().__init__(world, scenes, blocks, trials, paired=False)
        question = Question(name="group", text="Which?", kind="choice", choices=["a", "b"])
        self.loaded.protocol.questions, self.many = [question], many

    def _picture(self, id: int) -> StudyPicture:
        return replace(super()._picture(id), tags={})

    def play(self, runs: Sequence[Sequence[int]]) -> ContrastResult:
        self.groups = (self.world.rng.permutation(len(runs)) < self.many).astype(int)
        self._add(runs)
        answers = {id: {"group": "ab"[group]} for id, group in enumerate(self.groups)}
        return contrast_result(self.loaded, self._sums, Contrast(by="group", a="a", b="b"), answers)

    def _versions(self, shown: int, who):
        return self.groups[who]
