"""What people add: is it zero for those who know nothing more, and is a planted gain covered?

python -m benchmarks.people_add FOLDER [--only null|planted] [--experiments 200]
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import typer
from numpy.random import Generator
from scipy.special import softmax

import pixelguess as pg
from benchmarks.harness import report
from benchmarks.populations import BITS, LEVELS, blurry, edges, impressions
from pixelguess.results.coding import CodedBlock, Coding
from pixelguess.results.fresh import MOST_IN_A_CELL, Fresh
from pixelguess.results.joint_bounds import group_joint
from pixelguess.results.result_schema import JointBounds
from pixelguess.results.trial_table import TrialTable, blank_rows
from pixelguess.science.bounds import joint
from pixelguess.science.predictors import MODEL
from pixelguess.science.predictors.view import view_of
from pixelguess.science.stimuli.masks import Levels
from pixelguess.studies.edition import assemble
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.study_pictures import StudyPicture

# The model, the observer, the share of the answers that they simply know, and whether they bet.
NULL = [
    ("learned", "edges", 0, False),
    ("learned", "random", 0, False),
    ("learned", "learned", 0, False),
    ("overconfident", "random", 0, False),
    ("overconfident", "learned", 0, False),
    ("overconfident", "edges", 0, True),
]
PLANTED = [
    ("learned", "edges", 0.3, False),
    ("blur", "learned", 0, False),
    ("learned", "edges", 0.3, True),
]
# Participants, scenes, and each participant's trials on each scene.
DESIGNS = [(1, 1, 100), (10, 1, 100), (20, 8, 10)]
STAKES = (4096 / 1.6 / np.arange(1, LEVELS + 1) ** 2).astype(np.int16)


class Scene:
    """Every interior pixel of an intact picture, with what models and observers make of it."""

    def __init__(self, levels: Levels, rng: Generator) -> None:
        self.levels, self.truth = levels, levels[1:-1, 1:-1].ravel().astype(np.int64)
        view = view_of(levels, BITS, MODEL.looks(len(levels), 0))
        learned = MODEL.play(view, self.truth).probabilities.astype(float)

        def distances(eye, noise):
            seen = impressions(levels, eye, rng, deleted=0) + rng.normal(0, noise, len(learned))
            return abs(np.arange(LEVELS) - seen[:, None])

        blur = softmax(-1.5 * distances(blurry, 0), axis=1)
        self.models = {"learned": learned, "overconfident": learned**3, "blur": blur}
        self.dislikes = {
            "learned": -learned,
            "edges": distances(edges, 0.3),
            "random": rng.random(learned.shape),
        }
        self.fresh = cache(self._fresh)

    def _fresh(self, model: str, seed: int) -> Fresh:
        pixels = np.random.default_rng(seed).integers(len(self.truth), size=MOST_IN_A_CELL)
        return Fresh.of(self.models[model][pixels], self.truth[pixels])


@dataclass
class Pairing:
    """A model and a kind of observer. Those who know some answers differ in how many."""

    scenes: Sequence[Scene]
    rng: Generator
    model: str
    observer: str
    knows: float
    bets: bool

    def trials(self, scene: Scene, pixels, knows) -> joint.Trials:
        truth, dislikes = scene.truth[pixels], scene.dislikes[self.observer][pixels]
        known = self.rng.random(len(pixels)) < knows
        dislikes[known, truth[known]] = -np.inf
        order = dislikes.argsort(kind="stable").astype(np.int16)
        probabilities = scene.models[self.model][pixels]
        if self.bets:
            return joint.Bets(probabilities, STAKES[order.argsort()], truth, pixels)
        hit = order == truth[:, None]
        order[hit.cumsum(axis=1) > hit] = joint.NOT_TRIED
        return joint.Guesses(probabilities, order, truth, pixels)

    def people(self, count: int):
        return self.knows * self.rng.uniform(0.7, 1.3, count)

    def ideal(self, scenes: Sequence[Scene], trials: int = 40_000) -> tuple[float, float]:
        """What people add, and the joint bound, with a code that is fitted to so many trials."""
        pixels = np.resize(self.rng.permutation(len(scenes[0].truth)), trials)
        parts = np.array_split(pixels, len(scenes))
        every = _joined(map(self.trials, scenes, parts, [self.knows] * len(scenes)))
        costs = joint.fit(every)[0].costs(every)
        return costs.saved.mean(), (costs.alone - costs.saved).mean()

    @cached_property
    def truths(self):
        """For each scene, and last for them all."""
        return [
            *(self.ideal([each], len(each.truth)) for each in self.scenes),
            self.ideal(self.scenes),
        ]

    def experiment(self, chosen: Sequence[int], people: int, trials: int):
        """The product's own `JointBounds`, with the last scene's guess numbers."""
        study, knows = _study([self.scenes[n] for n in chosen]), self.people(people).repeat(trials)
        blocks, fresh, parts = {}, {}, []
        for place, cell in enumerate(study.cells.values()):
            scene, rows = self.scenes[chosen[place]], blank_rows(len(knows))
            pixels = self.rng.choice(len(scene.truth), len(rows), replace=False)
            rows["participant"], rows["block"] = np.arange(people).repeat(trials), place + 1
            rows["trial"] = place * len(rows) + np.arange(len(rows))
            tables = (TrialTable(own, np.empty(0, np.uint8)) for own in np.split(rows, people))
            blocks[cell] = list(map(CodedBlock, tables))
            fresh[cell] = scene.fresh(self.model, self.rng.integers(20))
            parts.append(self.trials(scene, pixels, knows))
        every = _joined(parts)
        cells = Coding().update(blocks, lambda table: every.where(table["trial"]), fresh.get)
        return group_joint(study, cells, list(blocks)), (parts[-1].answers >= 0).sum(axis=1)

    def experiments(self, count: int, people: int, scenes: int, trials: int) -> dict[str, float]:
        """One scene is each in turn, and several are drawn with replacement."""
        found, truths, papers = list[JointBounds](), [], []
        for number in range(count):
            one = number % len(self.scenes)
            chosen = [one] if scenes == 1 else self.rng.integers(len(self.scenes), size=scenes)
            bounds, guesses = self.experiment(chosen, people, trials)
            found.append(bounds)
            truths.append(self.truths[one if scenes == 1 else -1])
            papers.append(pg.bounds(np.bincount(guesses - 1).tolist(), BITS).upper.margin)
        added, upper = [it.people_add for it in found], [it.upper_joint for it in found]
        gains, uppers = np.transpose(truths)
        estimates = np.array([each.estimate for each in added])
        return {
            "truth": gains.mean(),
            "people_add": estimates.mean(),
            "within_0.02": np.mean(abs(estimates) <= 0.02),
            "above_zero": np.mean([each.low > 0 for each in added]),
            "covered": _covered(added, gains),
            "joint_too_low": np.mean([each.high for each in upper] < uppers),
            "joint_margin": np.mean([each.margin for each in upper]),
        } | ({"papers_margin": np.mean(papers)} if scenes == 1 and not self.bets else {})


def _covered(intervals, truths) -> float:
    return np.mean([i.low <= truth <= i.high for i, truth in zip(intervals, truths, strict=True)])


def _joined(parts) -> joint.Trials:
    parts = list(parts)
    return type(parts[0])(
        *map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True))
    )


def _study(scenes: Sequence[Scene]):
    pictures = [StudyPicture(s.levels, None, BITS, id, "") for id, s in enumerate(scenes, 1)]
    protocol = Protocol(slug="simulated", title="Simulated", pictures=[p.id for p in pictures])
    study = assemble(0, protocol, pictures)
    # A photograph that is drawn twice stands for two scenes.
    vars(study)["scenes"] = {each: each.id for each in pictures}
    return study


def main(folder: Path, only: str = "", experiments: int = 200) -> None:
    rng = np.random.default_rng(0)
    scenes = [Scene(pg.prepare(path), rng) for path in sorted(folder.iterdir())[:50:5]]
    for name, pairings in (("null", NULL), ("planted", PLANTED)):
        for each in pairings * (only in ("", name)):
            pairing = Pairing(scenes, rng, *each)
            for design in DESIGNS:
                report(
                    name, pairing=each, design=design, **pairing.experiments(experiments, *design)
                )


if __name__ == "__main__":
    typer.run(main)
