"""The calls to Prolific. The token goes into one header, and is taken out of whatever is said."""

import json
import re
import threading
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, TypeVar

import httpx
from pydantic import BaseModel, BeforeValidator, Field, SecretStr, ValidationError

from pixelguess.errors import Invalid, Refusal
from pixelguess.fields import shaped

T = TypeVar("T", bound=BaseModel)
ID = shaped(r"^[0-9a-f]{24}$", "Prolific’s 24 letters and digits, as in the page’s address there")
ProlificId = Annotated[str, Field(pattern=ID)]
TIMEOUT = httpx.Timeout(30, connect=10)
PAGE_SIZE, MOST_SUBMISSIONS, MOST_READINGS, APPROVALS_AT_ONCE = 100, 20_000, 4, 1000
# After any other status, Prolific may have done what was asked.
_REFUSALS = {400, 401, 402, 403, 404, 422, 429}
_NEVER_SENT = httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError
# Prolific forbids two bonus requests at once.
_bonus_turn = threading.Lock()
_trusted = cache(httpx.create_ssl_context)


class Failed(Refusal):
    """Not a 502, whose words many proxies replace with their own."""

    status = 424


class NotDone(Failed):
    """Prolific certainly did nothing. `answer` is its status, if it was reached."""

    cause = "not_done"

    def __init__(self, detail: str, answer: int | None = None) -> None:
        super().__init__(detail)
        self.answer = answer


class Unanswered(Failed):
    """Prolific may or may not have done it."""

    cause = "unanswered"


class Code(BaseModel):
    code: str | None


class RemoteStudy(BaseModel):
    id: ProlificId
    status: str = "UNKNOWN"
    external_study_url: str | None = None
    completion_codes: list[Code] = []


class Submission(BaseModel):
    id: ProlificId
    participant_id: str
    status: str
    study_code: str | None = None
    started_at: datetime | None = None


class BulkBonus(BaseModel):
    """A payment that has been set up and not made. Its sums are in cents."""

    id: ProlificId
    amount: Decimal | None = None
    total_amount: Decimal


class _Cost(BaseModel):
    total_cost: Decimal


class _Link(BaseModel):
    href: str | None = None


class _Count(BaseModel):
    count: int = 0


class _Page(BaseModel):
    results: list[Submission]
    links: dict[str, _Link | None] = Field({}, alias="_links")
    meta: _Count = _Count()

    @property
    def has_next(self) -> bool | None:
        """None if it does not say, as the published description allows."""
        return bool((self.links["next"] or _Link()).href) if "next" in self.links else None


def _id_in(pasted: object) -> object:
    """The last, since a study's address can also name its workspace."""
    ids = re.findall(r"\b[0-9a-f]{24}\b", pasted.partition("?")[0]) if type(pasted) is str else []
    return ids[-1] if ids else pasted


PastedId = Annotated[ProlificId, BeforeValidator(_id_in)]


def cents(amount: Decimal) -> int:
    return round(amount * 100)


def from_cents(amount: Decimal) -> Decimal:
    return round(amount / 100, 2)


