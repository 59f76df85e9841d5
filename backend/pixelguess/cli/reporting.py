"""What `stats` and `compare` share: their options, progress and reports."""

import base64
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from pixelguess.cli.options import printable

if TYPE_CHECKING:
    from pixelguess.picture_stats.analysis_results import Analysis
    from pixelguess.picture_stats.options import Model
    from pixelguess.picture_stats.sets import Progress

Settings = TypeVar("Settings", bound="Model")

Reduce = Annotated[int, typer.Option(help="First average blocks of this many pixels a side.")]
Bits = Annotated[
    int | None, typer.Option(help="Bits for spatial entropy, if not as many as the size supports.")
]
Report = Annotated[
    Path | None,
    typer.Option(metavar="FILE.html", dir_okay=False, help="Also write a page with figures."),
]


def named(path: Path) -> tuple[str, Path]:
    return printable(str(path)), path


def checked(model: type[Settings], **options: object) -> Settings:
    from pydantic import ValidationError

    try:
        return model(**options)
    except ValidationError as refusal:
        error = refusal.errors()[0]
        option = f"--{error['loc'][0]}".replace("_", "-") if error["loc"] else None
        message = error["msg"].removeprefix("Value error, ")
        raise typer.BadParameter(message, param_hint=option) from None


def check_report(report: Path | None) -> None:
    """Before the work. The suffix keeps `--report *.png` from overwriting a picture."""
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise typer.BadParameter("the name must end in .html", param_hint="--report")
    if report and not report.parent.is_dir():
        raise typer.BadParameter(f"there is no folder {report.parent}", param_hint="--report")


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    from rich import console, progress

    terminal = console.Console(stderr=True)
    with progress.Progress(
        console=terminal, transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task("Reading pictures", total=None)
        yield lambda stage, done, total: bar.reset(
            task, description=stage, completed=done, total=total
        )


def deliver(result: "Analysis", as_json: bool, report: Path | None) -> None:
    from pixelguess.picture_stats.plain_text import as_text

    typer.echo(result.model_dump_json() if as_json else as_text(result))
    if report:
        with progress_bar() as progress:
            progress("Drawing figures", 0, None)
            report.write_text(_page(result), encoding="utf-8")


def _page(result: "Analysis") -> str:
    """One HTML file that needs no other."""
    from pixelguess.figures.analysis import FIGURES
    from pixelguess.web.templates import environment

    def figure_url(name: str) -> str:
        svg = FIGURES[name].file(FIGURES[name].shows(result), "svg")
        return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"

    return environment.get_template("analyses/report.html").render(
        result=result, analysis_figures=FIGURES, figure_url=figure_url
    )
