"""REST routes for pictures."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from pydantic import BaseModel, Field, Json
from sqlalchemy import Engine
from sqlalchemy.orm import defer
from sqlmodel import col, select

from pixelguess.accounts import audit
from pixelguess.accounts.access import Researcher
from pixelguess.database.engine import transaction
from pixelguess.database.tables import Picture
from pixelguess.fields import LONGEST_LINE, Line, shaped
from pixelguess.pictures import library, versions
from pixelguess.pictures.access import OwnedPicture, ViewedPicture
from pixelguess.pictures.library import Credit, FractalRecipe, PictureInfo, Recipe
from pixelguess.pictures.preparing import MAX_FILE_BYTES, to_png
from pixelguess.pictures.tags import Tags, spelled_as_in_library
from pixelguess.pictures.turns import InTurn, taking_turns
from pixelguess.pictures.versions import NewVersion
from pixelguess.web.dependencies import Database, Page, Paging
from pixelguess.web.etags import UNCHANGED, tagged

router = APIRouter(prefix="/pictures", tags=["pictures"], lifespan=taking_turns)

_Tag = Annotated[str, Field(pattern=shaped(":", "a tag's name and value, as in kind:face"))]
TagFilter = Annotated[Sequence[_Tag], Query(description="Such as `kind:face`. All must hold")]


class Png(Response):
    media_type = "image/png"


class Upload(Recipe):
    file: UploadFile
    name: Line = ""
    source: Line = ""
    licence: Line = ""
    tags: Json[Tags] | None = Field(None, description='JSON, such as `{"kind": "face"}`')

    def picture_name(self) -> str:
        file_name = "".join(filter(str.isprintable, self.file.filename or "")).strip()[
            -LONGEST_LINE:
        ]
        return self.name or file_name.strip() or "picture"


class LevelRows(BaseModel):
    levels: list[list[int]]


def _created(picture: Picture) -> Response:
    info = PictureInfo.model_validate(picture)
    return Response(info.model_dump_json(), 201, media_type="application/json")


@router.get("")
def list_pictures(
    account: Researcher, session: Database, paging: Paging, tag: TagFilter = ()
) -> Page[PictureInfo]:
    chosen = library.tagged(session, account, tag) if tag else library.visible_to(account)
    pictures = select(Picture).where(chosen).order_by(col(Picture.id).desc())
    grids = map(defer, (Picture.levels, Picture.greys))  # type: ignore[arg-type]
    return paging.of(session, pictures.options(*grids), PictureInfo.model_validate)


# The margin lets a file just past the limit be refused by its name.
@router.post(
    "", status_code=201, response_model=PictureInfo, max_body_size=MAX_FILE_BYTES + 10_000_000
)
def upload_picture(
    account: Researcher,
    session: Database,
    upload: Annotated[Upload, Form(media_type="multipart/form-data")],
) -> InTurn:
    """Prepare a picture file as a square of grey levels. The original is kept, and never sent."""
    credit = Credit(name=upload.picture_name(), source=upload.source, licence=upload.licence)
    tags = spelled_as_in_library(session, account.id, upload.tags or {})
    file, columns = upload.file.file, dict(credit, owner_id=account.id, tags=tags)
    return InTurn(account, lambda engine: _created(library.upload(engine, file, upload, **columns)))


@router.post("/fractals", status_code=201)
def generate_fractal(account: Researcher, session: Database, recipe: FractalRecipe) -> PictureInfo:
    """A Gaussian fractal: the control picture whose entropy can be calculated."""
    return PictureInfo.model_validate(library.add_fractal(session, account, recipe))


@router.get("/{picture_id}")
def get_picture(picture: ViewedPicture) -> PictureInfo:
    return PictureInfo.model_validate(picture)


@router.put("/{picture_id}/credit")
def set_credit(session: Database, picture: OwnedPicture, credit: Credit) -> PictureInfo:
    library.set_credit(session, picture, credit)
    return PictureInfo.model_validate(picture)


@router.delete("/{picture_id}", status_code=204)
def delete_picture(account: Researcher, picture: OwnedPicture) -> InTurn:
    def delete(engine: Engine) -> Response:
        library.remove_analyses(engine, picture)
        with transaction(engine) as session:
            library.remove(session, library.get(session, account, picture.id))
            audit.record(session, account, "deleted", f"picture {picture.id}, {picture.name}")
        return Response(status_code=204)

    return InTurn(account, delete)


@router.get("/{picture_id}/levels")
def get_levels(picture: ViewedPicture) -> LevelRows:
    return LevelRows(levels=library.levels_of(picture).tolist())


@router.get("/{picture_id}/levels.png", response_class=Png, responses={304: UNCHANGED})
def get_levels_as_png(request: Request, picture: ViewedPicture) -> Response:
    return tagged(request, to_png(library.levels_of(picture), picture.bits), Png.media_type)


@router.get("/{picture_id}/overview.png", response_class=Png)
def get_overview(account: Researcher, picture: OwnedPicture) -> InTurn:
    """The whole original, small and grey, for choosing a crop."""
    return InTurn(account, lambda engine: Png(library.overview(engine, picture)))


@router.get("/{picture_id}/preview.png", response_class=Png)
def preview_version(
    request: Request,
    account: Researcher,
    picture: OwnedPicture,
    query: Annotated[NewVersion, Query()],
) -> InTurn:
    """What another size, depth, crop or transform would give. Nothing is stored."""
    asked = NewVersion(**query.model_dump(include=set(request.query_params)))

    def preview(engine: Engine) -> Png:
        version = versions.version_of(engine, picture, asked)
        return Png(to_png(library.levels_of(version), version.bits))

    return InTurn(account, preview)


@router.post("/{picture_id}/versions", status_code=201, response_model=PictureInfo)
def add_version(account: Researcher, picture: OwnedPicture, asked: NewVersion) -> InTurn:
    """Prepare the same original again, or transform the picture, as a new picture.

    It inherits the tags, scene and region. A transformed version that you already have is given
    again, not made twice.
    """

    def add(engine: Engine) -> Response:
        version = versions.version_of(engine, picture, asked)
        with transaction(engine) as session:
            return _created(versions.add(session, account, version))

    return InTurn(account, add)
