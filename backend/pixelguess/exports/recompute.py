"""A study's results again, from nothing but its archive's guesses, seeds and pictures."""

import csv
import hashlib
import io
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from imagecodecs import png_decode
from numpy.typing import NDArray
from pydantic_core import from_json

from pixelguess.exports.archive import CHECKSUMS, FORMAT, PICTURE_FACTS, table_path
from pixelguess.exports.differences import Difference, differences
from pixelguess.play import tallies
from pixelguess.play.run import Run
from pixelguess.play.tallies import RunTally
from pixelguess.results.played_run import PlayedRun
from pixelguess.results.refutation import PictureBounds
from pixelguess.results.result_schema import Summary
from pixelguess.results.stored import METHODS
from pixelguess.results.study_trials import StudyTrials
from pixelguess.results.verdicts import judge
from pixelguess.studies.edition import LoadedStudy, assemble
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.study_pictures import StudyPicture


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
    try:
        with zipfile.ZipFile(path) as archive:
            reader = _Reader(archive)
            trials, archived = reader.trials(), from_json(archive.read("results.json"))
            bounds = reader.picture_bounds()
    except (zipfile.BadZipFile, KeyError) as error:
        raise ValueError(f"{path} is not a whole pixelguess archive: {error}") from error
    trials.play_predictors()
    judge(trials)
    summaries, found = trials.summaries(bounds), {}
    for kind, summary in summaries.items():
        rejudged = _cells_rejudged(trials, kind, reader.excluded)
        found[kind] = differences(archived[kind], summary.model_dump(), reader.methods, rejudged)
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


class _Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._files = archive, set(archive.namelist())
        self._verify()
        self.methods = self._methods()
        self._protocol = Protocol.stored(from_json(archive.read("protocol.json")))
        self._people = {int(row["participant"]): row for row in self._rows("participants")}
        self.excluded = {id for id, row in self._people.items() if _true(row["excluded"])}

    def _verify(self) -> None:
        for line in self._archive.read(CHECKSUMS).decode().splitlines():
            checksum, path = line.split("  ", 1)
            with self._archive.open(path) as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != checksum:  # type: ignore[call-overload]
                    raise ValueError(f"{path} has changed since the archive was made")

    def _methods(self) -> int:
        """The version of the methods by which the archived results were worked out."""
        description = from_json(self._archive.read("dataset_description.json"))
        written_as, methods = (
            description["schemaVersion"],
            description["producer"].get("methods", 1),
        )
        known = [f"pixelguess archive {number}" for number in range(1, FORMAT + 1)]
        if written_as not in known or methods > METHODS:
            raise ValueError(
                f"this {written_as!r} is from a later release; upgrade pixelguess to read it"
            )
        return int(methods)

    def picture_bounds(self) -> PictureBounds:
        return self._by_picture("picture_bounds.json")

    def _by_picture(self, path: str) -> dict[int, Any]:
        """Earlier formats lack these files."""
        found = from_json(self._archive.read(path)) if path in self._files else {}
        return {int(id): each for id, each in found.items()}

    def _rows(self, table: str) -> Iterator[dict[str, str]]:
        with self._archive.open(table_path(self._protocol.slug, table)) as file:
            yield from csv.DictReader(io.TextIOWrapper(file, "utf-8", newline=""))

    def _study(self) -> LoadedStudy:
        rows = {int(row["picture"]): row for row in self._rows("pictures")}
        facts = self._by_picture(PICTURE_FACTS)
        pictures = [self._picture(rows[id], **facts.get(id, {})) for id in self._protocol.pictures]
        return assemble(0, self._protocol, pictures)

    def _picture(
        self, row: dict[str, str], tags: dict[str, str] | None = None, crop: Sequence[int] = ()
    ) -> StudyPicture:
        def pixels(kind: str) -> NDArray[Any]:
            return png_decode(self._archive.read(f"pictures/{id}{kind}.png"))

        id, bits = int(row["picture"]), int(row["bits"])
        levels = np.rint(pixels("") / 255 * (2**bits - 1)).astype(np.uint8)
        region = pixels("-region") > 0 if f"pictures/{id}-region.png" in self._files else None
        facts = id, row["name"], row["origin"], tuple(crop), tags or {}
        return StudyPicture(levels, pixels("-unquantised"), bits, *facts, region=region)

    def trials(self) -> StudyTrials:
        study, runs = self._study(), {}
        for id, rows in groupby(self._rows("blocks"), itemgetter("participant")):
            blocks, person = list(rows), self._people[int(id)]
            seeds = [(int(b["cell"]), bytes.fromhex(b["mask_seed"][2:])) for b in blocks]
            catch_first = _true(blocks[0].get("catch_first", ""))
            run = Run(study, int(id), bytes.fromhex(blocks[0]["run_seed"][2:]), seeds, catch_first)
            decision = _true(person["excluded"]) if _true(person["overridden"]) else None
            runs[int(id)] = PlayedRun(run, person["kind"], RunTally(int(id)), decision)
        for id, rows in groupby(self._rows("guesses"), itemgetter("participant")):
            played = runs[int(id)]
            played.tally = tallies.extend(played.tally, played.run, _judged(played.run, rows))
        return StudyTrials(study, runs)


def _true(cell: str) -> bool:
    return cell.upper() == "TRUE"


def _judged(run: Run, rows: Iterator[dict[str, str]]) -> Iterator[tuple[Any, ...]]:
    """Verdicts come from the picture, not from the file. Times affect only flags."""
    for row in rows:
        trial, level = run.trial(int(row["trial"])), int(row["level"])
        ends = trial.move.ends_trial(level == trial.truth)
        yield trial.number, level, row["stakes"], ends, None, None, None
