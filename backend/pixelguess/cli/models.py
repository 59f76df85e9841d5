"""Commands that run a researcher's own model, which is named as `module:function`."""

import json
import sys
from contextlib import redirect_stdout
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pixelguess.cli.accounts import LOCAL_SITE
from pixelguess.cli.options import Json
from pixelguess.cli.remote import Slug, Token, Url, connected

if TYPE_CHECKING:
    from pixelguess.science.predictors.models import Model

ModelName = Annotated[
    str, typer.Argument(help="As module:function, or file.py:function.", show_default=False)
]
_COLUMNS = (
    "people",
    "upper",
    "difference",
    "cross_entropy",
    "model_alone",
    "people_add",
    "upper_joint",
)


def load_model(name: str) -> "Model":
    """A module may be a file in the present folder, as it may for `python -m`."""
    from pixelguess.science.predictors.models import located

    where, _, function = name.rpartition(":")
    if not (where and function):
        raise ValueError(f"name the model as module:function, such as mine:model, not {name!r}")
    file = Path(where).resolve() if where.endswith(".py") else None
    sys.path.insert(0, str(file.parent if file else Path.cwd()))
    try:
        model: Model = attrgetter(function)(_run(file) if file else import_module(where))
    except Exception as error:
        raise ValueError(f"{name} cannot be loaded: {located(error)}") from error
    return model


@cache
def _run(file: Path) -> ModuleType:
    """By its path, since its name may be no module's, or that of one which is loaded already."""
    spec = spec_from_file_location(file.stem, file)
    assert spec
    assert spec.loader
    sys.modules.setdefault(file.stem, module := module_from_spec(spec))
    spec.loader.exec_module(module)
    return module


def predictor_or_model(name: str) -> "str | Model":
    from pixelguess.science.predictors import PREDICTORS

    if ":" not in name and name not in PREDICTORS:
        raise ValueError(f"give module:function or one of {', '.join(PREDICTORS)}, not {name!r}")
    return name if name in PREDICTORS else load_model(name)


def benchmark(
    archive: Annotated[Path, typer.Argument(help="A study's archive.zip.")],
    model: ModelName,
    simulated: Annotated[bool, typer.Option("--simulated", help="Instead of people.")] = False,
    fresh: Annotated[int, typer.Option(help="New trials in each cell, to narrow upper_joint.")] = 0,
    as_json: Json = False,
) -> None:
    """Set your own model, or a built-in predictor, against a study's players, with no server."""
    from pixelguess.replay.benchmark import benchmark

    with redirect_stdout(sys.stderr):  # what a model prints would spoil the JSON
        rows = benchmark(archive, predictor_or_model(model), simulated, fresh)
    typer.echo(json.dumps(rows) if as_json else "\n\n".join(map(_as_text, rows)))


def _as_text(row: dict[str, Any]) -> str:
    lines = (
        "  {:14}{estimate:z7.3f} [{low:z.3f}, {high:z.3f}]".format(name, **row[name])
        for name in _COLUMNS
        if row[name]
    )
    return "\n".join(
        [f"{row['condition']}: {row['trials']:,} trials at {row['bits']} bits", *lines]
    )


def add_model(
    study: Slug,
    name: Annotated[str, typer.Argument(help="What the ranking is to call it.")],
    model: ModelName,
    replace: Annotated[bool, typer.Option("--replace", help="Play every trial again.")] = False,
    url: Url = LOCAL_SITE,
    token: Token = None,
) -> None:
    """Run a model of your own here, and upload its probabilities to a study's ranking."""
    loaded = load_model(model)
    with connected(url, token) as client:
        try:
            added = client.add_model(study, name, loaded, replace)
        except KeyboardInterrupt:
            print("Stopped. Run it again to go on from its last upload.", file=sys.stderr)
            raise
    print(f"It played {added:,} trials. The ranking: {url.rstrip('/')}/studies/{study}/models")
