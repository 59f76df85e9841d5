"""REST routes for pictures' regions. They are here since a change must reach the studies."""

from functools import partial

import numpy as np
from fastapi import APIRouter, Request, Response
from sqlalchemy import Engine

from pixelguess.accounts.access import Researcher
from pixelguess.database.engine import transaction
from pixelguess.errors import NotFound
from pixelguess.pictures.access import OwnedPicture, ViewedPicture
from pixelguess.pictures.decoders import decoded
from pixelguess.pictures.preparing import MAX_FILE_BYTES, to_png
from pixelguess.pictures.region_files import read_region
from pixelguess.pictures.region_versions import from_original
from pixelguess.pictures.regions import packed, region_of
from pixelguess.pictures.routes import Png
from pixelguess.pictures.turns import InTurn
from pixelguess.studies.library_changes import set_region_of
from pixelguess.web.dependencies import Database
from pixelguess.web.etags import UNCHANGED, tagged
from pixelguess.web.uploads import FILE_IN_SCHEMA, SentFile

router = APIRouter(prefix="/pictures/{picture_id}/region", tags=["pictures"])


@router.get("", response_class=Png, responses={304: UNCHANGED})
def get_region(request: Request, picture: ViewedPicture) -> Response:
    """A PNG of the picture's size, white where targets can be."""
    if (region := region_of(picture)) is None:
        raise NotFound(f"{picture.name} has no region.")
    return tagged(request, to_png(region.astype(np.uint8), 1), Png.media_type)


@router.put("", status_code=204, max_body_size=MAX_FILE_BYTES, openapi_extra=FILE_IN_SCHEMA)
def set_region(account: Researcher, picture: OwnedPicture, file: SentFile) -> InTurn:
    """A black and white picture, the size of this one or of its original. White can be targets.

    The picture's versions follow. A study that has opened keeps the region that it opened with.
    """
    reader = partial(read_region, size=picture.size, preparation=picture.preparation)

    def store(engine: Engine) -> Response:
        region, on_original = decoded(reader, iter([file]), "The region")
        stored = from_original(region, picture) if on_original else packed(region)
        with transaction(engine) as session:
            set_region_of(session, account, picture.id, stored)
        return Response(status_code=204)

    return InTurn(account, store)


@router.delete("", status_code=204)
def delete_region(account: Researcher, session: Database, picture: OwnedPicture) -> None:
    set_region_of(session, account, picture.id, None)
