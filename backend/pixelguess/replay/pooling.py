"""The results of several studies' archives, as if they had been one study."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelguess.exports.reading import Archive, Reader, opened
from pixelguess.replay.pooled_people import IdFile, Key, Numbers, as_numbers, people
from pixelguess.replay.pooled_study import merged
from pixelguess.results.labels import picture_names
from pixelguess.results.played_run import PlayedRun
from pixelguess.results.refutation import refute
from pixelguess.results.study_trials import KINDS, StudyTrials
from pixelguess.results.trial_table import TrialTable
from pixelguess.results.verdicts import judge
from pixelguess.studies.contrast import Contrast
from pixelguess.studies.edition import LoadedStudy, StudyCell
from pixelguess.studies.groups import comparison
from pixelguess.wording import counted, listed

# How the task looked. It can change how well people guess, though their bounds stay true.
_LOOKS = ("closeup", "pixel_mm", "display")


@dataclass(slots=True)
class _Person(PlayedRun):
    """The blocks of all one person's runs, numbered afresh. Each of `parts` is a run's block."""

    parts: list[tuple[PlayedRun, int]] = field(default_factory=list)
    pooled_tables: list[tuple[int, TrialTable]] = field(default_factory=list)

    def add(self, played: PlayedRun, table: TrialTable, **columns: int) -> None:
        self.parts.append((played, number := table["block"].item(0)))
        self.columns[len(self.parts)] = played.columns[number]
        rows = table.rows.copy()
        for name, value in (columns | {"block": len(self.parts)}).items():
            rows[name] = value
        self.pooled_tables.append((columns["cell"], replace(table, rows=rows)))

    def tables(self) -> Iterator[tuple[int, TrialTable]]:
        return iter(self.pooled_tables)

    def bets(self, number: int) -> bool:
        played, own = self.parts[number - 1]
        return played.bets(own)

    def probabilities(self, number: int) -> NDArray[np.float32]:
        played, own = self.parts[number - 1]
        return played.probabilities(own)

    def stakes(self, number: int) -> NDArray[np.int16]:
        played, own = self.parts[number - 1]
        return played.stakes(own)


def pool(
    archives: Sequence[Archive],
    ids: Sequence[IdFile] | None = None,
    same_people: Iterable[Numbers] | None = None,
    contrasts: Iterable[Mapping[str, str]] = (),
    simulated: bool = False,
) -> dict[str, Any]:
    """Pool the archives of studies with the same conditions, into results like a single study's.

    A person or a scene that is in several is one unit in the intervals. A block on a scene that its
    player had met in an earlier study is left out, and counted in `repeated_blocks`.

    People are recognised by `ids`, each study's `recruiter-ids.csv`, or by `same_people`, such as
    `[(12, 57)]` for participant 12 of the first archive, who is 57 of the second. The results'
    own `same_people` can be shared in place of the ids. `contrasts` are worked out beside those
    that all the studies planned.
    """
    if isinstance(archives, str | PathLike) or not archives:
        raise ValueError("give a list of archives")
    with ExitStack() as stack:
        readers = [stack.enter_context(opened(archive)) for archive in archives]
        asked = [Contrast.model_validate(each) for each in contrasts]
        study, cells = merged([reader.study for reader in readers], asked)
        for contrast in asked:
            comparison(study, contrast)  # refuses a misspelt one before the long work
        _warn_of_looks(readers)
        runs = _runs(readers, KINDS[simulated])
        everyone = people(readers, runs, ids, same_people or [] if simulated else same_people)
        bounds = {
            cells[own[0]].picture.id: measured[picture.id]
            for reader, measured in ((each, each.picture_bounds()) for each in readers)
            for picture, own in reader.study.pictures.items()
            if picture.id in measured
        }
    trials, repeated = StudyTrials(study), 0
    for number, keys in enumerate(everyone, 1):
        trials.runs[number], left_out = _person(study, cells, number, [runs[key] for key in keys])
        repeated += left_out
    if repeated:
        why = "played a scene that they knew from an earlier study"
        warnings.warn(f"Left out {counted(repeated, 'block')}, where people {why}.", stacklevel=2)
    refute(summary := trials.summary(KINDS[simulated]), study, bounds)
    for contrast, result in zip(study.protocol.contrasts, summary.contrasts, strict=True):
        result.planned = all(contrast in reader.study.protocol.contrasts for reader in readers)
    return summary.model_dump(mode="json") | {
        "picture_names": picture_names(study),
        "same_people": [row for keys in everyone for row in as_numbers(keys, len(readers))],
        "repeated_blocks": repeated,
    }


def _warn_of_looks(readers: Sequence[Reader]) -> None:
    first, *others = (dict(reader.study.protocol) for reader in readers)
    if differing := [name for name in _LOOKS if any(it[name] != first[name] for it in others)]:
        warnings.warn(f"The studies differ in {listed(differing)}.", stacklevel=3)


def _runs(readers: Sequence[Reader], kind: str) -> dict[Key, PlayedRun]:
    """Each is judged by its own study's rules, as `recompute` would."""
    runs, places = dict[Key, PlayedRun](), dict[bytes, int]()
    for place, reader in enumerate(readers):
        own = {it.run.participant: it for it in reader.runs() if it.kind == kind}
        for it in own.values():
            if (first := places.setdefault(it.run.seed, place)) != place:
                both = f"archives {first + 1} and {place + 1}"
                raise ValueError(f"{both} are of one study; pool only the later one")
        (trials := StudyTrials(reader.study, own)).play_predictors()
        judge(trials)
        runs |= {(place, id): played for id, played in own.items()}
    return runs


def _person(
    study: LoadedStudy, cells: Mapping[StudyCell, StudyCell], number: int, runs: list[PlayedRun]
) -> tuple[_Person, int]:
    """With the number of their blocks that would count, had they not known the scene."""
    first, met, repeated = runs[0], set[int](), 0
    given = (it for played in reversed(runs) for it in played.answers.items() if it[1] is not None)
    person = _Person(first.run, first.kind, first.tally, answers=dict(given))
    for played in runs:
        known = set(met)
        for block, (_, table) in zip(played.blocks_begun(), played.tables(), strict=True):
            met.add(scene := study.scenes[(cell := cells[block.cell]).picture])
            if scene in known:
                repeated += bool(table.counts.any())
            elif table:
                person.add(played, table, participant=number, cell=cell.id, scene=scene)
    return person, repeated
