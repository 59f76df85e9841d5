"""The results that anyone may read, participants included."""

import threading

from cachetools import TTLCache
from sqlmodel import Session, select

from pixelguess.database.tables import Participant, Study
from pixelguess.play.assignment import still_active
from pixelguess.results.named import named_results
from pixelguess.results.result_schema import Results
from pixelguess.studies.edition import load

HELD_SECONDS = 600
_held: TTLCache[tuple[int, float], Results] = TTLCache(256, HELD_SECONDS)
_lock = threading.Lock()


def published_results(session: Session, study: Study) -> Results:
    """Results count the trial on each player's screen, with every predictor's guesses on it.

    A player who could watch them change from one trial to the next could work out the answer. So
    while anyone is playing, one copy is held for a while.
    """
    results, key = named_results(session, study, simulated=False), (study.id, study.created_at)
    playing = select(Participant.id).filter_by(study_id=study.id, kind="person")
    if session.exec(playing.where(still_active(load(session, study))).limit(1)).first():
        with _lock:
            results = _held.setdefault(key, results.model_copy(update={"up_to_date": False}))
    return results.model_copy(update={"picture_names": {}}) if study.withholds_names else results
