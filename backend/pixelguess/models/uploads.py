"""Storing and deleting models. Each change raises the study's revision, under its lock."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Engine
from sqlmodel import Session, col, delete, func, select

from pixelguess.database.engine import table_of, transaction, upsert
from pixelguess.database.pacing import paced
from pixelguess.database.tables import ModelPlay, Participant, Study, UploadedModel
from pixelguess.errors import Conflict, Invalid, NotFound
from pixelguess.models.plays import NUMBER, Play
from pixelguess.models.ranking import PEOPLE
from pixelguess.play.run import Run, load_runs
from pixelguess.science.predictors import PREDICTORS
from pixelguess.science.predictors.models import normalised
from pixelguess.studies import lifecycle
from pixelguess.studies.edition import load

MOST_MODELS = 20
BYTES_IN_A_STEP, BYTES_LIKE_A_ROW = 2**20, 2000


def models_of(session: Session, study_id: int) -> Sequence[UploadedModel]:
    own = select(UploadedModel).filter_by(study_id=study_id)
    return session.exec(own.order_by(col(UploadedModel.id))).all()


def get(session: Session, study: Study, id: int) -> UploadedModel:
    if found := session.exec(select(UploadedModel).filter_by(id=id, study_id=study.id)).first():
        return found
    raise NotFound(f"The study has no model {id}. It may have been deleted or replaced.")


def create(session: Session, study: Study, name: str) -> UploadedModel:
    if name.casefold() in (PEOPLE, *PREDICTORS):
        raise Invalid.about("name", f"The ranking already has a row called “{name}”.")
    lifecycle.touch(session, study.id)
    names = [model.name for model in models_of(session, study.id)]
    if alike := [each for each in names if each.casefold() == name.casefold()]:
        raise Conflict.about("name", f"The study already has a model called “{alike[0]}”.")
    if len(names) >= MOST_MODELS:
        raise Conflict(f"A study can have {MOST_MODELS} models. Delete one first.")
    session.add(model := UploadedModel(study_id=study.id, name=name))
    session.flush()
    return model


def store(session: Session, study: Study, id: int, plays: Sequence[Play]) -> list[int]:
    """Gives the participants who were passed over, since they may have withdrawn meanwhile."""
    named = col(Participant.id).in_({play.participant for play in plays})
    runs = load_runs(session, load(session, study), named)
    known = [_checked(runs[play.participant], play) for play in plays if play.participant in runs]
    rows = [_row(id, play) for play in _not_yet_stored(session, id, known)]
    lifecycle.touch(session, study.id)
    get(session, study, id)
    present = set(session.exec(select(Participant.id).filter_by(study_id=study.id).where(named)))
    if rows := [row for row in rows if row["participant_id"] in present]:
        session.connection().execute(upsert(session, ModelPlay).on_conflict_do_nothing(), rows)
    return sorted({play.participant for play in plays} - (present & runs.keys()))


def _checked(run: Run, play: Play) -> Play:
    numbers, whose = play.trials, f"participant {play.participant}"
    if numbers[-1] > run.length:
        raise Invalid(f"The run of {whose} has no trial {numbers[-1]}.")
    block = run.locate(play.trial)[0]
    if numbers[-1] not in run.trials_of(block.number) or set(numbers) & set(run.catch_numbers):
        raise Invalid(
            f"Trials {numbers[0]} to {numbers[-1]} of {whose} are not scored trials of one block."
        )
    if play.bits != (bits := block.cell.board.bits):
        raise Invalid(f"Trial {play.trial} of {whose} has {bits} bits, not {play.bits}.")
    try:
        normalised(play.rows, lambda row: f"trial {numbers[row]} of {whose}")
    except ValueError as error:
        raise Invalid(f"Nothing was stored, because {error}.") from error
    return play


def _not_yet_stored(session: Session, id: int, plays: Sequence[Play]) -> Iterator[Play]:
    """A trial keeps its first probabilities, so a model takes no more room than the runs allow."""
    done: dict[int, set[int]] = {play.participant: set() for play in plays}
    whose, size = col(ModelPlay.participant_id), func.length(ModelPlay.probabilities)
    stored = select(whose, ModelPlay.trial, ModelPlay.bits, size).filter_by(model_id=id)
    for participant, trial, bits, length in session.exec(stored.where(whose.in_(done))):
        done[participant].update(range(trial, trial + length // (NUMBER.itemsize << bits)))
    for play in plays:
        yield from play.without(done[play.participant])
        done[play.participant].update(play.trials)


def _row(id: int, play: Play) -> dict[str, object]:
    return play.model_dump(exclude={"participant"}) | {
        "model_id": id,
        "participant_id": play.participant,
    }


def plays_of(session: Session, id: int) -> Iterator[Play]:
    """In the order of participants and trials."""
    stored = table_of(ModelPlay)
    query = stored.select().filter_by(model_id=id).order_by(*stored.primary_key)
    for row in session.connection().execute(query.execution_options(yield_per=500)):
        _, participant, trial, bits, probabilities = row
        yield Play(participant=participant, trial=trial, bits=bits, probabilities=probabilities)


def remove(engine: Engine, study_id: int, id: int) -> None:
    """In short steps. If they are cut off, what is left is a model that has played fewer trials."""
    whose, own = col(ModelPlay.participant_id), col(ModelPlay.model_id) == id
    size = func.sum(func.length(ModelPlay.probabilities) + BYTES_LIKE_A_ROW)
    with transaction(engine) as session:
        sizes = session.exec(select(whose, size).where(own).group_by(whose).order_by(whose)).all()
    held = 0
    for participant, more in sizes:
        if (held := held + more) >= BYTES_IN_A_STEP:
            with paced(engine) as session:
                lifecycle.touch(session, study_id)
                session.exec(delete(ModelPlay).where(own, whose <= participant))
            held = 0
    with paced(engine) as session:
        lifecycle.touch(session, study_id)
        session.exec(delete(UploadedModel).filter_by(id=id))
