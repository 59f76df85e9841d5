"""Who took part, and whose trials count."""

from pixelguess.games import descriptions
from pixelguess.participants.counts import Progress
from pixelguess.reports.methods.sentences import Sentences
from pixelguess.results.result_schema import Results
from pixelguess.science.predictors import MODEL
from pixelguess.studies.protocol import Protocol
from pixelguess.wording import counted, guessers, listed, were

_RECRUITED = {
    "open": "by a link to the study",
    "prolific": "through Prolific",
    "sona": "through a SONA participant pool",
    "connect": "through CloudResearch Connect",
}


def sample(design: Protocol, progress: Progress, results: Results) -> Sentences:
    if not progress.consented + progress.withdrawn:
        yield f"No {guessers(results.simulated)} have taken part yet."
        return
    if results.simulated:
        yield "These results are simulated: the participants were computer programs, not people."
        yield f"In all, {counted(progress.consented, 'simulated participant')} started."
    else:
        yield _recruitment(design, progress)
        if earlier := [f"“{slug}”" for slug in design.exclude_studies]:
            yield f"Anyone known to have taken part in our study {listed(earlier, 'or')}, by their"
            unless = ", unless the researchers had invited them" * bool(progress.invited)
            yield f"recruiter id or their browser, was turned away{unless}."
        who = counted(progress.consented, "participant")
        gone = f", not counting {progress.withdrawn:,} who withdrew and had their data deleted"
        yield f"In all, {who} consented{gone * bool(progress.withdrawn)}."
    if assigned := [f"{count:,} to “{name}”" for name, count in progress.assigned.items()]:
        yield f"The researchers assigned {listed(assigned)}, for all their blocks."
    yield _outcomes(progress)
    yield from _included(design, progress, results)


def _recruitment(design: Protocol, progress: Progress) -> str:
    if 0 < progress.invited == progress.consented:
        return "Participants were invited individually by the researchers."
    others = f", except for {progress.invited:,} whom the researchers invited individually"
    how = _RECRUITED[design.recruiter.kind] + others * bool(progress.invited)
    return f"Participants were recruited {how}."


def _outcomes(progress: Progress) -> str:
    stages = progress.stages
    others = {
        "had yet to finish": stages["onboarding"] + stages["playing"] + stages["between_sittings"],
        "stopped early": stages["abandoned"],
        "failed the display check": stages["device"],
        "failed the practice": stages["practice"],
    }
    outcomes = [f"{count:,} {outcome}" for outcome, count in others.items() if count]
    finished = f"{stages['finished']:,} finished"
    return f"Of the {progress.consented:,}, {listed([finished, *outcomes])}."


def _included(design: Protocol, progress: Progress, results: Results) -> Sentences:
    reasons = [f"{reason}: {count:,}" for reason, count in progress.exclusions.items()]
    if reasons:
        yield f"From the analysis, {were(progress.excluded)} excluded"
        yield f"({'; '.join(reasons)})."
    else:
        yield "None was excluded."
    if progress.reinstated:
        yield f"The researchers kept {progress.reinstated:,} whom a rule would have excluded."
    if spared := results.spared_participants:
        yield f"We kept {spared:,} who did far better than the {MODEL.name} predictor, because the"
        yield "picture gave pixels away or most other participants did so too."
    trials = counted(sum(cell.trials for cell in results.cells), "trial")
    who = counted(results.participants, "simulated " * results.simulated + "participant")
    yield f"The results rest on {trials} from {who}, whether or not they finished."
    yield from _unfinished(design, results)


def _unfinished(design: Protocol, results: Results) -> Sentences:
    if not (finished := sum(cell.machine_finished_trials for cell in results.cells)):
        return
    yield "People tend to stop on hard pixels, so leaving those out would make a bound too low."
    yield f"Instead the {MODEL.name} predictor finished the trial on which a run stopped, trying"
    yield "the remaining levels from most to least probable, and its guesses were added to the"
    yield "participant’s."
    boards = descriptions.boards(design.conditions)
    if whole := [board.name for board in boards if not board.counts_in_part]:
        yield f"In {listed(whole)}, it played the rest of any block that had been begun."
    yield f"Of the trials, {were(finished)} finished in this way."
