"""The picture library's pages."""

from base64 import b64encode

from fastapi import APIRouter, Request, Response
from sqlmodel import col, select

from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import Picture
from pixelguess.pictures import library, routes, tags
from pixelguess.pictures.access import ViewedPicture
from pixelguess.pictures.families import Families
from pixelguess.pictures.library import Credit, FractalRecipe, Recipe
from pixelguess.pictures.preparing import MAX_FILE_BYTES, MAX_PIXELS
from pixelguess.pictures.routes import TagFilter
from pixelguess.web.dependencies import Database, Page, Paging
from pixelguess.web.templates import fields_of, render

router = APIRouter(prefix="/pictures")


@router.get("")
def library_page(
    request: Request,
    account: Researcher,
    session: Database,
    paging: Paging,
    tag: TagFilter = (),
    name: str = "",
) -> Response:
    every = select(Picture.id, Picture.name, Picture.tags).where(library.visible_to(account))
    stored = session.exec(every.order_by(col(Picture.id).desc()))
    rows = [(id, own_name, {**tags.ORIGINAL, **own}) for id, own_name, own in stored]
    matching = [
        id
        for id, own_name, own in rows
        if tags.folded(name) in tags.folded(own_name) and tags.has_all(own, tag)
    ]
    shown = library.pictures_by_id(session, matching[paging.offset :][: paging.limit])
    return render(
        request,
        "pictures/library.html",
        pictures=Page(items=shown, total=len(matching), offset=paging.offset, limit=paging.limit),
        matching=matching,
        total=len(rows),
        counts=tags.counts(own for *_, own in rows),
        wanted=tag,
        name=name,
        fields=fields_of(FractalRecipe) | fields_of(Recipe) | fields_of(Credit),
        most_bytes=MAX_FILE_BYTES,
        most_pixels=MAX_PIXELS,
    )


@router.get("/{picture_id}")
def picture_page(
    request: Request, account: Researcher, session: Database, picture: ViewedPicture
) -> Response:
    families = Families(session, library.visible_to(account))
    family = families.with_versions(families.root_of(picture))
    return render(
        request,
        "pictures/picture.html",
        picture=routes.get_picture(picture),
        relatives=[each for each in family if each is not picture],
        region=b64encode(picture.region or b"").decode(),
        counts=tags.counts(map(tags.tags_of, families.pictures.values())),
        owner=account.administrator or picture.owner_id == account.id,
        fields=fields_of(Recipe) | fields_of(Credit),
    )
