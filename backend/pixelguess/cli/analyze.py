"""`pixelguess analyze`: the machine predictors on picture files, with no server."""

import json
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from pixelguess.cli.batch import each_file
from pixelguess.cli.models import predictor_or_model
from pixelguess.cli.options import (
    Files,
    Json,
    Linear,
    Size,
    Square,
    Stretch,
    parse_crop,
    pictures_in,
    printable,
)

if TYPE_CHECKING:
    from pixelguess.science.predictors.models import Model
    from pixelguess.science.stimuli.masks import Levels

Number = TypeVar("Number", int, float)
Row = dict[str, Any]
RATE = "entropy_rate_bound"


def analyze(
    files: Files,
    size: Size = 128,
    bits: Annotated[
        str, typer.Option(metavar="LIST", help="Bits per pixel, 1 to 8. Sweep with 2,3,4.")
    ] = "4",
    deleted: Annotated[
        str,
        typer.Option(metavar="LIST", help="Fraction replaced by noise. Sweep with 0.01,0.1,1."),
    ] = "0",
    predictors: Annotated[
        str,
        typer.Option(
            metavar="LIST",
            help="Predictors' names, such as median,linear; or all; or paper, for the paper's "
            "three, which are far quicker. A model of your own is named as module:function.",
        ),
    ] = "all",
    crop: Square = None,
    linear: Linear = False,
    stretch: Stretch = True,
    as_json: Json = False,
) -> None:
    """Bound pictures' erasure entropy with the machine predictors, in bits per pixel.

    A predictor that can code the picture also bounds the entropy rate, which limits compression.
    """
    from pixelguess.pictures.preparing import prepare

    depths = _sweep(bits, int, 1, 8, "--bits")
    fractions = _sweep(deleted, float, 0, 1, "--deleted")
    chosen, square = _chosen(predictors), parse_crop(crop)

    def work(path: Path) -> list[Row]:
        # Bins halve exactly, so the deepest picture holds all the shallower ones.
        deepest = prepare(path, size, max(depths), square, linear, stretch)
        rows: list[Row] = []
        for depth in depths:
            levels = (deepest >> (max(depths) - depth)).astype(deepest.dtype)
            rows += [
                {"file": str(path)} | row for row in _measure(levels, depth, fractions, chosen)
            ]
        return rows

    paths = pictures_in(files)
    kept = RunningMeans()
    # A researcher's model may not be safe to call from two threads.
    outcomes = each_file(paths, work, alone=any(map(callable, chosen.values())))
    (_print_json if as_json else _print_table)(kept.rows(outcomes), kept)
    if kept.refused:
        raise typer.Exit(1)


class RunningMeans:
    """What is kept of the rows as they pass: a few numbers each, so that memory stays flat."""

    def __init__(self) -> None:
        self.refused: list[dict[str, str]] = []
        self._columns: dict[tuple[int, float], dict[str, array[float]]] = defaultdict(dict)

    def rows(self, outcomes: Iterable[tuple[Path, list[Row] | ValueError]]) -> Iterator[Row]:
        for path, outcome in outcomes:
            if isinstance(outcome, ValueError):
                self.refused.append({"file": str(path), "error": str(outcome)})
                typer.echo(printable(str(outcome)), err=True)
                continue
            for row in outcome:
                columns = self._columns[row["bits"], row["deleted"]]
                for name, value in _figures(row).items():
                    columns.setdefault(name, array("d")).append(value)
                yield row

    def means(self) -> Iterator[Row]:
        from pixelguess.science.bounds.shannon import mean_and_error

        for (bits, deleted), columns in self._columns.items():
            both = {name: mean_and_error(column) for name, column in columns.items()}
            rate = both.pop(RATE, None)
            yield {
                "bits": bits,
                "deleted": deleted,
                "pictures": len(columns["serial"]),
                "entropy": {name: mean for name, (mean, _) in both.items()},
                "standard_error": {name: error for name, (_, error) in both.items()},
            } | ({RATE: rate[0], f"{RATE}_standard_error": rate[1]} if rate else {})


