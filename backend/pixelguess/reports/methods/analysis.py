"""How bounds, contrasts and their intervals were worked out."""

from pixelguess.figures.study.naming import sides
from pixelguess.games import MOVES, descriptions
from pixelguess.reports.methods.sentences import Sentences, has_panels
from pixelguess.reports.tables import predictor_names
from pixelguess.results.coding import FITTED_TRIALS
from pixelguess.results.fresh import FEWEST_PLAYED
from pixelguess.results.result_schema import ContrastResult, Results
from pixelguess.results.summary import FEWEST_TRIALS_IN_A_SWEEP
from pixelguess.science.bounds.joint import FOLDS
from pixelguess.science.bounds.shannon import FEWEST_PARTICIPANTS
from pixelguess.science.predictors import PREDICTORS
from pixelguess.studies.contrast import CONDITION, PEOPLE_ADD
from pixelguess.studies.protocol import Protocol
from pixelguess.wording import counted, listed


def bounds() -> Sentences:
    yield "Trials were pooled over participants for each picture and condition."
    yield "With q(i) the share of trials solved on guess i, entropy is at most −Σ q(i) log₂ q(i)"
    yield "and, for an ideal guesser only, at least Σ i [q(i) − q(i + 1)] log₂ i (Shannon, 1951);"
    yield "the lower bound is therefore provisional. Where it lay above an upper bound, from the"
    yield "participants or a predictor, we took it as refuted and drew no redundancy from it."
    yield "Redundancy is 1 − entropy / bit depth, from the upper bound that we quote."
    yield "The bounds of a condition, or of a group of pictures in it, come from the pooled trials"
    yield "of its pictures of one bit depth."
    yield "Going beyond Kersten (1987), we sorted the shares in decreasing order for the lower"
    yield "bound, and corrected the upper bound’s small-sample bias by the jackknife (Zahl, 1977);"
    yield "it is left uncorrected only where it stands beside his."


def assisted() -> Sentences:
    yield "Beside this plain estimate, we give a machine-assisted"
    yield "estimate of the same bound, which is our own and removes the luck of which targets were"
    yield "drawn: we regressed each target’s effect on the bound on scores of how hard machines"
    yield "find it in the intact picture, and corrected for the gap between the scores’ mean over"
    yield "all possible targets and over those drawn. For guesses, this is the bound that we quote."


def panels(design: Protocol) -> Sentences:
    for condition in design.conditions:
        if condition.panel > 1:
            yield f"In “{condition.name}”, panels of up to {condition.panel} shared their targets."
    if has_panels(design):
        yield "On targets that all of a full panel had met, we scored the panel as one more"
        yield "guesser, which at each step tried the level that most members ranked first among"
        yield "those not yet ruled out; this too is our own."


def by_observer(design: Protocol, invited: int) -> Sentences:
    if invited or design.sessions > 1:
        yield "An observer’s own bounds pool their trials in one condition over pictures and"
        yield "sittings. They are plain estimates, and their intervals leave out one trial at a"
        yield "time, so they hold for that observer on those pictures."


def intervals(design: Protocol, results: Results) -> Sentences:
    yield "For one picture, our 95 % intervals come from a jackknife that leaves out one trial at a"
    yield "time or, where that is wider, one participant at a time with Student’s t; they are"
    yield "widened further where a single new trial could move the estimate by more than its"
    yield "standard error."
    if has_panels(design):
        yield "With panels, whole targets and whole panels were left out instead."
    over = [cell.interval_over for cell in results.cells if cell.trials]
    if few := over.count("trials"):
        yield f"For {few:,} of {counted(len(over), 'combination')} of picture and condition,"
        yield f"participants were too few (under {FEWEST_PARTICIPANTS}, or very unequal in trials)"
        yield "to be left out, so those intervals hold for these observers only."
    yield "For a group of pictures, and for a difference between two groups, they come from a"
    yield "two-way jackknife over participants and scenes (after Cameron et al., 2011), with"
    yield "Student’s t on the smaller number of the two, less one. Such an interval speaks for"
    yield f"people and pictures in general; with under {FEWEST_PARTICIPANTS} of either, or very"
    yield "unequal trials, it is for those observers or those pictures only."


