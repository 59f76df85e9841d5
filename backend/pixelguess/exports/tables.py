"""The exported tables as CSV text, a few participants at a time, so that memory stays flat."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sqlmodel import Session, col, select

from pixelguess.database.tables import Participant, Study
from pixelguess.exports import trial_rows
from pixelguess.exports.columns import ANSWER
from pixelguess.exports.csv_text import records
from pixelguess.participants import listing
from pixelguess.play.run import load_runs
from pixelguess.play.tallies import RunTally
from pixelguess.results.loading import current_trials, stored_trials, tallied_trials
from pixelguess.results.refutation import picture_bounds
from pixelguess.results.result_schema import Summary
from pixelguess.results.stored import stale_studies, stored_results
from pixelguess.results.study_trials import KINDS, StudyTrials
from pixelguess.studies.edition import LoadedStudy, load

TRIALS_IN_A_PART = 10_000

Part = Sequence[int]
Table = Callable[[Session, LoadedStudy, Part], bytes]


def parts(session: Session, study: LoadedStudy) -> list[Part]:
    everyone = select(Participant.id).filter_by(study_id=study.id).order_by(col(Participant.id))
    ids, step = (
        session.exec(everyone).all(),
        min(TRIALS_IN_A_PART // study.protocol.trials + 1, 500),
    )
    return [ids[start : start + step] for start in range(0, len(ids), step)]


def _trials_of(
    session: Session, study: LoadedStudy, part: Part, stored: Callable[..., StudyTrials]
) -> StudyTrials:
    """What is `stored` will do, unless the worker is behind."""
    read = current_trials if stale_studies(session, Study.id == study.id) else stored
    return read(session, study, col(Participant.id).in_(part))


def guesses(session: Session, study: LoadedStudy, part: Part) -> bytes:
    table = _trials_of(session, study, part, tallied_trials).table()
    return trial_rows.guesses(session, study, table, part)


def trials(session: Session, study: LoadedStudy, part: Part) -> bytes:
    return trial_rows.trials(study, _trials_of(session, study, part, stored_trials).table())


def participants(session: Session, study: LoadedStudy, part: Part, free_text: bool = True) -> bytes:
    shown = [it.name for it in study.protocol.questions if free_text or it.kind != "text"]
    runs = _trials_of(session, study, part, tallied_trials).runs
    rows = []
    for person, _, stage in session.exec(
        listing.everyone(study).where(col(Participant.id).in_(part))
    ):
        tally = runs[person.id].tally if person.id in runs else RunTally(person.id)
        info = listing.with_tally(person, tally, stage).model_dump(mode="json")
        info["label"] = person.label if free_text else None
        answers = {ANSWER + name: person.answers.get(name) for name in shown}
        rows.append(info | answers | {"simulated": person.kind == "simulated"})
    return records(study, "participants", rows)


def blocks(session: Session, study: LoadedStudy, part: Part) -> bytes:
    places = {id: place for place, id in enumerate(study.cells)}
    runs = load_runs(session, study, col(Participant.id).in_(part))
    return records(
        study,
        "blocks",
        (
            {
                "participant": id,
                "block": block.number,
                "picture": block.cell.picture.id,
                "condition": block.cell.condition.name,
                "cell": places[block.cell.id],
                "mask_seed": f"0x{block.seed.hex()}",
                "run_seed": f"0x{run.seed.hex()}",
                "catch_first": run.catch_first,
                "sitting": study.protocol.sitting_of(block.number),
            }
            for id, run in runs.items()
            for block in run.blocks
        ),
    )


def summaries(session: Session, row: Study, may_lag: bool = False) -> dict[str, Summary]:
    """By kind of participant. They are worked out here only if the worker's will not do."""
    stored = {kind: stored_results(session, row, kind == "simulated") for kind in KINDS}
    if all(it.computed_at and (may_lag or it.up_to_date) for it in stored.values()):
        return {kind: Summary(**dict(it)) for kind, it in stored.items()}
    study = load(session, row)
    return current_trials(session, study).summaries(picture_bounds(session, study))


def results(study: LoadedStudy, people: Summary, simulated: Summary) -> bytes:
    """Every cell for people, and the cells that simulated participants have played."""
    return records(study, "results", [*_result_rows(people, False), *_result_rows(simulated, True)])


def _result_rows(summary: Summary, simulated: bool) -> Iterator[dict[str, Any]]:
    rates = {
        rate.picture: {
            "entropy_rate_upper": vars(rate.upper),
            "entropy_rate_upper_joint": rate.upper_joint and vars(rate.upper_joint),
            "meaningful_pictures_log10": vars(rate.meaningful_pictures_log10),
        }
        for rate in (summary.entropy_rate.pictures if summary.entropy_rate else ())
    }
    facts = {"simulated": simulated, "order_confounded": summary.order_confounded}
    for cell in summary.cells:
        if not simulated or (cell.with_excluded and cell.with_excluded.trials):
            yield dict(_flattened(cell.model_dump() | rates.get(cell.picture, {}))) | facts


def _flattened(value: Any, *path: str) -> Iterator[tuple[str, Any]]:
    """`{"upper": {"estimate": 1, "low": 0}}` gives `upper` and `upper_low`."""
    if not isinstance(value, dict):
        yield "_".join(path), value
        return
    for key, inner in value.items():
        yield from _flattened(inner, *path, *([] if key in ("estimate", "predictors") else [key]))


BY_PARTICIPANT: dict[str, Table] = {
    "guesses": guesses,
    "trials": trials,
    "participants": participants,
    "blocks": blocks,
}
