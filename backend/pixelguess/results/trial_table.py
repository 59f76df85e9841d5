"""The trial table: trials as plain columns. Bounds, counts, maps and exports all come from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelguess.results.predictions import StoredColumn, stored_columns
from pixelguess.science.bounds.jackknife import Sampling

Chosen = NDArray[np.bool_]


class LeftOut(IntEnum):
    """Why a trial does not count. Where several reasons hold, the last one here is given."""

    COUNTS = 0
    EXCLUDED = 1
    WAITING = 2  # for the model to finish it, or the rest of its block
    CATCH = 3


_OWN_COLUMNS = {
    "participant": "<i4",
    "simulated": "?",
    "excluded": "?",
    "trial": "<i4",
    "block": "<i2",
    "cell": "<i4",
    "scene": "<i4",
    "panel": "<i8",  # the same for all who share this block's targets; 0 outside panels
    "target": "<i4",  # a flat index into the board's levels; -1 in a catch trial
    "place": "<i2",  # among the block's targets
    "x": "<i2",
    "y": "<i2",
    "truth": "u1",
    "guess_count": "u1",
    "machine_guesses": "u1",  # how many of those the model made, to finish the trial
    "solved": "?",
    "bet_cost": "<f4",
    "left_out": "u1",
}


@cache
def _blank_row(*stored: tuple[str, StoredColumn]) -> NDArray[np.void]:
    row = np.zeros(1, [*_OWN_COLUMNS.items(), *((name, column.dtype) for name, column in stored)])
    row["target"], row["bet_cost"] = -1, np.nan
    for name, column in stored:
        row[name] = column.blank
    return row


def blank_rows(count: int) -> NDArray[np.void]:
    return _blank_row(*stored_columns().items()).repeat(count)


@dataclass(frozen=True, eq=False)
class TrialTable:
    """`levels` holds the levels guessed, trial after trial: `guess_count` of them for each."""

    rows: NDArray[np.void]
    levels: NDArray[np.uint8]

    @classmethod
    def joined(cls, parts: Sequence["TrialTable"]) -> "TrialTable":
        # As bytes, because NumPy would compare every field of every part.
        rows = b"".join([part.rows.view(np.uint8).data for part in parts])
        levels = b"".join([part.levels.data for part in parts])
        return cls(np.frombuffer(rows, blank_rows(0).dtype), np.frombuffer(levels, np.uint8))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.rows[column]

    def where(self, chosen: Chosen) -> "TrialTable":
        if chosen.all():
            return self
        levels = self.levels[np.repeat(chosen, self["guess_count"])]
        return TrialTable(self.rows.compress(chosen), levels)

    @property
    def counts(self) -> Chosen:
        return np.asarray(self["left_out"] == LeftOut.COUNTS)

    def counted(self) -> "TrialTable":
        return self.where(self.counts)

    def block_starts(self) -> NDArray[np.intp]:
        """The first row of each block."""
        blocks = self["participant"].astype(np.int64) << 16 | self["block"]
        return np.flatnonzero(np.diff(blocks, prepend=-1))

    def blocks(self) -> list["TrialTable"]:
        starts = self.block_starts()[1:]
        levels = np.split(self.levels, self["guess_count"].cumsum(dtype=np.intp)[starts - 1])
        return list(map(TrialTable, np.split(self.rows, starts), levels))

    def participants(self) -> set[int]:
        return set(np.unique(self["participant"]).tolist())

    def sampling(self) -> Sampling:
        """Which trials hang together: those of a participant, or of a panel and of its pixels."""
        if not self["panel"].any():
            return Sampling(self["participant"])
        panel = Sampling(self["panel"]).group
        return Sampling(panel, panel * (self["target"].max() + 1) + self["target"])