def contrasts(results: Results) -> Sentences:
    if not (planned := results.contrasts):
        return
    between = (
        "groups" if any(it.measure == PEOPLE_ADD for it in planned) else "groups’ upper bounds"
    )
    yield f"We planned {counted(len(planned), 'contrast')} between {between}, which"
    yield "could not be changed once the study had opened:"
    yield f"{'; '.join(map(_contrast, planned))}."
    if any(each.by != CONDITION and each.conditions[1:] for each in planned):
        yield "Where a contrast spanned several conditions, each had the same weight."
    if any(each.between_people for each in planned):
        yield "A contrast by a question was between participants, and left out those who gave"
        yield "another answer or none."
    if planned[1:]:
        yield "Intervals were not adjusted for the number of contrasts."


def _contrast(found: ContrastResult) -> str:
    a, b = sides(found)
    within = f" in “{found.within}”" * bool(found.within)
    speaks = f", whose interval speaks for {found.speaks_for}" * bool(found.speaks_for)
    added = ", in what participants added to the learned predictor" * (found.measure == PEOPLE_ADD)
    return f"{b} minus {a}{within}{added}{speaks}"


def predictors(design: Protocol, results: Results) -> Sentences:
    if not (names := predictor_names(results)):
        return
    played = [predictor for name, predictor in PREDICTORS.items() if name in names]
    theirs, ours = ([one.name for one in played if one.from_paper == his] for his in (True, False))
    yield f"The {listed(theirs)} predictors of Kersten (1987) played the same trials under the same"
    yield f"masks, and so did the {listed(ours)} predictors, which are ours and not that paper’s;"
    yield "differences from them are therefore paired."
    yield from (game.machines for game in descriptions.played(design.conditions))
    yield from (predictor.note for predictor in played)


def people_add(design: Protocol, results: Results) -> Sentences:
    if not results.codes:
        return
    bets = {MOVES[each.move].gives_probabilities for each in design.conditions}
    yield "To measure what participants added to the learned predictor, we coded each trial with"
    yield "its probabilities and their answers together; this method is our own. The predictor was"
    yield "first calibrated, by raising its probabilities to a power and shifting the odds of its"
    yield "own guesses."
    if False in bets:
        yield "Each guess of a participant then shifted its log-odds that this level was the true"
        yield "one, by a logistic regression with a ridge penalty."
    if True in bets:
        yield "A bet q was pooled with its probabilities p as p^α q^β, normalised."
    yield f"All of this was fitted to about the first {FITTED_TRIALS:,} trials of each condition,"
    yield f"or all if fewer, in {FOLDS} folds of target pixels, and each trial was coded by the fit"
    yield "that left out its fold. What participants added is the mean number of bits that their"
    yield "answers saved. The joint bound is the calibrated predictor’s cross-entropy less that"
    yield f"saving; where a picture had {FEWEST_PLAYED} trials or more in a condition, the"
    yield "predictor also played fresh targets there, to make its cross-entropy more precise."


def sweep(results: Results) -> Sentences:
    if results.entropy_rate:
        yield "Going beyond Kersten (1987), we bounded the entropy rate by integrating the"
        yield "machine-assisted bound over the fraction of pixels known, from 0 to 1, using the"
        yield f"fractions that had {FEWEST_TRIALS_IN_A_SWEEP} trials or more. Entropy falls as more"
        yield "is known, so we took each step’s bound at its less known end, and the bit depth"
        yield "below the first. A rate of H bits over N pixels allows at most 2^(HN) meaningful"
        yield "pictures. We integrated the joint bound in the same way."
