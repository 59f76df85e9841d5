"""Storing new tags and regions, so that the studies which show those pictures follow."""

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from sqlmodel import Session, col, delete, select

from pixelguess.database.tables import Account, Cell, Result, Study
from pixelguess.errors import Conflict, Invalid
from pixelguess.pictures.families import Families
from pixelguess.pictures.region_versions import in_family
from pixelguess.pictures.tagging import Changes, retagged
from pixelguess.pictures.tags import SCENE
from pixelguess.studies import deleting, lifecycle
from pixelguess.studies.edition import LoadedStudy, load


def retag(session: Session, families: Families, changes: Mapping[int, Changes]) -> list[int]:
    """Gives the ids of the pictures that changed."""
    tags = retagged(session, families, changes)
    rescened = any(
        own.get(SCENE) != families.pictures[id].tags.get(SCENE) for id, own in tags.items()
    )
    with _reaching_studies(session, tags, rescened):
        for id, own in tags.items():
            families.pictures[id].tags = own
    return list(tags)


def set_region_of(session: Session, account: Account, id: int, region: bytes | None) -> None:
    families = Families.owned_by(session, account, [id])
    family = in_family(families, families.pictures[id], region)
    regions = {picture.id: new for picture, new in family if new != picture.region}
    with _reaching_studies(session, regions):
        for each, new in regions.items():
            families.pictures[each].region = new


@contextmanager
def _reaching_studies(
    session: Session, pictures: Collection[int], bears_on_blocks: bool = True
) -> Iterator[None]:
    """The studies are locked first, so that none can open halfway through the change."""
    showing = select(Cell.study_id).where(col(Cell.picture_id).in_(pictures)).distinct()
    ids = sorted(session.exec(showing.join(Study).where(deleting.EXISTS)))
    studies = [lifecycle.touch(session, id) for id in ids]
    drafts = [(it, load(session, it)) for it in studies if bears_on_blocks and it.status == "draft"]
    yield
    for study in studies:
        study.edited_at = time.time()  # Studies are cached with their pictures, by this time.
    for draft, before in drafts:
        _follow(session, draft, before)


def _follow(session: Session, draft: Study, before: LoadedStudy) -> None:
    """A draft has only previews and rehearsals, whose blocks came from its scenes and regions."""
    try:
        if _drawn_from(after := load(session, draft)) == _drawn_from(before):
            return
        after.check()
        if after.blocks_per_picture > before.blocks_per_picture:
            raise Invalid("It would have fewer scenes than blocks, so people would meet one again.")
    except Invalid as error:
        raise Conflict(f"Change the draft “{draft.slug}” first. {error}") from error
    deleting.delete_runs(session, draft)
    session.exec(delete(Result).filter_by(study_id=draft.id))


def _drawn_from(study: LoadedStudy) -> object:
    regions = [
        cell.picture.region is None or cell.picture.region.tobytes()
        for cell in study.cells.values()
        if cell.condition.targets == "region"
    ]
    return list(study.scenes.values()), regions