class Prolific:
    def __init__(self, url: str, token: SecretStr) -> None:
        self._token = token
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Token {token.get_secret_value()}"},
            timeout=TIMEOUT,
            verify=_trusted(),
            trust_env=url.startswith("https:"),  # a proxy could read anything else
        )

    def close(self) -> None:
        self._http.close()

    def cost(self, reward: Decimal, places: int) -> Decimal:
        """With fees and VAT."""
        body = {"reward": cents(reward), "total_available_places": places}
        return from_cents(self._ask(_Cost, "POST", "/study-cost-calculator/", json=body).total_cost)

    def create(self, draft: dict[str, Any]) -> RemoteStudy:
        return self._ask(RemoteStudy, "POST", "/studies/", json=draft)

    def study(self, id: str) -> RemoteStudy:
        return self._ask(RemoteStudy, "GET", f"/studies/{id}/")

    def submissions(self, study: str) -> list[Submission]:
        """All of them, oldest first, or else an error.

        When a reservation lapses between two pages, later rows move up and one is skipped. So a
        list of several pages is read until nothing that was in the last reading has gone.
        """
        before = None
        for _ in range(MOST_READINGS):
            pages = self._pages(study)
            found = {row.id: row for page in pages for row in page.results}
            steady = len(pages) == 1 or (before is not None and before <= found.keys())
            if steady and len(found) >= pages[-1].meta.count:
                return list(found.values())
            before = set(found)
        raise Unanswered("Prolific’s list of submissions was cut short, or kept changing.")

    def _pages(self, study: str) -> list[_Page]:
        """By number. A link in a reply is never followed, since the token would go with it."""
        pages: list[_Page] = []
        query = {"study": study, "ordering": "started_at", "page_size": PAGE_SIZE}
        while sum(max(len(page.results), 20) for page in pages) <= MOST_SUBMISSIONS:
            try:
                number = {"page": len(pages) + 1}
                pages.append(
                    page := self._ask(_Page, "GET", "/submissions/", params=query | number)
                )
            except NotDone as error:
                if error.answer == 404 and pages and pages[-1].has_next is None:
                    return pages
                raise
            if page.has_next is False or not (page.has_next or page.results):
                return pages
        raise Invalid(f"A study on Prolific may have at most {MOST_SUBMISSIONS:,} submissions.")

    def approve(self, submissions: Sequence[str]) -> None:
        for at in range(0, len(submissions), APPROVALS_AT_ONCE):
            body = {"submission_ids": submissions[at : at + APPROVALS_AT_ONCE]}
            try:
                self._send("POST", "/submissions/bulk-approve/", json=body)
            except Unanswered as error:
                raise Unanswered(f"{error} Some may be approved. It is safe to repeat.") from None

    def set_up_bonus(self, study: str, amounts: Sequence[tuple[str, Decimal]]) -> BulkBonus:
        """It pays nothing. These amounts, unlike all others, go in pounds or dollars."""
        lines = "\n".join(f"{id},{amount:.2f}" for id, amount in amounts)
        body = {"study_id": study, "csv_bonuses": lines}
        with _bonus_turn:
            return self._ask(BulkBonus, "POST", "/submissions/bonus-payments/", json=body)

    def pay(self, bonus: BulkBonus) -> None:
        """Every call pays again."""
        with _bonus_turn:
            self._send("POST", f"/bulk-bonus-payments/{bonus.id}/pay/")

    def _ask(self, reply: type[T], method: str, path: str, **options: Any) -> T:
        try:
            return reply.model_validate_json(self._send(method, path, **options))
        except ValidationError:
            raise Unanswered("Prolific’s answer was not in the form that was expected.") from None

    def _send(self, method: str, path: str, **options: Any) -> bytes:
        """Once. An error of httpx is dropped, since it can quote the request or the reply."""
        try:
            reply = self._http.request(method, path, **options)
        except _NEVER_SENT:
            raise NotDone("This server cannot reach Prolific.") from None
        except httpx.HTTPError:
            raise Unanswered("Prolific did not answer in time, or broke off.") from None
        if reply.is_success:
            return reply.content
        if (status := reply.status_code) not in _REFUSALS:
            raise Unanswered(f"Prolific failed with status {status}.")
        plainly = {
            401: "Prolific does not accept this token. Copy it again from Prolific’s API tokens.",
            429: "Prolific has had too many requests. Wait a minute.",
        }
        said = _words(reply).replace(self._token.get_secret_value(), "…")[:500]
        raise NotDone(plainly.get(status, f"Prolific refused ({status}): {said}"), status)


def _words(reply: httpx.Response) -> str:
    """An error's `detail` is a sentence, a list of them, or such lists by field."""
    try:
        error = reply.json()
        detail = error.get("error", error)["detail"]
    except (ValueError, AttributeError, KeyError, TypeError):
        return "it gave no reason."
    return detail if isinstance(detail, str) else json.dumps(detail, ensure_ascii=False)
