"""Having a model play trials, and packing what it gives."""

from collections.abc import Iterable, Iterator

from pixelguess.models.plays import NUMBER, Play
from pixelguess.progress import counting
from pixelguess.replay.trials import Trial
from pixelguess.science.predictors.models import Model, Probabilities, answers

# A quarter of a request, at 6 bits.
MOST_TRIALS_IN_A_PLAY = 1000


def plays(model: Model, trials: Iterable[Trial], total: int) -> Iterator[Play]:
    """`total` is about how many trials there are, for the progress bar."""
    first: Trial | None = None
    rows: list[Probabilities] = []
    with counting("Trials", total) as advance:
        for some, given in answers(model, trials):
            for trial, row in zip(some, given, strict=True):
                if first and not _follows(first, len(rows), trial):
                    yield _packed(first, rows)
                    first, rows = None, []
                first = first or trial
                rows.append(row)
            advance(len(some))
    if first:
        yield _packed(first, rows)


def _follows(first: Trial, count: int, trial: Trial) -> bool:
    same_block = (first.participant, first.block) == (trial.participant, trial.block)
    return same_block and trial.number == first.number + count and count < MOST_TRIALS_IN_A_PLAY


def _packed(first: Trial, rows: list[Probabilities]) -> Play:
    content = b"".join(row.astype(NUMBER).tobytes() for row in rows)
    return Play(
        participant=first.participant, trial=first.number, bits=first.bits, probabilities=content
    )
