"""Stored pictures."""

import hashlib
import io
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from datetime import datetime
from functools import partial
from typing import IO, Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, Field, ModelWrapValidatorHandler, model_validator
from sqlalchemy import ColumnElement, Engine, bindparam, true
from sqlmodel import Session, col, delete, or_, select, update

from pixelguess.database.engine import transaction
from pixelguess.database.pacing import paced
from pixelguess.database.tables import (
    Account,
    AnalysedPicture,
    Analysis,
    Cell,
    Member,
    Original,
    Picture,
    Study,
)
from pixelguess.errors import Conflict, NotFound
from pixelguess.fields import Line, shaped
from pixelguess.pictures import originals
from pixelguess.pictures.decoders import decoded
from pixelguess.pictures.preparing import Prepared, overview_png, prepare_picture
from pixelguess.pictures.tags import has_all, tags_of
from pixelguess.science.stimuli.bands import Greys
from pixelguess.science.stimuli.fractal import fractal
from pixelguess.science.stimuli.masks import Levels
from pixelguess.science.stimuli.versions import Transform

_CROP = shaped(r"^[0-9]{1,6}, ?[0-9]{1,6}, ?[0-9]{1,6}$", "three whole numbers: left,top,side")


class Shape(BaseModel, extra="forbid"):
    size: int = Field(128, ge=32, le=512, description="Pixels along each side")
    bits: int = Field(4, ge=1, le=8, description="Up to 6 for play, up to 8 for analysis")


class Recipe(Shape):
    crop: Annotated[str, Field(pattern=_CROP)] | None = Field(
        None, description="`left,top,side` in pixels of the upright original; else the centre"
    )
    linear: bool = Field(False, description="The file's values are linear in light")
    stretch: bool = Field(True, description="Stretch the greys to the full range")

    def preparer(self, name: str) -> Callable[[bytes], Prepared]:
        crop: Any = self.crop and tuple(map(int, self.crop.split(",")))
        settings = self.model_dump(include=set(Recipe.model_fields)) | {"crop": crop}
        return partial(prepare_picture, name=name, **settings)

    def columns(self, prepared: Prepared) -> dict[str, Any]:
        made = Preparation.model_validate(dict(self) | vars(prepared))
        return grid_columns(prepared.levels, prepared.greys, self.bits, made)


class FractalRecipe(Shape):
    dimension: float = Field(2.5, gt=2, lt=3)
    seed: int = Field(0, ge=0, le=2**31)


class Credit(BaseModel, extra="forbid"):
    name: Line = Field(min_length=1)
    source: Line = ""
    licence: Line = ""


class Preparation(BaseModel):
    """How the grid came about: from an original of `width` by `height`, or as a fractal."""

    width: int | None = None
    height: int | None = None
    crop: tuple[int, int, int] | None = None
    linear: bool = False
    stretch: bool = True
    transforms: list[Transform] = Field([], description="Applied to the grid, in this order")
    made_from: int | None = Field(None, description="The picture of which this is a version")
    uniform_share: float | None = None
    notes: list[str] = []
    fractal_seed: int | None = None
    calculated_entropy_rate: float | None = None
    calculated_erasure_entropy: float | None = None


class PictureInfo(BaseModel, from_attributes=True):
    id: int
    name: str
    source: str
    licence: str
    size: int
    bits: int
    checksum: str = Field(description="Of the prepared levels")
    preparation: Preparation
    created_at: datetime
    tags: dict[str, str] = {}
    has_region: bool = False

    @model_validator(mode="wrap")
    @classmethod
    def _from_row(cls, given: object, validate: ModelWrapValidatorHandler[Self]) -> Self:
        info = validate(given)
        if isinstance(given, Picture):
            info.tags, info.has_region = tags_of(given), given.region is not None
        return info


def levels_of(picture: Picture) -> Levels:
    return np.frombuffer(picture.levels, np.uint8).reshape(picture.size, picture.size)


def greys_of(picture: Picture) -> Greys:
    return np.frombuffer(picture.greys, "<u2").reshape(picture.size, picture.size)


def preparation_of(picture: Picture) -> Preparation:
    return Preparation(**picture.preparation)


def shows_original(picture: Picture) -> bool:
    """Whether its grid is a crop of a file, and not generated or transformed."""
    return picture.original_digest is not None and not preparation_of(picture).transforms


def origin_of(picture: Picture) -> str:
    """The same for every picture made from one file, or from one draw of noise."""
    seed = picture.preparation["fractal_seed"]
    return picture.original_digest or f"fractal {seed} at {picture.size}"


def visible_to(account: Account, role: str | None = None) -> ColumnElement[bool]:
    """One's own pictures, and those of the studies in which one has `role`, or any role."""
    if account.administrator:
        return true()
    member = (col(Member.study_id) == Cell.study_id) & (col(Member.account_id) == account.id)
    shared = select(Cell.picture_id).join(Member, member).where(not role or Member.role == role)
    return or_(col(Picture.owner_id) == account.id, col(Picture.id).in_(shared))


