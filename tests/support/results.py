"""Results from chosen guess counts, through the server's own code and with no database."""

from pixelguess.play.run import Run
from pixelguess.play.tallies import RunTally, extend
from pixelguess.results.played_run import PlayedRun
from pixelguess.results.study_trials import StudyTrials


def played_run(study, id, cells, counts):
    """A run that solves its first trials in these numbers of guesses."""
    run, guesses = Run(study, id, b"%d" % id, [(cell, b"%d %d" % (id, cell)) for cell in cells]), []
    for trial, count in zip(map(run.trial, range(1, len(counts) + 1)), counts, strict=True):
        for away in reversed(range(count)):
            level = (trial.truth + away) % 2**trial.bits
            guesses.append((trial.number, level, None, not away, None, None, None))
    return PlayedRun(run, "person", extend(RunTally(id), run, guesses))


def summary_of(study, blocks):
    """`blocks` has a cell's id and guess counts for each participant; no catch trials."""
    runs = {
        id: played_run(study, id, [cell], counts) for id, (cell, counts) in enumerate(blocks, 1)
    }
    trials = StudyTrials(study, runs)
    trials.play_predictors()
    return trials.summary("person")
