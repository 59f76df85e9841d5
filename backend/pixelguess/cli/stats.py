"""`pixelguess stats`: scene statistics and spatial entropy of picture files, with no server."""

from typing import Annotated

import typer

from pixelguess.cli.options import Files, Json, Linear, pictures_in
from pixelguess.cli.reporting import (
    Bits,
    Reduce,
    Report,
    check_report,
    checked,
    deliver,
    named,
    progress_bar,
)


def stats(
    files: Files,
    linear: Linear = False,
    reduce: Reduce = 1,
    bits: Bits = None,
    side: Annotated[
        int | None, typer.Option(help="The central square for scene statistics, if not 256.")
    ] = None,
    floor: Annotated[float, typer.Option(help="The least light, as a share of white.")] = 0.001,
    fit_range: Annotated[
        tuple[int, int] | None,
        typer.Option(metavar="LOW HIGH", help="Cycles per picture over which to fit eta."),
    ] = None,
    degrees_per_pixel: Annotated[
        float | None, typer.Option(help="Gives the spectrum in cycles per degree.")
    ] = None,
    as_json: Json = False,
    report: Report = None,
) -> None:
    """Measure the scene statistics and spatial entropy of a picture, or of a set pooled."""
    from pixelguess.picture_stats.options import PictureSettings
    from pixelguess.picture_stats.sets import analyse_pictures

    settings = checked(
        PictureSettings,
        linear=linear,
        reduce=reduce,
        bits=bits,
        side=side,
        floor=floor,
        fit_range=fit_range,
        degrees_per_pixel=degrees_per_pixel,
    )
    check_report(report)
    sources = [named(path) for path in pictures_in(files)]
    with progress_bar() as progress:
        result = analyse_pictures(sources, settings, progress)
    for refused in result.refused:
        typer.echo(refused.error, err=True)
    deliver(result, as_json, report if result.pictures else None)
    if result.refused:
        raise typer.Exit(1)