def _figures(row: Row, group: str = "entropy", rate: str = RATE) -> dict[str, float]:
    return dict(row[group]) | ({RATE: row[rate]} if rate in row else {})


def _chosen(text: str) -> "dict[str, str | Model]":
    from pixelguess.science.predictors import PREDICTORS

    papers = [name for name, predictor in PREDICTORS.items() if predictor.from_paper]
    sets = {"all": list(PREDICTORS), "paper": papers}
    names = [name for word in text.split(",") for name in sets.get(word, [word])]
    if any(name not in PREDICTORS and ":" not in name for name in names):
        known = ", ".join([*PREDICTORS, *sets, "module:function"])
        message = f"give some of {known}, with commas between them"
        raise typer.BadParameter(message, param_hint="--predictors")
    return {name: predictor_or_model(name) for name in names}


def _sweep(
    text: str, number: Callable[[str], Number], low: int, high: int, option: str
) -> list[Number]:
    try:
        values = list(dict.fromkeys(map(number, text.split(","))))
        if all(low <= value <= high for value in values):
            return values
    except ValueError:
        pass
    kind = "whole numbers" if number is int else "numbers"
    raise typer.BadParameter(
        f"give {kind} from {low} to {high}, with commas between them", param_hint=option
    )


def _measure(
    levels: "Levels", bits: int, fractions: list[float], chosen: "dict[str, str | Model]"
) -> Iterator[Row]:
    from pixelguess.science.entropy import first_order_entropy, serial_entropy
    from pixelguess.science.predictors import PREDICTORS
    from pixelguess.science.predictors.scoring import score

    intact = {"first_order": first_order_entropy(levels), "serial": serial_entropy(levels)}
    built_in = [PREDICTORS[name] for name in chosen if name in PREDICTORS]
    lengths = [each.code_length(levels, bits) for each in built_in if each.code_length]
    rate = {RATE: min(lengths)} if lengths else {}
    for fraction in fractions:
        entropy = dict(intact)
        for name, predictor in chosen.items():
            found = score(levels, predictor, bits, fraction)
            entropy[name] = found.upper.estimate
            if found.cross_entropy is not None:
                entropy[f"{name}_cross_entropy"] = found.cross_entropy
        yield {"bits": bits, "deleted": fraction, "entropy": entropy, **rate}


def _print_json(rows: Iterable[Row], kept: RunningMeans) -> None:
    typer.echo('{"pictures": [')
    for number, row in enumerate(rows):
        typer.echo(("," if number else " ") + json.dumps(row))
    means, refused = json.dumps(list(kept.means())), json.dumps(kept.refused)
    typer.echo(f'],\n"means": {means},\n"refused": {refused}}}')


def _print_table(rows: Iterable[Row], kept: RunningMeans) -> None:
    for number, row in enumerate(rows):
        if not number:
            headings = "".join(f"{_heading(name):>9}" for name in _figures(row))
            typer.echo(f"bits  deleted{headings}  picture")
        _print_line(row, _figures(row), printable(row["file"]))
    for mean in kept.means():
        if mean["pictures"] > 1:
            errors = _figures(mean, "standard_error", f"{RATE}_standard_error")
            typer.echo()
            _print_line(mean, _figures(mean), f"mean of {mean['pictures']}")
            _print_line(mean, errors, "standard error")


def _heading(name: str) -> str:
    from pixelguess.science.predictors import MODEL

    return " " + name.removeprefix(f"{MODEL.name}_").removesuffix("_bound").replace("_", "-")


def _print_line(row: Row, figures: dict[str, float], label: str) -> None:
    values = "".join(f"{value:{max(len(_heading(name)), 9)}.3f}" for name, value in figures.items())
    typer.echo(f"{row['bits']:4}{100 * row['deleted']:7.4g} %{values}  {label}")
