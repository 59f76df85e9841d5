"""Stored pictures."""

import hashlib
import threading
import time
from datetime import datetime
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, true
from sqlmodel import Session, col, delete, or_, select, update

from pixelguess.database.engine import upsert
from pixelguess.database.tables import Account, Cell, Member, Original, Picture, Study
from pixelguess.errors import Conflict, Invalid, NotFound
from pixelguess.fields import Line, shaped
from pixelguess.pictures.preparing import Prepared, overview_png, prepare_picture
from pixelguess.science.stimuli.bands import Greys
from pixelguess.science.stimuli.fractal import Fractal, fractal
from pixelguess.science.stimuli.masks import Levels

# Decoding a large photograph takes much memory, so only two are decoded at once.
_decoders = threading.Semaphore(2)


_CROP = shaped(r"^[0-9]{1,6}, ?[0-9]{1,6}, ?[0-9]{1,6}$", "three whole numbers: left,top,side")


class Shape(BaseModel, extra="forbid"):
    size: int = Field(128, ge=32, le=512, description="Pixels along each side")
    bits: int = Field(4, ge=1, le=8, description="Up to 6 for play, up to 8 for analysis")


class Recipe(Shape):
    crop: Annotated[str, Field(pattern=_CROP)] | None = Field(
        None, description="`left,top,side` in pixels of the upright original; else the centre"
    )
    linear: bool = Field(False, description="The file's values are linear in light")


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


def levels_of(picture: Picture) -> Levels:
    return np.frombuffer(picture.levels, np.uint8).reshape(picture.size, picture.size)


def greys_of(picture: Picture) -> Greys:
    return np.frombuffer(picture.greys, "<u2").reshape(picture.size, picture.size)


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


def get(session: Session, account: Account, picture_id: int, role: str | None = None) -> Picture:
    query = select(Picture).where(Picture.id == picture_id, visible_to(account, role))
    if picture := session.exec(query).first():
        return picture
    raise NotFound(f"There is no picture {picture_id}.")


def original_of(session: Session, picture: Picture) -> bytes:
    if picture.original_digest is None:
        raise Conflict(f"Picture {picture.id} was generated, so it has no original.")
    return session.get_one(Original, picture.original_digest).content


def overview(session: Session, picture: Picture) -> bytes:
    content = original_of(session, picture)
    with _decoders:
        return overview_png(content, picture.preparation["linear"])


def prepare(content: bytes, recipe: Recipe, name: str) -> Prepared:
    crop: Any = recipe.crop and tuple(map(int, recipe.crop.split(",")))
    try:
        with _decoders:
            return prepare_picture(content, recipe.size, recipe.bits, crop, recipe.linear, name)
    except ValueError as error:
        raise Invalid(str(error)) from error


def add(
    session: Session, owner: Account, content: bytes, recipe: Recipe, credit: Credit
) -> Picture:
    prepared = prepare(content, recipe, credit.name)
    digest = hashlib.sha256(content).hexdigest()
    original = upsert(session, Original).values(digest=digest, content=content)
    session.exec(original.on_conflict_do_nothing())
    preparation = Preparation.model_validate({**vars(prepared), "linear": recipe.linear})
    return _store(session, owner, prepared, recipe, credit, preparation, digest)


def add_fractal(session: Session, owner: Account, recipe: FractalRecipe) -> Picture:
    made = fractal(recipe.size, recipe.bits, recipe.dimension, recipe.seed)
    credit = Credit(
        name=f"fractal {recipe.seed}",
        source=f"Gaussian fractal of dimension {recipe.dimension:g}, seed {recipe.seed}",
    )
    preparation = Preparation(
        fractal_seed=recipe.seed,
        calculated_entropy_rate=made.entropy_rate,
        calculated_erasure_entropy=made.erasure_entropy,
    )
    return _store(session, owner, made, recipe, credit, preparation, None)


def _store(
    session: Session,
    owner: Account,
    made: Prepared | Fractal,
    shape: Shape,
    credit: Credit,
    preparation: Preparation,
    original_digest: str | None,
) -> Picture:
    picture = Picture(
        owner_id=owner.id,
        size=shape.size,
        bits=shape.bits,
        levels=made.levels.tobytes(),
        greys=made.greys.astype("<u2").tobytes(),
        checksum=hashlib.sha256(bytes([shape.bits]) + made.levels.tobytes()).hexdigest(),
        original_digest=original_digest,
        preparation=preparation.model_dump(mode="json"),
        **credit.model_dump(),
    )
    session.add(picture)
    session.flush()
    return picture


def set_credit(session: Session, picture: Picture, credit: Credit) -> None:
    picture.sqlmodel_update(credit)
    # Studies are cached with their pictures' names, by the time of their last edit.
    showing = col(Study.id).in_(select(Cell.study_id).filter_by(picture_id=picture.id))
    session.exec(update(Study).where(showing).values(edited_at=time.time()))


def remove(session: Session, picture: Picture) -> None:
    if session.exec(select(Cell).filter_by(picture_id=picture.id)).first():
        raise Conflict(f"{picture.name} is in a study. Take it out, or delete the study, first.")
    session.delete(picture)
    still_used = select(Picture).filter_by(original_digest=picture.original_digest).exists()
    session.exec(delete(Original).filter_by(digest=picture.original_digest).where(~still_used))


def pictures_by_id(session: Session, ids: list[int]) -> list[PictureInfo]:
    """Read afresh, since a picture's name and credit can change while its study is open."""
    rows = {row.id: row for row in session.exec(select(Picture).where(col(Picture.id).in_(ids)))}
    return [PictureInfo.model_validate(rows[id]) for id in ids]
