"""What a study knows of a recruiter id: that it has a run, or that it has left for good."""

from collections.abc import Collection
from typing import NamedTuple

from sqlmodel import Session, col, select

from pixelguess.accounts.credentials import digest
from pixelguess.database.tables import Departure, Participant, Recruit, Study
from pixelguess.studies import earlier
from pixelguess.studies.protocol import Protocol

WITHDREW = "withdrew"


class Joined(NamedTuple):
    external_id: str
    participant: Participant


def joined(session: Session, study_id: int, ids: Collection[str]) -> dict[str, Joined]:
    """Those of `ids` who have a run, in whatever letter case. The very same spelling wins."""
    if not ids:
        return {}
    query = select(Recruit.external_id, Participant).join(Participant)
    folded_ids = col(Recruit.folded_id).in_([id.casefold() for id in ids])
    rows = session.exec(query.where(Recruit.study_id == study_id, folded_ids))
    newest_first = sorted(map(Joined._make, rows), key=lambda one: -one.participant.id)
    exact = {one.external_id: one for one in newest_first}
    folded = {one.external_id.casefold(): one for one in newest_first}
    return {id: exact.get(id, folded[id.casefold()]) for id in ids if id.casefold() in folded}


def departed(session: Session, study: Study, ids: Collection[str]) -> dict[str, str]:
    """Those of `ids` who have left for good, each with its exit or `WITHDREW`."""
    if not ids:
        return {}
    hashes = {id: [_salted(study, spelling) for spelling in _spellings(id)] for id in ids}
    wanted = col(Departure.digest).in_([each for own in hashes.values() for each in own])
    query = select(Departure.digest, Departure.reason).filter_by(study_id=study.id).where(wanted)
    reasons = dict(session.exec(query).all())
    return {id: reasons[each] for id, own in hashes.items() for each in own if each in reasons}


def took_part_earlier(session: Session, protocol: Protocol, ids: Collection[str]) -> set[str]:
    """Those of `ids` who joined a study that this one excludes, even if they withdrew from it."""
    if not (ids and (studies := earlier.of(session, protocol))):
        return set()
    there = col(Recruit.study_id).in_([study.id for study in studies])
    wanted = col(Recruit.folded_id).in_([id.casefold() for id in ids])
    recruits = set(session.exec(select(Recruit.folded_id).where(there, wanted)))
    left = (departed(session, study, ids) for study in studies if study.withdrawals)
    withdrew = {id for reasons in left for id, reason in reasons.items() if reason == WITHDREW}
    return withdrew | {id for id in ids if id.casefold() in recruits}


def record_departure(session: Session, study: Study, external_id: str, reason: str) -> None:
    hashed = _salted(study, external_id.casefold())
    session.merge(Departure(study_id=study.id, digest=hashed, reason=reason))


def _salted(study: Study, external_id: str) -> str:
    return digest(f"{study.id} {study.created_at!r} {external_id}")


def _spellings(external_id: str) -> set[str]:
    """Release 0.1.0 hashed an id as it was written."""
    cases = str, str.casefold, str.lower, str.upper, str.capitalize, str.title
    return {case(external_id) for case in cases}
