"""One participant's rows of the trial table. Which trials count is decided here, and only here."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pixelguess.games.moves import COST
from pixelguess.participants.exclusion import is_excluded
from pixelguess.play.run import Run, RunBlock
from pixelguess.play.tallies import STAKE, RunTally
from pixelguess.results.predictions import PROBABILITIES, PROBABILITY, cost_to
from pixelguess.results.trial_table import Chosen, LeftOut, TrialTable, blank_rows
from pixelguess.science.predictors import MODEL
from pixelguess.studies.questions import Answers


@dataclass(slots=True)
class PlayedRun:
    """`decision` is a researcher's on exclusion. `columns` holds the stored ones, by block.

    People give up on hard pixels, so leaving out the trial on screen would make a bound false.
    The model finishes it, whether the participant has gone or is still thinking.
    """

    run: Run
    kind: str
    tally: RunTally
    decision: bool | None = None
    answers: Answers = field(default_factory=dict)
    columns: dict[int, dict[str, bytes]] = field(default_factory=dict)
    judged_at: object = None
    _made: dict[int, tuple[object, TrialTable]] = field(default_factory=dict)

    @property
    def excluded(self) -> bool:
        return is_excluded(self.decision, self.tally.excluded_by_rule)

    def blocks_begun(self) -> list[RunBlock]:
        """Those with a guess. The next lies behind a break, and may never have been seen."""
        return self.run.blocks[
            : self.run.block_of(self.tally.solved + bool(self.tally.unsolved_guesses))
        ]

    def tables(self) -> Iterator[tuple[int, TrialTable]]:
        """Each begun block's cell and trials. A block that has not changed is the same object."""
        for block in self.blocks_begun():
            numbers, tally = self.run.trials_of(block.number), self.tally
            progress = (tally.solved, tally.unsolved_guesses) if tally.solved < numbers[-1] else ()
            stage = progress, self.excluded, len(self.columns.get(block.number, ()))
            if self._made.get(block.number, [None])[0] != stage:
                self._made[block.number] = stage, self._table(block)
            yield block.cell.id, self._made[block.number][1]

    def bets(self, number: int) -> bool:
        return self.run.blocks[number - 1].cell.move.gives_probabilities

    def probabilities(self, number: int) -> NDArray[np.float32]:
        """The model's, with a row for each of a block's targets."""
        levels = 2 ** self.run.blocks[number - 1].cell.board.bits
        return np.frombuffer(self.columns[number][PROBABILITIES], PROBABILITY).reshape(-1, levels)

    def stakes(self, number: int) -> NDArray[np.int16]:
        """With a row for each of a block's targets: of zeros, where no bet has been made."""
        *earlier, shape = (
            (len(block.targets), 2**block.cell.board.bits)
            for block in self.run.blocks[:number]
            if block.cell.move.gives_probabilities
        )
        stakes = np.zeros(shape, np.int16)
        made = np.frombuffer(self.tally.stakes, STAKE)[sum(map(math.prod, earlier)) :]
        stakes.flat[: len(made)] = made[: stakes.size]
        return stakes

    def _table(self, block: RunBlock) -> TrialTable:
        rows, tally = self._planned(block), self.tally
        counts = np.frombuffer(tally.guess_counts + bytes([tally.unsolved_guesses]), np.uint8)
        earlier, own = np.split(counts, [rows["trial"][0] - 1])
        rows["guess_count"][: len(own)] = own = own[: len(rows)]
        rows["solved"] = rows["trial"] <= tally.solved
        levels, scored = tally.levels[earlier.sum() :][: own.sum()], rows["target"] >= 0
        if block.cell.move.gives_probabilities:
            bets = np.flatnonzero(scored & rows["solved"])
            rows["bet_cost"][bets] = self._bet_costs(block)[: len(bets)]
        owed = scored & ~rows["solved"] & self._must_count(block, rows)
        rows["left_out"] = LeftOut.EXCLUDED if self.excluded else LeftOut.COUNTS
        if owed.any() and PROBABILITIES in self.columns.get(block.number, ()):
            levels += _finish(block, rows, owed, self.probabilities(block.number), levels)
        elif owed.any():
            rows["left_out"][owed if block.cell.board.counts_in_part else scored] = LeftOut.WAITING
        rows["left_out"][~scored] = LeftOut.CATCH
        return TrialTable(
            rows.compress(owed | (rows["guess_count"] > 0)), np.frombuffer(levels, "u1")
        )

    def _must_count(self, block: RunBlock, rows: NDArray[np.void]) -> Chosen:
        """The trial on screen; or the whole block, once begun, if a part is no fair sample."""
        if block.cell.board.counts_in_part:
            return np.asarray(rows["trial"] == self.tally.solved + 1)
        return np.full(len(rows), rows["guess_count"][rows["target"] >= 0].any())

    def _planned(self, block: RunBlock) -> NDArray[np.void]:
        """All that does not depend on the guesses, for every trial of a block."""
        run, cell, numbers = self.run, block.cell, self.run.trials_of(block.number)
        rows, scored = blank_rows(len(numbers)), np.ones(len(numbers), bool)
        rows["participant"], rows["trial"], rows["block"] = (
            run.participant,
            np.arange(numbers.start, numbers.stop),
            block.number,
        )
        rows["simulated"], rows["excluded"] = self.kind == "simulated", self.excluded
        rows["cell"], rows["scene"] = cell.id, run.study.scenes[cell.picture]
        if cell.condition.panel > 1:
            rows["panel"] = 1 + int.from_bytes(block.seed[:7])
        if catches := [run.trial(number) for number in run.catch_numbers if number in numbers]:
            scored[[catch.number - numbers[0] for catch in catches]] = False
            places = np.array([(catch.x, catch.y, catch.truth) for catch in catches]).T
            rows["x"][~scored], rows["y"][~scored], rows["truth"][~scored] = places
        rows["target"][scored], rows["place"][scored] = block.targets, range(len(block.targets))
        x, y, truth = cell.board.targets(block.targets)
        rows["x"][scored], rows["y"][scored], rows["truth"][scored] = x, y, truth
        for name, content in self.columns.get(block.number, {}).items():
            if name != PROBABILITIES:
                rows[name][scored] = np.frombuffer(content, rows[name].dtype)
        return rows

    def _bet_costs(self, block: RunBlock) -> NDArray[np.float32]:
        earlier = self.run.blocks[: block.number - 1]
        bets = sum(len(b.targets) for b in earlier if b.cell.move.gives_probabilities)
        return np.frombuffer(self.tally.costs, COST)[bets:]


def _finish(
    block: RunBlock,
    rows: NDArray[np.void],
    owed: Chosen,
    probabilities: NDArray[np.float32],
    own_levels: bytes,
) -> bytes:
    """The model tries the levels that are left, most probable first. Gives those that it tried."""
    made, orders = b"", np.argsort(-probabilities[rows["place"][owed]], kind="stable")
    for at, order in zip(np.flatnonzero(owed).tolist(), orders.astype(np.uint8), strict=True):
        row = rows[at]
        wrong = own_levels[len(own_levels) - int(row["guess_count"]) :]
        left = order.tobytes().translate(None, wrong)
        row["machine_guesses"] = needed = 1 + left.index(row["truth"].item())
        row["guess_count"] += needed
        made += left[:needed]
    if block.cell.move.gives_probabilities:
        rows["bet_cost"][owed] = rows[cost_to(MODEL.name)][owed]
    return made
