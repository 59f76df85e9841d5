"""New pictures from a stored one: its original prepared again, or its grid transformed."""

import hashlib
from functools import reduce
from typing import Any

import numpy as np
from pydantic import Field
from sqlalchemy import Engine
from sqlmodel import Session, select

from pixelguess.database.tables import Account, Picture
from pixelguess.fields import LONGEST_LINE
from pixelguess.pictures import library
from pixelguess.pictures.decoders import decoded
from pixelguess.pictures.library import Recipe, preparation_of
from pixelguess.pictures.preparing import Crop, uniform_share, with_uniform_note
from pixelguess.pictures.regions import Region, packed, region_of
from pixelguess.pictures.tags import VERSION, tags_of
from pixelguess.science.stimuli.versions import SCRAMBLES, Transform, moved, moved_back, transformed


class NewVersion(Recipe):
    transform: Transform | None = Field(
        None, description="With a transform, whatever else is left out stays as the picture has it"
    )


def version_of(engine: Engine, source: Picture, asked: NewVersion) -> Picture:
    """It is not stored yet. It keeps the source's transforms, and adds any that is asked for."""
    own = _recipe_of(source)
    usual = own if asked.transform else Recipe(stretch=own.stretch)
    recipe = usual.model_copy(update=asked.model_dump(exclude_unset=True, exclude={"transform"}))
    as_it_is = asked.transform and recipe == own
    picture = source if as_it_is else _prepared_again(engine, source, recipe)
    return _heir(source, picture, asked.transform)


def add_transformed(
    session: Session, owner: Account, source: Picture, transform: Transform
) -> Picture:
    return add(session, owner, _heir(source, source, transform))


def add(session: Session, owner: Account, version: Picture) -> Picture:
    """A transformed picture that the owner has already serves again."""
    alike = select(Picture).filter_by(owner_id=owner.id, checksum=version.checksum)
    for known in session.exec(alike).all() if preparation_of(version).transforms else []:
        if preparation_of(known) == preparation_of(version):
            return known
    return library.store(session, _changed(version, owner_id=owner.id))


def _heir(source: Picture, picture: Picture, transform: Transform | None) -> Picture:
    if transform:
        picture = _changed(_transformed(picture, transform), **_labels(source, transform))
    region = region_of(source)
    carried = None if region is None else carried_region(region, source, picture)
    return _changed(
        picture,
        preparation=picture.preparation | {"made_from": source.id},
        region=None if carried is None else packed(carried),
    )


def _recipe_of(picture: Picture) -> Recipe:
    made = preparation_of(picture)
    crop = ",".join(map(str, made.crop)) if made.crop else None
    return Recipe(
        size=picture.size, bits=picture.bits, crop=crop, linear=made.linear, stretch=made.stretch
    )


def _labels(source: Picture, transform: Transform) -> dict[str, Any]:
    before = tags_of(source)[VERSION]
    version = transform if before == "original" else f"{before}+{transform}"
    ending = f", {transform.replace('_', '-')}"
    name = source.name[: LONGEST_LINE - len(ending)] + ending
    return {"name": name, "tags": source.tags | {VERSION: version[-LONGEST_LINE:]}}


def _changed(picture: Picture, **changes: Any) -> Picture:
    return Picture(**picture.model_dump(exclude={"id", "created_at"}) | changes)


def _seed(picture: Picture, earlier_transforms: int) -> int:
    """Each photograph has a scramble of its own, and the same whenever it is asked for."""
    named = f"{library.origin_of(picture)} {earlier_transforms}"
    return int.from_bytes(hashlib.sha256(named.encode()).digest())


def _transformed(picture: Picture, transform: Transform) -> Picture:
    made = preparation_of(picture)
    seed = _seed(picture, len(made.transforms))
    grids = library.levels_of(picture), library.greys_of(picture)
    levels, greys = transformed(transform, *grids, picture.bits, seed)
    made.transforms.append(transform)
    if transform in SCRAMBLES:
        made.calculated_entropy_rate = made.calculated_erasure_entropy = None
    if transform in SCRAMBLES and made.uniform_share is not None:
        made.uniform_share = uniform_share(greys >> 12)
        made.notes = with_uniform_note(made.notes, made.uniform_share)
    return _changed(picture, **library.grid_columns(levels, greys, picture.bits, made))


def _prepared_again(engine: Engine, source: Picture, recipe: Recipe) -> Picture:
    prepared = decoded(
        recipe.preparer(source.name), library.original_of(engine, source), source.name
    )
    picture = _changed(source, **recipe.columns(prepared))
    return reduce(_transformed, preparation_of(source).transforms, picture)


def carried_region(region: Region, source: Picture, version: Picture) -> Region | None:
    """Where the same pixels are in another picture of that origin. None if its crop has none."""
    old, new = preparation_of(source), preparation_of(version)
    for number, transform in reversed(list(enumerate(old.transforms))):
        region = moved_back(transform, region, _seed(source, number))
    if old.crop and new.crop:
        region = _resampled(region, old.crop, new.crop, version.size)
    for number, transform in enumerate(new.transforms):
        region = moved(transform, region, _seed(version, number))
    return region if region.any() else None


def _resampled(region: Region, old: Crop, new: Crop, size: int) -> Region:
    """Each new pixel takes the value of the old one under its centre."""
    centres = np.array(new[:2])[:, None] + (np.arange(size) + 0.5) * new[2] / size
    under = np.floor((centres - np.array(old[:2])[:, None]) * len(region) / old[2]).astype(int)
    columns, rows = under.clip(-1, len(region)) + 1
    return np.asarray(np.pad(region, 1)[np.ix_(rows, columns)])
