"""An archive's counted trials, each exactly as it was seen."""

import warnings
from collections.abc import Collection, Container, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from pixelguess.exports.reading import Archive, GuessRow, Reader, opened
from pixelguess.games import Board
from pixelguess.games.moves import Stakes, stakes_of
from pixelguess.play.run import RunBlock
from pixelguess.results import predictions
from pixelguess.results.played_run import PlayedRun
from pixelguess.results.study_trials import KINDS
from pixelguess.results.trial_table import TrialTable
from pixelguess.science.predictors.models import Shown
from pixelguess.science.stimuli.masks import Mask


@dataclass(frozen=True, eq=False, kw_only=True)
class Trial(Shown):
    """`guesses` ends with the `truth`. Its last `machine_guesses` were made for someone who left.

    A bet has `stakes`, and its `guesses` are the levels in the order of those.
    """

    truth: int
    guesses: list[int]
    machine_guesses: int
    stakes: Stakes
    participant: int
    number: int
    block: int
    picture: int
    condition: str

    @property
    def name(self) -> str:
        return f"trial {self.number} of participant {self.participant}"


@dataclass(frozen=True)
class CountedBlock:
    """`table` has its counted trials, and `stakes` those of the run, by trial."""

    played: PlayedRun
    block: RunBlock
    table: TrialTable
    stakes: dict[int, str]

    @property
    def participant(self) -> int:
        return self.played.run.participant

    def trials(self, skipped: Container[int] = ()) -> Iterator[Trial]:
        cell, mask, levels = self.block.cell, self.block.mask, self.table.levels.tolist()
        columns = ("trial", "truth", "guess_count", "machine_guesses")
        rows = zip(*(self.table[name].tolist() for name in columns), strict=True)
        ends = self.table["guess_count"].cumsum().tolist()
        # A block's counted trials are always its first.
        for index, (number, truth, count, by_machine) in enumerate(rows):
            if number not in skipped:
                yield Trial(
                    **seen(cell.board, mask, index),
                    truth=truth,
                    guesses=levels[ends[index] - count : ends[index]],
                    machine_guesses=by_machine,
                    stakes=stakes_of(self.stakes.get(number)),
                    participant=self.participant,
                    number=number,
                    block=self.block.number,
                    picture=cell.picture.id,
                    condition=cell.condition.name,
                )


def seen(board: Board, mask: Mask, index: int) -> dict[str, Any]:
    levels, visible = mask.shown(board.levels, index)
    y, x = divmod(mask.targets.item(index), len(levels))
    grid = {"tile": levels, "visible": visible, "y": y, "x": x, "bits": board.bits}
    if type(board).tile is Board.tile:
        return grid
    drawn, side = board.tile(mask, index), board.side
    return grid | {
        "tile": drawn.levels,
        "visible": visible.repeat(side, axis=0).repeat(side, axis=1),
        "y": y * side,
        "x": x * side,
        "candidates": drawn.candidates,
        "band": None if drawn.candidates is None else Shown(levels, visible, y, x, board.bits),
    }


def tiles(archive: Archive, simulated: bool = False) -> Iterator[Trial]:
    """The trials that count in a study's results, one at a time, from its `archive.zip`.

    They are people's, or with `simulated` those of the simulated participants.
    """
    with opened(archive) as reader:
        if not simulated and only_simulated(reader):
            warnings.warn(f"{archive} has only simulated trials; give simulated=True", stacklevel=2)
        for block in counted_blocks(reader, [KINDS[simulated]]):
            yield from block.trials()


def counted_blocks(reader: Reader, kinds: Collection[str]) -> Iterator[CountedBlock]:
    """Whoever was excluded when the archive was made stays excluded."""
    for run, guesses in reader.records():
        if reader.kinds[run.participant] not in kinds or run.participant in reader.excluded:
            continue
        played, stakes = reader.played(run, guesses), _stakes(guesses)
        if played.tally.solved < run.length:
            for last in played.blocks_begun()[-1:]:
                played.columns[last.number] = predictions.work_out(last, predictions.versions())
        for block, (_, table) in zip(run.blocks, played.tables(), strict=False):
            if np.any(table.counts):
                yield CountedBlock(played, block, table.counted(), stakes)


def _stakes(guesses: list[GuessRow]) -> dict[int, str]:
    return {int(number): stakes for _, number, _, stakes in guesses if stakes}


def counted_trials(reader: Reader, kinds: Collection[str]) -> int:
    """By the archived results, so it is known before any guess is read."""
    results = reader.json("results.json")
    return sum(cell["trials"] for kind in kinds for cell in results[kind]["cells"])


def only_simulated(reader: Reader) -> bool:
    return not counted_trials(reader, ["person"]) and counted_trials(reader, ["simulated"]) > 0
