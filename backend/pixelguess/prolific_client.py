"""The Python client's part for Prolific. Sums are in pounds or dollars."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

Row = dict[str, Any]


class ProlificClient:
    """One study's, from `Client.prolific`. The token stays in this object, and goes with a call."""

    def __init__(self, request: Callable[..., Any], slug: str, token: str) -> None:
        self._request, self._study, self._token = request, f"/studies/{slug}", token

    def cost(self, reward: float | Decimal | str, **draft: Any) -> Row:
        """What `create_draft` would cost with the same arguments, fees included."""
        return self._post("cost", reward=reward, **draft)

    def create_draft(self, reward: float | Decimal | str, **draft: Any) -> Row:
        """Make a draft, which you publish on Prolific's own site.

        `draft` has `places`, `minutes`, `devices`, `description`, `screen_out_reward`,
        `screen_out_places` and `project`.
        """
        return self._post("drafts", reward=reward, **draft)

    def link(self, id: str) -> Row:
        """Link a study that was made or duplicated on Prolific's own site."""
        return self._post("studies", id=id)

    def unlink(self, id: str) -> None:
        self._request("DELETE", f"{self._study}/prolific/studies/{id}")

    def compare(self, exclude_majority: bool = False) -> Row:
        """Set the submissions beside the runs. Ids that Prolific never sent stop counting."""
        return self._post("comparison", exclude_majority=exclude_majority)

    def approve(self, submissions: Iterable[str] | None = None) -> list[str]:
        """Approve the finishers who are waiting, or only these. Gives their submissions."""
        only = None if submissions is None else list(submissions)
        return list(self._post("approvals", submissions=only)["submissions"])

    def make_batches(self, stage: str = "finished") -> list[Row]:
        """Put everyone who is owed a bonus into new batches."""
        made = self._request("POST", f"{self._study}/batches", json={"stage": stage})
        return list(made["batches"])

    def batches(self) -> list[Row]:
        return list(self._request("GET", f"{self._study}/bonuses")["batches"])

    def quote(self, batch: int) -> Row:
        """What paying a batch would cost, fees included. It pays nothing."""
        return self._post(f"batches/{batch}/quote")

    def pay(
        self, batch: int, total: float | Decimal | str, checked_unpaid: bool = False
    ) -> list[Row]:
        """Pay a batch if it costs `total`, as quoted. Calling this again pays nobody twice.

        If the quote has a `doubt`, look on Prolific first, and then give `checked_unpaid`.
        """
        path = f"batches/{batch}/payment"
        return list(self._post(path, total=total, checked_unpaid=checked_unpaid)["payouts"])

    def settle(self, batch: int, *, paid: bool) -> Row:
        """Record what Prolific's site shows of a payment that it never answered."""
        path = f"{self._study}/prolific/batches/{batch}/outcome"
        return dict(self._request("PUT", path, json={"paid": paid}))

    def _post(self, path: str, **fields: Any) -> Row:
        # Twelve digits drop the noise of sums such as 0.1 * 3.
        sums = {k: f"{v:.12g}" for k, v in fields.items() if isinstance(v, float | Decimal)}
        body = fields | sums | {"token": self._token}
        return dict(self._request("POST", f"{self._study}/prolific/{path}", json=body))
