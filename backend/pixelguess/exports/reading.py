"""Reading an archive of any format, one participant at a time."""

import csv
import hashlib
import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from os import PathLike
from typing import IO, Any

import numpy as np
from imagecodecs import png_decode
from numpy.typing import NDArray
from pydantic_core import from_json

from pixelguess.exports.archive import CHECKSUMS, FORMAT, PICTURE_FACTS, table_path
from pixelguess.exports.columns import ANSWER
from pixelguess.exports.models import MODELS, plays_path
from pixelguess.models.plays import Play
from pixelguess.play import tallies
from pixelguess.play.run import Run
from pixelguess.play.tallies import RunTally
from pixelguess.results.played_run import PlayedRun
from pixelguess.results.refutation import PictureBounds
from pixelguess.results.stored import METHODS
from pixelguess.studies.edition import LoadedStudy, assemble
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.questions import Answer, Answers
from pixelguess.studies.study_pictures import StudyPicture
from pixelguess.typed_numbers import plain

Archive = str | PathLike[str] | IO[bytes]
# A guess's participant, trial, level and stakes, as they are written.
GuessRow = tuple[str, ...]


@contextmanager
def opened(path: Archive) -> Iterator["Reader"]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield Reader(archive)
    except (zipfile.BadZipFile, KeyError) as error:
        raise ValueError(f"{path} is not a whole pixelguess archive: {error}") from error


class Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._files = archive, set(archive.namelist())
        self._verify()
        self.methods = self._methods()
        self._protocol = Protocol.stored(self.json("protocol.json"))
        self.kinds: dict[int, str] = {}
        self.joined_at: dict[int, datetime] = {}
        self.excluded, self._overridden = set[int](), set[int]()
        self.answers: dict[int, Answers] = {}
        for row in self._rows("participants"):
            self.kinds[id := int(row["participant"])] = row["kind"]
            self.answers[id] = _answers(self._protocol, row)
            self.joined_at[id] = datetime.fromisoformat(row["joined_at"])
            self.excluded |= {id} if _true(row["excluded"]) else set()
            self._overridden |= {id} if _true(row["overridden"]) else set()

    def _verify(self) -> None:
        for line in self._archive.read(CHECKSUMS).decode().splitlines():
            checksum, path = line.split("  ", 1)
            with self._archive.open(path) as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != checksum:  # type: ignore[call-overload]
                    raise ValueError(f"{path} has changed since the archive was made")

    def _methods(self) -> int:
        """The version of the methods by which the archived results were worked out."""
        description = self.json("dataset_description.json")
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

    def json(self, path: str) -> Any:
        return from_json(self._archive.read(path))

    def picture_bounds(self) -> PictureBounds:
        return self._by_picture("picture_bounds.json")

    def _by_picture(self, path: str) -> dict[int, Any]:
        """Earlier formats lack these files."""
        found = self.json(path) if path in self._files else {}
        return {int(id): each for id, each in found.items()}

    def models(self) -> dict[int, str]:
        """The uploaded models' names, by id."""
        listed = self.json(MODELS) if MODELS in self._files else []
        return {model["id"]: model["name"] for model in listed}

    def plays(self, model: int) -> Iterator[Play]:
        """In the order of the participants' ids."""
        with self._archive.open(plays_path(model)) as file:
            yield from map(Play.model_validate_json, io.TextIOWrapper(file, "utf-8"))

    def _lines(self, table: str) -> Iterator[list[str]]:
        with self._archive.open(table_path(self._protocol.slug, table)) as file:
            yield from csv.reader(io.TextIOWrapper(file, "utf-8", newline=""))

    def _rows(self, table: str) -> Iterator[dict[str, str]]:
        names = next(lines := self._lines(table))
        return (dict(zip(names, line, strict=True)) for line in lines)

    def _columns(self, table: str, *wanted: str) -> Iterator[tuple[str, ...]]:
        names = next(lines := self._lines(table))
        return map(itemgetter(*map(names.index, wanted)), lines)

    @cached_property
    def study(self) -> LoadedStudy:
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

    def runs(self) -> Iterator[PlayedRun]:
        """With researchers' decisions, but not yet judged by the rules."""
        return (self.played(run, guesses) for run, guesses in self.records())

    def records(self) -> Iterator[tuple[Run, list[GuessRow]]]:
        """Both tables are in the order of the participants' ids."""
        rows = self._columns("guesses", "participant", "trial", "level", "stakes")
        guessers = groupby(rows, itemgetter(0))
        guesser, guesses = next(guessers, ("", iter(())))
        for id, blocks in groupby(self._rows("blocks"), itemgetter("participant")):
            yield self._run(int(id), list(blocks)), list(guesses) if guesser == id else []
            if guesser == id:
                guesser, guesses = next(guessers, ("", iter(())))
        if guesser:
            raise KeyError(f"participant {guesser} has guesses but no blocks")

    def _run(self, id: int, blocks: list[dict[str, str]]) -> Run:
        seeds = [(int(b["cell"]), bytes.fromhex(b["mask_seed"][2:])) for b in blocks]
        catch_first = _true(blocks[0].get("catch_first", ""))
        return Run(self.study, id, bytes.fromhex(blocks[0]["run_seed"][2:]), seeds, catch_first)

    def played(self, run: Run, guesses: Iterable[GuessRow]) -> PlayedRun:
        id = run.participant
        tally = tallies.extend(RunTally(id), run, _judged(run, guesses))
        decision = id in self.excluded if id in self._overridden else None
        return PlayedRun(run, self.kinds[id], tally, decision, self.answers[id])


def _answers(protocol: Protocol, row: dict[str, str]) -> Answers:
    """Those that can group people. A choice that looks like a formula was written after a quote."""
    answers: dict[str, Answer] = {}
    for question in protocol.questions:
        if question.groups_people and (cell := row[ANSWER + question.name]):
            choice = cell if cell in question.choices else cell[1:]
            answers[question.name] = choice if question.choices else plain(float(cell))
    return answers


def _true(cell: str) -> bool:
    return cell.upper() == "TRUE"


def _judged(run: Run, guesses: Iterable[GuessRow]) -> Iterator[tuple[Any, ...]]:
    """Verdicts come from the picture, not from the file. Times affect only flags."""
    for _, number, level, stakes in guesses:
        trial = run.trial(int(number))
        ends = trial.move.ends_trial(int(level) == trial.truth)
        yield trial.number, int(level), stakes, ends, None, None, None
