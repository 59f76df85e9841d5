"""A study's results again, from nothing but its archive's guesses, seeds and pictures."""

from dataclasses import dataclass
from pathlib import Path

from pixelguess.exports.differences import Difference, differences, ranking_differences
from pixelguess.exports.models import RANKING
from pixelguess.exports.reading import opened
from pixelguess.models.ranking import Uploaded, rank
from pixelguess.results.result_schema import Summary
from pixelguess.results.study_trials import StudyTrials
from pixelguess.results.verdicts import judge


@dataclass(frozen=True)
class Recomputed:
    """The results, and how they differ from the archived ones, for each kind of participant."""

    summaries: dict[str, Summary]
    differences: dict[str, list[Difference]]

    @property
    def agrees(self) -> bool:
        """Nothing differs, unless a change of method since then accounts for it."""
        return all(each.why for found in self.differences.values() for each in found)


def recompute(path: Path) -> Recomputed:
    with opened(path) as reader:
        trials = StudyTrials(reader.study, {each.run.participant: each for each in reader.runs()})
        archived, bounds = reader.json("results.json"), reader.picture_bounds()
        models = [Uploaded(id, name, [*reader.plays(id)]) for id, name in reader.models().items()]
        ranked = reader.json(RANKING) if models else {}
    trials.play_predictors()
    judge(trials)
    summaries, found = trials.summaries(bounds), {}
    for kind, summary in summaries.items():
        rejudged = _cells_rejudged(trials, kind, reader.excluded)
        then, now = archived[kind], summary.model_dump()
        found[kind] = differences(then, now, reader.methods, rejudged)
        if models:
            rows = [each.model_dump() for each in rank(trials, kind, summary, models)]
            found[kind] += ranking_differences(ranked[kind], rows, then, now)
    return Recomputed(summaries, found)


def _cells_rejudged(
    trials: StudyTrials, kind: str, excluded_then: set[int]
) -> set[tuple[int, str]]:
    return {
        (block.cell.picture.id, block.cell.condition.name)
        for id, played in trials.runs.items()
        if played.kind == kind and played.excluded != (id in excluded_then)
        for block in played.blocks_begun()
    }
