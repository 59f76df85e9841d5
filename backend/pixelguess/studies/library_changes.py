"""Storing new tags and regions, so that the studies which show those pictures follow."""

import time
from collections.abc import Collection, Mapping

from sqlmodel import Session, col, delete, select

from pixelguess.database.tables import Cell, Participant, Picture, Result, Study
from pixelguess.errors import Conflict, Invalid
from pixelguess.pictures.families import Families
from pixelguess.pictures.tagging import Changes, retagged
from pixelguess.studies import lifecycle
from pixelguess.studies.edition import load, protocol_of


def retag(session: Session, families: Families, changes: Mapping[int, Changes]) -> list[Picture]:
    """Gives the pictures that changed."""
    tags = retagged(session, families, changes)
    studies = _locked_studies(session, tags)
    drafts = {study.id: _scenes(session, study) for study in studies if study.status == "draft"}
    for id, own in tags.items():
        families.pictures[id].tags = own
    for study in _restamped(studies):
        if study.id in drafts and drafts[study.id] != _scenes(session, study):
            _clear_trials(session, study)
    return [families.pictures[id] for id in tags]


def set_regions(session: Session, regions: list[tuple[Picture, bytes | None]]) -> None:
    regions = [(picture, region) for picture, region in regions if region != picture.region]
    studies = _locked_studies(session, [picture.id for picture, _ in regions])
    for picture, region in regions:
        picture.region = region
    for study in _restamped(studies):
        conditions = protocol_of(session, study).conditions
        if study.status == "draft" and any(each.targets == "region" for each in conditions):
            _require_playable(session, study)
            _clear_trials(session, study)


def _locked_studies(session: Session, pictures: Collection[int]) -> list[Study]:
    """Their locks are held from here on, so none can open halfway through the change."""
    showing = select(Cell.study_id).where(col(Cell.picture_id).in_(pictures)).distinct()
    return [lifecycle.touch(session, id) for id in sorted(session.exec(showing))]


def _restamped(studies: list[Study]) -> list[Study]:
    """Studies are cached with their pictures, by the time of their last edit."""
    for study in studies:
        study.edited_at = time.time()
    return studies


def _scenes(session: Session, study: Study) -> list[int]:
    return list(load(session, study).scenes.values())


def _require_playable(session: Session, draft: Study) -> None:
    try:
        load(session, draft).check()
    except Invalid as error:
        sentence = f"The draft {draft.slug} keeps its targets to regions, and could not be played"
        raise Conflict(f"{sentence}: {error}") from error


def _clear_trials(session: Session, draft: Study) -> None:
    """A draft has only previews and rehearsals, and their blocks were drawn from what was there."""
    for table in (Participant, Result):
        session.exec(delete(table).filter_by(study_id=draft.id))
