"""The paper's Table 1, from our results."""

from collections.abc import Iterator, Sequence

from pixelguess.games.condition import Condition
from pixelguess.reports.report_schema import Column, Table
from pixelguess.results.result_schema import CellResult, PooledResult, Results
from pixelguess.science.bounds import paper

PAPERS_DELETION, PAPERS_BITS = 0.01, 4
PUBLISHED = {
    "upper": {who: paper.TABLE[who].mean for who in paper.MEAN_LOWER},
    "lower": paper.MEAN_LOWER,
    **{name: {name: row.mean} for name, row in paper.TABLE.items()},
}


def table_one(condition: Condition, results: Results) -> Iterator[Table]:
    """One for each bit depth that has been played."""
    whole = next(each for each in results.conditions if each.condition == condition.name)
    played = [cell for cell in results.cells if cell.condition == condition.name and cell.trials]
    for pooled in whole.depths:
        cells = [cell for cell in played if cell.bits == pooled.bits]
        columns = list(_columns(cells, pooled, predictor_names(results)))
        if as_in_the_paper(condition, pooled.bits):
            for column in columns:
                column.published = PUBLISHED.get(column.name, {})
        pictures = [cell.picture for cell in cells]
        yield Table(condition=condition.name, bits=pooled.bits, pictures=pictures, columns=columns)


def as_in_the_paper(condition: Condition, bits: int | None) -> bool:
    all_in_view = not condition.viewing.follows_target
    return all_in_view and (condition.deleted, bits) == (PAPERS_DELETION, PAPERS_BITS)


def predictor_names(results: Results) -> list[str]:
    return list(dict.fromkeys(name for cell in results.cells for name in cell.predictors))


def _columns(
    cells: Sequence[CellResult], pooled: PooledResult, predictors: Sequence[str]
) -> Iterator[Column]:
    yield Column(
        name="upper",
        label="upper bound",
        values=[cell.upper_plugin for cell in cells],
        mean=pooled.upper_plugin,
    )
    yield Column(
        name="lower",
        label="lower bound (provisional)",
        values=[cell.lower.estimate if cell.lower else None for cell in cells],
        mean=pooled.lower,
        refuted=[cell.picture for cell in cells if cell.lower_refuted],
        mean_refuted=pooled.lower_refuted,
    )
    yield Column(
        name="serial",
        label="third-order serial entropy",
        values=[cell.serial_entropy for cell in cells],
        mean=pooled.serial_entropy,
    )
    for name in predictors:
        played = [cell.predictors.get(name) for cell in cells]
        yield Column(
            name=name,
            label=f"{name} predictor",
            values=[machine.upper_plugin if machine else None for machine in played],
            mean=pooled.predictors_plugin.get(name),
        )
