"""A model against a study's players, with no server."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from pixelguess.exports.reading import Archive, opened
from pixelguess.models.ranking import Contest, Uploaded, contests
from pixelguess.models.ranking_schema import Standing
from pixelguess.replay.fresh import MOST_FRESH, play_fresh
from pixelguess.replay.playing import plays
from pixelguess.replay.trials import (
    CountedBlock,
    Trial,
    counted_blocks,
    counted_trials,
    only_simulated,
)
from pixelguess.results.study_trials import KINDS, StudyTrials
from pixelguess.science.predictors import MODEL, named
from pixelguess.science.predictors.models import Model

_WHO = "person", "simulated participant"
_NAMING = {"name", "kind", "model", "unplayed_trials"}


def benchmark(
    archive: Archive, model: Model | str, simulated: bool = False, fresh: int = 0
) -> list[dict[str, Any]]:
    """A row for each condition and bit depth in which a trial counts, from a study's `archive.zip`.

    Besides `condition`, `bits`, `trials` and `speaks_for` it has these intervals, each as
    `estimate`, `low` and `high`:

    - `upper` and `people`: the bounds from the model's guess numbers, and from people's
    - `difference`: `people` minus `upper`, paired. Above 0, the model guesses better
    - `cross_entropy`: of the model's probabilities, as it gave them
    - `model_alone`: the same, once they are tempered and calibrated
    - `people_add`: the bits that people's answers take off that
    - `upper_joint`: the bound from the model and people together

    The model also plays about `fresh` new trials in each cell, to narrow the bounds that it is in.

    A built-in predictor's name gives its figures as the study's ranking has them.
    """
    if not (isinstance(fresh, int) and 0 <= fresh <= MOST_FRESH):
        raise ValueError(f"fresh must be a whole number from 0 to {MOST_FRESH:,}, not {fresh!r}")
    if fresh and isinstance(model, str):
        raise ValueError(f"fresh is for a model of your own, not for the predictor {model!r}")
    kind = KINDS[simulated]
    with opened(archive) as reader:
        counted, blocks = StudyTrials(reader.study), counted_blocks(reader, [kind])
        if isinstance(model, str):
            standing = _built_in(model, counted, blocks, kind)
        else:
            made = list(plays(model, _trials(counted, blocks), counted_trials(reader, [kind])))
            player = partial(play_fresh, model, fresh)
            standing = partial(Contest.uploaded, model=Uploaded(0, "model", made), fresh=player)
        if not counted.runs:
            other = not simulated and only_simulated(reader)
            hint = ". For its simulated ones, give simulated=True or --simulated" * other
            raise ValueError(f"{archive} has no counted trial of a {_WHO[simulated]}{hint}")
    return [
        {"condition": contest.cell.condition.name, "bits": contest.sample.bits}
        | standing(contest).model_dump(exclude=_NAMING)
        | {"people": contest.people().model_dump()["upper"]}
        for contest in contests(counted, kind)
    ]


def _trials(counted: StudyTrials, blocks: Iterable[CountedBlock]) -> Iterator[Trial]:
    for block in blocks:
        counted.runs[block.participant] = block.played
        yield from block.trials()


def _built_in(
    name: str, counted: StudyTrials, blocks: Iterable[CountedBlock], kind: str
) -> Callable[[Contest], Standing]:
    has_joint_bounds = named(name) is MODEL
    counted.runs = {block.participant: block.played for block in blocks}
    counted.play_predictors()
    groups = counted.summary(kind).groups if has_joint_bounds else []
    return partial(Contest.built_in, name=name, groups=groups)
