"""The arguments and options that commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from pixelguess.pictures.preparing import Crop

Files = Annotated[
    list[Path], typer.Argument(help="Picture files, or folders of them.", readable=False)
]
Size = Annotated[int, typer.Option(min=32, max=512, help="Pixels along each side.")]
Square = Annotated[
    str | None,
    typer.Option(metavar="LEFT,TOP,SIDE", help="The square to use, if not the centred one."),
]
Linear = Annotated[bool, typer.Option("--linear", help="The values are proportional to light.")]
Stretch = Annotated[bool, typer.Option(help="Stretch the greys to the full range.")]
Json = Annotated[bool, typer.Option("--json", help="Report as JSON.")]


def parse_crop(text: str | None) -> "Crop | None":
    if text is None:
        return None
    try:
        left, top, side = map(int, text.split(","))
    except ValueError:
        message = "give three whole numbers, as in 100,50,800"
        raise typer.BadParameter(message, param_hint="--crop") from None
    return left, top, side


def pictures_in(paths: list[Path]) -> list[Path]:
    from pixelguess.pictures.preparing import picture_files

    if found := list(picture_files(paths)):
        return found
    raise typer.BadParameter("no pictures were found there", param_hint="FILES")


def printable(text: str) -> str:
    """File names may hold control characters, or bytes that are not text."""
    return text if text.isprintable() else repr(text)