def tagged(session: Session, account: Account, wanted: Sequence[str]) -> ColumnElement[bool]:
    """The pictures that have every `name:value`. SQLite's JSON paths cannot hold every name."""
    rows = session.exec(select(Picture.id, Picture.tags).where(visible_to(account)))
    ids = [row[0] for row in rows if has_all(tags_of(row), wanted)]  # type: ignore[arg-type]
    return col(Picture.id).in_(bindparam("tagged", ids, literal_execute=True))


def get(session: Session, account: Account, picture_id: int, role: str | None = None) -> Picture:
    query = select(Picture).where(Picture.id == picture_id, visible_to(account, role))
    if picture := session.exec(query).first():
        return picture
    raise NotFound(f"There is no picture {picture_id}.")


def original_of(engine: Engine, picture: Picture) -> Iterator[bytes]:
    if picture.original_digest is None:
        raise Conflict(f"Picture {picture.id} was generated, so it has no original.")
    return originals.read(engine, picture.original_digest)


def overview(engine: Engine, picture: Picture) -> bytes:
    whole = partial(overview_png, linear=picture.preparation["linear"])
    return decoded(whole, original_of(engine, picture), picture.name)


def upload(engine: Engine, file: IO[bytes], recipe: Recipe, **columns: Any) -> Picture:
    """`columns` are the owner, credit and tags. The picture appears once its file is whole."""
    name, digest = columns["name"], originals.digest_of(file)
    columns |= recipe.columns(decoded(recipe.preparer(name), originals.parts_of(file), name))
    with transaction(engine) as session:
        if session.get(Original, digest):
            return store(session, Picture(original_digest=digest, **columns))
    loose = originals.write(partial(paced, engine), file)
    with transaction(engine) as session:
        originals.keep(session, loose, digest)
        return store(session, Picture(original_digest=digest, **columns))


def add_own(session: Session, owner: Account, content: bytes, credit: Credit) -> Picture:
    """A small file that comes with pixelguess, added before anyone is served."""
    recipe, digest = Recipe(), originals.digest_of(file := io.BytesIO(content))
    columns = recipe.columns(recipe.preparer(credit.name)(content)) | dict(credit)
    originals.keep(session, originals.write(lambda: nullcontext(session), file), digest)
    return store(session, Picture(owner_id=owner.id, original_digest=digest, **columns))


def add_fractal(session: Session, owner: Account, recipe: FractalRecipe) -> Picture:
    made = fractal(recipe.size, recipe.bits, recipe.dimension, recipe.seed)
    preparation = Preparation(
        fractal_seed=recipe.seed,
        calculated_entropy_rate=made.entropy_rate,
        calculated_erasure_entropy=made.erasure_entropy,
    )
    picture = Picture(
        owner_id=owner.id,
        name=f"fractal {recipe.seed}",
        source=f"Gaussian fractal of dimension {recipe.dimension:g}, seed {recipe.seed}",
        **grid_columns(made.levels, made.greys, recipe.bits, preparation),
    )
    return store(session, picture)


def grid_columns(levels: Levels, greys: Greys, bits: int, made: Preparation) -> dict[str, Any]:
    return {
        "size": len(levels),
        "bits": bits,
        "levels": levels.tobytes(),
        "greys": greys.astype("<u2").tobytes(),
        "checksum": hashlib.sha256(bytes([bits]) + levels.tobytes()).hexdigest(),
        "preparation": made.model_dump(mode="json"),
    }


def store(session: Session, picture: Picture) -> Picture:
    session.add(picture)
    session.flush()
    return picture


def set_credit(session: Session, picture: Picture, credit: Credit) -> None:
    picture.sqlmodel_update(credit)
    # Studies are cached with their pictures' names, by the time of their last edit.
    showing = col(Study.id).in_(select(Cell.study_id).filter_by(picture_id=picture.id))
    session.exec(update(Study).where(showing).values(edited_at=time.time()))


def check_unused(session: Session, picture: Picture) -> None:
    if session.exec(select(Cell).filter_by(picture_id=picture.id)).first():
        raise Conflict(f"{picture.name} is in a study. Take it out, or delete the study, first.")


def remove_analyses(engine: Engine, picture: Picture) -> None:
    """They would go with the picture, but each is large, so they go first and one by one."""
    with transaction(engine) as session:
        check_unused(session, picture)
        its = select(AnalysedPicture.analysis_id).filter_by(picture_id=picture.id)
        ids = session.exec(its).all()
    for id in ids:
        with paced(engine) as session:
            session.exec(delete(Analysis).filter_by(id=id))


def remove(session: Session, picture: Picture) -> None:
    check_unused(session, picture)
    session.delete(picture)
    if picture.original_digest:
        originals.release(session, picture.original_digest)


def pictures_by_id(session: Session, ids: list[int]) -> list[PictureInfo]:
    """Read afresh, since a picture's name and credit can change while its study is open."""
    rows = {row.id: row for row in session.exec(select(Picture).where(col(Picture.id).in_(ids)))}
    return [PictureInfo.model_validate(rows[id]) for id in ids]
