"""Tags: a researcher's own facts about a picture, such as `kind: face`."""

from typing import Annotated

from pydantic import Field

from pixelguess.database.tables import FrozenPicture, Picture
from pixelguess.fields import Line

SCENE, VERSION = "scene", "version"
MOST_TAGS = 30
Tags = Annotated[dict[Line, Line], Field(max_length=MOST_TAGS)]


def tags_of(picture: Picture | FrozenPicture) -> dict[str, str]:
    return {VERSION: "original"} | picture.tags
