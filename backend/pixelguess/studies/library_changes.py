"""Storing new tags and regions, so that the studies which show those pictures follow."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager

from sqlmodel import Session, col, delete, select
from sqlmodel.sql.expression import SelectOfScalar

from pixelguess.database.pacing import paced
from pixelguess.database.tables import Account, Cell, Picture, Result, Study
from pixelguess.errors import Conflict, Invalid
from pixelguess.pictures.families import Families
from pixelguess.pictures.region_versions import in_family
from pixelguess.pictures.tagging import Changes, retagged
from pixelguess.pictures.tags import SCENE
from pixelguess.studies import deleting, lifecycle
from pixelguess.studies.edition import LoadedStudy, load

PICTURES_IN_A_STEP = 16


def retag(session: Session, families: Families, changes: Mapping[int, Changes]) -> list[int]:
    """Gives the ids of the pictures that changed. If it is refused, none has.

    Storing a tag rewrites its picture's whole row, so guesses get their turn between steps.
    """
    tags, engine = retagged(session, families, changes), session.get_bind().engine
    before = {id: families.pictures[id].tags for id in tags}
    rescened = {id for id in tags if tags[id].get(SCENE) != before[id].get(SCENE)}
    drafted = _showing(Cell.picture_id, rescened).where(Study.status == "draft")
    # Only a draft's scenes can be a cause to refuse, so those go first, and all at once.
    steps = _steps(families, tags, first=set(session.exec(drafted)))
    try:
        for step in steps:
            with paced(engine) as writing, _reaching_drafts(writing, step, bool(rescened & step)):
                for id, picture in Families(writing, col(Picture.id).in_(step)).pictures.items():
                    picture.tags = _with_change(picture.tags, before[id], tags[id])
    finally:
        with paced(engine) as writing:  # Only once, since a study is then loaded afresh.
            _outdate(writing, _showing(Cell.study_id, tags).where(Study.status != "draft"))
    return list(tags)


def _steps(families: Families, ids: Iterable[int], first: set[int]) -> Iterator[set[int]]:
    """A photograph and its versions change together."""
    kin: dict[int, set[int]] = {}
    for id in ids:
        kin.setdefault(families.root_of(families.pictures[id]).id, set()).add(id)
    step = {id for family in kin.values() if family & first for id in family}
    for family in kin.values():
        if len(step) >= PICTURES_IN_A_STEP:
            yield step
            step = set()
        if not family & first:
            step |= family
    yield step


def _with_change(now: dict[str, str], old: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    """Other tags may have been set meanwhile, and they stay."""
    kept = {name: value for name, value in now.items() if name in new or name not in old}
    return kept | {name: value for name, value in new.items() if old.get(name) != value}


def set_region_of(session: Session, account: Account, id: int, region: bytes | None) -> None:
    """A study that has opened keeps its regions, so only drafts follow."""
    families = Families.owned_by(session, account, [id])
    family = in_family(families, families.pictures[id], region)
    regions = {picture.id: new for picture, new in family if new != picture.region}
    with _reaching_drafts(session, regions):
        for each, new in regions.items():
            families.pictures[each].region = new


def _showing(column: int, pictures: Collection[int]) -> SelectOfScalar[int]:
    cells = select(column).select_from(Cell).where(col(Cell.picture_id).in_(pictures))
    return cells.join(Study).where(deleting.EXISTS).distinct()


def _outdate(session: Session, ids: SelectOfScalar[int]) -> None:
    for id in sorted(session.exec(ids)):
        # Studies are cached with their pictures, by this time.
        lifecycle.touch(session, id).edited_at = time.time()


@contextmanager
def _reaching_drafts(
    session: Session, pictures: Collection[int], bears_on_blocks: bool = True
) -> Iterator[None]:
    """The drafts are locked first, so that none can open halfway through the change."""
    showing = _showing(Cell.study_id, pictures).where(Study.status == "draft")
    studies = [lifecycle.touch(session, id) for id in sorted(session.exec(showing))]
    drafts = [(it, load(session, it)) for it in studies if bears_on_blocks and it.status == "draft"]
    yield
    _outdate(session, showing)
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
