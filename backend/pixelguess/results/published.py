"""The results that anyone may read, participants included."""

import threading

from cachetools import TTLCache
from sqlmodel import Session, select

from pixelguess.database.tables import Participant, Study
from pixelguess.errors import Invalid
from pixelguess.pictures.tags import VERSION
from pixelguess.play.assignment import still_active
from pixelguess.results.named import named_results
from pixelguess.results.result_schema import ContrastAnswer, Freshness, Results
from pixelguess.results.stored import answer, stored_sums
from pixelguess.results.sums import Sums
from pixelguess.studies import lifecycle
from pixelguess.studies.contrast import CONDITION, Contrast
from pixelguess.studies.edition import LoadedStudy, load, protocol_of
from pixelguess.wording import listed

HELD_SECONDS = 600
_held: TTLCache[tuple[int, float], tuple[Results, Sums]] = TTLCache(256, HELD_SECONDS)
_lock = threading.Lock()


def published_study(session: Session, slug: str) -> Study:
    study = lifecycle.find(session, slug)
    if not study or not protocol_of(session, study).published:
        raise lifecycle.no_such_study(slug)
    return study


def published_results(session: Session, study: Study) -> Results:
    results, public = _snapshot(session, study)[0], _public_names(load(session, study))
    groups = [group for group in results.groups if group.by in public]
    names = {} if study.withholds_names else results.picture_names
    return results.model_copy(update={"groups": groups, "picture_names": names})


def published_contrast(session: Session, study: Study, contrast: Contrast) -> ContrastAnswer:
    loaded = load(session, study)
    if contrast.by not in (public := _public_names(loaded)):
        raise Invalid.about("by", f"Published results compare by {listed(sorted(public), 'or')}.")
    results, sums = _snapshot(session, study)
    found = answer(session, loaded, contrast, sums, Freshness(**dict(results)))
    if found.between_people and not found.planned:
        # By trying one narrow range after another, anyone could read single people's answers.
        raise Invalid.about("by", "Published results compare by a question only as was planned.")
    return found


def _public_names(study: LoadedStudy) -> set[str]:
    """Other tags are a researcher's own notes, which nobody chose to publish."""
    return {CONDITION, VERSION, *(contrast.by for contrast in study.protocol.contrasts)}


def _snapshot(session: Session, study: Study) -> tuple[Results, Sums]:
    """Results count the trial on each player's screen, with every predictor's guesses on it.

    A player who could watch them change from one trial to the next could work out the answer. So
    while anyone is playing, one copy is held for a while. It is the last that was shown, so the
    numbers never go back when a latecomer starts.
    """
    results = named_results(session, study, simulated=False)
    sums = stored_sums(session, study, simulated=False)[0]
    playing = select(Participant.id).filter_by(study_id=study.id, kind="person")
    anyone = session.exec(playing.where(still_active(load(session, study))).limit(1)).first()
    key, copy = (study.id, study.created_at), results.model_copy(update={"up_to_date": False})
    with _lock:
        if anyone:
            return _held.setdefault(key, (copy, sums))
        _held[key] = copy, sums
    return results, sums
