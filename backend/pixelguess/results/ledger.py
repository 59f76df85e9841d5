"""Everything that results are made from, for some or all of a study's participants."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from sqlmodel import Session, col, select

from pixelguess.database.engine import table_of
from pixelguess.database.tables import Block, MachinePlay, Participant, Tally
from pixelguess.participants.exclusion import review
from pixelguess.play import tallies
from pixelguess.play.run import Run, load_runs
from pixelguess.play.tallies import RunTally
from pixelguess.results.machines import play_block
from pixelguess.results.result_schema import Summary
from pixelguess.results.summary import summarise
from pixelguess.results.trials import PlayedBlock, played_blocks
from pixelguess.studies.edition import LoadedStudy

RUNS_AT_A_TIME = 200
_TALLY_COLUMNS = [table_of(Tally).c[field.name] for field in fields(RunTally)]


@dataclass(slots=True)
class Entry:
    """One participant's run. `override` is a researcher's decision on exclusion."""

    run: Run
    kind: str
    tally: RunTally
    override: bool | None
    machines: dict[int, bytes] = field(default_factory=dict)
    _blocks: tuple[object, Sequence[PlayedBlock]] = (None, ())

    @property
    def excluded(self) -> bool:
        return self.tally.excludes(self.override)

    def blocks(self) -> Sequence[PlayedBlock]:
        stage = self.tally.solved, self.tally.unsolved_guesses, self.excluded, len(self.machines)
        if stage != self._blocks[0]:
            played = played_blocks(self.run, self.tally, self.excluded, self.machines)
            self._blocks = stage, list(played)
        return self._blocks[1]


@dataclass
class Ledger:
    study: LoadedStudy
    entries: dict[int, Entry]

    @classmethod
    def stored(cls, session: Session, study: LoadedStudy, *where: Any) -> "Ledger":
        """The runs that match `where`, as the worker last tallied them."""
        runs = load_runs(session, study, *where)
        columns = Participant.id, Participant.kind, col(Participant.excluded_by_researcher)
        query = select(*columns).add_columns(*_TALLY_COLUMNS).outerjoin(Tally)
        query = query.where(col(Participant.study_id) == study.id, *where)
        entries = {
            id: Entry(runs[id], kind, RunTally(*tally) if tally[0] else RunTally(id), override)
            for id, kind, override, *tally in session.connection().execute(query)
            if id in runs
        }
        return cls(study, dict(sorted(entries.items())))

    @classmethod
    def current(cls, session: Session, study: LoadedStudy, *where: Any) -> "Ledger":
        """The same up to the moment, even while the worker is behind."""
        ledger = cls.stored(session, study, *where)
        ledger.read_new_guesses(session)
        return ledger

    def read_roster(self, session: Session) -> None:
        """Add the runs that have begun, drop the withdrawn, and take researchers' decisions."""
        begun = select(Participant.id, col(Participant.excluded_by_researcher)).join(Block)
        begun = begun.where(Participant.study_id == self.study.id, Block.number == 1)
        overrides = dict(session.exec(begun.order_by(col(Participant.id))).all())
        new = sorted(overrides.keys() - self.entries.keys())
        for start in range(0, len(new), RUNS_AT_A_TIME):
            these = col(Participant.id).in_(new[start : start + RUNS_AT_A_TIME])
            newcomers = Ledger.stored(session, self.study, these)
            newcomers.read_machines(session, these)
            self.entries |= newcomers.entries
        self.entries = {id: self.entries[id] for id in overrides if id in self.entries}
        for id, entry in self.entries.items():
            entry.override = overrides[id]

    def read_new_guesses(self, session: Session) -> list[RunTally]:
        """Bring the tallies up to the moment, and give those that changed."""
        unfinished = [e.tally for e in self.entries.values() if e.tally.solved < e.run.length]
        changed = []
        for start in range(0, len(unfinished), RUNS_AT_A_TIME):
            for id, guesses in tallies.untallied(
                session, unfinished[start : start + RUNS_AT_A_TIME]
            ):
                entry = self.entries[id]
                before, entry.tally = entry.tally, tallies.extend(entry.tally, entry.run, guesses)
                if entry.tally != before:
                    review(entry.tally, entry.run, since=before.solved)
                    changed.append(entry.tally)
        return changed

    def read_machines(self, session: Session, *where: Any) -> None:
        stored = select(MachinePlay.participant_id, MachinePlay.block, MachinePlay.trials)
        stored = stored.join(Participant).where(Participant.study_id == self.study.id, *where)
        for id, block, trials in session.connection().execute(stored):
            if id in self.entries:
                self.entries[id].machines[block] = trials

    def play_machines(self, seconds: float = math.inf) -> tuple[list[dict[str, Any]], bool]:
        """Have the predictors play the begun blocks that they lack, for a limited time.

        Gives the new rows of `MachinePlay`, and whether no block is left.
        """
        deadline, new = time.monotonic() + seconds, list[dict[str, Any]]()
        for id, entry in self.entries.items():
            if len(entry.machines) == len(entry.run.plan):
                continue
            begun = entry.run.locate(entry.tally.solved)[0].number if entry.tally.solved else 0
            for number in range(1, begun + 1):
                if number in entry.machines:
                    continue
                if new and time.monotonic() > deadline:
                    return new, False
                trials = entry.machines[number] = play_block(entry.run.blocks[number - 1])
                new.append({"participant_id": id, "block": number, "trials": trials})
        return new, True

    def summary(self, kind: str) -> Summary:
        blocks = (
            block
            for entry in self.entries.values()
            if entry.kind == kind
            for block in entry.blocks()
        )
        return summarise(self.study, blocks)
