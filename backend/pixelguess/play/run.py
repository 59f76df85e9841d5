"""One participant's trials, in order. All of it follows from stored seeds and never changes."""

import hashlib
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session, col, select

from pixelguess.database.tables import Block, Participant
from pixelguess.games import Move, Tile
from pixelguess.games.pixels import DeletedPixels
from pixelguess.science.players.attention import CATCH_BITS, catch_target, catch_tile
from pixelguess.science.stimuli.masks import Mask
from pixelguess.studies.edition import LoadedStudy, StudyCell
from pixelguess.studies.study_pictures import StudyPicture


@dataclass(slots=True)
class Trial:
    """`index` counts from 0 within the block, and is None for a catch trial."""

    number: int
    block: int
    index: int | None
    x: int
    y: int
    truth: int
    bits: int
    move: Move


@dataclass(frozen=True)
class RunBlock:
    number: int
    cell: StudyCell
    _mask: Mask

    @property
    def mask(self) -> Mask:
        """A copy, because a mask keeps whole-picture arrays: too much for thousands of runs."""
        return replace(self._mask)

    @property
    def seed(self) -> bytes:
        return self._mask.seed

    @property
    def targets(self) -> NDArray[np.int64]:
        return self._mask.targets


class Run:
    """`plan` holds each block's cell id and seed."""

    def __init__(
        self,
        study: LoadedStudy,
        participant: int,
        seed: bytes,
        plan: Sequence[tuple[int, bytes]],
        catch_first: bool = True,
    ) -> None:
        self.study, self.participant, self.seed = study, participant, seed
        self.length = study.protocol.trials
        self.plan, self.catch_first = plan, catch_first
        self._per_block = study.protocol.trials_per_block
        self._latest: Trial | None = None

    @cached_property
    def blocks(self) -> list[RunBlock]:
        cells = [self.study.cells[cell_id] for cell_id, _ in self.plan]
        visits, met = Counter(cell.picture for cell in cells), Counter[StudyPicture]()
        blocks = []
        for number, (cell, (_, seed)) in enumerate(zip(cells, self.plan, strict=True), 1):
            earlier, later = met[cell.picture], visits[cell.picture] - met[cell.picture] - 1
            mask = cell.board.mask(seed, earlier * self._per_block, later * self._per_block)
            blocks.append(RunBlock(number, cell, mask))
            met[cell.picture] += 1
        return blocks

    @cached_property
    def marks(self) -> list[str]:
        """What a browser remembers its pictures by."""
        return sorted({block.cell.picture.mark for block in self.blocks})

    @cached_property
    def catch_numbers(self) -> list[int]:
        """They come first, so that whether a run counts cannot depend on how long it lasts.

        In runs from release 0.1.0, one falls at random in each equal stretch, but never first.
        """
        if self.catch_first:
            return list(range(1, self.study.protocol.catch_trials + 1))
        count, gaps = self.study.protocol.catch_trials, self.study.protocol.scored_trials - 1
        draws = hashlib.shake_256(b"catch places" + self.seed).digest(count)
        return [2 + k + (256 * k + draw) * gaps // (256 * count) for k, draw in enumerate(draws)]

    @cached_property
    def _block_starts(self) -> list[int]:
        """Each block's first trial, then the run's end. A catch trial joins the block before it."""
        scored_before = [number - 1 - place for place, number in enumerate(self.catch_numbers)]
        later = range(self._per_block, len(self.plan) * self._per_block + 1, self._per_block)
        return [1, *(1 + scored + bisect_right(scored_before, scored) for scored in later)]

    @cached_property
    def sitting_ends(self) -> dict[int, int]:
        """Each sitting's last trial, with the sitting's number."""
        blocks = self.study.protocol.blocks_per_participant
        return {start - 1: n for n, start in enumerate(self._block_starts[blocks::blocks], 1)}

    def block_of(self, number: int) -> int:
        return bisect_right(self._block_starts, number)

    def trials_of(self, block: int) -> range:
        return range(self._block_starts[block - 1], self._block_starts[block])

    def locate(self, number: int) -> tuple[RunBlock, int | None]:
        """A trial's block, and its index there unless it is a catch trial."""
        block, caught = (
            self.blocks[self.block_of(number) - 1],
            bisect_left(self.catch_numbers, number),
        )
        if self.catch_numbers[caught : caught + 1] == [number]:
            return block, None
        return block, (number - 1 - caught) % self._per_block

    def trial(self, number: int) -> Trial:
        """The latest is kept, since each guess at it asks again."""
        if (latest := self._latest) is None or latest.number != number:
            latest = self._latest = self._trial(number)
        return latest

    def _trial(self, number: int) -> Trial:
        block, index = self.locate(number)
        cell = block.cell
        if index is None:
            x, y, truth = catch_target(self._catch_seed(number), cell.picture.size)
            return Trial(number, block.number, None, x, y, truth, CATCH_BITS, cell.move)
        x, y, truth = cell.board.target(block.targets.item(index))
        return Trial(number, block.number, index, x, y, truth, cell.board.bits, cell.move)

    def tile(self, trial: Trial) -> Tile:
        block = self.blocks[trial.block - 1]
        if trial.index is None:
            catch = catch_tile(self._catch_seed(trial.number), block.cell.picture.size)
            return Tile(DeletedPixels.name, catch.levels, CATCH_BITS)
        return block.cell.board.tile(block.mask, trial.index)

    def keeps_tile(self, solved: Trial, following: Trial) -> bool:
        """Whether all that changes between two trials is the solved pixel."""
        return (
            solved.index is not None
            and following.index == solved.index + 1
            and self.blocks[solved.block - 1].cell.board.keeps_tile
        )

    def split(self, by_trial: bytes) -> tuple[list[bytes], bytes]:
        """Sort one byte for each trial so far into the blocks' and the catch trials'."""
        scored = bytearray(by_trial)
        caught = [scored.pop(n - 1) for n in reversed(self.catch_numbers) if n <= len(by_trial)]
        starts = range(0, len(self.plan) * self._per_block, self._per_block)
        return [bytes(scored[at : at + self._per_block]) for at in starts], bytes(caught[::-1])

    def _catch_seed(self, number: int) -> bytes:
        return self.seed + number.to_bytes(4)


def load_runs(session: Session, study: LoadedStudy, *where: Any) -> dict[int, Run]:
    """The runs of those who have been given their blocks, by participant id."""
    blocks = select(Participant.id, Participant.seed, Participant.catch_first, Block.cell_id)
    query = (
        blocks.add_columns(col(Block.seed))
        .join(Block)
        .where(col(Participant.study_id) == study.id, *where)
    )
    rows = session.connection().execute(
        query.order_by(col(Block.participant_id), col(Block.number))
    )
    return {
        id: Run(study, id, seed, [row[3:] for row in own], catch_first)
        for (id, seed, catch_first), own in groupby(rows, lambda row: row[:3])
    }
