"""One participant's rows of the trial table. Which trials count is decided here, and only here."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pixelguess.games.moves import COST
from pixelguess.participants.exclusion import is_excluded
from pixelguess.play.run import Run, RunBlock
from pixelguess.play.tallies import RunTally
from pixelguess.results.trial_table import LeftOut, TrialTable, blank_rows


@dataclass(slots=True)
class PlayedRun:
    """`decision` is a researcher's on exclusion. `columns` holds the stored ones, by block."""

    run: Run
    kind: str
    tally: RunTally
    decision: bool | None = None
    columns: dict[int, dict[str, bytes]] = field(default_factory=dict)
    _made: dict[int, tuple[object, TrialTable]] = field(default_factory=dict)

    @property
    def excluded(self) -> bool:
        return is_excluded(self.decision, self.tally.excluded_by_rule)

    @property
    def trials_begun(self) -> int:
        return self.tally.solved + bool(self.tally.unsolved_guesses)

    def blocks_begun(self) -> list[RunBlock]:
        return self.run.blocks[: self.run.block_of(self.trials_begun)]

    def tables(self) -> Iterator[tuple[int, TrialTable]]:
        """Each begun block's cell and trials. A block that has not changed is the same object."""
        for block in self.blocks_begun():
            numbers, tally = self.run.trials_of(block.number), self.tally
            progress = (tally.solved, tally.unsolved_guesses) if tally.solved < numbers[-1] else ()
            stage = progress, self.excluded, len(self.columns.get(block.number, ()))
            if self._made.get(block.number, [None])[0] != stage:
                self._made[block.number] = stage, self._table(block)
            yield block.cell.id, self._made[block.number][1]

    def _table(self, block: RunBlock) -> TrialTable:
        tally, numbers = self.tally, self.run.trials_of(block.number)
        rows, before = self._planned(block)[: self.trials_begun + 1 - numbers[0]], numbers[0] - 1
        counts = np.frombuffer(tally.guess_counts + bytes([tally.unsolved_guesses]), np.uint8)
        rows["guess_count"] = counts[before:][: len(rows)]
        rows["solved"] = rows["trial"] <= tally.solved
        if block.cell.move.gives_probabilities:
            scored = np.flatnonzero(rows["target"] >= 0)
            rows["bet_cost"][scored] = self._bet_costs(block)[: len(scored)]
        rows["left_out"] = _left_out(block, rows)
        first, made = int(counts[:before].sum()), int(rows["guess_count"].sum())
        return TrialTable(rows, np.frombuffer(tally.levels[first : first + made], np.uint8))

    def _planned(self, block: RunBlock) -> NDArray[np.void]:
        """All that does not depend on the guesses, for every trial of a block."""
        run, cell, numbers = self.run, block.cell, self.run.trials_of(block.number)
        rows, scored = blank_rows(len(numbers)), np.ones(len(numbers), bool)
        rows["participant"], rows["trial"], rows["block"] = run.participant, numbers, block.number
        rows["simulated"], rows["excluded"] = self.kind == "simulated", self.excluded
        rows["cell"], rows["scene"] = cell.id, run.study.scenes[cell.picture]
        if cell.condition.panel > 1:
            rows["panel"] = 1 + int.from_bytes(block.seed[:7])
        for catch in map(run.trial, filter(numbers.__contains__, run.catch_numbers)):
            scored[at := catch.number - numbers[0]] = False
            rows["x"][at], rows["y"][at], rows["truth"][at] = catch.x, catch.y, catch.truth
        rows["target"][scored] = block.targets
        places = cell.board.targets(block.targets)
        rows["x"][scored], rows["y"][scored], rows["truth"][scored] = places
        for name, content in self.columns.get(block.number, {}).items():
            rows[name][scored] = np.frombuffer(content, rows[name].dtype)
        return rows

    def _bet_costs(self, block: RunBlock) -> NDArray[np.float32]:
        earlier = self.run.blocks[: block.number - 1]
        bets = sum(len(b.targets) for b in earlier if b.cell.move.gives_probabilities)
        return np.frombuffer(self.tally.costs, COST)[bets:]


def _left_out(block: RunBlock, rows: NDArray[np.void]) -> NDArray[np.uint8]:
    reason, catch = np.where(rows["excluded"], LeftOut.EXCLUDED, LeftOut.COUNTS), rows["target"] < 0
    if not block.cell.board.counts(int((rows["solved"] & ~catch).sum())):
        reason[:] = LeftOut.PARTIAL_BLOCK
    reason[~rows["solved"]] = LeftOut.UNSOLVED
    reason[catch] = LeftOut.CATCH
    return reason
