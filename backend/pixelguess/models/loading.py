"""What follows from a study's stored trials and its models' plays. None of it is stored."""

import threading
import time

from cachetools import LRUCache
from sqlmodel import Session, col

from pixelguess.database.tables import Participant, Study, UploadedModel
from pixelguess.models import uploads
from pixelguess.models.ranking import Uploaded, contests, rank
from pixelguess.models.ranking_schema import ModelCell, ModelCells, Ranking
from pixelguess.results.added import Added
from pixelguess.results.loading import answers_to, current_trials, stored_trials
from pixelguess.results.result_schema import ContrastAnswer, Freshness, JointBounds, Summary
from pixelguess.results.stored import stale_studies, stored_results
from pixelguess.results.study_trials import KINDS, StudyTrials
from pixelguess.studies.contrast import Contrast
from pixelguess.studies.edition import load

_kept: LRUCache[object, Ranking] = LRUCache(64)
_lock = threading.Lock()


def stored_ranking(
    session: Session, study: Study, simulated: bool, current: Summary | None = None
) -> Ranking:
    """It has the trials that the worker has reached; or all of them, given the `current` results.

    It is kept until the study's revision changes.
    """
    key = study.id, study.created_at, study.revision, simulated
    with _lock:
        if kept := _kept.get(key):
            return kept
    trials, facts = _trials(session, study, simulated, may_lag=current is None)
    summary = current or stored_results(session, study, simulated)
    models = [_uploaded(session, model) for model in uploads.models_of(session, study.id)]
    ranking = Ranking(conditions=rank(trials, KINDS[simulated], summary, models), **dict(facts))
    with _lock:
        return _kept.setdefault(key, ranking) if ranking.up_to_date else ranking


def model_cells(session: Session, study: Study, id: int, simulated: bool) -> ModelCells:
    found, facts = _added(session, study, id, simulated)
    cells = [
        ModelCell(
            picture=cell.picture.id,
            condition=cell.condition.name,
            trials=round(joint.trials),
            **dict(joint.bounds),
        )
        for cell in load(session, study).cells.values()
        if (joint := found.cells.get(cell.id))
    ]
    return ModelCells(cells=cells, **dict(facts))


def model_contrast(
    session: Session, study: Study, id: int, contrast: Contrast, simulated: bool
) -> ContrastAnswer:
    """A plan is about the learned predictor, so this one is always exploratory."""
    found, facts = _added(session, study, id, simulated)
    loaded = load(session, study)
    result = found.contrast(loaded, contrast, answers_to(session, loaded, [contrast]))
    return ContrastAnswer(**dict(result) | {"planned": False}, **dict(facts))


def _added(session: Session, study: Study, id: int, simulated: bool) -> tuple[Added, Freshness]:
    model = _uploaded(session, uploads.get(session, study, id))
    trials, facts = _trials(session, study, simulated, may_lag=True)
    parts = (contest.added_to(model).cells for contest in contests(trials, KINDS[simulated]))
    return Added(JointBounds(), {id: cell for part in parts for id, cell in part.items()}), facts


def _trials(
    session: Session, study: Study, simulated: bool, may_lag: bool
) -> tuple[StudyTrials, Freshness]:
    stale = bool(stale_studies(session, Study.id == study.id))
    read = current_trials if stale and not may_lag else stored_trials
    trials = read(session, load(session, study), col(Participant.kind) == KINDS[simulated])
    current = not (stale and may_lag)
    return trials, Freshness(up_to_date=current, computed_at=time.time(), simulated=simulated)


def _uploaded(session: Session, model: UploadedModel) -> Uploaded:
    return Uploaded(model.id, model.name, list(uploads.plays_of(session, model.id)))
