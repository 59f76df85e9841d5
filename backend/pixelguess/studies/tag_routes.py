"""REST routes for pictures' tags. They are here since a change must reach the studies."""

from fastapi import APIRouter

from pixelguess.accounts.access import Researcher
from pixelguess.pictures.access import OwnedPicture
from pixelguess.pictures.families import Families
from pixelguess.pictures.library import PictureInfo
from pixelguess.pictures.tags import Tags
from pixelguess.studies.library_changes import retag
from pixelguess.web.dependencies import Database

router = APIRouter(tags=["pictures"])


@router.put("/pictures/{picture_id}/tags")
def set_tags(
    account: Researcher, session: Database, picture: OwnedPicture, tags: Tags
) -> PictureInfo:
    """Replace the picture's tags. Its versions follow. Pictures with one `scene` are one scene."""
    change = dict.fromkeys(picture.tags) | tags
    retag(session, Families.owned_by(session, account), {picture.id: change})
    return PictureInfo.model_validate(picture)
