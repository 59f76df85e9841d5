"""Every exported column, declared once, for the tables' headers and the data dictionary."""

from pydantic import BaseModel

from pixelguess.participants.listing import ParticipantInfo
from pixelguess.play.guesses import Display
from pixelguess.results.labels import picture_names
from pixelguess.results.predictions import cost_to, guesses_by
from pixelguess.science.predictors import PREDICTORS
from pixelguess.studies.edition import LoadedStudy
from pixelguess.studies.questions import Question


def _described(model: type[BaseModel]) -> dict[str, str]:
    return {name: field.description or "" for name, field in model.model_fields.items()}


def _interval(name: str, meaning: str) -> dict[str, str]:
    return {
        name: meaning,
        f"{name}_low": f"The low end of the 95 % interval of `{name}`",
        f"{name}_high": f"The high end of the 95 % interval of `{name}`",
    }


_PARTICIPANT = _described(ParticipantInfo)
del _PARTICIPANT["answers"]  # each has a column of its own
_DISPLAY = _described(Display)
_SIMULATED = {"simulated": "Made by a simulated participant, not by a person"}
_WHO = {"participant": _PARTICIPANT["participant"], **_SIMULATED}
_CELL = {"picture": "The picture's id", "condition": "The condition's name"}
_NAME = {"picture_name": "The picture's name, with more added where two of the study's share one"}
_SCENE = {"scene": "Shared by the versions of a photograph: the id of the study's first of them"}
# With a prefix, no tag can take the name of another column, or be read as a formula.
TAG, ANSWER = "tag_", "answer_"
_SITTING = {"sitting": "The sitting that the block belongs to, from 1"}
_BLOCK = {"block": "The block's place in the run, from 1"}
TRIAL = {
    **_WHO,
    "excluded": _PARTICIPANT["excluded"],
    **_BLOCK,
    **_CELL,
    "trial": "The trial's place in the run, from 1",
    "catch": "A catch trial: a synthetic tile instead of the picture, never scored",
    "x": "The target's column, from 0 at the left; for a coefficient, its patch's first",
    "y": "The target's row, from 0 at the top",
    "truth": "The target's true level",
}
_BITS = {"bits": "The picture has 2 to this power levels"}

GUESSES = {
    **TRIAL,
    "attempt": "The guess's place in its trial, from 1",
    "level": "The level guessed",
    "stakes": "A bet's stake on each level, out of 4096, between spaces",
    "correct": "Whether it was the true level",
    "elapsed_ms": "Milliseconds taken over the guess, by the participant's device",
    "stored_at": "When the guess was stored, in seconds since 1970 UTC",
    **{name: meaning for name, meaning in _DISPLAY.items() if name != "closeup_scale"},
    **_NAME,
    "closeup_scale": _DISPLAY["closeup_scale"],
}
TRIALS = {
    **TRIAL,
    "known_pixels": "Pixels that showed their true level; in results, the mean over trials",
    "guess_count": "Guesses taken, with `machine_guesses`; for a bet, the truth's rank by stake",
    "solved": "Whether the participant played the trial to its end",
    "counted": "In the results: not a catch trial, and not excluded",
    "bet_cost": "−log2 of the share of a scored bet's stake that lay on the truth",
}
PARTICIPANTS = {**_WHO, **_PARTICIPANT}
RESULTS = {
    **_SIMULATED,
    **_CELL,
    "quantity": "What the upper bounds are on",
    **_BITS,
    "participants": "Participants with a trial that counts in the cell",
    "trials": "Trials that count",
    "unfinished_trials": "Not counted yet: waiting for the model to finish them",
    "histogram": "Trials solved on the first guess, the second and so on, between spaces",
    **_interval("upper", "Upper entropy bound in bits per pixel, corrected for small samples"),
    **_interval("upper_assisted", "`upper` with the luck of which pixels were drawn taken out"),
    **_interval("cross_entropy", "The upper bound from bets"),
    "upper_plugin": "The upper bound by the paper's formula, which is too low with few trials",
    **_interval("lower", "Provisional lower entropy bound: true of an ideal guesser only"),
    **_interval("redundancy_lower", "Least redundancy, from 0 to 1, that follows from `leading`"),
    **_interval("redundancy_upper", "Most redundancy, from `lower`; empty where that is refuted"),
    "mean_guesses": "The mean number of guesses in a trial",
    "interval_over": "Whether intervals leave out participants or, with under 5, trials; "
    "in a panel cell, whole panels or whole pixels",
    "known_pixels": TRIALS["known_pixels"],
    "with_excluded_participants": "`participants` if nobody were excluded",
    "with_excluded_trials": "`trials` if nobody were excluded",
    **_interval("with_excluded_upper", "`upper` if nobody were excluded"),
    "first_order_entropy": "The entropy of the picture's grey-level histogram",
    "serial_entropy": "A pixel's entropy given the two before it in its row",
    "panel_panels": "Full panels",
    "panel_trials": "Pixels that every member of a full panel has met",
    **_interval("panel_upper", "`upper` of the members' votes, taken as one guesser"),
    **_interval("entropy_rate_upper", "Bound on the picture's entropy rate, from its whole sweep"),
    **_interval("meaningful_pictures_log10", "log10 of the count that follows from that rate"),
}
# These follow the predictors' columns, so that no column of an earlier release moves.
LATER_RESULTS = {
    "machine_finished_trials": "Those of `trials` that the model finished for someone who stopped",
    **_interval(
        "leading", "The upper bound to quote: `upper_assisted`, or with bets `cross_entropy`"
    ),
    "lower_refuted": "`lower` lies above an upper bound, from people or a machine, and so is false",
    **_NAME,
    "order_confounded": "Conditions were nested, most deleted first, so order differs with them",
    **_interval("people_add", "Bits that people’s answers take off `model_alone`; can be negative"),
    **_interval("model_alone", "The calibrated learned predictor’s cross-entropy in the cell"),
    **_interval("upper_joint", "The tightest upper bound: `model_alone` less `people_add`"),
    **_interval("entropy_rate_upper_joint", "`entropy_rate_upper`, from the cells’ `upper_joint`"),
}
BLOCKS = {
    "participant": _WHO["participant"],
    **_BLOCK,
    **_CELL,
    "cell": "The cell's place in the protocol, from 0: each picture's conditions in turn",
    "mask_seed": "The bytes, in hexadecimal, from which the block's mask follows",
    "run_seed": "The bytes, in hexadecimal, from which the run's catch trials follow",
    "catch_first": "Whether the run's catch trials came first, or else were spread through it",
    **_NAME,
}
PICTURES = {
    "picture": _CELL["picture"],
    "name": "The picture's name",
    "source": "Where the picture comes from",
    "licence": "The picture's licence",
    "size": "Pixels along each side of the prepared picture",
    **_BITS,
    "origin": "The SHA-256 of the uploaded file, or a fractal's seed and size",
}


