"""What a planned contrast's variance will be, before any person has played."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pixelguess.pictures.tags import VERSION
from pixelguess.planning.pilot import Pilot, piloted, spread_out
from pixelguess.science.bounds.crossed import effective_number, speaks_for_all
from pixelguess.science.bounds.precision import FEWEST_GROUPS_TO_STOP
from pixelguess.studies.contrast import Contrast
from pixelguess.studies.edition import LoadedStudy, StudyCell
from pixelguess.studies.groups import Group, comparison, value_of

# In bits: how much the effect varies from person to person, and from scene to scene beyond what
# simulated observers show. Nobody has measured either.
EFFECT_BY_PERSON, EFFECT_BY_SCENE = 0.1, 0.15
MOST_PILOT_SCENES, PILOT_PIXELS = 16, 300
# Trials. It fits the ridge penalty and the number of scores of the assisted estimate.
THIN_CELL = 8


@dataclass(frozen=True)
class _Side:
    """One of the two groups. `turns` has the blocks that a participant gives each cell."""

    study: LoadedStudy
    group: Group
    turns: dict[StudyCell, float]

    @cached_property
    def blocks(self) -> list[float]:
        """A participant's, in each condition."""
        return [sum(self.turns[cell] for cell in cells) for cells in self.group]

    @cached_property
    def weights(self) -> dict[int, float]:
        """Each scene's share in the group's bound."""
        found = defaultdict[int, float](float)
        for cells, blocks in zip(self.group, self.blocks, strict=True):
            for cell in cells:
                share = self.turns[cell] / blocks / len(self.group)
                found[self.study.scenes[cell.picture]] += share
        return found

    @cached_property
    def pilots(self) -> dict[int, Pilot]:
        by_scene = {self.study.scenes[cell.picture]: cell for cell in self.group[0]}
        chosen = spread_out(sorted(by_scene), MOST_PILOT_SCENES)
        return {scene: piloted(by_scene[scene], PILOT_PIXELS) for scene in chosen}

    @cached_property
    def per_trial(self) -> list[float]:
        """The variance from one trial, in each condition."""
        others = ([piloted(cells[0], PILOT_PIXELS)] for cells in self.group[1:])
        return [
            float(np.mean([pilot.variance for pilot in pilots])) * cells[0].condition.panel
            for pilots, cells in zip([self.pilots.values(), *others], self.group, strict=True)
        ]

    @property
    def noise(self) -> float:
        """From one participant's trials."""
        by_condition = np.divide(self.per_trial, self.blocks) / self.study.protocol.trials_per_block
        return float(by_condition.mean() / len(self.group))

    def overlap(self, other: "_Side") -> float:
        return sum(weight * other.weights.get(scene, 0) for scene, weight in self.weights.items())


class Forecast:
    """From the design, simulated observers on its pictures, and the assumed spreads."""

    def __init__(self, study: LoadedStudy, contrast: Contrast, skill_spread: float) -> None:
        compared, turns = comparison(study, contrast), _turns(study)
        self.contrast, self.skill_spread = compared.contrast, skill_spread
        self.a, self.b = self.sides = [_Side(study, g, turns) for g in (compared.a, compared.b)]
        a, b = self.a.weights, self.b.weights
        weights = np.array([a.get(scene, 0) + b.get(scene, 0) for scene in a | b])
        self.scenes, self.worth = len(weights), effective_number(weights)
        self.general = speaks_for_all(weights) and all(len(s.weights) > 1 for s in self.sides)
        # Until every cell has been played, a scene's difficulty does not cancel.
        everything_once = math.ceil(round(1 / min(turns[cell] for cell in compared.cells), 6))
        self.fewest = max(everything_once, FEWEST_GROUPS_TO_STOP)
        blocks = np.mean([turns[cell] for cell in compared.cells])
        self.trials_in_a_cell = float(blocks) * study.protocol.trials_per_block
        self.between_people = bool(compared.people)
        self.within_people = study.protocol.blocks > 1

    def per_participant(self, places: int) -> float:
        blocks = np.array([sum(side.blocks) for side in self.sides])
        met, skill, effect = blocks.clip(max=1), self.skill_spread**2, EFFECT_BY_PERSON**2 / 2
        noise = self.thinness(places) * (self.a.noise + self.b.noise)
        if self.between_people:
            # Each group is taken to be half of the people, and scenes are not balanced over them.
            unmet = max(1 - blocks[0] / sum(map(len, self.a.group)), 0)
            return float(2 * (2 * (skill / met[0] + effect) + unmet * self._by_allotment() + noise))
        by_person = (skill + effect) * (1 / met).sum() - 2 * skill * self.within_people
        # The interval is never narrower than the one over scenes, in which skill does not cancel.
        by_block = (skill + effect) * (1 / blocks).sum()
        spread = max(by_person, by_block) if self.general else by_person + self._by_allotment()
        return float(spread + noise)

    def thinness(self, places: int) -> float:
        """How much noisier a trial is in a cell with few, where a machine can assist less."""
        return min(1 + THIN_CELL / (places * self.trials_in_a_cell), 2)

    def _by_allotment(self) -> float:
        """With few scenes, which of them a participant met in each group counts as chance."""
        a, b = (
            np.var([pilot.bound for pilot in side.pilots.values()]) / sum(side.blocks)
            for side in self.sides
        )
        return float(a + b)

    def per_scene(self) -> float:
        a, b = self.a, self.b
        own_a, own_b = (_true_variance([[p] for p in side.pilots.values()]) for side in self.sides)
        shared = a.pilots.keys() & b.pilots.keys()
        of_effect = _true_variance([[a.pilots[scene], b.pilots[scene]] for scene in shared])
        squares, effect = np.array([a.overlap(a), b.overlap(b)]), EFFECT_BY_SCENE**2 / 2
        simulated = squares @ [own_a, own_b] - (own_a + own_b - of_effect) * a.overlap(b)
        return float(max(simulated, 0) + effect * squares.sum()) * self.scenes


def _turns(study: LoadedStudy) -> dict[StudyCell, float]:
    """Assignment gives each mix of condition, version and contrasted value the same share."""
    contrasts = [comparison(study, each).contrast for each in study.protocol.contrasts]
    named = {(each.by, value) for each in contrasts for value in (each.a, each.b)}

    def treatment(cell: StudyCell) -> object:
        own = frozenset((by, value) for by, value in named if value_of(cell, by) == value)
        return cell.condition.name, value_of(cell, VERSION), own

    treatments = {cell: treatment(cell) for cell in study.cells.values()}
    sizes, blocks = Counter(treatments.values()), study.protocol.blocks
    most = study.blocks_per_picture / len(study.protocol.conditions)
    return {cell: min(blocks / len(sizes) / sizes[own], most) for cell, own in treatments.items()}


def _true_variance(scenes: Sequence[Sequence[Pilot]]) -> float:
    """Between the scenes' bounds, or the differences of their pairs, less the pilots' own noise."""
    if len(scenes) < 2:
        return 0
    values = [pilots[0].bound - sum(p.bound for p in pilots[1:]) for pilots in scenes]
    noise = np.mean([sum(p.variance / p.pixels for p in pilots) for pilots in scenes])
    return max(float(np.var(values, ddof=1) - noise), 0)
