"""A methods section, from a study's real design and counts.

Each paragraph is a generator of sentences. The paper is credited with only what is in it.
"""

import math
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import NamedTuple

from pixelguess.games import BOARDS, descriptions
from pixelguess.participants.counts import Progress
from pixelguess.pictures.library import PictureInfo
from pixelguess.reports import amendments, display
from pixelguess.reports.tables import predictor_names
from pixelguess.results.result_schema import Results
from pixelguess.results.summary import FEWEST_TRIALS_IN_A_SWEEP
from pixelguess.science.bounds.precision import FEWEST_GROUPS_TO_STOP, FEWEST_PIXELS_TO_STOP
from pixelguess.science.bounds.shannon import FEWEST_PARTICIPANTS
from pixelguess.science.players import cheating
from pixelguess.science.players.attention import CATCH_PASS, failures_to_exclude
from pixelguess.science.predictors import MODEL, PREDICTORS
from pixelguess.studies.edition import LoadedStudy
from pixelguess.studies.history import PastEdition
from pixelguess.studies.protocol import Protocol
from pixelguess.wording import counted, guessers, listed, were

_REFERENCES = [
    "Kersten, D. (1987). Predictability and redundancy of natural images. "
    "Journal of the Optical Society of America A, 4(12), 2395–2400.",
    "Shannon, C. E. (1951). Prediction and entropy of printed English. "
    "Bell System Technical Journal, 30(1), 50–64.",
    "Zahl, S. (1977). Jackknifing an index of diversity. Ecology, 58(4), 907–913.",
]
_RECRUITED = {
    "open": "by a link to the study",
    "prolific": "through Prolific",
    "sona": "through a SONA participant pool",
    "connect": "through CloudResearch Connect",
}

Sentences = Iterator[str]


class EarlyRuns(NamedTuple):
    """Of `everyone`, so many ran under release 0.1.0, which arranged runs otherwise."""

    runs: int
    everyone: int

    def sentence(self, now: str, then: str) -> str:
        if not self.runs:
            return f"{now}."
        if self.runs == self.everyone:
            return f"{then}."
        early = counted(self.runs, "early run")
        return f"{now}, except in {early}, where {then[0].lower()}{then[1:]}."


def describe(
    study: LoadedStudy,
    pictures: Sequence[PictureInfo],
    progress: Progress,
    results: Results,
    spread_out: int,
    history: Sequence[PastEdition],
    sizes: display.Sizes,
) -> str:
    """`spread_out` counts the runs from release 0.1.0, whose catch trials did not come first."""
    design = amendments.planned(history)
    played, early = (
        descriptions.played(design.conditions),
        EarlyRuns(spread_out, progress.consented),
    )
    paragraphs = [
        [*_participants(design, progress, results)],
        [*_pictures(pictures), *display.sentences(design, results.simulated, sizes)],
        [*_task(design)],
        [*_blocks(study, early), *_quality(design, early), *_stopping(design)],
        [*amendments.sentences(history)],
        [*_bounds(), *_assisted(), *(game.bound for game in played), *_panels(design)],
        [*_intervals(design, results), *_predictors(design, results)],
        [*(game.scope for game in played), *_sweep(results), _software()],
    ]
    return "\n\n".join(" ".join(filter(None, sentences)) for sentences in paragraphs if sentences)


def references(design: Protocol) -> list[str]:
    cited = (
        reference
        for game in descriptions.played(design.conditions)
        for reference in game.references
    )
    return sorted([*_REFERENCES, *cited])


def _participants(design: Protocol, progress: Progress, results: Results) -> Sentences:
    if not progress.consented + progress.withdrawn:
        yield f"No {guessers(results.simulated)} have taken part yet."
        return
    if results.simulated:
        yield "These results are simulated: the participants were computer programs, not people."
        yield f"In all, {counted(progress.consented, 'simulated participant')} started."
    else:
        yield f"Participants were recruited {_RECRUITED[design.recruiter.kind]}."
        who = counted(progress.consented, "participant")
        gone = f", not counting {progress.withdrawn:,} who withdrew and had their data deleted"
        yield f"In all, {who} consented{gone * bool(progress.withdrawn)}."
    yield _outcomes(progress)
    yield from _sample(design, progress, results)


def _outcomes(progress: Progress) -> str:
    stages = progress.stages
    others = {
        "had yet to finish": stages["onboarding"] + stages["playing"],
        "stopped early": stages["abandoned"],
        "failed the display check": stages["device"],
        "failed the practice": stages["practice"],
    }
    outcomes = [f"{count:,} {outcome}" for outcome, count in others.items() if count]
    finished = f"{stages['finished']:,} finished"
    return f"Of the {progress.consented:,}, {listed([finished, *outcomes])}."


def _sample(design: Protocol, progress: Progress, results: Results) -> Sentences:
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


