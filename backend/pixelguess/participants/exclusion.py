"""Holding a run to the study's two exclusion rules."""

from functools import lru_cache

from pixelguess.play.run import Run, RunBlock
from pixelguess.play.tallies import RunTally
from pixelguess.science.players import quality

JUDGED_EVERY = 25
FAILED_CATCH_TRIALS = "failed catch trials"
TOO_GOOD = "impossibly good on hard pixels"


def is_excluded(decision: bool | None, broken_rule: str | None) -> bool:
    """The rules' verdict, unless a researcher has decided. `assignment.EXCLUDED` is this in SQL."""
    return broken_rule is not None if decision is None else decision


def review(tally: RunTally, run: Run, since: int = 0) -> None:
    """Set the verdict of a tally that was last reviewed at `since` solved trials."""
    design = run.study.protocol
    # Weighing the evidence is costly, so it is done every few trials and at the end.
    judged = tally.solved - (tally.solved % JUDGED_EVERY if tally.solved < run.length else 0)
    if design.exclude_cheats and judged > since:
        by_block = zip(run.blocks, run.split(tally.guess_counts[:judged])[0], strict=True)
        tally.cheating_evidence = sum(_evidence(b, counts) for b, counts in by_block if counts)
    caught = [tally.guess_counts[n - 1] for n in run.catch_numbers if n <= tally.solved]
    if quality.fails_catch_trials(caught):
        tally.excluded_by_rule = FAILED_CATCH_TRIALS
    else:
        too_good = tally.cheating_evidence > quality.CHEATING_THRESHOLD
        tally.excluded_by_rule = TOO_GOOD if too_good else None


@lru_cache(maxsize=20_000)
def _evidence(block: RunBlock, counts: bytes) -> float:
    return block.cell.board.cheating_evidence(block.targets[: len(counts)], list(counts))
