"""`pixelguess recompute`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pixelguess.cli.options import Json
from pixelguess.wording import counted

if TYPE_CHECKING:
    from rich.table import Table

    from pixelguess.exports.differences import Difference
    from pixelguess.results.result_schema import Summary
    from pixelguess.science.bounds.shannon import Interval

# The figures that get quoted. Of the others, only those that nothing accounts for are listed.
_QUOTED = {
    *("participants", "trials", "upper", "upper_assisted", "cross_entropy", "panel.upper", "lower"),
    *("upper_plugin", "redundancy_lower", "redundancy_upper", "entropy_rate.upper"),
    *("a", "b", "difference"),
}


def recompute(
    archive: Annotated[Path, typer.Argument(help="A study's archive.zip.")],
    simulated: Annotated[bool, typer.Option("--simulated", help="Instead of people.")] = False,
    as_json: Json = False,
) -> None:
    """Work out a study's results again from its archive, with no server, and compare.

    Where a method has been mended since, each archived figure is shown beside the new one.
    """
    from pydantic_core import to_json
    from rich.console import Console

    from pixelguess.exports import recompute

    found, kind = recompute.recompute(archive), "simulated" if simulated else "person"
    summary, differences = found.summaries[kind], found.differences[kind]
    if as_json:
        print(to_json(dict(summary, differences=[d._asdict() for d in differences])).decode())
    else:
        console = Console(markup=False, emoji=False, highlight=False)
        console.print(*_contrasts(summary), _bounds(summary), *_moved(differences), sep="\n")
    if not found.agrees:
        raise ValueError("the recomputed results differ from those in the archive")
    but = ", but for methods that have been mended since" * bool(differences)
    typer.echo(f"The checksums hold, and these match the archived results{but}.", err=True)


def _contrasts(summary: "Summary") -> Iterator[str]:
    for each in summary.contrasts:
        within = f" within {each.within}" * bool(each.within)
        yield f"Planned contrast by {each.by}{within}: {each.b_value} − {each.a_value}"
        counts = f"{counted(each.participants, 'participant')}, {counted(each.scenes, 'scene')}"
        answer = f"{each.measure} {_interval(each.difference)}; {counts}; for {each.speaks_for}"
        yield f"  {each.unanswered or answer}\n"


def _bounds(summary: "Summary") -> "Table":
    from rich.table import Table

    headings = "picture", "condition", "participants", "trials", "upper", "lower (provisional)"
    table = Table(*headings, box=None)
    for cell in summary.cells:
        counts = cell.picture, cell.condition, cell.participants, cell.trials
        lower = "refuted" if cell.lower_refuted else _interval(cell.lower)
        table.add_row(*map(str, counts), _interval(cell.leading), lower)
    return table


def _moved(differences: "list[Difference]") -> "list[Table | str]":
    from rich.table import Table

    shown = [each for each in differences if each.figure in _QUOTED or not each.why]
    reasons = list(dict.fromkeys(each.why or "Nothing accounts for this." for each in shown))
    table = Table("where", "figure", "archived", "now", "why", box=None)
    for place, figure, archived, now, why in shown:
        note = reasons.index(why or "Nothing accounts for this.") + 1
        table.add_row(place, figure, _value(archived), _value(now), f"({note})")
    notes = [f"({number}) {reason}" for number, reason in enumerate(reasons, 1)]
    return ["", table, "", *notes] if shown else []


def _interval(bound: "Interval | None") -> str:
    return f"{bound.estimate:.3f} [{bound.low:.3f}, {bound.high:.3f}]" if bound else ""


def _value(value: object) -> str:
    if isinstance(value, dict):
        value = value.get("estimate", value.get("mean", "some"))
    return "none" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
