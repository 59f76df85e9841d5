"""`pixelguess prepare`: write pictures as the game will show them."""

import json
import os
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pixelguess.cli.batch import each_file
from pixelguess.cli.options import Files, Json, Linear, Size, Square, Stretch, parse_crop

if TYPE_CHECKING:
    from pixelguess.pictures.preparing import Prepared


def prepare(
    paths: Files,
    out: Annotated[Path, typer.Option(help="Folder for the PNG files.")] = Path("prepared"),
    size: Size = 128,
    bits: Annotated[int, typer.Option(min=1, max=8, help="Bits per pixel.")] = 4,
    crop: Square = None,
    linear: Linear = False,
    stretch: Stretch = True,
    as_json: Json = False,
) -> None:
    """Reduce pictures to a square of a few grey levels, saved as PNG. No file is overwritten."""
    from pixelguess.pictures.preparing import picture_files, prepare_picture, to_png

    square = parse_crop(crop)
    # An output folder inside an input folder holds the results of an earlier run.
    files = [
        file
        for path in paths
        for file in picture_files([path])
        if not _inside(file, out) or _inside(path, out)
    ]
    if not files:
        raise typer.BadParameter("no pictures were found there")
    reports: list[dict[str, object]] = []
    work = partial(
        prepare_picture, size=size, bits=bits, crop=square, linear=linear, stretch=stretch
    )
    for file, outcome in each_file(files, work):
        if isinstance(outcome, ValueError):
            reports.append({"file": str(file), "error": str(outcome)})
            print(outcome, file=sys.stderr)
            continue
        output = _save(to_png(outcome.levels, bits), out, file.stem)
        reports.append(_report(file, output, outcome))
        if not as_json:
            line = f"{typer.format_filename(file)} -> {typer.format_filename(output)}"
            print(line, *outcome.notes, sep="\n  ")
    if as_json:
        print(json.dumps(reports, indent=2))
    if any("error" in report for report in reports):
        raise typer.Exit(1)


def _inside(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def _save(png: bytes, folder: Path, stem: str) -> Path:
    """Take the first name that is free, or that already holds these very bytes."""
    output, number = folder / f"{stem}.png", 1
    try:
        folder.mkdir(parents=True, exist_ok=True)
        while os.path.lexists(output):
            if (
                output.is_file()
                and output.stat().st_size == len(png)
                and output.read_bytes() == png
            ):
                return output
            number += 1
            output = folder / f"{stem}-{number}.png"
        with output.open("xb") as file:
            file.write(png)
    except OSError as error:
        message = f"cannot write {output} ({error.strerror})"
        raise typer.BadParameter(message, param_hint="--out") from error
    return output


def _report(file: Path, output: Path, prepared: "Prepared") -> dict[str, object]:
    facts = {
        name: value for name, value in vars(prepared).items() if name not in ("levels", "greys")
    }
    return {"file": str(file), "output": str(output), "size": len(prepared.levels), **facts}
