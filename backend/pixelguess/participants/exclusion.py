"""Who is left out of the results, and why."""

FAILED_CATCH_TRIALS = "failed catch trials"
TOO_GOOD = "impossibly good on hard pixels"
NOT_SENT = "not sent by Prolific"
BY_RESEARCHER = "the researchers’ decision"


def is_excluded(decision: bool | None, broken_rule: str | None) -> bool:
    """The rules' verdict, unless a researcher has decided. `assignment.EXCLUDED` is this in SQL."""
    return broken_rule is not None if decision is None else decision
