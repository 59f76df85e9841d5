"""Fresh trials: blocks that only the model plays, drawn just as people's are.

They cost no one any time, so they take most of the luck of the targets out of the model's
cross-entropy. They follow from the picture and the condition alone, so an archive gives the same.
"""

import hashlib
import math
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from scipy.interpolate import CubicSpline

from pixelguess.games import Board
from pixelguess.science.bounds.joint import POWERS, costs_by_power
from pixelguess.science.entropy import Counts, Floats
from pixelguess.science.predictors import MODEL
from pixelguess.science.predictors.scoring import play
from pixelguess.science.stimuli.masks import Mask
from pixelguess.studies.edition import LoadedStudy, StudyCell

# Raise it whenever what is stored changes.
VERSION = 3
# A cell with fewer of people's trials gets none, so that the model's work stays in proportion.
FEWEST_PLAYED = 30
MOST_IN_A_CELL, FEWEST_IN_A_CELL, IN_A_STUDY = 3000, 200, 100_000
# However short a block is, it takes about as long to set up as so many trials take to play.
SHORTEST_BLOCK = 20


@dataclass(frozen=True, eq=False)
class Fresh:
    """`content` has the number of trials, then their mean cost at each of the `POWERS`, and then
    the variance of that mean.
    """

    content: bytes

    @classmethod
    def of(cls, probabilities: Floats, truth: Counts) -> "Fresh":
        by_power, trials = costs_by_power(probabilities, truth), len(truth)
        found = [trials, *by_power.mean(axis=1), *by_power.var(axis=1, ddof=1) / trials]
        return cls(np.array(found, "<f8").tobytes())

    @cached_property
    def trials(self) -> float:
        return float(np.frombuffer(self.content, "<f8")[0])

    @cached_property
    def _curves(self) -> CubicSpline:
        return CubicSpline(POWERS, np.frombuffer(self.content, "<f8")[1:].reshape(2, -1).T)

    def at(self, powers: Sequence[float]) -> tuple[float, float]:
        """The tempered model's cross-entropy, and its variance, averaged over these powers."""
        mean, variance = self._curves(powers).mean(axis=0).tolist()
        return mean, max(variance, 0)


@dataclass
class FreshTrials:
    """A study's, by cell. They are played when first asked for, while `seconds` are left.

    `stored` has each cell's signature and content, and `unsaved` the new rows of `FreshPlay`.
    """

    stored: dict[int, tuple[str, bytes]] = field(default_factory=dict)
    unsaved: list[dict[str, Any]] = field(default_factory=list)
    seconds: float = math.inf
    behind: bool = False
    _held: dict[int, Fresh] = field(default_factory=dict)

    def allow(self, seconds: float) -> None:
        self.seconds, self.behind, self.unsaved = seconds, False, []

    def of(self, study: LoadedStudy, cell: StudyCell) -> Fresh | None:
        if cell.id not in self._held:
            blocks = _blocks(study)
            signature = _signature(cell.board, blocks)
            stored_for, content = self.stored.get(cell.id, ("", b""))
            if stored_for != signature:
                if self.seconds <= 0:
                    self.behind = True
                    return None
                began = time.monotonic()
                content = _played(signature, cell.board, blocks)
                self.seconds -= time.monotonic() - began
                self.unsaved.append({"cell_id": cell.id, "version": signature, "content": content})
            self._held[cell.id] = Fresh(content)
        return self._held[cell.id]


def _blocks(study: LoadedStudy) -> int:
    trials = min(max(IN_A_STUDY // len(study.cells), FEWEST_IN_A_CELL), MOST_IN_A_CELL)
    return math.ceil(trials / max(study.protocol.trials_per_block, SHORTEST_BLOCK))


def _signature(board: Board, blocks: int) -> str:
    """Of all that the trials rest on."""
    facts = VERSION, MODEL.version, blocks, board.name, board.trials, board.bits, board.viewing
    return hashlib.sha256(repr(facts).encode() + _pixels(board)).hexdigest()


def _pixels(board: Board) -> bytes:
    return board.levels.tobytes() + (b"" if board.region is None else board.region.tobytes())


def fresh_masks(board: Board, blocks: int) -> Iterator[Mask]:
    seed = hashlib.sha256(_pixels(board)).digest()
    return (board.mask(seed + block.to_bytes(2)) for block in range(blocks))


@cached(LRUCache(4096), lambda signature, *_: signature, threading.Lock())
def _played(signature: str, board: Board, blocks: int) -> bytes:
    plays = []
    for mask in fresh_masks(board, blocks):
        probabilities = play(board.levels, mask, [MODEL.name])[MODEL.name].probabilities
        plays.append((probabilities, board.levels.take(mask.targets)))
    return Fresh.of(*map(np.concatenate, zip(*plays, strict=True))).content
