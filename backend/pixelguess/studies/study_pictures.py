"""A study's pictures, with the tags and regions that hold for it, and the scenes that they form."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakValueDictionary

from scipy.cluster.hierarchy import DisjointSet
from sqlalchemy import insert, literal
from sqlalchemy.orm import defer
from sqlmodel import Session, col, select

from pixelguess.accounts.credentials import digest
from pixelguess.database.tables import Cell, FrozenPicture, Picture, Study
from pixelguess.games.board import Grid
from pixelguess.pictures.families import square_of
from pixelguess.pictures.library import greys_of, levels_of
from pixelguess.pictures.regions import region_of, unpacked
from pixelguess.pictures.tags import SCENE, Spellings, folded, tags_of
from pixelguess.studies.protocol import Design

# A picture's grid never changes, so every edition of every study can share one copy of it.
_grids: WeakValueDictionary[Hashable, Grid] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class StudyPicture(Grid):
    """`origin` is the same for every picture made from one file, and `crop` is where in it.

    A participant's browser knows it by its `mark`, which follows from nothing that it shows.
    """

    id: int
    name: str
    origin: str | None = None
    crop: tuple[int, ...] = ()
    tags: Mapping[str, str] = field(default_factory=dict)
    shared: Grid | None = field(default=None, repr=False)
    mark: str = ""

    @classmethod
    def of(cls, picture: Picture) -> "StudyPicture":
        key = picture.id, picture.checksum, picture.created_at
        if (grid := _grids.get(key)) is None:
            grid = _grids[key] = Grid(levels_of(picture), greys_of(picture), picture.bits)
        facts = picture.id, picture.name, *square_of(picture), tags_of(picture), grid
        mark = digest(f"{picture.id} {picture.created_at!r}")[:12]
        return cls(grid.levels, grid.greys, grid.bits, *facts, mark, region=region_of(picture))


def as_in_library(session: Session, ids: Sequence[int]) -> list[StudyPicture]:
    """Grids are read one at a time, and only if they are not in memory yet."""
    grids = map(defer, (Picture.levels, Picture.greys))  # type: ignore[arg-type]
    rows = session.exec(select(Picture).where(col(Picture.id).in_(ids)).options(*grids))
    pictures = {row.id: StudyPicture.of(row) for row in rows.all()}
    return [pictures[id] for id in ids]


def as_in_study(session: Session, study: Study, design: Design) -> list[StudyPicture]:
    """Once it has opened, it keeps the regions, the scenes and the tags of its planned contrasts.

    Other tags follow the library, so that they can be explored afterwards.
    """
    pictures = as_in_library(session, design.pictures)
    if study.opened_at is None:
        return _spelled_alike(pictures)
    rows = session.exec(select(FrozenPicture).filter_by(study_id=study.id))
    frozen, fixed = {row.picture_id: row for row in rows}, design.frozen_tags

    def as_it_opened(picture: StudyPicture) -> StudyPicture:
        then = frozen.get(picture.id) or FrozenPicture(study_id=study.id, picture_id=picture.id)
        tags = {name: value for name, value in picture.tags.items() if name not in fixed}
        tags |= {name: value for name, value in tags_of(then).items() if name in fixed}
        return replace(picture, tags=tags, region=unpacked(then.region, picture.size))

    return _spelled_alike(list(map(as_it_opened, pictures)))


def _spelled_alike(pictures: list[StudyPicture]) -> list[StudyPicture]:
    """They may come from several researchers' libraries, each with spellings of its own."""
    spellings = Spellings()
    return [replace(picture, tags=spellings.of(picture.tags)) for picture in pictures]


def freeze(session: Session, study: Study) -> None:
    shown = col(Picture.id).in_(select(Cell.picture_id).filter_by(study_id=study.id))
    present = select(literal(study.id), Picture.id, Picture.tags, Picture.region).where(shown)
    columns = "study_id", "picture_id", "tags", "region"
    session.connection().execute(insert(FrozenPicture).from_select(columns, present))


def scenes_of(pictures: Sequence[StudyPicture]) -> dict[StudyPicture, int]:
    """Each picture's scene, named by the id of the first picture in it.

    Seeing one picture of a scene would give away the answers on another. So the same levels, the
    same crop of a file and the same `scene` tag each make one scene. Different crops of a file do
    too, unless they are all tagged.
    """
    tagged = {(each.origin, each.crop) for each in pictures if SCENE in each.tags}
    undivided = {each.origin for each in pictures if (each.origin, each.crop) not in tagged}

    def marks(picture: StudyPicture) -> Iterator[Hashable]:
        yield hash(picture.levels.tobytes())
        if picture.origin:
            yield picture.origin, () if picture.origin in undivided else picture.crop
        if SCENE in picture.tags:
            yield folded(picture.tags[SCENE])

    groups, first = DisjointSet(pictures), dict[Hashable, StudyPicture]()
    for picture in pictures:
        for mark in marks(picture):
            groups.merge(first.setdefault(mark, picture), picture)
    names: dict[StudyPicture, int] = {}
    return {picture: names.setdefault(groups[picture], picture.id) for picture in pictures}
