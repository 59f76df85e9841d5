"""Changing the tags of stored pictures, so that a photograph and its versions stay in step."""

from collections.abc import Mapping, Sequence

from sqlmodel import Session

from pixelguess.database.tables import Picture
from pixelguess.errors import Invalid
from pixelguess.pictures.families import Families, square_of
from pixelguess.pictures.tags import MOST_TAGS, SCENE, VERSION, Spellings, folded

Changes = Mapping[str, str | None]


def retagged(
    session: Session, families: Families, changes: Mapping[int, Changes]
) -> dict[int, dict[str, str]]:
    """The new tags of each picture that `changes` alter, directly or as a version. By id."""
    tags = {id: dict[str, str | None](picture.tags) for id, picture in families.pictures.items()}
    scenes: dict[int, str | None] = {}
    for id, change in sorted(changes.items()):  # A version is younger, so its own change holds.
        picture = families.pictures[id]
        for name, value in _allowed(picture, change).items():
            for each in _reached(families, picture, name):
                tags[each.id][name] = value
        if SCENE in change:
            _claim_scene(scenes, families.root_of(picture), change[SCENE])
    for id, scene in scenes.items():
        for each in families.with_versions(families.pictures[id]):
            tags[each.id][SCENE] = scene
    new = {id: {name: value for name, value in own.items() if value} for id, own in tags.items()}
    altered = {id: own for id, own in new.items() if own != families.pictures[id].tags}
    return _respelled(session, families, altered)


def separated(families: Families, ids: Sequence[int]) -> dict[int, Changes]:
    """A scene for each square, which is named after its first picture."""
    scenes: dict[object, str] = {}
    for id in sorted(ids):
        first = families.root_of(families.pictures[id])
        scenes.setdefault(square_of(first), f"{first.name[:180]} #{first.id}")
    if len(scenes) < 2:
        raise Invalid("Select at least two different crops. Versions of one are always one scene.")
    return {id: {SCENE: scenes[square_of(families.pictures[id])]} for id in ids}


def _allowed(picture: Picture, change: Changes) -> Changes:
    """The `version` of a transformed picture is a fact, which no change removes."""
    if not picture.preparation.get("transforms"):
        return change
    version = picture.tags[VERSION]
    if folded(change.get(VERSION) or version) != folded(version):
        raise Invalid(f"{picture.name} was made as the version “{version}”, which it stays.")
    return {name: value for name, value in change.items() if name != VERSION}


def _reached(families: Families, picture: Picture, name: str) -> list[Picture]:
    """A version follows its photograph, unless it was given a value of its own."""
    family = [picture] if name in (SCENE, VERSION) else families.with_versions(picture)
    return [each for each in family if each.tags.get(name) == picture.tags.get(name)]


def _claim_scene(scenes: dict[int, str | None], photograph: Picture, scene: str | None) -> None:
    if folded(scenes.setdefault(photograph.id, scene) or "") != folded(scene or ""):
        raise Invalid(f"{photograph.name} and its versions are one scene, so they take one name.")


def _respelled(
    session: Session, families: Families, altered: dict[int, dict[str, str]]
) -> dict[int, dict[str, str]]:
    owners = {families.pictures[id].owner_id for id in altered}
    spellings = {owner: Spellings.in_library(session, owner, but=altered) for owner in owners}
    for id, tags in altered.items():
        picture = families.pictures[id]
        if len(tags.keys() - {VERSION}) > MOST_TAGS:
            raise Invalid(f"{picture.name} would have more than {MOST_TAGS} tags.")
        altered[id] = spellings[picture.owner_id].of(tags)
    return {id: tags for id, tags in altered.items() if tags != families.pictures[id].tags}
