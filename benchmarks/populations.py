"""Simulated observers who have played every pixel, so that the true bound is known.

Experiments are drawn from them and go through the code that makes a study's results.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import count

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from pixelguess.results.cells import cell_result
from pixelguess.results.predictions import cost_to, guesses_by
from pixelguess.results.result_schema import CellResult
from pixelguess.results.trial_table import TrialTable, blank_rows
from pixelguess.science.bounds.panel import panel_guess_numbers
from pixelguess.science.bounds.precision import is_precise
from pixelguess.science.entropy import Counts, Floats, entropy
from pixelguess.science.players import observers
from pixelguess.science.predictors import PREDICTORS
from pixelguess.science.predictors.view import interior_patches, outwards, view_of
from pixelguess.science.stimuli.masks import Levels
from pixelguess.studies.edition import StudyCell, assemble
from pixelguess.studies.protocol import Condition, Protocol
from pixelguess.studies.study_pictures import StudyPicture

BITS, LEVELS = 4, 16
SKILLS = np.linspace(0, 1, 41)
MIDDLING = len(SKILLS) // 2
# From the 5×5 pixels round each target, (5, 5, targets), to an impression of its level.
Eye = Callable[[Levels], Floats]


def shading(patches: Levels) -> Floats:
    """The product's own observer, who continues the shading and reads past speckles."""
    return np.array([observers.impression(p, 2, 2, LEVELS) for p in patches.transpose(2, 0, 1)])


def edges(patches: Levels) -> Floats:
    """Follows whichever of four lines through the target are most even."""
    ends = patches[1:4, 1:4].reshape(9, -1).astype(float)
    a, b, slant = ends[:4], ends[:4:-1], np.array([[1], [0], [1], [0]])
    trust = (0.5 + slant / 2 + abs(a - b) * (1 + 0.4 * slant)) ** -3
    return ((a + b) / 2 * trust).sum(axis=0) / trust.sum(axis=0)


def blurry(patches: Levels) -> Floats:
    """Sees a Gaussian blur of the surroundings."""
    weights = np.exp(-(np.hypot(*np.mgrid[-2:3, -2:3]) ** 2) / (2 * 0.8**2))
    weights[2, 2] = 0
    return np.tensordot(weights / weights.sum(), patches)


def copying(patches: Levels) -> Floats:
    """Copies the neighbours whose own surroundings are most like the target's."""
    windows = sliding_window_view(patches.astype(float), (3, 3), (0, 1)).reshape(9, -1, 9)
    others = np.delete(windows, 4, axis=0)
    compared = np.ones((9, 9)) - np.eye(9)[::-1]
    compared[:, 4] = 0
    mismatch = np.einsum("ntp,np->nt", abs(others - windows[4]), np.delete(compared, 4, axis=0))
    trust = (1 + mismatch) ** -3
    return (others[..., 4] * trust).sum(axis=0) / trust.sum(axis=0)


EYES = {eye.__name__: eye for eye in (shading, edges, blurry, copying)}


def impressions(levels: Levels, eye: Eye, rng: Generator, deleted=0.01, annulus=False) -> Floats:
    gone = rng.random(levels.shape) < deleted
    shown = np.where(gone, rng.integers(LEVELS, size=levels.shape), levels).astype(np.uint8)
    patches = interior_patches(shown, 2)
    patches[2, 2] = rng.integers(LEVELS, size=patches.shape[-1])
    if annulus:
        patches[1:4, 1:4] = 0
    return eye(patches)


