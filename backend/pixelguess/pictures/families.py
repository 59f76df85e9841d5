"""Which pictures are versions of which."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement
from sqlalchemy.orm import defer
from sqlmodel import Session, col, select

from pixelguess.database.tables import Account, Picture
from pixelguess.errors import Forbidden
from pixelguess.fields import LARGEST_INTEGER
from pixelguess.pictures import library


class Selection(BaseModel, extra="forbid"):
    pictures: list[Annotated[int, Field(ge=1, le=LARGEST_INTEGER)]] = Field(
        min_length=1, max_length=10_000, description="Picture ids"
    )


def square_of(picture: Picture) -> tuple[str, tuple[int, ...]]:
    """Which part of which file it shows."""
    return library.origin_of(picture), tuple(picture.preparation.get("crop") or ())


class Families:
    """Some pictures, without their grids. A family is a crop and all that was made from it."""

    def __init__(self, session: Session, which: ColumnElement[bool]) -> None:
        grids = map(defer, (Picture.levels, Picture.greys))  # type: ignore[arg-type]
        rows = session.exec(select(Picture).where(which).options(*grids).order_by(col(Picture.id)))
        self.pictures = {picture.id: picture for picture in rows}
        self._versions: dict[int, list[Picture]] = {}
        for picture in self.pictures.values():
            if source := self.source_of(picture):
                self._versions.setdefault(source.id, []).append(picture)

    @classmethod
    def owned_by(cls, session: Session, account: Account, ids: Iterable[int] = ()) -> "Families":
        """All that `account` may change, which must include `ids`."""
        own = col(Picture.owner_id) == account.id
        families = cls(session, library.visible_to(account) if account.administrator else own)
        for id in sorted(set(ids) - families.pictures.keys()):
            raise Forbidden(f"Only its owner can change {library.get(session, account, id).name}.")
        return families

    def source_of(self, picture: Picture) -> Picture | None:
        """Another crop shows something else, so it starts a family of its own."""
        source = self.pictures.get(picture.preparation.get("made_from", 0))
        return source if source and square_of(source) == square_of(picture) else None

    def root_of(self, picture: Picture) -> Picture:
        return self.root_of(source) if (source := self.source_of(picture)) else picture

    def versions_of(self, picture: Picture) -> list[Picture]:
        return self._versions.get(picture.id, [])

    def with_versions(self, picture: Picture) -> list[Picture]:
        """Each comes after the picture that it was made from."""
        later = (each for made in self.versions_of(picture) for each in self.with_versions(made))
        return [picture, *later]
