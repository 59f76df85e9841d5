"""A study's results again, from nothing but its archive's guesses, seeds and pictures."""

import csv
import hashlib
import io
import math
import zipfile
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from imagecodecs import png_decode
from pydantic_core import from_json

from pixelguess.exports.archive import CHECKSUMS, FORMAT, table_path
from pixelguess.participants.exclusion import review
from pixelguess.play import tallies
from pixelguess.play.run import Run
from pixelguess.play.tallies import RunTally
from pixelguess.results.played_run import PlayedRun
from pixelguess.results.result_schema import Summary
from pixelguess.results.study_trials import StudyTrials
from pixelguess.science.predictors import PREDICTORS
from pixelguess.studies.edition import LoadedStudy, StudyPicture, assemble
from pixelguess.studies.protocol import Protocol


def recompute(path: Path) -> tuple[dict[str, Summary], bool]:
    """The results for each kind of participant, and whether they match the archived ones."""
    try:
        with zipfile.ZipFile(path) as archive:
            trials = _Reader(archive).trials()
            archived = from_json(archive.read("results.json"))
    except (zipfile.BadZipFile, KeyError) as error:
        raise ValueError(f"{path} is not a whole pixelguess archive: {error}") from error
    trials.play_predictors()
    summaries = trials.summaries()
    return summaries, agrees(archived, {k: s.model_dump() for k, s in summaries.items()})


def agrees(archived: Any, fresh: Any) -> bool:
    """Equal but for rounding and for fields added since.

    A predictor that is not `exact` is left out: another processor can break its ties otherwise.
    """
    if isinstance(archived, dict) and isinstance(fresh, dict):
        inexact = {name for name, predictor in PREDICTORS.items() if not predictor.exact}
        return all(agrees(archived[key], fresh.get(key)) for key in archived.keys() - inexact)
    if isinstance(archived, list) and isinstance(fresh, list):
        return len(archived) == len(fresh) and all(map(agrees, archived, fresh))
    if isinstance(archived, float) and isinstance(fresh, int | float):
        return math.isclose(archived, fresh, abs_tol=1e-4)
    return bool(archived == fresh)


class _Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._verify()
        self._protocol = Protocol.stored(from_json(archive.read("protocol.json")))

    def _verify(self) -> None:
        for line in self._archive.read(CHECKSUMS).decode().splitlines():
            checksum, path = line.split("  ", 1)
            with self._archive.open(path) as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != checksum:  # type: ignore[call-overload]
                    raise ValueError(f"{path} has changed since the archive was made")
        written_as = from_json(self._archive.read("dataset_description.json"))["schemaVersion"]
        if written_as != f"pixelguess archive {FORMAT}":
            raise ValueError(f"this is a {written_as!r}; upgrade pixelguess to read it")

    def _rows(self, table: str) -> Iterator[dict[str, str]]:
        with self._archive.open(table_path(self._protocol.slug, table)) as file:
            yield from csv.DictReader(io.TextIOWrapper(file, "utf-8", newline=""))

    def _study(self) -> LoadedStudy:
        pictures = {}
        for row in self._rows("pictures"):
            id, bits = int(row["picture"]), int(row["bits"])
            shown, greys = (
                png_decode(self._archive.read(f"pictures/{id}{kind}.png"))
                for kind in ("", "-unquantised")
            )
            levels = np.rint(shown / 255 * (2**bits - 1)).astype(np.uint8)
            pictures[id] = StudyPicture(levels, greys, bits, id, row["name"], row["origin"])
        return assemble(0, self._protocol, [pictures[id] for id in self._protocol.pictures])

    def trials(self) -> StudyTrials:
        study, runs = self._study(), {}
        people = {row["participant"]: row for row in self._rows("participants")}
        for id, rows in groupby(self._rows("blocks"), itemgetter("participant")):
            blocks, person = list(rows), people[id]
            seeds = [(int(b["cell"]), bytes.fromhex(b["mask_seed"][2:])) for b in blocks]
            run = Run(study, int(id), bytes.fromhex(blocks[0]["run_seed"][2:]), seeds)
            decision = person["excluded"] == "True" if person["overridden"] == "True" else None
            runs[int(id)] = PlayedRun(run, person["kind"], RunTally(int(id)), decision)
        for id, rows in groupby(self._rows("guesses"), itemgetter("participant")):
            played = runs[int(id)]
            played.tally = tallies.extend(played.tally, played.run, _judged(played.run, rows))
            review(played.tally, played.run)
        return StudyTrials(study, runs)


def _judged(run: Run, rows: Iterator[dict[str, str]]) -> Iterator[tuple[Any, ...]]:
    """Verdicts come from the picture, not from the file. Times affect only flags."""
    for row in rows:
        trial, level = run.trial(int(row["trial"])), int(row["level"])
        ends = trial.move.ends_trial(level == trial.truth)
        yield trial.number, level, row["stakes"], ends, None, None, None