def tables() -> dict[str, dict[str, str]]:
    """Each table's columns with their meanings, the predictors' included but not the tags."""
    trials, results = dict(TRIALS), dict(RESULTS)
    for name in PREDICTORS:
        trials[guesses_by(name)] = f"Guesses that the {name} predictor needs"
        results |= _interval(f"{name}_upper", f"The {name} predictor's `upper` on the same trials")
        results |= _interval(f"{name}_difference", f"`upper` minus `{name}_upper`, paired")
    for name in (name for name, each in PREDICTORS.items() if each.gives_probabilities):
        cost = cost_to(name)
        trials[cost] = f"−log2 of the probability that the {name} predictor gives to the truth"
        results |= _interval(f"{name}_cross_entropy", f"The mean of `{cost}`: an upper bound")
    trials["machine_guesses"] = "Guesses that the model added, to finish a trial that was left"
    trials |= _NAME
    results |= LATER_RESULTS
    every = {
        "guesses": GUESSES,
        "trials": trials,
        "participants": PARTICIPANTS,
        "results": results,
        "blocks": BLOCKS,
        "pictures": PICTURES,
    }
    every = {name: it | _SITTING if "block" in it else it for name, it in every.items()}
    return {name: it | _SCENE if "picture" in it else it for name, it in every.items()}


def of(study: LoadedStudy, table: str) -> dict[str, str]:
    """A table that names a picture ends with a column for each of the study's tags."""
    own, tags = tables()[table], {name for picture in study.pictures for name in picture.tags}
    tagged = {TAG + name: f"The picture's tag “{name}”" for name in sorted(tags)}
    if table == "participants":
        return own | {ANSWER + it.name: _asked(it) for it in study.protocol.questions}
    return own | tagged if "picture" in own else own


def _asked(question: Question) -> str:
    withheld = "; an archive has it only if the owner asked" * (question.kind == "text")
    return f"The answer to “{question.text}”, {question.when} the task; empty if none{withheld}"


def about_pictures(study: LoadedStudy) -> dict[int, dict[str, object]]:
    """The values of the columns that follow from a row's picture, by its id."""
    names = picture_names(study)
    return {
        it.id: {"picture": it.id, "picture_name": names[it.id], "scene": study.scenes[it]}
        | {TAG + name: value for name, value in it.tags.items()}
        for it in study.pictures
    }


def dictionary(study: LoadedStudy) -> dict[str, str]:
    return {name: meaning for table in tables() for name, meaning in of(study, table).items()}
