"""REST routes for pictures' tags. They are here since a change must reach the studies."""

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from sqlalchemy import Engine
from sqlmodel import select

from pixelguess.accounts.access import Researcher
from pixelguess.database.engine import transaction
from pixelguess.database.tables import Picture
from pixelguess.pictures import library, tagging, tags
from pixelguess.pictures.access import OwnedPicture
from pixelguess.pictures.decoders import decoded
from pixelguess.pictures.families import Families, Selection
from pixelguess.pictures.library import PictureInfo
from pixelguess.pictures.spreadsheets import rows_of
from pixelguess.pictures.tag_sheets import changes_from
from pixelguess.pictures.tags import TagName, Tags, TagValue
from pixelguess.pictures.turns import InTurn
from pixelguess.studies.library_changes import retag
from pixelguess.web.dependencies import Database
from pixelguess.web.uploads import FILE_IN_SCHEMA, SentFile

router = APIRouter(tags=["pictures"])


class Tagging(Selection):
    name: TagName
    value: TagValue | None = Field(description="Null removes the tag")


class Retagged(BaseModel):
    changed: list[int] = Field(description="The ids of the pictures, versions included")


@router.put("/pictures/{picture_id}/tags")
def set_tags(
    account: Researcher, session: Database, picture: OwnedPicture, tags: Tags
) -> PictureInfo:
    """Replace the picture's tags. Its versions follow. Pictures with one `scene` are one scene."""
    change = dict.fromkeys(picture.tags) | tags
    retag(session, Families.owned_by(session, account), {picture.id: change})
    session.refresh(picture, ["tags"])
    return PictureInfo.model_validate(picture)


@router.get("/tags")
def count_tags(account: Researcher, session: Database) -> dict[str, dict[str, int]]:
    """How many of the pictures that you can see have each value of each tag."""
    stored = session.exec(select(Picture.tags).where(library.visible_to(account)))
    return tags.counts({**tags.ORIGINAL, **own} for own in stored)


@router.post("/tags")
def tag_pictures(account: Researcher, session: Database, asked: Tagging) -> Retagged:
    """Set or remove one tag on many pictures, and on their versions. Other tags stay."""
    families = Families.owned_by(session, account, asked.pictures)
    changes = {id: {asked.name: asked.value} for id in asked.pictures}
    return Retagged(changed=retag(session, families, changes))


@router.post("/tags/spreadsheet", response_model=Retagged, openapi_extra=FILE_IN_SCHEMA)
def tag_from_spreadsheet(account: Researcher, file: SentFile) -> InTurn:
    """A CSV or .xlsx file with a column of file names or ids, and a column for each tag.

    If any row is at fault, no tag changes.
    """

    def store(engine: Engine) -> Response:
        rows = decoded(rows_of, iter([file]), "The spreadsheet")
        with transaction(engine) as session:
            families = Families.owned_by(session, account)
            changed = retag(session, families, changes_from(rows, families, account.id))
        return JSONResponse({"changed": changed})

    return InTurn(account, store)


@router.post("/scenes")
def separate_scenes(account: Researcher, session: Database, asked: Selection) -> Retagged:
    """Give each crop among the pictures a `scene` tag of its own."""
    families = Families.owned_by(session, account, asked.pictures)
    return Retagged(changed=retag(session, families, tagging.separated(families, asked.pictures)))
