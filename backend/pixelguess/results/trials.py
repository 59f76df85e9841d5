"""Played blocks, and their solved trials as arrays."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pixelguess.games.moves import COST
from pixelguess.play.run import Run
from pixelguess.play.tallies import RunTally
from pixelguess.results.machines import TRIAL
from pixelguess.science.bounds.jackknife import Sampling
from pixelguess.science.bounds.panel import panel_guess_numbers
from pixelguess.science.bounds.shannon import Bounds, Histograms
from pixelguess.science.entropy import Counts


class PlayedBlock(NamedTuple):
    """`machine` holds a `TRIAL` record for each trial, once the predictors have played it.

    Until then the block has `targets`, which are slow to draw. A block in a panel has the seed
    that the `panel` shares, and the `levels` guessed, trial after trial. Bets have `costs`.
    """

    cell: int
    participant: int
    excluded: bool
    guess_counts: bytes
    unfinished: int
    machine: bytes | None
    targets: bytes = b""
    panel: bytes = b""
    levels: bytes = b""
    costs: bytes = b""


def played_blocks(
    run: Run, tally: RunTally, excluded: bool, machines: Mapping[int, bytes]
) -> Iterator[PlayedBlock]:
    begun, index = run.locate(tally.solved + 1) if tally.unsolved_guesses else (None, None)
    by_block = zip(run.plan, run.split(tally.guess_counts)[0], strict=True)
    levels, costs = list[bytes](), tally.costs
    for place, ((cell, seed), counts) in enumerate(by_block):
        unfinished = int(index is not None and begun is run.blocks[place])
        if not run.study.cells[cell].board.counts(len(counts)):
            counts, unfinished = b"", unfinished + len(counts)
        if not (counts or unfinished):
            continue
        machine = machines.get(place + 1)
        targets = b"" if machine else run.blocks[place].targets.tobytes()
        block = PlayedBlock(cell, run.participant, excluded, counts, unfinished, machine, targets)
        if run.study.cells[cell].condition.panel > 1:
            levels = levels or _levels_by_block(run, tally)
            block = block._replace(panel=seed, levels=levels[place])
        if run.study.cells[cell].move.gives_probabilities:
            own = len(counts) * COST.itemsize
            block, costs = block._replace(costs=costs[:own]), costs[own:]
        yield block


def _levels_by_block(run: Run, tally: RunTally) -> list[bytes]:
    lists, each = tally.guess_lists(), run.study.protocol.trials_per_block
    for number in reversed(run.catch_numbers):
        del lists[number - 1 : number]
    return [b"".join(lists[at : at + each]) for at in range(0, len(run.plan) * each, each)]


class Trials:
    """The solved trials of some blocks of one cell, of which there must be at least one."""

    def __init__(self, blocks: Iterable[PlayedBlock], bits: int) -> None:
        self.blocks, self.bits = list(blocks), bits
        self.participants = len({block.participant for block in self.blocks})
        self.guess_counts = np.frombuffer(b"".join(b.guess_counts for b in self.blocks), np.uint8)
        self.sampling = self._sampling()
        self.histograms = Histograms.of(self.guess_counts, self.sampling, bits)

    def machine(self) -> NDArray[np.void]:
        return np.frombuffer(b"".join(map(_machine_records, self.blocks)), TRIAL)

    def targets(self) -> Counts:
        if all(block.machine for block in self.blocks):
            return self.machine()["target"].astype(np.int64)
        return np.concatenate(list(map(_targets, self.blocks)))

    def _sampling(self) -> Sampling:
        lengths = np.array([len(block.guess_counts) for block in self.blocks])
        numbers: dict[bytes | int, int] = {}
        labels = [numbers.setdefault(b.panel or b.participant, len(numbers)) for b in self.blocks]
        group = np.repeat(labels, lengths)
        if not self.blocks[0].panel:
            return Sampling(group)
        place_in_block = np.arange(len(group)) - np.repeat(lengths.cumsum() - lengths, lengths)
        return Sampling(group, group * lengths.max() + place_in_block)


def _machine_records(block: PlayedBlock) -> bytes:
    return (block.machine or b"")[: len(block.guess_counts) * TRIAL.itemsize]


def _targets(block: PlayedBlock) -> NDArray[np.integer]:
    if block.machine:
        return np.frombuffer(_machine_records(block), TRIAL)["target"]
    return np.frombuffer(block.targets, np.int64, len(block.guess_counts))


def full_panels(blocks: Iterable[PlayedBlock], size: int) -> list[list[PlayedBlock]]:
    """A seat given up and taken again leaves a member too many; the furthest on are kept."""
    panels: dict[bytes, list[PlayedBlock]] = {}
    for block in sorted(blocks, key=lambda block: (-len(block.guess_counts), block.participant)):
        panels.setdefault(block.panel, []).append(block)
    # Ties go to the first member, so the order must not follow anyone's results.
    return [sorted(members[:size]) for members in panels.values() if len(members) >= size]


def panel_bounds(panels: list[list[PlayedBlock]], bits: int) -> Bounds:
    """Over the pixels that every member has solved."""
    members = [member for panel in panels for member in panel]
    levels = np.frombuffer(b"".join(member.levels for member in members), np.uint8)
    counts = np.frombuffer(b"".join(m.guess_counts for m in members), np.uint8).astype(np.int64)
    lengths = np.reshape([len(member.guess_counts) for member in members], (len(panels), -1))
    firsts, shared = lengths.cumsum().reshape(lengths.shape) - lengths, lengths.min(axis=1)
    trials = np.hstack([f[:, None] + np.arange(n) for f, n in zip(firsts, shared, strict=True)])
    ends = counts.cumsum()
    numbers = panel_guess_numbers(
        levels, (ends - counts)[trials], levels[ends[trials[0]] - 1], bits
    )
    return Histograms.of(numbers, Sampling(np.repeat(range(len(panels)), shared)), bits).bounds()