def _pictures(pictures: Sequence[PictureInfo]) -> Sentences:
    sizes = listed((f"{n} × {n}" for n in sorted({picture.size for picture in pictures})), "or")
    depths = sorted({picture.bits for picture in pictures})
    levels = listed((f"{2**bits} grey levels ({counted(bits, 'bit')})" for bits in depths), "or")
    yield f"We used {counted(len(pictures), 'picture')} of {sizes} pixels and {levels}."
    fractals = sum(p.preparation.calculated_entropy_rate is not None for p in pictures)
    if fractals:
        yield f"Of these, {were(fractals)} generated as a Gaussian fractal, a control whose"
        yield "entropy can be calculated (Kersten, 1987)."
    if fractals < len(pictures):
        yield f"Each {'other ' if fractals else ''}picture was converted to grey"
        yield "(0.299 R + 0.587 G + 0.114 B, on sRGB-encoded values), cropped to a square and"
        yield "reduced to size by area averaging."
    if linear := sum(picture.preparation.linear for picture in pictures):
        yield f"Of the sources, {were(linear)} marked as linear in light and sRGB-encoded first."
    yield "Grey values were stretched to the full range and cut into equal steps."


def _task(design: Protocol) -> Sentences:
    verb = "was" if all(map(descriptions.is_the_papers, design.conditions)) else "built on"
    yield f"The task {verb} Kersten’s (1987) version, for pictures, of Shannon’s (1951)"
    yield "guessing game."
    for group in descriptions.by_manner(design.conditions):
        yield f"{_where(group, design)}, {_hidden(group)}."
    yield from (game.task for game in descriptions.played(design.conditions))
    yield from _trial(design)


def _trial(design: Protocol) -> Sentences:
    targets = list(dict.fromkeys(board.unit for board in descriptions.boards(design.conditions)))
    yield f"On each trial one hidden {listed(targets, 'or')} was marked as the target."
    moves = descriptions.moves(design.conditions)
    for move, group in moves.items():
        who = f"{_where(group, design)}, the" if len(moves) > 1 else "The"
        yield f"{who} participant {move.answer}."
    places = listed((f"{target}s" for target in targets), "or")
    yield f"We drew targets at random from the {places} that have eight neighbours, made a new"
    yield f"mask for each participant{' or panel' * _has_panels(design)}, and left solved targets"
    yield "restored."
    yield from descriptions.holes_and_regions(design.conditions)
    if design.bonus_per_point:
        yield f"A bonus was offered for {listed(move.point for move in moves)}."


def _where(group: descriptions.Group, design: Protocol) -> str:
    if len(group) == len(design.conditions):
        return "Depending on the condition" if _varies(group) else "In each picture"
    names = listed(f"“{condition.name}”" for condition in group)
    return f"In condition{'s' * (len(group) > 1)} {names}"


def _varies(group: descriptions.Group) -> bool:
    return len({BOARDS[each.board].amount(each) for each in group}) > 1


def _hidden(group: descriptions.Group) -> str:
    first = group[0]
    clauses = [BOARDS[first.board].hidden(group)]
    if first.window:
        side = 2 * first.window + 1
        clauses.append(f"only a window of {side} × {side} pixels round the target was visible")
    if first.annulus:
        clauses.append("the target’s eight neighbours were blacked out")
    if first.hole:
        side = 2 * first.hole + 1
        clauses.append(f"a grey hole of {side} × {side} pixels was centred on each unsolved target")
    if first.targets == "region":
        clauses.append("targets were kept to a region that had been marked on each picture")
    return ", and ".join(clauses)


def _has_panels(design: Protocol) -> bool:
    return any(condition.panel > 1 for condition in design.conditions)


def _blocks(study: LoadedStudy, early: EarlyRuns) -> Sentences:
    blocks = counted(study.protocol.blocks_per_participant, "block")
    yield f"A run had {blocks} of {counted(study.protocol.trials_per_block, 'trial')}."
    if len(study.cells) > 1:
        yield "A block was one picture under one condition, and newcomers were given the"
        yield "combinations that had the fewest blocks so far."
    if study.blocks_per_picture > 1:
        yield f"A participant met a picture in up to {study.blocks_per_picture} blocks, most"
        yield "deleted first and with nested masks, so that no later target was ever shown."
        if len({condition.deleted for condition in study.protocol.conditions}) > 1:
            yield "The fraction deleted is therefore confounded with order: practice or fatigue"
            yield "may account for differences between conditions."
    elif min(study.protocol.blocks_per_participant, len(study.protocol.conditions)) > 1:
        yield "Each of a participant’s blocks had a different picture."
        yield early.sentence(
            "Conditions were spread evenly over those blocks, and their order was counterbalanced "
            "across participants",
            "Conditions and their order were left to chance",
        )


