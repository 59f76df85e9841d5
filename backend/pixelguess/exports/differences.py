"""How a study's results differ from those that an archive holds, and why."""

import math
from collections.abc import Collection, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from pixelguess.models.ranking import PEOPLE
from pixelguess.results.result_schema import JointBounds
from pixelguess.science.predictors import PREDICTORS
from pixelguess.studies.contrast import PEOPLE_ADD

Path = tuple[str | int, ...]

# What changed after version 1 of the methods, which release 0.1.0 had.
FINISHED = "The model now finishes the trial on which a run stopped, which used to be left out."
REJUDGED = "The rule against looking up the answers has changed, and judges someone otherwise."
POOLED = "A condition now pools its pictures' trials, by bit depth; it averaged their bounds."
REFUTED = "A lower bound above an upper bound is now refuted, and gives no redundancy."
RETRAINED = "The learned predictor is of another version, and this figure rests on its play."
BY_FIELD = {
    "redundancy_lower": "The least redundancy now follows from the upper bound that is quoted.",
    **dict.fromkeys(["panel", "panel_upper"], "A panel is now the first members to meet a pixel."),
}
_BY_THE_MODEL = {*JointBounds.model_fields, "lower_refuted", "redundancy_upper", "with_excluded"}
_NAMING = ("picture", "by", "value", "a_value", "b_value", "condition")
_COUNTS = ("condition", "quantity", "deleted", "pictures", "trials", "histogram")


class Difference(NamedTuple):
    """`why` is None where no change of method accounts for it."""

    place: str
    figure: str
    archived: Any
    now: Any
    why: str | None


def differences(
    archived: dict[str, Any],
    now: dict[str, Any],
    methods: int,
    rejudged: Collection[tuple[int, str]] = (),
) -> list[Difference]:
    """`methods` is the archive's. In the `rejudged` cells, other participants now count."""
    found, retrained = [], _model_versions(archived) - _model_versions(now)
    # The fitted codes are a record of the method. What they give is compared.
    for path, old, new in changed(archived | {"codes": None}, now | {"codes": None}):
        listed = path[0] in ("cells", "conditions", "contrasts", "groups") and len(path) > 2
        row, inner = (now[str(path[0])][path[1]], path[2:]) if listed else ({}, path)
        place = ", ".join(f"{key} {row[key]}" for key in _NAMING if key in row)
        figure = ".".join(str(step) for step in inner if step not in ("estimate", "mean"))
        why = _why(path, row, now["cells"], rejudged) if methods == 1 else None
        if retrained and _rests_on_the_model(path, row, now["cells"], rejudged):
            why = why or RETRAINED
        found.append(Difference(place or "the study", figure, old, new, why))
    return found


def ranking_differences(
    archived: list[Any], now: list[Any], results_then: dict[str, Any], results: dict[str, Any]
) -> Iterator[Difference]:
    """Rows are matched by name, since two that are all but level can change places."""
    retrained = _model_versions(results_then) - _model_versions(results)
    missing: dict[str, Any] = {"rows": []}
    for old, new in zip_longest(archived, now, fillvalue=missing):
        place = "the ranking of {condition} at {bits} bits".format(**old | new)
        cells = _concerned(new, results["cells"])
        # The learned predictor bears on the other rows only through people's guess numbers.
        finished = retrained and any(cell["machine_finished_trials"] for cell in cells)
        before, after = ({row["name"]: row for row in each["rows"]} for each in (old, new))
        for path, was, has_become in changed(before, after):
            explained = finished and ("difference" in path[1:] or path[0] == PEOPLE)
            why = RETRAINED if explained else None
            yield Difference(place, ".".join(map(str, path)), was, has_become, why)


def _model_versions(results: dict[str, Any]) -> set[int]:
    """Results from before the joint code had the first."""
    return {each["model_version"] for each in results["codes"]} if "codes" in results else {1}


def _rests_on_the_model(
    path: Path,
    row: dict[str, Any],
    cells: list[dict[str, Any]],
    rejudged: Collection[tuple[int, str]],
) -> bool:
    joint = row.get("measure") == PEOPLE_ADD or not _BY_THE_MODEL.isdisjoint(path)
    return joint or any(
        cell["machine_finished_trials"] or (cell["picture"], cell["condition"]) in rejudged
        for cell in _concerned(row, cells)
    )


def _concerned(row: dict[str, Any], cells: list[dict[str, Any]]) -> list[dict[str, Any]]:
    key = {name: row[name] for name in ("picture", "condition") if name in row}
    return [cell for cell in cells if key.items() <= cell.items()]


def changed(old: Any, new: Any, path: Path = ()) -> Iterator[tuple[Path, Any, Any]]:
    """Beyond rounding, and apart from fields added since.

    A predictor that is not `exact` is left out: another processor can break its ties otherwise.
    """
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            if key not in PREDICTORS or PREDICTORS[key].exact:
                yield from changed(old[key], new.get(key), (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, pair in enumerate(zip(old, new, strict=True)):
            yield from changed(*pair, (*path, place))
    elif isinstance(old, float) and isinstance(new, int | float):
        yield from [(path, old, new)] * (not math.isclose(old, new, abs_tol=1e-4))
    elif old != new:
        yield path, old, new


def _why(
    path: Path,
    row: dict[str, Any],
    cells: list[dict[str, Any]],
    rejudged: Collection[tuple[int, str]],
) -> str | None:
    """Every change that bears on a figure. `row` is its cell or condition, if it has one."""
    field = path[2] if row else path[-1]
    if field == "redundancy_upper" and row["lower_refuted"]:
        return REFUTED
    concerned = _concerned(row, cells)
    pooled = row.get("pictures", 0) > 1 and field not in _COUNTS
    # An excluded run's last trial is finished too, for the figure with nobody excluded.
    with_excluded = field == "with_excluded" and row["with_excluded"]["trials"] > row["trials"]
    bearing = {
        BY_FIELD.get(str(field), ""): True,
        REJUDGED: any((cell["picture"], cell["condition"]) in rejudged for cell in concerned),
        FINISHED: with_excluded or any(cell["machine_finished_trials"] for cell in concerned),
        POOLED: pooled or (path[0] == "entropy_rate" and len(path) == 2),
    }
    return " ".join(reason for reason, bears in bearing.items() if bears and reason) or None
