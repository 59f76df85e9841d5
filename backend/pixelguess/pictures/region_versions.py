"""A region follows a picture into its versions, also when it is set after they were made."""

from collections.abc import Iterator

from pixelguess.database.tables import Picture
from pixelguess.pictures.families import Families
from pixelguess.pictures.regions import Region, packed, unpacked
from pixelguess.pictures.versions import carried_region


def from_original(region: Region, picture: Picture) -> bytes | None:
    """For a region that was drawn on the picture as it was before any transform."""
    plain = Picture(**picture.model_dump())
    plain.preparation = picture.preparation | {"transforms": []}
    return _carried(packed(region), plain, picture)


def in_family(
    families: Families, picture: Picture, region: bytes | None
) -> Iterator[tuple[Picture, bytes | None]]:
    """The picture with its new region, and so each version that has none of its own."""
    yield picture, region
    for version in families.versions_of(picture):
        if version.region in (None, _carried(picture.region, picture, version)):
            yield from in_family(families, version, _carried(region, picture, version))


def _carried(stored: bytes | None, source: Picture, version: Picture) -> bytes | None:
    region = unpacked(stored, source.size)
    carried = None if region is None else carried_region(region, source, version)
    return None if carried is None else packed(carried)
