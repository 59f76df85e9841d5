"""`pixelguess compare`: what two pictures share, and the shift that aligns them."""

from pathlib import Path
from typing import Annotated

import typer

from pixelguess.cli.options import Json, Linear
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


def compare(
    a: Annotated[Path, typer.Argument(help="A picture file.", readable=False)],
    b: Annotated[Path, typer.Argument(help="Another of the same size.", readable=False)],
    linear: Linear = False,
    reduce: Reduce = 1,
    bits: Bits = None,
    radius: Annotated[
        int, typer.Option(help="The largest shift to search, in pixels after reduction.")
    ] = 8,
    as_json: Json = False,
    report: Report = None,
) -> None:
    """Measure the information that two pictures share, and find the shift that aligns them."""
    from pixelguess.picture_stats.options import PairSettings
    from pixelguess.picture_stats.pairs import analyse_pair

    settings = checked(PairSettings, linear=linear, reduce=reduce, bits=bits, radius=radius)
    check_report(report)
    with progress_bar() as progress:
        result = analyse_pair(named(a), named(b), settings, progress)
    deliver(result, as_json, report)
