"""A study's results again, from nothing but its archive's guesses, seeds and pictures."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pixelguess.exports.differences import Difference, changed, differences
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
        found[kind] = differences(archived[kind], summary.model_dump(), reader.methods, rejudged)
        if models:
            now = [each.model_dump() for each in rank(trials, kind, summary, models)]
            found[kind] += _in_the_ranking(ranked[kind], now)
    return Recomputed(summaries, found)


def _in_the_ranking(archived: list[Any], now: list[Any]) -> Iterator[Difference]:
    """Rows are matched by name, since two that are all but level can change places."""

    def by_name(conditions: list[Any]) -> dict[str, Any]:
        return {
            f"{each['condition']}, {each['bits']} bits": {row["name"]: row for row in each["rows"]}
            for each in conditions
        }

    for (condition, *figure), old, new in changed(by_name(archived), by_name(now)):
        yield Difference(f"ranking of {condition}", ".".join(map(str, figure)), old, new, None)


def _cells_rejudged(
    trials: StudyTrials, kind: str, excluded_then: set[int]
) -> set[tuple[int, str]]:
    return {
        (block.cell.picture.id, block.cell.condition.name)
        for id, played in trials.runs.items()
        if played.kind == kind and played.excluded != (id in excluded_then)
        for block in played.blocks_begun()
    }
