"""Where the one bound that is quoted for a condition is found."""

from pixelguess.results.result_schema import GroupResult, Summary
from pixelguess.studies.contrast import CONDITION


def condition_groups(results: Summary) -> dict[tuple[str, int | None], GroupResult]:
    """By the condition's name and the pictures' bit depth."""
    return {(each.value, each.bits): each for each in results.groups if each.by == CONDITION}