def _quality(design: Protocol, early: EarlyRuns) -> Sentences:
    if count := design.catch_trials:
        yield f"We added {counted(count, 'unscored catch trial')} on smooth synthetic pictures,"
        yield f"and excluded participants who needed more than {CATCH_PASS} guesses on at least"
        yield f"{failures_to_exclude(count)} of them"
        yield "(in an unfinished run, two fifths of those met)."
        yield early.sentence(
            "They came before the first scored trial", "They were spread throughout the run"
        )
    else:
        yield "There were no catch trials."
    if design.exclude_cheats:
        ratio = math.exp(cheating.THRESHOLD)
        yield f"We excluded participants who did implausibly well on targets that the {MODEL.name}"
        yield f"predictor found hard (a likelihood ratio above {ratio:.0f}, at any trial, for"
        yield "looking up the answers), allowing for what could be read from elsewhere in the"
        yield "picture and for what most other participants also got right."


def _stopping(design: Protocol) -> Sentences:
    if design.stop_at_margin:
        others = [move.stops_on for move in descriptions.moves(design.conditions) if move.stops_on]
        also = f", and of {listed(others)}," if others else ""
        groups = "participants" + " or panels" * _has_panels(design)
        yield "The study was set to close itself once, for every picture and condition, the 95 %"
        yield f"interval of the machine-assisted bound{also} lay within"
        yield f"±{design.stop_at_margin:g} bit,"
        yield f"from at least {FEWEST_GROUPS_TO_STOP} {groups} and {FEWEST_PIXELS_TO_STOP} targets."


def _bounds() -> Sentences:
    yield "Trials were pooled over participants for each picture and condition."
    yield "With q(i) the share of trials solved on guess i, entropy is at most −Σ q(i) log₂ q(i)"
    yield "and, for an ideal guesser only, at least Σ i [q(i) − q(i + 1)] log₂ i (Shannon, 1951);"
    yield "the lower bound is therefore provisional. Where it lay above an upper bound, from the"
    yield "participants or a predictor, we took it as refuted and drew no redundancy from it."
    yield "Redundancy is 1 − entropy / bit depth, from the upper bound that we quote."
    yield "A condition’s bounds come from the pooled trials of its pictures of one bit depth."
    yield "Going beyond Kersten (1987), we sorted the shares in decreasing order for the lower"
    yield "bound, and corrected the upper bound’s small-sample bias by the jackknife (Zahl, 1977);"
    yield "it is left uncorrected only where it stands beside his."


def _assisted() -> Sentences:
    yield "Beside this plain estimate, we give a machine-assisted"
    yield "estimate of the same bound, which is our own and removes the luck of which targets were"
    yield "drawn: we regressed each target’s effect on the bound on scores of how hard machines"
    yield "find it in the intact picture, and corrected for the gap between the scores’ mean over"
    yield "all possible targets and over those drawn."


def _panels(design: Protocol) -> Sentences:
    for condition in design.conditions:
        if condition.panel > 1:
            yield f"In “{condition.name}”, panels of up to {condition.panel} shared their targets."
    if _has_panels(design):
        yield "On targets that all of a full panel had met, we scored the panel as one more"
        yield "guesser, which at each step tried the level that most members ranked first among"
        yield "those not yet ruled out; this too is our own."


def _intervals(design: Protocol, results: Results) -> Sentences:
    yield "Our 95 % intervals come from a jackknife that leaves out one trial at a time or, where"
    yield "that is wider, one participant at a time with Student’s t; they are widened further"
    yield "where a single new trial could move the estimate by more than its standard error."
    if _has_panels(design):
        yield "With panels, whole targets and whole panels were left out instead."
    over = [cell.interval_over for cell in results.cells if cell.trials]
    if few := over.count("trials"):
        yield f"For {few:,} of {counted(len(over), 'combination')} of picture and condition,"
        yield f"participants were too few (under {FEWEST_PARTICIPANTS}, or very unequal in trials)"
        yield "to be left out, so those intervals hold for these observers only."


def _predictors(design: Protocol, results: Results) -> Sentences:
    if not (names := predictor_names(results)):
        return
    played = [predictor for name, predictor in PREDICTORS.items() if name in names]
    theirs, ours = ([one.name for one in played if one.from_paper == his] for his in (True, False))
    yield f"The {listed(theirs)} predictors of Kersten (1987) played the same trials under the same"
    yield f"masks, and so did the {listed(ours)} predictors, which are ours and not that paper’s;"
    yield "differences from them are therefore paired."
    yield from (game.machines for game in descriptions.played(design.conditions))
    yield from (predictor.note for predictor in played)


def _sweep(results: Results) -> Sentences:
    if results.entropy_rate:
        yield "Going beyond Kersten (1987), we bounded the entropy rate by integrating the"
        yield "machine-assisted bound over the fraction of pixels known, from 0 to 1, using the"
        yield f"fractions that had {FEWEST_TRIALS_IN_A_SWEEP} trials or more. Entropy falls as more"
        yield "is known, so we took each step’s bound at its less known end, and the bit depth"
        yield "below the first. A rate of H bits over N pixels allows at most 2^(HN) meaningful"
        yield "pictures."


def _software() -> str:
    return f"The study was run and analysed with pixelguess {version('pixelguess')}."
