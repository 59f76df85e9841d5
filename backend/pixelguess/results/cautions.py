"""What a reader must know before comparing or quoting results, wherever they are shown."""

from collections.abc import Sequence

from pixelguess.results.result_schema import ConditionResult, Summary
from pixelguess.wording import counted, listed

ORDER = (
    "Order is confounded with deletion: participants met a picture under several conditions, "
    "always most deleted first, so a difference between conditions may come from practice or "
    "tiredness."
)
LARGE_SHARE = 0.1


def cautions(results: Summary) -> list[str]:
    return public_cautions(results) + _spared(results.spared_participants)


def public_cautions(results: Summary) -> list[str]:
    """Those that speak of no participant."""
    order = [ORDER] * results.order_confounded
    about = [f"In “{each.condition}”, {each.about}." for each in results.conditions if each.about]
    return order + about + _much_finished(results.conditions)


def _spared(count: int) -> list[str]:
    return [
        f"{counted(count, 'participant')} did far better than the model, but the picture gives "
        "pixels away or most others did too, so they count. If they copied the answers, the "
        "bounds are too low. They are flagged under Participants."
    ] * bool(count)


def _much_finished(conditions: Sequence[ConditionResult]) -> list[str]:
    shares = [
        f"{100 * share:.0f} % of the trials in “{each.condition}”"
        for each in conditions
        if each.trials and (share := each.machine_finished_trials / each.trials) >= LARGE_SHARE
    ]
    if not shares:
        return []
    return [
        f"For participants who stopped or are still playing, the model finished {listed(shares)}. "
        "Those upper bounds hold, but they measure the participants and the model together."
    ]