class Population:
    """Observers of every skill, who share `seen` and misjudge it each in their own way.

    With `seen=None` they are random clickers.
    """

    def __init__(self, levels: Levels, seen: Floats | None, rng: Generator) -> None:
        self.picture, self.rng, self._ids = StudyPicture(levels, None, BITS, 1, ""), rng, count()
        self.targets = np.arange(levels.size).reshape(levels.shape)[1:-1, 1:-1].ravel()
        self.truth = levels.take(self.targets).astype(np.int16)
        pixels = len(self.truth)
        if seen is None:
            self.numbers = rng.integers(1, LEVELS + 1, (len(SKILLS), pixels), np.uint8)
        else:
            errors = [observers.misjudgements(skill, LEVELS, rng, pixels) for skill in SKILLS]
            self.seen = seen + np.array(errors)
            self.numbers = outwards(self.seen, self.truth, BITS).astype(np.uint8)

    def upper(self, who: int | Sequence[int] | slice = slice(None)) -> float:
        return float(entropy(np.bincount(self.numbers[who].ravel())))

    def panel_upper(self, panels: Sequence[Sequence[int]]) -> float:
        numbers = []
        for members in panels:
            orders = self._orders(self.seen[list(members)])
            starts = LEVELS * np.arange(orders.size // LEVELS).reshape(len(members), -1)
            numbers.append(panel_guess_numbers(orders.ravel(), starts, self.truth, BITS))
        return float(entropy(np.bincount(np.ravel(numbers))))

    @cached_property
    def machine(self) -> np.ndarray:
        """The predictors' row of the trial table for each pixel of the intact picture."""
        levels, rows = self.picture.levels, blank_rows(len(self.truth))
        for name, predictor in PREDICTORS.items():
            view = view_of(levels, BITS, predictor.looks(len(levels), 0))
            played = predictor.play(view, self.truth)
            rows[guesses_by(name)] = played.guess_numbers
            if predictor.gives_probabilities:
                rows[cost_to(name)] = played.costs
        return rows

    def anyone(self, *shape: int) -> Counts:
        return self.rng.integers(len(SKILLS), size=shape)

    def blocks(self, groups: Counts, trials: int, machines: bool = False) -> list[TrialTable]:
        """`groups` has a row of observers for each panel; outside panels, rows of one."""
        return [block for members in groups for block in self._group(members, trials, machines)]

    def result(self, blocks: list[TrialTable], panel: int = 1) -> CellResult:
        return cell_result(
            StudyCell.of(0, self.picture, Condition(panel=panel), trials=100),
            TrialTable.joined(blocks),
        )[0]

    def study(self, **design):
        protocol = Protocol(slug="simulated", title="Simulated", pictures=[1], **design)
        return assemble(0, protocol, [self.picture])

    def experiment(self, groups: Counts, trials: int = 100, machines: bool = False) -> CellResult:
        return self.result(self.blocks(groups, trials, machines), len(groups[0]))

    def until_precise(self, margin: float, looks: int = 2) -> CellResult:
        """People come one at a time, and the rule is tried `looks` times during each one's run."""
        finished: list[TrialTable] = []
        while True:
            [block] = self.blocks(self.anyone(1, 1), 100)
            for solved in range(100 // looks, 101, 100 // looks):
                begun = block.where(np.arange(100) < solved)
                cell = self.result([*finished, begun])
                if is_precise(cell.upper_assisted, cell.variance, margin):
                    return self.result([*finished, block])
            finished.append(block)

    def _group(self, members: Counts, trials: int, machines: bool) -> Iterator[TrialTable]:
        pixels = self.rng.choice(len(self.truth), trials, replace=False)
        panel = self.rng.integers(1, 2**62) if len(members) > 1 else 0
        for member in members:
            rows = self.machine[pixels] if machines else blank_rows(trials)
            rows["participant"], rows["panel"] = next(self._ids), panel
            rows["target"], rows["truth"] = self.targets[pixels], self.truth[pixels]
            rows["guess_count"] = counts = self.numbers[member, pixels]
            # Only a panel's votes read the levels that were guessed.
            made = np.zeros(counts.sum(), np.uint8)
            if panel:
                made = self._orders(self.seen[member, pixels])[np.arange(LEVELS) < counts[:, None]]
            yield TrialTable(rows, made)

    @staticmethod
    def _orders(seen: Floats) -> Levels:
        return abs(np.arange(LEVELS) - seen[..., None]).argsort().astype(np.uint8)
