"""The paper's Table 1, from our results."""

from collections.abc import Iterator, Sequence

from pixelguess.games.condition import Condition
from pixelguess.reports.report_schema import Column, Table
from pixelguess.results.result_schema import CellResult, ConditionResult, Results
from pixelguess.science.bounds import paper


def table_one(condition: Condition, results: Results) -> Table:
    means = next(each for each in results.conditions if each.condition == condition.name)
    cells = [cell for cell in results.cells if cell.condition == condition.name and cell.trials]
    return Table(
        condition=condition.name,
        pictures=[cell.picture for cell in cells],
        columns=list(_columns(cells, means, predictor_names(results))),
    )


def predictor_names(results: Results) -> list[str]:
    return list(dict.fromkeys(name for cell in results.cells for name in cell.predictors))


def _columns(
    cells: Sequence[CellResult], means: ConditionResult, predictors: Sequence[str]
) -> Iterator[Column]:
    yield Column(
        name="upper",
        label="upper bound",
        values=[cell.upper_plugin for cell in cells],
        mean=means.upper_plugin,
        published={who: paper.TABLE[who].mean for who in paper.MEAN_LOWER},
    )
    yield Column(
        name="lower",
        label="lower bound (provisional)",
        values=[cell.lower.estimate if cell.lower else None for cell in cells],
        mean=means.lower,
        published=paper.MEAN_LOWER,
    )
    yield Column(
        name="serial",
        label="third-order serial entropy",
        values=[cell.serial_entropy for cell in cells],
        mean=means.serial_entropy,
        published=_published("serial"),
    )
    for name in predictors:
        played = [cell.predictors.get(name) for cell in cells]
        yield Column(
            name=name,
            label=f"{name} predictor",
            values=[machine.upper_plugin if machine else None for machine in played],
            mean=means.predictors_plugin.get(name),
            published=_published(name),
        )


def _published(name: str) -> dict[str, float]:
    return {name: paper.TABLE[name].mean} if name in paper.TABLE else {}
